package wasm

import "slices"

const (
	maxLocals        = 50_000
	maxFunctionBytes = 4 << 20
	// stepInstructions is how much code one step pays for, and stepShift the same for bytes of memory.
	stepInstructions = 1 << 10
	stepShift        = 10
	// A function this short, which calls nothing, is paid for by its caller.
	freeInstructions = 64
	// maxStackBytes is below the 50 MB that wazero allows, so that the count here decides.
	maxStackBytes = 32 << 20
)

// The locals that are added to each function, after its own.
const (
	spareDepth = iota
	spareI32
	spareF32
	spareF64
	spareV128
)

var spareTypes = []byte{typeI32, typeI32, typeF32, typeF64, typeV128}

// A meter rewrites functions so that they count their steps and their depth, and make only canonical
// NaNs. Both counts follow from the module alone, so every machine stops a sample at the same place.
type meter struct {
	// The module's own globals come before fuel, which counts down, and depth.
	fuel, depth int
	// host is the index of the import that is called, with zeros, when either has run out.
	host int
}

// function reads a function's body and returns the new one.
func (m meter) function(r *reader, params int) code {
	if len(r.rest) > maxFunctionBytes {
		r.failf("a function has %d bytes, and the limit is %d MiB", len(r.rest), maxFunctionBytes>>20)
	}
	groups, locals := r.count(), params
	out := code{}.index(groups + len(spareTypes))
	for range groups {
		n := r.index()
		out, locals = out.index(n).op(r.byte()), locals+n
	}
	for _, t := range spareTypes {
		out = out.op(1, t)
	}
	if locals > maxLocals {
		r.failf("a function has %d locals, and the limit is %d", locals, maxLocals)
	}
	body := m.read(r, locals)
	if r.err != nil {
		return nil
	}
	return m.rewrite(out, body, locals)
}

// read refuses code that names a variable which is not its own, since that could be one of ours.
func (m meter) read(r *reader, locals int) (body []instruction) {
	for len(r.rest) > 0 {
		in := r.instruction()
		if in.op.in(opLocalGet, opLocalTee) && in.variable >= locals || in.op.in(opGlobalGet, opGlobalSet) && in.variable >= m.fuel {
			r.fail(errDamaged)
		}
		body = append(body, in)
	}
	return body
}

func (m meter) rewrite(out code, body []instruction, locals int) code {
	calls := slices.ContainsFunc(body, func(in instruction) bool { return in.op.calls() })
	if calls {
		out = m.descend(out, 64+8*(len(body)+locals), locals+spareDepth)
	}
	if calls || len(body) > freeInstructions {
		out = m.spend(out.with(opGlobalGet, m.fuel).i32(steps(len(body))), locals+spareI32)
	}
	lengths, flow := blockLengths(body), newNaNFlow(body, locals)
	for i, in := range body {
		switch {
		case in.op.calls():
			out = out.with(opLocalGet, locals+spareDepth).with(opGlobalSet, m.depth)
		case in.op == opMemoryCopy || in.op == opMemoryFill || in.op == opMemoryInit:
			out = out.with(opLocalTee, locals+spareI32).with(opGlobalGet, m.fuel)
			out = m.spend(out.with(opLocalGet, locals+spareI32).i32(stepShift).op(opI32ShrU), locals+spareI32)
		}
		out = out.op(in.text...)
		switch kind := in.op.makesNaN(); {
		case in.op == opLoop:
			out = m.spend(out.with(opGlobalGet, m.fuel).i32(steps(lengths[i])), locals+spareI32)
		case kind >= f32x4:
			out = out.canonical(kind, locals+spareV128)
		case kind != noFloat && flow.isSeen(i):
			out = out.canonical(kind, locals+spareF32+int(kind-f32))
		}
	}
	return out
}

func steps(instructions int) int { return 1 + instructions/stepInstructions }

// blockLengths returns, for each instruction that opens a block, how many the block holds.
func blockLengths(body []instruction) []int {
	lengths := make([]int, len(body))
	var open []int
	for i, in := range body {
		if in.op.in(0x02, opIf) {
			open = append(open, i)
		} else if last := len(open) - 1; in.op == opEnd && last >= 0 {
			lengths[open[last]], open = i-open[last], open[:last]
		}
	}
	return lengths
}

// spend takes the fuel and a number of steps from the stack.
func (m meter) spend(c code, spare int) code {
	c = c.op(opI32Sub).with(opLocalTee, spare).with(opGlobalSet, m.fuel)
	return m.callHostIf(c.with(opLocalGet, spare).i32(0).op(opI32LtS))
}

// descend adds a frame to the depth. Each call sets the depth anew, so a return need not take it off.
func (m meter) descend(c code, frameBytes, local int) code {
	c = c.with(opGlobalGet, m.depth).i32(frameBytes).op(opI32Add).with(opLocalTee, local).with(opGlobalSet, m.depth)
	return m.callHostIf(c.with(opLocalGet, local).i32(maxStackBytes).op(opI32GtS))
}

func (m meter) callHostIf(c code) code {
	return c.op(opIf, typeNone).i32(0).i32(0).i32(0).i32(0).with(opCall, m.host).op(opEnd)
}
