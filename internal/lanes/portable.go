package lanes

import (
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// chunk is how many lanes a portable kernel takes through all its operations at once: a word of a bitmap.
const chunk = 64

// portableKernels is the back end in plain Go. Each value has a chunk of temporaries.
func portableKernels(specs []*kernelSpec, key *rngstreams.Key, firstTemporary int) ([]kernel, int, error) {
	kernels, size := make([]kernel, len(specs)), firstTemporary
	for i, spec := range specs {
		k := &portableKernel{key: key, places: map[*ir.Value]int{}, end: firstTemporary}
		k.plan(spec)
		kernels[i], size = k.run, max(size, k.end)
	}
	return kernels, size, nil
}

type portableKernel struct {
	key    *rngstreams.Key
	places map[*ir.Value]int // in the control area
	end    int

	constants     []portableOp
	loads, stores []transfer
	ops           []portableOp
	flags         []int
}

type transfer struct {
	place int
	column
}

type portableOp struct {
	*ir.Value
	result int
	args   [3]int
}

func (k *portableKernel) plan(spec *kernelSpec) {
	place := func(v *ir.Value) int {
		v = origin(v)
		if _, ok := k.places[v]; !ok {
			k.places[v] = k.end
			if from, ok := spec.inputs[v]; ok {
				k.loads = append(k.loads, transfer{k.end, from})
			} else if v.IsConst() {
				k.constants = append(k.constants, portableOp{Value: v, result: k.end})
			}
			k.end += chunk
		}
		return k.places[v]
	}
	for _, v := range spec.ops {
		op := portableOp{Value: v, result: place(v)}
		for i, arg := range v.Args {
			op.args[i] = place(arg)
		}
		k.ops = append(k.ops, op)
	}
	for _, st := range spec.stores {
		k.stores = append(k.stores, transfer{place(st.value), st.to})
	}
	for _, flag := range spec.flags {
		k.flags = append(k.flags, place(flag))
	}
}

func fill(words []uint64, value uint64) {
	for i := range words {
		words[i] = value
	}
}

func (k *portableKernel) run(frame columns, w *workspace, n int) {
	areas, control := [...]columns{inFrame: frame, inScratch: w.scratch}, w.control
	for _, c := range k.constants {
		fill(control[c.result:][:min(n, chunk)], c.Bits)
	}
	for start := 0; start < n; start += chunk {
		size := min(n-start, chunk)
		for _, load := range k.loads {
			if to := control[load.place:][:size]; load.area == uniform {
				fill(to, control[load.index*uniformWords])
			} else {
				copy(to, areas[load.area].at(load.index)[start:])
			}
		}
		for _, op := range k.ops {
			k.apply(op.Value, w.scratch, start, control[op.result:][:size], control[op.args[0]:], control[op.args[1]:], control[op.args[2]:])
		}
		for _, st := range k.stores {
			if st.area == uniform {
				w.setUniform(st.index, control[st.place])
			} else {
				copy(areas[st.area].at(st.index)[start:], control[st.place:][:size])
			}
		}
		for i, flag := range k.flags {
			var bits uint64
			for lane, mask := range control[flag:][:size] {
				bits |= mask & 1 << lane
			}
			control[firstBitmapWord+i*bitmapWords+start/chunk] = bits
		}
	}
}

func (k *portableKernel) apply(v *ir.Value, arena []uint64, start int, out, a, b, c []uint64) {
	if v.Op.IsPlain() {
		ir.Apply(v.Op, out, a, b, c)
		return
	}
	for i := range out {
		at := a[i]
		if v.Bits == wholeRow {
			at += uint64(start + i)
		}
		switch v.Op {
		case ir.Load:
			out[i] = arena[at]
		case ir.Store:
			arena[at] = b[i]
		default:
			out[i] = ir.Compute(v, [4]uint64{a[i], b[i]}, k.key, 0)
		}
	}
}
