package lanes

import (
	"slices"

	"github.com/montemesh/montemesh/internal/jit"
	"github.com/montemesh/montemesh/internal/jit/x86"
)

type avx2Emitter struct {
	*emitter
	asm *x86.Assembler
}

func (avx2) assembler() jit.Assembler { return &x86.Assembler{} }

func (avx2) emit(e *emitter, a *action) { avx2Emitter{e, e.asm.(*x86.Assembler)}.emit(a) }

// soon is the distance in actions within which a second use makes a load worth while.
const soon = 32

// anywhere returns the operand v from memory, unless it is in a register or will be used again
// before one that can be had for nothing.
func (e avx2Emitter) anywhere(v *vector) jit.Operand {
	if !v.inRegister {
		other := e.holds[e.victim()]
		if v.nextUse() > e.now+soon || other != nil && (!other.inMemory || other.nextUse() < v.nextUse()) {
			return v.home
		}
	}
	return jit.R(e.load(v))
}

func (in *instruction) immediates() []byte {
	if in.immediate < 0 {
		return nil
	}
	return []byte{byte(in.immediate)}
}

func (e avx2Emitter) emit(a *action) {
	asm, first, opcode, length := e.asm, a.args[0], x86.VEX(a.opcode), x86.YMM
	if a.half {
		length = x86.XMM
	}
	switch a.form {
	case formUnary:
		source := e.anywhere(first)
		asm.Vector(opcode, length, e.define(a.result), 0, source, a.immediates()...)
	case formBinary:
		second := a.args[1]
		if a.commutes && !first.inRegister {
			first, second = second, first
		}
		left, right := e.load(first), e.anywhere(second)
		asm.Vector(opcode, length, e.define(a.result), left, right, a.immediates()...)
	case formShift:
		source := e.load(first)
		asm.Vector(x86.VPSHIFTQ, x86.YMM, jit.Reg(a.opcode), e.define(a.result), jit.R(source), byte(a.immediate))
	case formBlend:
		no, mask, yes := e.load(first), e.load(a.args[2]), e.anywhere(a.args[1])
		asm.Vector(x86.VBLENDVPD, x86.YMM, e.define(a.result), no, yes, byte(mask)<<4)
	case formFMA:
		e.emitFMA(a)
	case formSpecial: // the upper half
		source := e.load(first)
		asm.Vector(opcode, x86.YMM, source, 0, jit.R(e.define(a.result)), 1)
	case formPairs:
		e.emitPairs(a)
	case formGather:
		e.emitGather(a)
	case formScatter:
		e.emitScatter(a)
	case formFlag:
		e.emitFlag(a)
	}
}

// emitFMA chooses the operand to overwrite: if it can, one that is not needed again.
func (e avx2Emitter) emitFMA(a *action) {
	x, y, addend := a.args[0], a.args[1], a.args[2]
	if e.expendable(y) || !e.expendable(x) && !y.inRegister {
		x, y = y, x
	}
	order, operands := x86.FMA213, [3]*vector{x, y, addend}
	switch {
	case !e.expendable(x) && (e.expendable(addend) || !addend.inRegister):
		order, operands = x86.FMA231, [3]*vector{addend, y, x}
	case !y.inRegister:
		order, operands = x86.FMA132, [3]*vector{x, addend, y}
	}
	var signs byte
	if a.negated {
		signs |= x86.NegateProduct
	}
	if a.subtracts {
		signs |= x86.NegateAddend
	}
	second, third := e.load(operands[1]), e.anywhere(operands[2])
	e.asm.Vector(x86.VFMADDPD(order, signs), x86.YMM, e.overwrite(operands[0], a.result), second, third)
}

func (e avx2Emitter) emitPairs(a *action) {
	e.useTable(a.table)
	for i, index := range []jit.Reg{x86.AX, x86.BX} {
		e.asm.General(x86.MOV, index, a.args[0].home.Plus(8*a.immediate+16*i))
		e.asm.Immediate(x86.AND, jit.R(index), int32(a.table.Mask))
	}
	pairs := e.define(a.result)
	e.asm.Vector(x86.VMOVUPD, x86.XMM, pairs, 0, jit.Word(tableReg, x86.AX, 0))
	// VINSERTF128 would take a multiplier's turn.
	upper := e.temporary(a)
	e.asm.Vector(x86.VBROADCASTF128, x86.YMM, upper, 0, jit.Word(tableReg, x86.BX, 0))
	e.asm.Vector(x86.VPBLENDD, x86.YMM, pairs, pairs, jit.R(upper), 0xF0)
}

// temporary returns a free register, once the action's result has its own.
func (e avx2Emitter) temporary(a *action) jit.Reg {
	e.operands = append(slices.Clip(e.operands), a.result)
	return e.free()
}

// arenaWords returns the places in the arena that the four indices name.
func (e avx2Emitter) arenaWords(indices *vector) (words [4]jit.Operand) {
	for i, index := range []jit.Reg{x86.AX, x86.BX, x86.R14, x86.R15} {
		e.asm.General(x86.MOV, index, indices.home.Plus(8*i))
		words[i] = jit.Word(arenaReg, index, 0)
	}
	return words
}

// emitGather blends four broadcasts, which is faster than the gather instruction on many CPUs.
func (e avx2Emitter) emitGather(a *action) {
	words, result := e.arenaWords(a.args[0]), e.define(a.result)
	temporary := e.temporary(a)
	e.asm.Vector(x86.VBROADCASTSD, x86.YMM, result, 0, words[0])
	for lane := 1; lane < 4; lane++ {
		e.asm.Vector(x86.VBROADCASTSD, x86.YMM, temporary, 0, words[lane])
		e.asm.Vector(x86.VPBLENDD, x86.YMM, result, result, jit.R(temporary), 3<<(2*lane))
	}
}

// emitScatter goes through general registers, which can store twice as often as vector ones.
func (e avx2Emitter) emitScatter(a *action) {
	values := a.args[1]
	if !values.inMemory {
		e.storeAs(values, values.register)
	}
	for lane, word := range e.arenaWords(a.args[0]) {
		e.asm.General(x86.MOV, tableReg, values.home.Plus(8*lane))
		e.asm.General(x86.STORE, tableReg, word)
	}
	e.table = nil
}

// emitFlag stores the masks of two copies, which make a byte of the bitmap.
func (e avx2Emitter) emitFlag(a *action) {
	e.asm.Vector(x86.VMOVMSKPD, x86.YMM, x86.AX, 0, jit.R(e.load(a.args[0])))
	e.asm.Vector(x86.VMOVMSKPD, x86.YMM, x86.BX, 0, jit.R(e.load(a.args[1])))
	e.asm.Shift(x86.SHL, x86.BX, 4)
	e.asm.General(x86.OR, x86.AX, jit.R(x86.BX))
	if a.negated {
		e.asm.Immediate(x86.XOR, jit.R(x86.AX), -1)
	}
	e.asm.StoreByte(e.flagPlace(a), x86.AX)
}
