package wasm

import "slices"

const (
	// stepInstructions is how much code one step pays for, and stepShift the same for bytes of memory.
	stepInstructions = 1 << 10
	stepShift        = 10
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
	// prepaid has the size of each function that its callers pay for, and 0 for the others.
	prepaid []int
}

// A function is one of a module's, decoded.
type function struct {
	declarations code // of its locals, with the spare ones
	locals       int
	body         []instruction
}

// read decodes into f's memory. It refuses code that names a variable which is not its own, since that could be one of ours.
func (m meter) read(f *function, text []byte, params int) error {
	r := reader{rest: text}
	if len(text) > maxFunctionBytes {
		r.failf("a function has %d bytes, and the limit is %d KiB", len(text), maxFunctionBytes>>10)
	}
	groups := r.count()
	*f = function{f.declarations[:0].index(groups + len(spareTypes)), params, f.body[:0]}
	for range groups {
		n := r.index()
		f.declarations, f.locals = f.declarations.index(n).op(r.valueType()), f.locals+n
	}
	for _, t := range spareTypes {
		f.declarations = f.declarations.op(1, t)
	}
	if f.locals > maxValues {
		r.failf("a function has %d locals, and the limit is %d", f.locals, maxValues)
	}
	for len(r.rest) > 0 {
		in := r.instruction()
		if in.op.in(opLocalGet, opLocalTee) && in.index >= f.locals || in.op.in(opGlobalGet, opGlobalSet) && in.index >= m.fuel ||
			in.op == opCall && in.index >= len(m.prepaid) {
			r.fail(errDamaged)
		}
		f.body = append(f.body, in)
	}
	return r.err
}

// descends reports whether an instruction calls a function that keeps count of its own steps.
func (m meter) descends(in instruction) bool {
	return in.op == opCallIndirect || in.op == opCall && m.prepaid[in.index] == 0
}

// rewrite returns the new text of the function that has that index.
func (m meter) rewrite(f function, index int) code {
	out, spare := f.declarations, f.locals
	sizes, whole := m.sizes(f.body)
	if slices.ContainsFunc(f.body, m.descends) {
		out = m.descend(out, 64+8*(len(f.body)+f.locals), spare+spareDepth)
	}
	if m.prepaid[index] == 0 {
		out = m.spend(out.with(opGlobalGet, m.fuel).i32(steps(whole)), spare+spareI32)
	}
	flow := newNaNFlow(f.body, f.locals)
	for i, in := range f.body {
		if m.descends(in) {
			out = out.with(opLocalGet, spare+spareDepth).with(opGlobalSet, m.depth)
		} else if in.op.isBulk() {
			out = out.with(opLocalTee, spare+spareI32).with(opGlobalGet, m.fuel)
			out = m.spend(out.with(opLocalGet, spare+spareI32).i32(stepShift).op(opI32ShrU), spare+spareI32)
		}
		out = out.op(in.text...)
		switch kind := in.op.makesNaN(); {
		case in.op == opLoop:
			out = m.spend(out.with(opGlobalGet, m.fuel).i32(steps(sizes[i])), spare+spareI32)
		case kind >= f32x4:
			out = out.canonical(kind, spare+spareV128)
		case kind != noFloat && flow.isSeen(i):
			out = out.canonical(kind, spare+spareF32+int(kind-f32))
		}
	}
	return out
}

func steps(instructions int) int { return 1 + instructions/stepInstructions }

// sizes counts the instructions of each block, by the place of its first, and of the whole body. Those of
// prepaid functions count where they are called.
func (m meter) sizes(body []instruction) (blocks []int, whole int) {
	blocks = make([]int, len(body))
	var open []int
	for i, in := range body {
		switch whole++; {
		case in.op == opCall:
			whole += m.prepaid[in.index]
		case in.op == opCallIndirect:
			whole += stepInstructions // it may be prepaid
		case in.op.in(opBlock, opIf):
			open, blocks[i] = append(open, i), whole
		case in.op == opEnd && len(open) > 0:
			first := open[len(open)-1]
			open, blocks[first] = open[:len(open)-1], whole-blocks[first]
		}
	}
	return blocks, whole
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
