package lanes

import (
	"runtime"
	"slices"
	"unsafe"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
	"github.com/montemesh/montemesh/rngstreams"
)

// A target is an instruction set for which kernels are generated. Selection, scheduling, register
// allocation and the loop over lanes are the same for all.
type target interface {
	traits() traits
	// timing returns where an instruction runs and after how many cycles its result is there.
	timing(in *instruction) (unit, int)

	// primitive selects the operations of one or two arguments that the expander leaves.
	primitive(s *selector, op ir.Op, a, b *instruction) *instruction
	andNot(s *selector, a, b *instruction) *instruction
	// shift takes a count from 1 to 63.
	shift(s *selector, op ir.Op, a *instruction, count int) *instruction
	// interleave pairs up the even lanes of a and b, or the odd ones. Doing it twice undoes it.
	interleave(s *selector, odd uint64, a, b *instruction) *instruction
	// encipher returns the generator's blocks for the even or the odd lanes.
	encipher(s *selector, odd uint64, sample, block *instruction) *instruction

	assembler() jit.Assembler
	// emit writes an action of any form but formIndex, formStore and those of rows.
	emit(e *emitter, a *action)
}

type traits struct {
	processor
	lanes, registers int  // of vectors
	fusesSubtraction bool // it has a*b - c
}

// generated is the back end that writes machine code.
type generated struct{ target }

func (t generated) kernels(specs []*kernelSpec, key *rngstreams.Key, firstTemporary int) ([]kernel, int, error) {
	type selected struct {
		ahead, rest []*instruction
		buffered    int
	}
	code := make([]selected, len(specs))
	traits := t.traits()
	data := &kernelData{lanes: traits.lanes, offsets: map[[2]uint64]int{laneBits: 0}}
	for i, spec := range specs {
		ahead, rest := splitAhead(spec)
		code[i] = selected{selectInstructions(t.target, ahead, key), selectInstructions(t.target, rest, key), len(ahead.stores)}
		data.collect(code[i].ahead)
		data.collect(code[i].rest)
	}
	data.layOut()

	asm := t.assembler()
	starts, size := make([]int, len(specs)), firstTemporary
	for i := range specs {
		starts[i] = asm.Here()
		e := &emitter{target: t.target, data: data, registers: registers{
			asm: asm, vectorBytes: 8 * traits.lanes, holds: make([]*vector, traits.registers), spillEnd: firstTemporary * 8,
		}}
		e.emitKernel(code[i].ahead, code[i].rest, code[i].buffered)
		size = max(size, e.spillEnd/8)
	}
	executable, err := asm.Load()
	if err != nil {
		return nil, 0, err
	}
	kernels := make([]kernel, len(specs))
	for i, start := range starts {
		kernels[i] = func(frame columns, w *workspace, n int) {
			// All stages must cover the same lanes, or one would take stale words for indices.
			executable.Call(start, unsafe.Pointer(&frame[0]), unsafe.Pointer(w), (n+maxPassLanes-1)&-maxPassLanes)
			runtime.KeepAlive(data)
		}
	}
	return kernels, size, nil
}

// laneBits starts every pool. Its eight 16-bit parts are the bits that eight lanes have in a bitmap.
var laneBits = [2]uint64{0x0008_0004_0002_0001, 0x0080_0040_0020_0010}

// kernelData is the memory whose address is in the code. Go's collector does not move it.
type kernelData struct {
	lanes   int
	offsets map[[2]uint64]int // in bytes
	pool    []uint64
	tables  []*ir.Table
}

func (d *kernelData) collect(code []*instruction) {
	for _, in := range code {
		if _, known := d.offsets[in.words]; in.form == formConstant && !known {
			d.offsets[in.words] = len(d.offsets) * 8 * d.lanes
		}
		if in.table != nil && !slices.Contains(d.tables, in.table) {
			d.tables = append(d.tables, in.table)
		}
	}
}

func (d *kernelData) layOut() {
	d.pool = alignedWords(len(d.offsets) * d.lanes)
	for words, offset := range d.offsets {
		for lane := range d.lanes {
			d.pool[offset/8+lane] = words[lane%2]
		}
	}
}

func address(words []uint64) uint64 { return uint64(uintptr(unsafe.Pointer(&words[0]))) }
