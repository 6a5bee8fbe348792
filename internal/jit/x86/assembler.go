// Package x86 encodes the x86-64 instructions that our engines generate.
package x86

import (
	"encoding/binary"

	"github.com/montemesh/montemesh/internal/jit"
)

// The general registers.
const (
	AX jit.Reg = iota
	CX
	DX
	BX
	SP
	BP
	SI
	DI
	R8
	R9
	R10
	R11
	R12
	R13
	R14
	R15
)

// An Assembler is a [jit.Assembler] that has x86-64's own instructions too.
type Assembler struct{ jit.Buffer }

// Length is the width of a vector instruction.
type Length byte

// The lengths.
const (
	XMM Length = iota
	YMM
)

// Vector emits a VEX instruction. reg and second go in the fields that the manuals call reg and
// vvvv; second is 0 where the instruction has no use for it.
func (a *Assembler) Vector(op VEX, length Length, reg, second jit.Reg, rm jit.Operand, immediate ...byte) {
	space, opcode := byte(op&spaceMask>>8), byte(op)
	last := byte(op>>16) | byte(^second&15)<<3 | byte(length)<<2
	if high := extension(rm, reg); high&3 == 0 && op&(wide|spaceMask) == space0F {
		a.Code = append(a.Code, 0xC5, ^high>>2<<7|last, opcode)
	} else {
		a.Code = append(a.Code, 0xC4, ^high<<5|space, last, opcode)
	}
	a.operands(reg, rm)
	a.Code = append(a.Code, immediate...)
}

// Opcode is that of a general instruction. Above 0xFF it has two bytes.
type Opcode uint16

// General emits a 64-bit instruction on general registers.
func (a *Assembler) General(op Opcode, reg jit.Reg, rm jit.Operand, immediate ...byte) {
	a.Code = append(a.Code, 0x48|extension(rm, reg))
	if op > 0xFF {
		a.Code = append(a.Code, byte(op>>8))
	}
	a.Code = append(a.Code, byte(op))
	a.operands(reg, rm)
	a.Code = append(a.Code, immediate...)
}

// Immediate emits one of ADD, OR, AND, SUB, XOR and CMP with a constant.
func (a *Assembler) Immediate(op Opcode, rm jit.Operand, value int32) {
	if value == int32(int8(value)) {
		a.General(0x83, jit.Reg(op>>3), rm, byte(value))
		return
	}
	a.General(0x81, jit.Reg(op>>3), rm)
	a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(value))
}

// Shift emits a shift by a constant count.
func (a *Assembler) Shift(kind ShiftKind, r jit.Reg, count byte) {
	a.General(0xC1, jit.Reg(kind), jit.R(r), count)
}

// ShiftByCX emits a shift by the low six bits of CX.
func (a *Assembler) ShiftByCX(kind ShiftKind, r jit.Reg) { a.General(0xD3, jit.Reg(kind), jit.R(r)) }

// Divide divides AX by a signed number, into AX and the remainder DX. It traps if that is 0 or the quotient overflows.
func (a *Assembler) Divide(divisor jit.Operand) {
	a.Code = append(a.Code, 0x48, 0x99) // CQO
	a.General(0xF7, 7, divisor)
}

// LowHalf loads 32 bits, with zeros above them.
func (a *Assembler) LowHalf(to jit.Reg, from jit.Operand) {
	a.Code = append(a.Code, 0x40|extension(from, to), byte(MOV))
	a.operands(to, from)
}

// StoreByte stores the low byte of a register.
func (a *Assembler) StoreByte(to jit.Operand, r jit.Reg) {
	a.Code = append(a.Code, 0x40|extension(to, r), byte(STORE)-1)
	a.operands(r, to)
}

// Move copies a value. From memory to memory it goes through CX.
func (a *Assembler) Move(class jit.Class, to, from jit.Operand) {
	switch {
	case to == from:
	case to.InMemory && from.InMemory:
		a.General(MOV, CX, from)
		a.General(STORE, CX, to)
	case class == jit.Int && to.InMemory:
		a.General(STORE, from.Reg, to)
	case class == jit.Int:
		a.General(MOV, to.Reg, from)
	case class == jit.Vector && to.InMemory:
		a.Vector(VMOVUPDStore, YMM, from.Reg, 0, to)
	case class == jit.Vector:
		a.Vector(VMOVUPD, YMM, to.Reg, 0, from)
	case to.InMemory:
		a.Vector(VMOVSDStore, XMM, from.Reg, 0, to)
	case from.InMemory:
		a.Vector(VMOVSD, XMM, to.Reg, 0, from)
	default:
		a.Vector(VMOVUPD, XMM, to.Reg, 0, from)
	}
}

// AddConstant sets to to from + n.
func (a *Assembler) AddConstant(to, from jit.Reg, n int32) { a.General(LEA, to, jit.Mem(from, int(n))) }

// And sets to to x & y.
func (a *Assembler) And(to jit.Reg, x, y jit.Operand) {
	a.Move(jit.Int, jit.R(to), x)
	a.General(AND, to, y)
}

// KeepLowBits clears all but so many bits.
func (a *Assembler) KeepLowBits(to jit.Reg, from jit.Operand, count int) {
	a.Move(jit.Int, jit.R(to), from)
	a.Immediate(AND, jit.R(to), int32(1<<count-1))
}

// Subtract sets to to x - y.
func (a *Assembler) Subtract(to jit.Reg, x, y jit.Operand) {
	a.Move(jit.Int, jit.R(to), x)
	a.General(SUB, to, y)
}

// CountDown subtracts n from r, with the flags of comparing them.
func (a *Assembler) CountDown(r jit.Reg, n int32) { a.Immediate(SUB, jit.R(r), n) }

// Compare sets the flags.
func (a *Assembler) Compare(x jit.Reg, y jit.Operand) { a.General(CMP, x, y) }

// CompareConstant sets the flags.
func (a *Assembler) CompareConstant(x jit.Operand, n int32) { a.Immediate(CMP, x, n) }

// Set loads a constant, and leaves the flags alone.
func (a *Assembler) Set(r jit.Reg, value uint64) {
	if value <= 0xFFFFFFFF {
		a.Code = binary.LittleEndian.AppendUint32(append(a.Code, 0x40|byte(r>>3), 0xB8|byte(r&7)), uint32(value))
		return
	}
	if short := int32(value); int64(value) == int64(short) {
		a.General(0xC7, 0, jit.R(r))
		a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(short))
		return
	}
	a.Code = binary.LittleEndian.AppendUint64(append(a.Code, 0x48|byte(r>>3), 0xB8|byte(r&7)), value)
}

// Jump emits a jump that is taken on the condition.
func (a *Assembler) Jump(when jit.Condition) jit.Jump {
	if when == jit.Always {
		a.Code = append(a.Code, 0xE9, 0, 0, 0, 0)
	} else {
		a.Code = append(a.Code, 0x0F, 0x80|conditionCodes[when], 0, 0, 0, 0)
	}
	return jit.Jump(len(a.Code))
}

// Aim sets a jump's target, an offset in the code.
func (a *Assembler) Aim(j jit.Jump, target int) {
	binary.LittleEndian.PutUint32(a.Code[j-4:], uint32(target-int(j)))
}

// Return emits VZEROUPPER, which spares Go's SSE code a penalty, and RET.
func (a *Assembler) Return() { a.Code = append(a.Code, 0xC5, 0xF8, 0x77, 0xC3) }

// extension returns the high bits of the three register numbers, as REX has them.
func extension(o jit.Operand, reg jit.Reg) byte { return byte(reg>>3<<2 | o.Index>>3<<1 | o.Reg>>3) }

func (a *Assembler) operands(reg jit.Reg, rm jit.Operand) {
	modRM, base := byte(reg&7)<<3, byte(rm.Reg&7)
	short := rm.Offset == int32(int8(rm.Offset))
	switch {
	case !rm.InMemory:
		a.Code = append(a.Code, 0xC0|modRM|base)
		return
	case short:
		modRM |= 0x40
	default:
		modRM |= 0x80
	}
	switch {
	case rm.Indexed:
		a.Code = append(a.Code, modRM|4, 0xC0|byte(rm.Index&7)<<3|base)
	case base == byte(SP):
		a.Code = append(a.Code, modRM|4, 0x24)
	default:
		a.Code = append(a.Code, modRM|base)
	}
	if short {
		a.Code = append(a.Code, byte(rm.Offset))
	} else {
		a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(rm.Offset))
	}
}
