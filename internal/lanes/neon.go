package lanes

import (
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit/arm64"
)

// neon is arm64 with its AES instructions.
type neon struct{}

// The processor has four pipes that can each do nearly anything, as Apple's and Arm's large cores do.
func (neon) traits() traits {
	return traits{
		lanes: 2, registers: int(neonTemp),
		processor: processor{
			pipes:      [...]int{multiplier: 4, anyPipe: 4, storer: 2},
			issueWidth: 4, lookAhead: 128, liveBudget: 22,
		},
	}
}

func (neon) timing(in *instruction) (unit, int) {
	switch in.form {
	case formStore, formFlag, formIndex, formScatter:
		return storer, 8
	case formPairs, formGather:
		return anyPipe, 8
	case formFMA:
		return multiplier, 4
	case formSpecial:
		return multiplier, 3
	}
	switch arm64.Op(in.opcode) {
	case arm64.VFDIV, arm64.VFSQRT:
		return multiplier, 12
	case arm64.VFMUL, arm64.VUMULL:
		return multiplier, 4
	case arm64.VFADD, arm64.VFSUB, arm64.VFRINTN, arm64.VFRINTP, arm64.VFRINTM, arm64.VFRINTZ:
		return anyPipe, 3
	}
	return anyPipe, 2
}

var neonInstructions = map[ir.Op]arm64.Op{
	ir.FAdd: arm64.VFADD, ir.FSub: arm64.VFSUB, ir.FMul: arm64.VFMUL, ir.FDiv: arm64.VFDIV, ir.FEq: arm64.VFCMEQ,
	ir.FSqrt: arm64.VFSQRT, ir.FNeg: arm64.VFNEG, ir.FAbs: arm64.VFABS,
	ir.FFloor: arm64.VFRINTM, ir.FCeil: arm64.VFRINTP, ir.FTrunc: arm64.VFRINTZ, ir.FRound: arm64.VFRINTN,
	ir.Add: arm64.VADD, ir.Sub: arm64.VSUB, ir.Eq: arm64.VCMEQ,
	ir.And: arm64.VAND, ir.Or: arm64.VORR, ir.Xor: arm64.VEOR, ir.Not: arm64.VNOT,
}

func (t neon) primitive(s *selector, op ir.Op, a, b *instruction) *instruction {
	switch op {
	case ir.FLess:
		return t.apply(s, arm64.VFCMGT, b, a)
	case ir.FLessEq:
		return t.apply(s, arm64.VFCMGE, b, a)
	case ir.Less:
		return t.apply(s, arm64.VCMGT, b, a)
	case ir.FMin: // the instructions of these names treat NaN and -0 otherwise
		return s.blend(t.apply(s, arm64.VFCMGT, b, a), a, b)
	case ir.FMax:
		return s.blend(t.apply(s, arm64.VFCMGT, a, b), a, b)
	case ir.Mul32:
		return t.apply(s, arm64.VUMULL, t.lowHalves(s, a), t.lowHalves(s, b))
	case ir.Shl, ir.Shr: // the instruction reads only the count's lowest byte, with its sign
		inRange := t.apply(s, arm64.VCMHI, s.splat(64), b)
		if op == ir.Shr {
			b = t.apply(s, arm64.VNEG, b, nil)
		}
		return t.apply(s, arm64.VAND, t.apply(s, arm64.VUSHL, a, b), inRange)
	}
	opcode, ok := neonInstructions[op]
	if !ok {
		panic("lanes: no NEON form of " + op.String())
	}
	return t.apply(s, opcode, a, b)
}

// apply takes nil as b for an instruction with one source.
func (neon) apply(s *selector, opcode arm64.Op, a, b *instruction) *instruction {
	in := instruction{form: formBinary, opcode: uint32(opcode)}
	if b == nil {
		in.form = formUnary
	}
	return s.add(in, a, b)
}

func (t neon) lowHalves(s *selector, a *instruction) *instruction {
	if a.form == formConstant {
		return s.splat(a.words[0]&lowHalf | a.words[1]<<32)
	}
	return t.apply(s, arm64.VXTN, a, nil)
}

func (t neon) andNot(s *selector, a, b *instruction) *instruction {
	return t.apply(s, arm64.VBIC, a, b)
}

func (t neon) shift(s *selector, op ir.Op, a *instruction, count int) *instruction {
	if op == ir.Shl {
		return t.apply(s, arm64.VSHL(count), a, nil)
	}
	return t.apply(s, arm64.VUSHR(count), a, nil)
}

func (t neon) interleave(s *selector, odd uint64, a, b *instruction) *instruction {
	return t.apply(s, []arm64.Op{arm64.VZIP1, arm64.VZIP2}[odd], a, b)
}

// AESE adds its key before the round, so round i takes key i-1 and the last key is added apart.
func (t neon) encipher(s *selector, odd uint64, sample, block *instruction) *instruction {
	keys := s.key.RoundKeys()
	if block.form == formConstant { // then all of a sample's blocks share their first round
		low, high := s.key.FirstRoundDelta(block.words[0])
		keys[1], block = [2]uint64{keys[1][0] ^ low, keys[1][1] ^ high}, s.splat(0)
	}
	state, last := t.interleave(s, odd, sample, block), len(keys)-1
	for i, key := range keys[:last] {
		round := instruction{form: formSpecial, opcode: uint32(arm64.AESMC)}
		if i == last-1 {
			round.opcode = uint32(arm64.AESE)
		}
		state = s.add(round, state, s.constant(key[0], key[1]))
	}
	return t.apply(s, arm64.VEOR, state, s.constant(keys[last][0], keys[last][1]))
}
