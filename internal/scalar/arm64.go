package scalar

import (
	"errors"
	"math"
	"math/bits"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
	"github.com/montemesh/montemesh/internal/jit/arm64"
	"github.com/montemesh/montemesh/rngstreams"
)

// arm64 takes no operands from memory, so it needs more temporaries.
const thirdIntTemp, fourthIntTemp, thirdFloatTemp jit.Reg = 2, 3, 31

type arm64Target struct {
	*generator
	asm *arm64.Assembler
}

func generateARM64(p *ir.Program, key *rngstreams.Key) (*Program, error) {
	program, err := generate(p, key, newARM64(false))
	if errors.Is(err, arm64.ErrOutOfReach) {
		return generate(p, key, newARM64(true))
	}
	return program, err
}

func newARM64(longJumps bool) newTarget {
	return func(g *generator) (jit.Assembler, target) {
		asm := &arm64.Assembler{LongJumps: longJumps}
		return asm, &arm64Target{g, asm}
	}
}

func (*arm64Target) allocatable() (general, float []jit.Reg) {
	return []jit.Reg{4, 8, 9, 10, 11, 12, 13, 14, 19, 20, 21, 22, 23, 24, 25, 26, 27},
		[]jit.Reg{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30}
}

var arm64Instructions = map[ir.Op]arm64.Op{
	ir.FAdd: arm64.FADD, ir.FSub: arm64.FSUB, ir.FMul: arm64.FMUL, ir.FDiv: arm64.FDIV,
	ir.FSqrt: arm64.FSQRT, ir.FNeg: arm64.FNEG, ir.FAbs: arm64.FABS,
	ir.FFloor: arm64.FRINTM, ir.FCeil: arm64.FRINTP, ir.FTrunc: arm64.FRINTZ, ir.FRound: arm64.FRINTN,
	ir.IntToFloat: arm64.SCVTF, ir.FromBits: arm64.FMOVFromInt, ir.FloatBits: arm64.FMOVToInt,
	ir.Add: arm64.ADD, ir.Sub: arm64.SUB, ir.Mul: arm64.MUL, ir.Mul32: arm64.UMULL,
	ir.And: arm64.AND, ir.Or: arm64.ORR, ir.Xor: arm64.EOR, ir.Shl: arm64.LSL, ir.Shr: arm64.LSR, ir.Sar: arm64.ASR,
	ir.AddOverflows: arm64.ADDS, ir.SubOverflows: arm64.SUBS,
}

// sources returns registers that hold one or two values, and leaves the flags alone.
func (g *arm64Target) sources(values []*ir.Value) (first, second jit.Reg) {
	temps, registers := [2]jit.Reg{intTemp, otherIntTemp}, [2]jit.Reg{}
	if values[0].Type == ir.Float {
		temps = [2]jit.Reg{floatTemp, otherFloatTemp}
	}
	for i, v := range values {
		registers[i] = g.inRegister(v, temps[i])
	}
	return registers[0], registers[1]
}

// operate emits the instruction that does all of v's work.
func (g *arm64Target) operate(v *ir.Value, target jit.Reg) {
	op, ok := arm64Instructions[v.Op]
	if !ok {
		panic("scalar: no arm64 form of " + v.Op.String())
	}
	last := v.Args[len(v.Args)-1]
	switch constant, small := immediate(last); {
	case small && (op == arm64.ADD || op == arm64.SUB || op == arm64.ADDS || op == arm64.SUBS):
		g.asm.Immediate(op, target, g.inRegister(v.Args[0], intTemp), constant)
	case op == arm64.AND && last.IsConst() && last.Bits != 0 && last.Bits&(last.Bits+1) == 0:
		g.asm.Emit(arm64.UBFIZ(0, bits.Len64(last.Bits)), target, g.inRegister(v.Args[0], intTemp), 0)
	default:
		a, b := g.sources(v.Args)
		g.asm.Emit(op, target, a, b)
	}
}

func (g *arm64Target) emitFloat(v *ir.Value, target jit.Reg) jit.Reg {
	switch v.Op {
	case ir.FMA:
		a, b := g.sources(v.Args[:2])
		g.asm.Emit(arm64.FMADD.With(g.inRegister(v.Args[2], thirdFloatTemp)), target, a, b)
	case ir.FMin: // the instructions of these names treat NaN and -0 otherwise
		a, b := g.sources(v.Args)
		g.asm.Emit(arm64.FCMP, 0, b, a)
		g.asm.Emit(arm64.FCSEL.If(jit.Greater), target, a, b)
	case ir.FMax:
		a, b := g.sources(v.Args)
		g.asm.Emit(arm64.FCMP, 0, a, b)
		g.asm.Emit(arm64.FCSEL.If(jit.Greater), target, a, b)
	case ir.Select:
		g.emitSelect(v, arm64.FCSEL, target)
	default:
		g.operate(v, target)
	}
	return target
}

func (g *arm64Target) emitSelect(v *ir.Value, op arm64.Op, target jit.Reg) {
	when := g.test(v.Args[0])
	yes, no := g.sources(v.Args[1:])
	g.asm.Emit(op.If(when), target, yes, no)
}

func (g *arm64Target) emitInt(v *ir.Value, target jit.Reg) jit.Reg {
	switch v.Op {
	case ir.FloatToInt: // the instruction gives 0 for NaN, and the greatest Int for what is above it
		source := g.inRegister(v.Args[0], floatTemp)
		g.move(ir.Float, jit.R(otherFloatTemp), g.constant(math.Float64bits(0x1p63)))
		g.move(ir.Int, jit.R(otherIntTemp), g.constant(1<<63))
		g.asm.Emit(arm64.FCVTZS, intTemp, source, 0)
		g.asm.Emit(arm64.FCMP, 0, otherFloatTemp, source)
		g.asm.Emit(arm64.CSEL.If(jit.Greater), target, intTemp, otherIntTemp)
	case ir.Select:
		g.emitSelect(v, arm64.CSEL, target)
	case ir.Shl, ir.Shr, ir.Sar:
		g.emitShift(v, target)
	case ir.FloorDiv, ir.FloorMod:
		g.emitDivision(v, target)
	case ir.Not:
		g.asm.Emit(arm64.ORN, target, arm64.ZR, g.inRegister(v.Args[0], intTemp))
	default:
		g.operate(v, target)
	}
	return target
}

func (g *arm64Target) maskOf(when jit.Condition, target jit.Reg) {
	g.asm.Emit(arm64.CSINV.If(when.Not()), target, arm64.ZR, arm64.ZR)
}

func (g *arm64Target) emitShift(v *ir.Value, target jit.Reg) {
	op := arm64Instructions[v.Op]
	if count := v.Args[1]; count.IsConst() && count.Bits < 64 {
		g.asm.Emit(op.By(int(count.Bits)), target, g.inRegister(v.Args[0], intTemp), 0)
		return
	}
	a, count := g.sources(v.Args)
	allOut := arm64.ZR
	if v.Op == ir.Sar {
		allOut = fourthIntTemp
		g.asm.Emit(op.By(63), allOut, a, 0)
	}
	g.asm.Emit(op, thirdIntTemp, a, count)
	g.CompareConstant(jit.R(count), 63)
	g.asm.Emit(arm64.CSEL.If(jit.Above), target, allOut, thirdIntTemp)
}

// The instruction truncates, and gives 0 for a divisor of 0. A remainder of the other sign than the
// divisor's means one less.
func (g *arm64Target) emitDivision(v *ir.Value, target jit.Reg) {
	const quotient, remainder, borrow = thirdIntTemp, intTemp, fourthIntTemp
	asm := g.asm
	dividend, divisor := g.sources(v.Args)
	asm.Emit(arm64.SDIV, quotient, dividend, divisor)
	asm.Emit(arm64.MSUB.With(dividend), remainder, quotient, divisor)
	asm.CompareConstant(jit.R(divisor), 0)
	asm.Emit(arm64.CSEL.If(jit.Equal), remainder, arm64.ZR, remainder)
	asm.Emit(arm64.EOR, borrow, remainder, divisor)
	asm.Emit(arm64.ASR.By(63), borrow, borrow, 0)
	asm.CompareConstant(jit.R(remainder), 0)
	asm.Emit(arm64.CSEL.If(jit.Equal), borrow, arm64.ZR, borrow)
	if v.Op == ir.FloorDiv {
		asm.Emit(arm64.ADD, target, quotient, borrow)
		return
	}
	asm.Emit(arm64.AND, borrow, borrow, divisor)
	asm.Emit(arm64.ADD, target, remainder, borrow)
}

var arm64Conditions = map[ir.Op]jit.Condition{
	ir.FLess: jit.Greater, ir.FLessEq: jit.GreaterEqual, ir.FEq: jit.Equal,
	ir.AddOverflows: jit.Overflow, ir.SubOverflows: jit.Overflow, ir.MulOverflows: jit.NotEqual,
}

func (g *arm64Target) compare(v *ir.Value) jit.Condition {
	switch v.Op {
	case ir.FLess, ir.FLessEq, ir.FEq: // reversed, because NaN counts as less
		a, b := g.sources(v.Args)
		g.asm.Emit(arm64.FCMP, 0, b, a)
	case ir.MulOverflows:
		a, b := g.sources(v.Args)
		g.asm.Emit(arm64.MUL, thirdIntTemp, a, b)
		g.asm.Emit(arm64.SMULH, fourthIntTemp, a, b)
		g.asm.Emit(arm64.ASR.By(63), thirdIntTemp, thirdIntTemp, 0)
		g.Compare(thirdIntTemp, jit.R(fourthIntTemp))
	default:
		g.operate(v, arm64.ZR)
	}
	return arm64Conditions[v.Op]
}
