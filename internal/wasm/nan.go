package wasm

import "slices"

// The bits of a NaN that arithmetic makes are the one thing that WebAssembly leaves to the CPU. So each
// such result is replaced with the canonical NaN, unless nothing can ever see its bits.

var (
	canonical32 = []byte{0, 0, 0xc0, 0x7f}
	canonical64 = []byte{0, 0, 0, 0, 0, 0, 0xf8, 0x7f}
)

// A floatKind is the type of an instruction's result, if that may be a NaN of the CPU's choice.
type floatKind int

const (
	noFloat floatKind = iota
	f32
	f64
	f32x4
	f64x2
)

func (op opcode) makesNaN() floatKind {
	switch {
	case op.in(0x8d, 0x97), op == 0xb6:
		return f32
	case op.in(0x9b, 0xa5), op == 0xbb:
		return f64
	case op == 0xfd5e, op.in(0xfd67, 0xfd6a), op.in(0xfde3, 0xfde9):
		return f32x4
	case op == 0xfd5f, op.in(0xfd74, 0xfd75), op == 0xfd7a, op == 0xfd94, op.in(0xfdef, 0xfdf5):
		return f64x2
	}
	return noFloat
}

// ignoresNaNBits reports whether an instruction treats all NaNs alike, or makes one of its own.
func (op opcode) ignoresNaNBits() bool {
	compares, truncates := op.in(0x5b, 0x66), op.in(0xa8, 0xab) || op.in(0xae, 0xb1)
	return compares || truncates || op.makesNaN() != noFloat
}

// A nanFlow follows values through one function.
type nanFlow struct {
	body []instruction
	// seen marks the locals whose bits may be seen.
	seen []bool
}

func newNaNFlow(body []instruction, locals int) nanFlow {
	// One round, which takes every local that a value is copied to as seen.
	f, seen := nanFlow{body, slices.Repeat([]bool{true}, locals)}, make([]bool, locals)
	for i, in := range body {
		if in.op == opLocalGet && !seen[in.index] {
			seen[in.index] = f.isSeen(i)
		}
	}
	return nanFlow{body, seen}
}

// isSeen reports whether the bits of instruction i's result may be seen. When in doubt, they may.
func (f nanFlow) isSeen(i int) bool {
	const horizon = 100
	above := 0 // values on top of that one
	for _, in := range f.body[i+1 : min(i+horizon, len(f.body))] {
		takes, known := in.op.operands()
		switch {
		case in.op == opLocalSet && above == 0:
			return f.seen[in.index]
		case in.op == opLocalSet:
			above--
		case !known:
			return true
		case takes <= above:
			above += 1 - takes
		case in.op != opLocalTee:
			return !in.op.ignoresNaNBits()
		case f.seen[in.index]:
			return true
		}
	}
	return true
}

// canonical makes the value on top of the stack the canonical NaN if it is any NaN, using a spare local.
func (c code) canonical(kind floatKind, spare int) code {
	c = c.with(opLocalTee, spare)
	const vectorConst, equal32, equal64, bitSelect = 0x0c, 0x41, 0x47, 0x52
	switch kind {
	case f32:
		c = c.with(opLocalGet, spare).op(opF32Ne, opIf, typeF32, opF32Const).op(canonical32...)
	case f64:
		c = c.with(opLocalGet, spare).op(opF64Ne, opIf, typeF64, opF64Const).op(canonical64...)
	default:
		nan, equal := slices.Repeat(canonical32, 4), byte(equal32)
		if kind == f64x2 {
			nan, equal = slices.Repeat(canonical64, 2), equal64
		}
		c = c.op(prefixVector, vectorConst).op(nan...).with(opLocalGet, spare).with(opLocalGet, spare)
		return c.op(prefixVector, equal, prefixVector, bitSelect)
	}
	return c.op(opElse).with(opLocalGet, spare).op(opEnd)
}
