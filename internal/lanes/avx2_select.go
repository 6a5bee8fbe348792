package lanes

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/x86"
	"github.com/montemesh/montemesh/rngstreams"
)

// A form says how an instruction takes its operands.
type form uint8

const (
	formConstant form = iota // four words in the pool
	formInput                // a column
	formUnary                // op(a), where a may be in memory
	formBinary               // op(a, b), where b may be in memory
	formShift                // a shifted by the immediate
	formBlend                // b, which may be in memory, where c and else a
	formFMA                  // a*b + c, with the signs in the immediate
	formHighHalf             // the upper 128 bits of a
	formIndex                // a, put in memory to serve as four indices
	formPairs                // the pairs of table entries at index immediate of a and two further on
	formGather               // the arena's words at the indices a
	formScatter              // b into the arena at the indices a
	formStore                // a into a column
	formFlag                 // a into the bitmap that the immediate names
)

// An instruction works on four lanes. Its result is named by its address.
type instruction struct {
	form      form
	opcode    x86.VEX
	length    x86.Length
	commutes  bool
	ahead     bool // it works on the next pass's lanes
	negated   bool
	immediate int // or -1
	direction x86.Reg
	args      [3]*instruction
	words     [4]uint64
	column    column
	table     *ir.Table
}

type simpleInstruction struct {
	form      form
	opcode    x86.VEX
	immediate int
	commutes  bool
}

var avx2Instructions = map[ir.Op]simpleInstruction{
	ir.FAdd:    {formBinary, x86.VADDPD, -1, true},
	ir.FSub:    {formBinary, x86.VSUBPD, -1, false},
	ir.FMul:    {formBinary, x86.VMULPD, -1, true},
	ir.FDiv:    {formBinary, x86.VDIVPD, -1, false},
	ir.FMin:    {formBinary, x86.VMINPD, -1, false},
	ir.FMax:    {formBinary, x86.VMAXPD, -1, false},
	ir.FLess:   {formBinary, x86.VCMPPD, x86.CompareLess, false},
	ir.FLessEq: {formBinary, x86.VCMPPD, x86.CompareLessEqual, false},
	ir.FEq:     {formBinary, x86.VCMPPD, x86.CompareEqual, true},
	ir.FSqrt:   {formUnary, x86.VSQRTPD, -1, false},
	ir.FFloor:  {formUnary, x86.VROUNDPD, x86.RoundDown, false},
	ir.FCeil:   {formUnary, x86.VROUNDPD, x86.RoundUp, false},
	ir.FTrunc:  {formUnary, x86.VROUNDPD, x86.RoundTowardZero, false},
	ir.FRound:  {formUnary, x86.VROUNDPD, x86.RoundEven, false},
	ir.Add:     {formBinary, x86.VPADDQ, -1, true},
	ir.Sub:     {formBinary, x86.VPSUBQ, -1, false},
	ir.Mul32:   {formBinary, x86.VPMULUDQ, -1, true},
	ir.Shl:     {formBinary, x86.VPSLLVQ, -1, false},
	ir.Shr:     {formBinary, x86.VPSRLVQ, -1, false},
	ir.Eq:      {formBinary, x86.VPCMPEQQ, -1, true},
	ir.And:     {formBinary, x86.VPAND, -1, true},
	ir.Or:      {formBinary, x86.VPOR, -1, true},
	ir.Xor:     {formBinary, x86.VPXOR, -1, true},
}

// A selector chooses the instructions of one kernel.
type selector struct {
	avx2
	spec    *kernelSpec
	key     *rngstreams.Key
	code    []*instruction
	known   map[instruction]*instruction
	results map[*ir.Value]*instruction
}

func (b avx2) selectInstructions(spec *kernelSpec, key *rngstreams.Key) []*instruction {
	s := &selector{
		avx2: b, spec: spec, key: key,
		known: map[instruction]*instruction{}, results: map[*ir.Value]*instruction{},
	}
	for _, v := range spec.ops {
		s.results[v] = s.choose(v)
		s.deliver(func(ready *ir.Value) bool { return ready == v })
	}
	s.deliver(func(*ir.Value) bool { return true })
	return withoutUnused(s.code)
}

// deliver adds the stores and flags of the values that are ready, unless they are there already.
func (s *selector) deliver(ready func(*ir.Value) bool) {
	for _, st := range s.spec.stores {
		if ready(st.value) {
			s.add(instruction{form: formStore, column: st.to}, s.operand(st.value))
		}
	}
	for i, flag := range s.spec.flags {
		if ready(flag) {
			mask, negated := s.peel(flag, ir.Not)
			s.add(instruction{form: formFlag, immediate: i, negated: negated}, mask)
		}
	}
}

func withoutUnused(code []*instruction) []*instruction {
	used := map[*instruction]bool{}
	for _, in := range slices.Backward(code) {
		if used[in] = used[in] || in.form >= formScatter; used[in] {
			for _, arg := range in.args {
				used[arg] = true
			}
		}
	}
	return slices.DeleteFunc(code, func(in *instruction) bool { return !used[in] })
}

func (s *selector) add(in instruction, args ...*instruction) *instruction {
	copy(in.args[:], args)
	if s.known[in] == nil {
		s.known[in] = &in
		s.code = append(s.code, &in)
	}
	return s.known[in]
}

func (s *selector) constant(even, odd uint64) *instruction {
	return s.add(instruction{form: formConstant, words: [4]uint64{even, odd, even, odd}})
}

func (s *selector) operand(v *ir.Value) *instruction {
	v = origin(v)
	if from, ok := s.spec.inputs[v]; ok {
		return s.add(instruction{form: formInput, column: from})
	}
	if v.IsConst() {
		return s.constant(v.Bits, v.Bits)
	}
	return s.results[v]
}

// peel returns v's argument if this kernel computes v by the unary op, and else v.
func (s *selector) peel(v *ir.Value, op ir.Op) (*instruction, bool) {
	if v = origin(v); v.Op == op && s.results[v] != nil {
		return s.operand(v.Args[0]), true
	}
	return s.operand(v), false
}

func (s *selector) simple(op ir.Op, args ...*instruction) *instruction {
	in, ok := avx2Instructions[op]
	if !ok {
		panic("lanes: no AVX2 form of " + op.String())
	}
	return s.add(instruction{form: in.form, opcode: in.opcode, length: x86.YMM, immediate: in.immediate, commutes: in.commutes}, args...)
}

func (s *selector) binary(opcode x86.VEX, length x86.Length, a, b *instruction) *instruction {
	return s.add(instruction{form: formBinary, opcode: opcode, length: length, immediate: -1}, a, b)
}

func (s *selector) choose(v *ir.Value) *instruction {
	const sign = 1 << 63
	var args [3]*instruction
	for i, arg := range v.Args {
		args[i] = s.operand(arg)
	}
	a, b := args[0], args[1]
	switch v.Op {
	case ir.FNeg:
		return s.simple(ir.Xor, a, s.constant(sign, sign))
	case ir.FAbs:
		return s.simple(ir.And, a, s.constant(sign-1, sign-1))
	case ir.Not:
		return s.simple(ir.Xor, a, s.constant(1<<64-1, 1<<64-1))
	case ir.Less:
		return s.binary(x86.VPCMPGTQ, x86.YMM, b, a)
	case ir.FMA:
		return s.fusedMultiplyAdd(v)
	case ir.Select:
		return s.blend(a, b, args[2])
	case ir.Lookup:
		return s.lookup(v, a)
	case ir.Load, ir.Store:
		form := map[ir.Op]form{ir.Load: formGather, ir.Store: formScatter}[v.Op]
		return s.add(instruction{form: form, immediate: v.ID}, s.add(instruction{form: formIndex}, a), b)
	case ir.BlockWord:
		return s.interleave(v.Bits, s.encipher(0, a, b), s.encipher(1, a, b))
	case ir.And:
		for i, arg := range v.Args {
			if plain, negated := s.peel(arg, ir.Not); negated {
				return s.binary(x86.VPANDN, x86.YMM, plain, args[1-i])
			}
		}
	case ir.Shl, ir.Shr:
		if count := v.Args[1]; count.IsConst() {
			direction := map[ir.Op]x86.Reg{ir.Shl: x86.VectorLeft, ir.Shr: x86.VectorRight}[v.Op]
			return s.add(instruction{form: formShift, direction: direction, immediate: int(min(count.Bits, 64))}, a)
		}
	}
	return s.simple(v.Op, args[:]...)
}

func (s *selector) fusedMultiplyAdd(v *ir.Value) *instruction {
	in := instruction{form: formFMA}
	for i, sign := range []int{x86.NegateProduct, x86.NegateProduct, x86.NegateAddend} {
		var negated bool
		if in.args[i], negated = s.peel(v.Args[i], ir.FNeg); negated {
			in.immediate ^= sign
		}
	}
	return s.add(in)
}

func (s *selector) blend(mask, yes, no *instruction) *instruction {
	switch zero := s.constant(0, 0); zero {
	case no:
		return s.simple(ir.And, mask, yes)
	case yes:
		return s.binary(x86.VPANDN, x86.YMM, mask, no)
	default:
		return s.add(instruction{form: formBlend}, no, yes, mask)
	}
}

// interleave pairs up the even lanes of a and b, or the odd ones. Doing it twice undoes it.
func (s *selector) interleave(odd uint64, a, b *instruction) *instruction {
	return s.binary([]x86.VEX{x86.VPUNPCKLQDQ, x86.VPUNPCKHQDQ}[odd], x86.YMM, a, b)
}

// lookup loads each entry with its successor. That is faster than a gather, and a ziggurat needs both.
func (s *selector) lookup(v *ir.Value, index *instruction) *instruction {
	indices := index
	if index.form != formInput || index.column.area != inBuffer {
		indices = s.add(instruction{form: formIndex}, index)
	}
	even := s.add(instruction{form: formPairs, table: v.Table, immediate: 0}, indices)
	odd := s.add(instruction{form: formPairs, table: v.Table, immediate: 1}, indices)
	return s.interleave(v.Bits, even, odd)
}

// encipher returns the generator's blocks for the even or the odd lanes.
func (s *selector) encipher(odd uint64, sample, block *instruction) *instruction {
	keys := s.key.RoundKeys()
	low, high := keys[0][0], keys[0][1]
	if block.form != formConstant {
		whitened := s.interleave(odd, s.simple(ir.Xor, sample, s.constant(low, low)), s.simple(ir.Xor, block, s.constant(high, high)))
		return s.rounds(whitened, 1, len(keys))
	}
	state := s.rounds(s.interleave(odd, s.simple(ir.Xor, sample, s.constant(low, low)), s.constant(high, high)), 1, 2)
	if block.words[0] != 0 {
		state = s.simple(ir.Xor, state, s.constant(s.key.FirstRoundDelta(block.words[0])))
	}
	return s.rounds(state, 2, len(keys))
}

// rounds runs the cipher's rounds from first up to end on two blocks.
func (s *selector) rounds(state *instruction, first, end int) *instruction {
	keys := s.key.RoundKeys()
	run := func(state *instruction, length x86.Length) *instruction {
		for round := first; round < end; round++ {
			opcode := x86.VAESENC
			if round == len(keys)-1 {
				opcode = x86.VAESENCLAST
			}
			state = s.binary(opcode, length, state, s.constant(keys[round][0], keys[round][1]))
		}
		return state
	}
	if s.wideAES {
		return run(state, x86.YMM)
	}
	high := s.add(instruction{form: formHighHalf}, state)
	join := instruction{form: formBinary, opcode: x86.VINSERTF128, length: x86.YMM, immediate: 1}
	return s.add(join, run(state, x86.XMM), run(high, x86.XMM))
}
