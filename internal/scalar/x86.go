package scalar

import (
	"math"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
	"github.com/montemesh/montemesh/internal/jit/x86"
)

// x86Target is x86-64 with AVX and FMA. Its general temporaries are AX and CX.
type x86Target struct {
	*generator
	asm *x86.Assembler
}

func newX86(g *generator) (jit.Assembler, target) {
	asm := &x86.Assembler{}
	return asm, &x86Target{g, asm}
}

func (*x86Target) allocatable() (general, float []jit.Reg) {
	return []jit.Reg{x86.BX, x86.R8, x86.R9, x86.R10, x86.R11, x86.R12, x86.R13, x86.R14, x86.DX},
		[]jit.Reg{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}
}

var (
	floatInstructions = map[ir.Op]x86.VEX{
		ir.FAdd: x86.VADDPD, ir.FSub: x86.VSUBPD, ir.FMul: x86.VMULPD, ir.FDiv: x86.VDIVPD,
		ir.FMin: x86.VMINPD, ir.FMax: x86.VMAXPD,
	}
	roundings = map[ir.Op]byte{
		ir.FFloor: x86.RoundDown, ir.FCeil: x86.RoundUp, ir.FTrunc: x86.RoundTowardZero, ir.FRound: x86.RoundEven,
	}
	floatComparisons = map[ir.Op]byte{ir.FLess: x86.CompareLess, ir.FLessEq: x86.CompareLessEqual, ir.FEq: x86.CompareEqual}
	intInstructions  = map[ir.Op]x86.Opcode{
		ir.Add: x86.ADD, ir.Sub: x86.SUB, ir.Mul: x86.IMUL, ir.And: x86.AND, ir.Or: x86.OR, ir.Xor: x86.XOR,
		ir.AddOverflows: x86.ADD, ir.SubOverflows: x86.SUB, ir.MulOverflows: x86.IMUL,
	}
	shifts = map[ir.Op]x86.ShiftKind{ir.Shl: x86.SHL, ir.Shr: x86.SHR, ir.Sar: x86.SAR}
)

func (g *x86Target) emitFloat(v *ir.Value, target jit.Reg) jit.Reg {
	a := v.Args[0]
	switch v.Op {
	case ir.FSqrt:
		source := g.inRegister(a, floatTemp)
		g.asm.Vector(x86.VSQRTPD.Scalar(), x86.XMM, target, source, jit.R(source))
	case ir.FFloor, ir.FCeil, ir.FTrunc, ir.FRound:
		source := g.inRegister(a, floatTemp)
		g.asm.Vector(x86.VROUNDSD, x86.XMM, target, source, jit.R(source), roundings[v.Op])
	case ir.FNeg:
		g.asm.Vector(x86.VPXOR, x86.XMM, target, g.inRegister(a, floatTemp), g.constant(1<<63))
	case ir.FAbs:
		g.asm.Vector(x86.VPAND, x86.XMM, target, g.inRegister(a, floatTemp), g.constant(1<<63-1))
	case ir.FMA:
		order, operands := x86.FMA213, [3]*ir.Value(v.Args)
		switch jit.R(target) { // the instruction overwrites its first operand
		case g.place(v.Args[1]):
			operands[0], operands[1] = operands[1], operands[0]
		case g.place(v.Args[2]):
			order, operands[0], operands[2] = x86.FMA231, operands[2], operands[0]
		}
		g.move(ir.Float, jit.R(target), g.place(operands[0]))
		g.asm.Vector(x86.VFMADDPD(order, 0).Scalar(), x86.XMM, target, g.inRegister(operands[1], otherFloatTemp), g.place(operands[2]))
	case ir.Select:
		g.floatMask(a, otherFloatTemp)
		g.asm.Vector(x86.VBLENDVPD, x86.XMM, target, g.inRegister(v.Args[2], floatTemp), g.place(v.Args[1]), byte(otherFloatTemp)<<4)
	case ir.IntToFloat:
		g.asm.Vector(x86.VPXOR, x86.XMM, floatTemp, floatTemp, jit.R(floatTemp)) // ends a false dependency
		g.asm.Vector(x86.VCVTSI2SD, x86.XMM, target, floatTemp, g.place(a))
	case ir.FromBits:
		g.asm.Vector(x86.VMOVQ, x86.XMM, target, 0, g.place(a))
	default:
		g.asm.Vector(floatInstructions[v.Op].Scalar(), x86.XMM, target, g.inRegister(a, floatTemp), g.place(v.Args[1]))
	}
	return target
}

func (g *x86Target) emitInt(v *ir.Value, target jit.Reg) jit.Reg {
	a := v.Args[0]
	switch v.Op {
	case ir.FloatToInt:
		g.asm.Vector(x86.VCVTTSD2SI, x86.XMM, target, 0, g.place(a))
	case ir.FloatBits:
		g.asm.Vector(x86.VMOVQStore, x86.XMM, g.inRegister(a, floatTemp), 0, jit.R(target))
	case ir.Select:
		when, yes, no := g.test(a), g.place(v.Args[1]), g.place(v.Args[2])
		if yes == jit.R(target) {
			when, yes, no = when.Not(), no, yes
		}
		g.move(ir.Int, jit.R(target), no)
		g.asm.General(x86.CMOV(when), target, yes)
	case ir.Shl, ir.Shr, ir.Sar:
		return g.emitShift(v, target)
	case ir.FloorDiv, ir.FloorMod:
		return g.emitDivision(v)
	case ir.Mul32:
		g.asm.LowHalf(x86.CX, g.place(v.Args[1]))
		g.asm.LowHalf(target, g.place(a))
		g.asm.General(x86.IMUL, target, jit.R(x86.CX))
	case ir.Not:
		g.move(ir.Int, jit.R(target), g.place(a))
		g.asm.Immediate(x86.XOR, jit.R(target), -1)
	default:
		return g.emitArithmetic(v, target)
	}
	return target
}

func (g *x86Target) operate(op x86.Opcode, target jit.Reg, b *ir.Value) {
	if value, ok := immediate(b); ok && op != x86.IMUL {
		g.asm.Immediate(op, jit.R(target), value)
	} else {
		g.asm.General(op, target, g.place(b))
	}
}

func (g *x86Target) emitArithmetic(v *ir.Value, target jit.Reg) jit.Reg {
	a, b := v.Args[0], v.Args[1]
	if addend, ok := immediate(b); ok && v.Op == ir.Add {
		g.asm.General(x86.LEA, target, jit.Mem(g.inRegister(a, x86.AX), int(addend)))
		return target
	}
	if g.place(b) == jit.R(target) && v.Op != ir.Sub {
		a, b = b, a
	} else if g.place(b) == jit.R(target) {
		target = x86.AX
	}
	g.move(ir.Int, jit.R(target), g.place(a))
	g.operate(intInstructions[v.Op], target, b)
	return target
}

func (g *x86Target) emitShift(v *ir.Value, target jit.Reg) jit.Reg {
	a, count := v.Args[0], v.Args[1]
	if count.IsConst() && count.Bits < 64 {
		g.move(ir.Int, jit.R(target), g.place(a))
		g.asm.Shift(shifts[v.Op], target, byte(count.Bits))
		return target
	}
	g.move(ir.Int, jit.R(x86.CX), g.place(count))
	g.move(ir.Int, jit.R(x86.AX), g.place(a))
	g.asm.Immediate(x86.CMP, jit.R(x86.CX), 63)
	if v.Op == ir.Sar {
		g.asm.General(x86.CMOV(jit.Above), x86.CX, g.constant(63))
	} else {
		g.asm.General(x86.CMOV(jit.Above), x86.AX, g.constant(0))
	}
	g.asm.ShiftByCX(shifts[v.Op], x86.AX)
	return x86.AX
}

// emitDivision leaves to Go the two divisors that can make the instruction trap, whatever the ranges say.
func (g *x86Target) emitDivision(v *ir.Value) jit.Reg {
	g.move(ir.Int, jit.R(x86.CX), g.place(v.Args[1]))
	g.asm.General(x86.LEA, x86.AX, jit.Mem(x86.CX, 1))
	g.asm.Immediate(x86.CMP, jit.R(x86.AX), 1)
	traps := g.Jump(jit.Above.Not())

	g.move(ir.Int, jit.R(x86.AX), g.place(v.Args[0]))
	g.move(ir.Int, state(argumentWord), jit.R(x86.DX))
	g.asm.Divide(jit.R(x86.CX))
	if v.Op == ir.FloorMod {
		g.move(ir.Int, jit.R(x86.AX), jit.R(x86.DX))
	}
	// The instruction truncates. A remainder of the other sign than the divisor's means one less.
	g.asm.General(x86.TEST, x86.DX, jit.R(x86.DX))
	g.asm.General(x86.CMOV(jit.Equal), x86.DX, jit.R(x86.CX))
	g.asm.General(x86.XOR, x86.DX, jit.R(x86.CX))
	g.asm.Shift(x86.SAR, x86.DX, 63)
	if v.Op == ir.FloorMod {
		g.asm.General(x86.AND, x86.DX, jit.R(x86.CX))
	}
	g.asm.General(x86.ADD, x86.AX, jit.R(x86.DX))
	g.move(ir.Int, jit.R(x86.DX), state(argumentWord))

	done := g.Here()
	g.later = append(g.later, func() {
		g.land(traps)
		g.call(ir.RoutineFor(v.Op), v.Args, ir.Int, x86.AX)
		g.Aim(g.Jump(jit.Always), done)
	})
	return x86.AX
}

func (g *x86Target) compare(v *ir.Value) jit.Condition {
	a, b := v.Args[0], v.Args[1]
	switch v.Op {
	case ir.FLess, ir.FLessEq: // reversed, because NaN counts as below
		g.asm.Vector(x86.VUCOMISD, x86.XMM, g.inRegister(b, floatTemp), 0, g.place(a))
		return map[ir.Op]jit.Condition{ir.FLess: jit.Above, ir.FLessEq: jit.AboveEqual}[v.Op]
	case ir.FEq:
		g.compareFloats(v, floatTemp)
		g.asm.Vector(x86.VMOVQStore, x86.XMM, floatTemp, 0, jit.R(x86.AX))
		g.asm.General(x86.TEST, x86.AX, jit.R(x86.AX))
		return jit.NotEqual
	default:
		g.move(ir.Int, jit.R(x86.AX), g.place(a))
		g.operate(intInstructions[v.Op], x86.AX, b)
		return jit.Overflow
	}
}

func (g *x86Target) compareFloats(v *ir.Value, target jit.Reg) {
	g.asm.Vector(x86.VCMPPD.Scalar(), x86.XMM, target, g.inRegister(v.Args[0], target), g.place(v.Args[1]), floatComparisons[v.Op])
}

func (g *x86Target) maskOf(when jit.Condition, target jit.Reg) {
	g.Set(target, 0)
	g.asm.General(x86.CMOV(when), target, g.constant(math.MaxUint64))
}

// floatMask puts cond into a vector register.
func (g *x86Target) floatMask(cond *ir.Value, target jit.Reg) {
	if _, ok := floatComparisons[cond.Op]; ok && g.fused[cond.ID] {
		g.compareFloats(cond, target)
		return
	}
	g.maskOf(g.test(cond), x86.AX)
	g.asm.Vector(x86.VMOVQ, x86.XMM, target, 0, jit.R(x86.AX))
}
