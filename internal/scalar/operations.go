package scalar

import (
	"math"
	"unsafe"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/x86"
)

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

// emitValue computes v. Its register may be an argument's, so it is written only after they are read.
func (g *generator) emitValue(v *ir.Value) {
	if v.Op == ir.Store || v.Op == ir.Reserve {
		g.emitWrite(v)
		return
	}
	target, ok := g.place(v).Register()
	if !ok {
		target = map[bool]x86.Reg{false: x86.AX, true: floatTemp}[v.Type == ir.Float]
	}
	switch {
	case v.Op == ir.Load:
		g.move(v.Type, x86.R(target), g.memoryAt(v.Args[0]))
	case v.Op == ir.Lookup:
		g.move(v.Type, x86.R(target), g.entryOf(v))
	case v.Op == ir.DrawBits:
		g.move(v.Type, x86.R(target), g.bufferedDraw(v.Args[0]))
	case v.Op == ir.Patch:
		g.emitPatch(v, target)
	case v.Type == ir.Float:
		target = g.emitFloat(v, target)
	default:
		target = g.emitInt(v, target)
	}
	g.move(v.Type, g.place(v), x86.R(target))
}

// emitFloat returns the register with the result: target, or else a temporary.
func (g *generator) emitFloat(v *ir.Value, target x86.Reg) x86.Reg {
	a := v.Args[0]
	switch v.Op {
	case ir.FSqrt:
		source := g.inRegister(a, floatTemp)
		g.Vector(x86.VSQRTPD.Scalar(), x86.XMM, target, source, x86.R(source))
	case ir.FFloor, ir.FCeil, ir.FTrunc, ir.FRound:
		source := g.inRegister(a, floatTemp)
		g.Vector(x86.VROUNDSD, x86.XMM, target, source, x86.R(source), roundings[v.Op])
	case ir.FNeg:
		g.Vector(x86.VPXOR, x86.XMM, target, g.inRegister(a, floatTemp), g.constant(1<<63))
	case ir.FAbs:
		g.Vector(x86.VPAND, x86.XMM, target, g.inRegister(a, floatTemp), g.constant(1<<63-1))
	case ir.FMA:
		if x86.R(target) == g.place(v.Args[1]) || x86.R(target) == g.place(v.Args[2]) {
			target = floatTemp
		}
		g.move(ir.Float, x86.R(target), g.place(a))
		g.Vector(x86.VFMADDPD(x86.FMA213, 0).Scalar(), x86.XMM, target, g.inRegister(v.Args[1], otherFloatTemp), g.place(v.Args[2]))
	case ir.Select:
		g.floatMask(a, otherFloatTemp)
		g.Vector(x86.VBLENDVPD, x86.XMM, target, g.inRegister(v.Args[2], floatTemp), g.place(v.Args[1]), byte(otherFloatTemp)<<4)
	case ir.IntToFloat:
		g.Vector(x86.VPXOR, x86.XMM, floatTemp, floatTemp, x86.R(floatTemp)) // ends a false dependency
		g.Vector(x86.VCVTSI2SD, x86.XMM, target, floatTemp, g.place(a))
	case ir.FromBits:
		g.Vector(x86.VMOVQ, x86.XMM, target, 0, g.place(a))
	default:
		g.Vector(floatInstructions[v.Op].Scalar(), x86.XMM, target, g.inRegister(a, floatTemp), g.place(v.Args[1]))
	}
	return target
}

// emitInt is emitFloat for Ints and Bools.
func (g *generator) emitInt(v *ir.Value, target x86.Reg) x86.Reg {
	a := v.Args[0]
	switch v.Op {
	case ir.FloatToInt:
		g.Vector(x86.VCVTTSD2SI, x86.XMM, target, 0, g.place(a))
	case ir.FloatBits:
		g.Vector(x86.VMOVQStore, x86.XMM, g.inRegister(a, floatTemp), 0, x86.R(target))
	case ir.Select:
		when := g.test(a)
		g.move(ir.Int, x86.R(x86.AX), g.place(v.Args[2]))
		g.General(x86.CMOV(when), x86.AX, g.place(v.Args[1]))
		return x86.AX
	case ir.Shl, ir.Shr, ir.Sar:
		return g.emitShift(v, target)
	case ir.FloorDiv, ir.FloorMod:
		return g.emitDivision(v)
	case ir.Mul32:
		g.move(ir.Int, x86.R(x86.AX), g.place(a))
		g.move(ir.Int, x86.R(x86.CX), g.place(v.Args[1]))
		g.Zero32(x86.AX)
		g.Zero32(x86.CX)
		g.General(x86.IMUL, x86.AX, x86.R(x86.CX))
		return x86.AX
	case ir.Not:
		g.move(ir.Int, x86.R(target), g.place(a))
		g.Immediate(x86.XOR, x86.R(target), -1)
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor:
		return g.emitArithmetic(v, target)
	default:
		g.maskOf(g.compare(v), target)
	}
	return target
}

func immediate(v *ir.Value) (int32, bool) {
	return int32(v.Int()), v.IsConst() && math.MinInt32 <= v.Int() && v.Int() <= math.MaxInt32
}

func (g *generator) operate(op x86.Opcode, target x86.Reg, b *ir.Value) {
	if value, ok := immediate(b); ok && op != x86.IMUL {
		g.Immediate(op, x86.R(target), value)
	} else {
		g.General(op, target, g.place(b))
	}
}

func (g *generator) emitArithmetic(v *ir.Value, target x86.Reg) x86.Reg {
	a, b := v.Args[0], v.Args[1]
	if addend, ok := immediate(b); ok && v.Op == ir.Add {
		g.General(x86.LEA, target, x86.Mem(g.inRegister(a, x86.AX), int(addend)))
		return target
	}
	if g.place(b) == x86.R(target) && v.Op != ir.Sub {
		a, b = b, a
	} else if g.place(b) == x86.R(target) {
		target = x86.AX
	}
	g.move(ir.Int, x86.R(target), g.place(a))
	g.operate(intInstructions[v.Op], target, b)
	return target
}

func (g *generator) emitShift(v *ir.Value, target x86.Reg) x86.Reg {
	a, count := v.Args[0], v.Args[1]
	if count.IsConst() && count.Bits < 64 {
		g.move(ir.Int, x86.R(target), g.place(a))
		g.Shift(shifts[v.Op], target, byte(count.Bits))
		return target
	}
	g.move(ir.Int, x86.R(x86.CX), g.place(count))
	g.move(ir.Int, x86.R(x86.AX), g.place(a))
	g.Immediate(x86.CMP, x86.R(x86.CX), 63)
	if v.Op == ir.Sar {
		g.General(x86.CMOV(x86.Above), x86.CX, g.constant(63))
	} else {
		g.General(x86.CMOV(x86.Above), x86.AX, g.constant(0))
	}
	g.ShiftByCX(shifts[v.Op], x86.AX)
	return x86.AX
}

// emitDivision leaves to Go the two divisors that can make the instruction trap, whatever the ranges say.
func (g *generator) emitDivision(v *ir.Value) x86.Reg {
	g.move(ir.Int, x86.R(x86.CX), g.place(v.Args[1]))
	g.General(x86.LEA, x86.AX, x86.Mem(x86.CX, 1))
	g.Immediate(x86.CMP, x86.R(x86.AX), 1)
	traps := g.Jump(x86.Above.Not())

	g.move(ir.Int, x86.R(x86.AX), g.place(v.Args[0]))
	g.move(ir.Int, state(argumentWord), x86.R(x86.DX))
	g.Divide(x86.R(x86.CX))
	if v.Op == ir.FloorMod {
		g.move(ir.Int, x86.R(x86.AX), x86.R(x86.DX))
	}
	// The instruction truncates. A remainder of the other sign than the divisor's means one less.
	g.General(x86.TEST, x86.DX, x86.R(x86.DX))
	g.General(x86.CMOV(x86.Equal), x86.DX, x86.R(x86.CX))
	g.General(x86.XOR, x86.DX, x86.R(x86.CX))
	g.Shift(x86.SAR, x86.DX, 63)
	if v.Op == ir.FloorMod {
		g.General(x86.AND, x86.DX, x86.R(x86.CX))
	}
	g.General(x86.ADD, x86.AX, x86.R(x86.DX))
	g.move(ir.Int, x86.R(x86.DX), state(argumentWord))

	done := len(g.Code)
	g.later = append(g.later, func() {
		g.Land(traps)
		g.call(ir.RoutineFor(v.Op), v.Args, ir.Int, x86.AX)
		g.Aim(g.Jump(x86.Always), done)
	})
	return x86.AX
}

// test sets the flags, and returns the condition under which cond is true.
func (g *generator) test(cond *ir.Value) x86.Condition {
	if g.fused[cond.ID] {
		return g.compare(cond)
	}
	g.Immediate(x86.CMP, g.place(cond), 0)
	return x86.NotEqual
}

func (g *generator) compare(v *ir.Value) x86.Condition {
	if v.Op == ir.Not {
		return g.test(v.Args[0]).Not()
	}
	a, b := v.Args[0], v.Args[1]
	switch v.Op {
	case ir.FLess, ir.FLessEq: // reversed, because NaN counts as below
		g.Vector(x86.VUCOMISD, x86.XMM, g.inRegister(b, floatTemp), 0, g.place(a))
		return map[ir.Op]x86.Condition{ir.FLess: x86.Above, ir.FLessEq: x86.AboveEqual}[v.Op]
	case ir.FEq:
		g.compareFloats(v, floatTemp)
		g.Vector(x86.VMOVQStore, x86.XMM, floatTemp, 0, x86.R(x86.AX))
		g.General(x86.TEST, x86.AX, x86.R(x86.AX))
		return x86.NotEqual
	case ir.Less, ir.Eq:
		g.operate(x86.CMP, g.inRegister(a, x86.AX), b)
		return map[ir.Op]x86.Condition{ir.Less: x86.Less, ir.Eq: x86.Equal}[v.Op]
	default:
		g.move(ir.Int, x86.R(x86.AX), g.place(a))
		g.operate(intInstructions[v.Op], x86.AX, b)
		return x86.Overflow
	}
}

func (g *generator) compareFloats(v *ir.Value, target x86.Reg) {
	g.Vector(x86.VCMPPD.Scalar(), x86.XMM, target, g.inRegister(v.Args[0], target), g.place(v.Args[1]), floatComparisons[v.Op])
}

func (g *generator) maskOf(when x86.Condition, target x86.Reg) {
	g.Set(target, 0)
	g.General(x86.CMOV(when), target, g.constant(math.MaxUint64))
}

// floatMask puts cond into a vector register.
func (g *generator) floatMask(cond *ir.Value, target x86.Reg) {
	if _, ok := floatComparisons[cond.Op]; ok && g.fused[cond.ID] {
		g.compareFloats(cond, target)
		return
	}
	g.maskOf(g.test(cond), x86.AX)
	g.Vector(x86.VMOVQ, x86.XMM, target, 0, x86.R(x86.AX))
}

// memoryAt masks the address, so that no program can reach beyond its sample's memory.
func (g *generator) memoryAt(address *ir.Value) x86.Operand {
	g.move(ir.Int, x86.R(x86.AX), g.place(address))
	g.General(x86.AND, x86.AX, state(memoryMaskWord))
	return x86.Word(memoryReg, x86.AX, 0)
}

func (g *generator) emitWrite(v *ir.Value) {
	if v.Op == ir.Store {
		g.move(v.Args[1].Type, g.memoryAt(v.Args[0]), g.place(v.Args[1]))
		return
	}
	g.General(x86.LEA, x86.AX, x86.Mem(g.inRegister(v.Args[0], x86.AX), -1))
	g.General(x86.CMP, x86.AX, state(memoryMaskWord))
	g.rarely(x86.Greater, func() {
		g.move(ir.Int, state(argumentWord), g.place(v.Args[0]))
		g.ask(request{kind: needsMemory})
	})
}

func (g *generator) entryOf(lookup *ir.Value) x86.Operand {
	table := lookup.Table
	g.out.tables = append(g.out.tables, table)
	g.move(ir.Int, x86.R(x86.AX), g.place(lookup.Args[0]))
	g.General(x86.AND, x86.AX, g.constant(table.Mask))
	g.move(ir.Int, x86.R(x86.CX), g.constant(uint64(uintptr(unsafe.Pointer(&table.Words[0])))))
	return x86.Word(x86.CX, x86.AX, 8*int(lookup.Bits))
}

func (g *generator) bufferedDraw(k *ir.Value) x86.Operand {
	locate := func() {
		g.move(ir.Int, x86.R(x86.AX), g.place(k))
		g.General(x86.SUB, x86.AX, state(firstDrawWord))
	}
	locate()
	g.General(x86.CMP, x86.AX, state(drawCountWord))
	g.rarely(x86.AboveEqual, func() {
		g.move(ir.Int, state(argumentWord), g.place(k))
		g.ask(request{kind: needsDraws})
		locate()
	})
	return x86.Word(stateReg, x86.AX, 8*drawWords)
}

func (g *generator) emitPatch(v *ir.Value, target x86.Reg) {
	rare := g.Jump(g.test(v.Args[0]))
	g.move(v.Type, x86.R(target), g.place(v.Args[1]))
	done := len(g.Code)
	g.later = append(g.later, func() {
		g.Land(rare)
		g.call(v.Routine, v.Args[2:], v.Type, target)
		g.Aim(g.Jump(x86.Always), done)
	})
}

func (g *generator) call(routine *ir.Routine, args []*ir.Value, result ir.Type, target x86.Reg) {
	for i, arg := range args {
		g.move(arg.Type, state(argumentWord+i), g.place(arg))
	}
	g.ask(request{kind: needsCall, routine: routine})
	g.move(result, x86.R(target), state(argumentWord))
}
