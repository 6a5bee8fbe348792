package lanes

import (
	"math/bits"

	"github.com/montemesh/montemesh/internal/jit"
	"github.com/montemesh/montemesh/internal/jit/arm64"
)

// The temporaries: two vector registers, and a general one for each lane.
const (
	neonTemp, otherNeonTemp jit.Reg = 30, 31
	lowIndex, highIndex     jit.Reg = 0, 3
)

type neonEmitter struct {
	*emitter
	asm *arm64.Assembler
}

func (neon) assembler() jit.Assembler { return &arm64.Assembler{LongJumps: true} }

func (neon) emit(e *emitter, a *action) { neonEmitter{e, e.asm.(*arm64.Assembler)}.emit(a) }

func (e neonEmitter) emit(a *action) {
	asm, first := e.asm, a.args[0]
	switch a.form {
	case formUnary:
		source := e.load(first)
		asm.Emit(arm64.Op(a.opcode), e.define(a.result), source, 0)
	case formBinary:
		left, right := e.load(first), e.load(a.args[1])
		asm.Emit(arm64.Op(a.opcode), e.define(a.result), left, right)
	case formBlend:
		e.emitBlend(a)
	case formFMA:
		opcode, x, y := arm64.VFMLA, e.load(first), e.load(a.args[1])
		if a.negated {
			opcode = arm64.VFMLS
		}
		asm.Emit(opcode, e.overwrite(a.args[2], a.result), x, y)
	case formSpecial:
		e.emitRound(a)
	case formPairs:
		e.emitPair(a)
	case formGather:
		low, result := e.arenaWords(first), e.define(a.result)
		asm.Move(jit.Float, jit.R(result), low)
		asm.Emit(arm64.LD1High, result, highIndex, 0)
	case formScatter:
		low, values := e.arenaWords(first), e.load(a.args[1])
		asm.Move(jit.Float, low, jit.R(values))
		asm.Emit(arm64.ST1High, values, highIndex, 0)
	case formFlag:
		e.emitFlag(a)
	}
}

// emitBlend chooses the form that overwrites an operand which is not needed again.
func (e neonEmitter) emitBlend(a *action) {
	no, yes, mask := a.args[0], a.args[1], a.args[2]
	opcode, operands := arm64.VBSL, [3]*vector{mask, yes, no}
	switch {
	case e.expendable(mask):
	case e.expendable(no) || !no.inRegister:
		opcode, operands = arm64.VBIT, [3]*vector{no, yes, mask}
	case e.expendable(yes) || !yes.inRegister:
		opcode, operands = arm64.VBIF, [3]*vector{yes, no, mask}
	}
	second, third := e.load(operands[1]), e.load(operands[2])
	e.asm.Emit(opcode, e.overwrite(operands[0], a.result), second, third)
}

// emitRound keeps AESMC right after its AESE, since CPUs then run the two as one.
func (e neonEmitter) emitRound(a *action) {
	key := e.load(a.args[1])
	state := e.overwrite(a.args[0], a.result)
	e.asm.Emit(arm64.AESE, state, key, 0)
	if arm64.Op(a.opcode) == arm64.AESMC {
		e.asm.Emit(arm64.AESMC, state, state, 0)
	}
}

func (e neonEmitter) emitPair(a *action) {
	e.useTable(a.table)
	offset := arm64.ZR
	if a.table.Mask != 0 {
		offset = lowIndex
		e.asm.Move(jit.Int, jit.R(offset), a.args[0].home.Plus(8*a.immediate))
		e.asm.Emit(arm64.UBFIZ(3, bits.Len64(a.table.Mask)), offset, offset, 0)
	}
	e.asm.Emit(arm64.LDRQ, e.define(a.result), tableReg, offset)
}

// arenaWords returns the place that the first index names, and puts the second's address in highIndex.
func (e neonEmitter) arenaWords(indices *vector) jit.Operand {
	e.asm.Move(jit.Int, jit.R(lowIndex), indices.home)
	e.asm.Move(jit.Int, jit.R(highIndex), indices.home.Plus(8))
	e.asm.AddWords(highIndex, arenaReg, highIndex)
	return jit.Word(arenaReg, lowIndex, 0)
}

// emitFlag narrows the masks of four copies into one vector, and adds up the bits that they let through.
func (e neonEmitter) emitFlag(a *action) {
	asm, pick := e.asm, arm64.VAND
	if a.negated {
		pick = arm64.VBIC
	}
	asm.Emit(arm64.VUZP14S, neonTemp, e.load(a.args[0]), e.load(a.args[1]))
	asm.Emit(arm64.VUZP14S, otherNeonTemp, e.load(a.args[2]), e.load(a.args[3]))
	asm.Emit(arm64.VUZP18H, neonTemp, neonTemp, otherNeonTemp)
	asm.Move(jit.Vector, jit.R(otherNeonTemp), jit.Mem(poolReg, e.data.offsets[laneBits]))
	asm.Emit(pick, neonTemp, otherNeonTemp, neonTemp)
	asm.Emit(arm64.VADDV8H, neonTemp, neonTemp, 0)
	asm.StoreByte(e.flagPlace(a), neonTemp)
}
