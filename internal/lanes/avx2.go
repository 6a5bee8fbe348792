package lanes

import (
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit/x86"
)

// avx2 is x86-64 with AVX2, FMA and AES-NI.
type avx2 struct {
	wideAES bool // the CPU has VAES
}

// The processor is after AMD's Zen 3.
func (avx2) traits() traits {
	return traits{
		lanes: 4, registers: 16, fusesSubtraction: true,
		processor: processor{
			pipes:      [...]int{multiplier: 2, adder: 2, shuffler: 2, anyPipe: 4, storer: 1},
			issueWidth: 4, lookAhead: 96, liveBudget: 14,
		},
	}
}

func (avx2) timing(in *instruction) (unit, int) {
	switch in.form {
	case formStore, formFlag, formIndex, formScatter:
		return storer, 10
	case formGather:
		return anyPipe, 4
	case formFMA:
		return multiplier, 4
	case formBlend:
		return multiplier, 1
	case formShift, formSpecial:
		return shuffler, 1
	}
	switch x86.VEX(in.opcode) {
	case x86.VAESENC, x86.VAESENCLAST:
		return multiplier, 4
	case x86.VMULPD, x86.VPMULUDQ:
		return multiplier, 3
	case x86.VDIVPD, x86.VSQRTPD:
		return multiplier, 15
	case x86.VADDPD, x86.VSUBPD, x86.VROUNDPD:
		return adder, 3
	case x86.VMINPD, x86.VMAXPD, x86.VCMPPD:
		return adder, 1
	case x86.VPUNPCKLQDQ, x86.VPUNPCKHQDQ, x86.VPSLLVQ, x86.VPSRLVQ:
		return shuffler, 1
	}
	return anyPipe, 1
}

type avx2Instruction struct {
	form      form
	opcode    x86.VEX
	immediate int // or -1
	commutes  bool
}

var avx2Instructions = map[ir.Op]avx2Instruction{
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

func (t avx2) primitive(s *selector, op ir.Op, a, b *instruction) *instruction {
	const sign = 1 << 63
	switch op {
	case ir.FNeg:
		return s.primitive(ir.Xor, a, s.splat(sign))
	case ir.FAbs:
		return s.primitive(ir.And, a, s.splat(sign-1))
	case ir.Not:
		return s.primitive(ir.Xor, a, s.splat(1<<64-1))
	case ir.Less:
		return t.binary(s, x86.VPCMPGTQ, b, a)
	}
	in, ok := avx2Instructions[op]
	if !ok {
		panic("lanes: no AVX2 form of " + op.String())
	}
	return s.add(instruction{form: in.form, opcode: uint32(in.opcode), immediate: in.immediate, commutes: in.commutes}, a, b)
}

func (avx2) binary(s *selector, opcode x86.VEX, a, b *instruction) *instruction {
	return s.add(instruction{form: formBinary, opcode: uint32(opcode), immediate: -1}, a, b)
}

func (t avx2) andNot(s *selector, a, b *instruction) *instruction {
	return t.binary(s, x86.VPANDN, b, a)
}

func (avx2) shift(s *selector, op ir.Op, a *instruction, count int) *instruction {
	direction := x86.VectorLeft
	if op == ir.Shr {
		direction = x86.VectorRight
	}
	return s.add(instruction{form: formShift, opcode: uint32(direction), immediate: count}, a)
}

func (t avx2) interleave(s *selector, odd uint64, a, b *instruction) *instruction {
	return t.binary(s, []x86.VEX{x86.VPUNPCKLQDQ, x86.VPUNPCKHQDQ}[odd], a, b)
}

func (t avx2) encipher(s *selector, odd uint64, sample, block *instruction) *instruction {
	keys := s.key.RoundKeys()
	low, high := keys[0][0], keys[0][1]
	if block.form != formConstant {
		whitened := t.interleave(s, odd, s.primitive(ir.Xor, sample, s.splat(low)), s.primitive(ir.Xor, block, s.splat(high)))
		return t.rounds(s, whitened, 1, len(keys))
	}
	state := t.rounds(s, t.interleave(s, odd, s.primitive(ir.Xor, sample, s.splat(low)), s.splat(high)), 1, 2)
	if block.words[0] != 0 {
		state = s.primitive(ir.Xor, state, s.constant(s.key.FirstRoundDelta(block.words[0])))
	}
	return t.rounds(s, state, 2, len(keys))
}

// rounds runs the cipher's rounds from first up to end on two blocks.
func (t avx2) rounds(s *selector, state *instruction, first, end int) *instruction {
	keys := s.key.RoundKeys()
	run := func(state *instruction, half bool) *instruction {
		for round := first; round < end; round++ {
			opcode := x86.VAESENC
			if round == len(keys)-1 {
				opcode = x86.VAESENCLAST
			}
			state = s.add(instruction{form: formBinary, opcode: uint32(opcode), half: half, immediate: -1}, state, s.constant(keys[round][0], keys[round][1]))
		}
		return state
	}
	if t.wideAES {
		return run(state, false)
	}
	high := s.add(instruction{form: formSpecial, opcode: uint32(x86.VEXTRACTF128)}, state)
	join := instruction{form: formBinary, opcode: uint32(x86.VINSERTF128), immediate: 1}
	return s.add(join, run(state, true), run(high, true))
}
