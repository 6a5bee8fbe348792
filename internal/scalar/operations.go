package scalar

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
)

// emitValue computes v. Its register may be an argument's, so it is written only after they are read.
func (g *generator) emitValue(v *ir.Value) {
	if v.Op == ir.Store || v.Op == ir.Reserve {
		g.emitWrite(v)
		return
	}
	target, ok := g.place(v).Register()
	if !ok {
		target = map[bool]jit.Reg{false: intTemp, true: floatTemp}[v.Type == ir.Float]
	}
	switch {
	case v.Op == ir.Load:
		g.move(v.Type, jit.R(target), g.memoryAt(v.Args[0]))
	case v.Op == ir.Lookup:
		g.move(v.Type, jit.R(target), g.entryOf(v))
	case v.Op == ir.DrawBits:
		g.move(v.Type, jit.R(target), g.bufferedDraw(v.Args[0]))
	case v.Op == ir.Patch:
		g.emitPatch(v, target)
	case setsFlags(v):
		g.target.maskOf(g.compare(v), target)
	case v.Type == ir.Float:
		target = g.target.emitFloat(v, target)
	default:
		target = g.target.emitInt(v, target)
	}
	g.move(v.Type, g.place(v), jit.R(target))
}

func immediate(v *ir.Value) (int32, bool) {
	return int32(v.Int()), v.IsConst() && math.MinInt32 <= v.Int() && v.Int() <= math.MaxInt32
}

// address is place for a value that may be fused, which it then computes in intTemp.
func (g *generator) address(v *ir.Value) jit.Operand {
	if !g.fused[v.ID] {
		return g.place(v)
	}
	g.AddConstant(intTemp, g.inRegister(v.Args[0], intTemp), int32(v.Args[1].Int()))
	return jit.R(intTemp)
}

// memoryAt masks the address, so that no program can reach beyond its sample's memory.
func (g *generator) memoryAt(address *ir.Value) jit.Operand {
	g.And(intTemp, g.address(address), jit.R(memoryMaskReg))
	return jit.Word(memoryReg, intTemp, 0)
}

func (g *generator) emitWrite(v *ir.Value) {
	if v.Op == ir.Store {
		g.move(v.Args[1].Type, g.memoryAt(v.Args[0]), g.place(v.Args[1]))
		return
	}
	g.AddConstant(intTemp, g.inRegister(v.Args[0], intTemp), -1)
	g.Compare(intTemp, jit.R(memoryMaskReg))
	g.rarely(jit.Greater, func() {
		g.move(ir.Int, state(argumentWord), g.place(v.Args[0]))
		g.ask(request{kind: needsMemory})
	})
}

func (g *generator) entryOf(lookup *ir.Value) jit.Operand {
	table := lookup.Table
	g.out.tables = append(g.out.tables, table)
	g.KeepLowBits(intTemp, g.address(lookup.Args[0]), bits.Len64(table.Mask))
	g.Set(otherIntTemp, uint64(uintptr(unsafe.Pointer(&table.Words[lookup.Bits]))))
	return jit.Word(otherIntTemp, intTemp, 0)
}

func (g *generator) bufferedDraw(k *ir.Value) jit.Operand {
	locate := func() { g.Subtract(intTemp, g.address(k), state(firstDrawWord)) }
	locate()
	g.Compare(intTemp, state(drawCountWord))
	g.rarely(jit.AboveEqual, func() {
		g.move(ir.Int, state(argumentWord), g.address(k))
		g.ask(request{kind: needsDraws})
		locate()
	})
	return jit.Word(stateReg, intTemp, 8*drawWords)
}

func (g *generator) emitPatch(v *ir.Value, target jit.Reg) {
	rare := g.Jump(g.test(v.Args[0]))
	g.move(v.Type, jit.R(target), g.place(v.Args[1]))
	done := g.Here()
	g.later = append(g.later, func() {
		g.land(rare)
		g.call(v.Routine, v.Args[2:], v.Type, target)
		g.Aim(g.Jump(jit.Always), done)
	})
}

func (g *generator) call(routine *ir.Routine, args []*ir.Value, result ir.Type, target jit.Reg) {
	for i, arg := range args {
		g.move(arg.Type, state(argumentWord+i), g.place(arg))
	}
	g.ask(request{kind: needsCall, routine: routine})
	g.move(result, jit.R(target), state(argumentWord))
}
