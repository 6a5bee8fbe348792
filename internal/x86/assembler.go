// Package x86 encodes the x86-64 instructions that our engines generate, and runs them.
package x86

import "encoding/binary"

// Reg is a register's number. The instruction says whether it is a general or a vector one.
type Reg uint8

// The general registers.
const (
	AX Reg = iota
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

// An Operand is a register or a place in memory.
type Operand struct {
	reg, index   Reg
	memory       bool
	indexed      bool
	displacement int32
}

// R returns a register operand.
func R(r Reg) Operand { return Operand{reg: r} }

// Mem returns the memory at base + displacement.
func Mem(base Reg, displacement int) Operand {
	return Operand{reg: base, memory: true, displacement: int32(displacement)}
}

// Word returns the memory at base + 8*index + displacement.
func Word(base, index Reg, displacement int) Operand {
	return Operand{reg: base, index: index, memory: true, indexed: true, displacement: int32(displacement)}
}

// Plus returns the memory that many bytes after o.
func (o Operand) Plus(bytes int) Operand {
	o.displacement += int32(bytes)
	return o
}

// Register returns the register that o is, if it is one.
func (o Operand) Register() (Reg, bool) { return o.reg, !o.memory }

// An Assembler collects machine code.
type Assembler struct{ Code []byte }

// A VEX is the opcode of a vector instruction.
type VEX struct{ prefix, space, opcode, w byte }

// Length is the width of a vector instruction.
type Length byte

// The lengths.
const (
	XMM Length = iota
	YMM
)

// Vector emits a VEX instruction. reg and second go in the fields that the manuals call reg and
// vvvv; second is 0 where the instruction has no use for it.
func (a *Assembler) Vector(op VEX, length Length, reg, second Reg, rm Operand, immediate ...byte) {
	last := op.w<<7 | byte(^second&15)<<3 | byte(length)<<2 | op.prefix
	if extension := rm.extension(reg); extension&3 == 0 && op.w == 0 && op.space == space0F {
		a.Code = append(a.Code, 0xC5, ^extension>>2<<7|last, op.opcode)
	} else {
		a.Code = append(a.Code, 0xC4, ^extension<<5|op.space, last, op.opcode)
	}
	a.operands(reg, rm)
	a.Code = append(a.Code, immediate...)
}

// Opcode is that of a general instruction. Above 0xFF it has two bytes.
type Opcode uint16

// General emits a 64-bit instruction on general registers.
func (a *Assembler) General(op Opcode, reg Reg, rm Operand, immediate ...byte) {
	a.Code = append(a.Code, 0x48|rm.extension(reg))
	if op > 0xFF {
		a.Code = append(a.Code, byte(op>>8))
	}
	a.Code = append(a.Code, byte(op))
	a.operands(reg, rm)
	a.Code = append(a.Code, immediate...)
}

// Immediate emits one of ADD, OR, AND, SUB, XOR and CMP with a constant.
func (a *Assembler) Immediate(op Opcode, rm Operand, value int32) {
	if value == int32(int8(value)) {
		a.General(0x83, Reg(op>>3), rm, byte(value))
		return
	}
	a.General(0x81, Reg(op>>3), rm)
	a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(value))
}

// Shift emits a shift by a constant count.
func (a *Assembler) Shift(kind ShiftKind, r Reg, count byte) { a.General(0xC1, Reg(kind), R(r), count) }

// ShiftByCX emits a shift by the low six bits of CX.
func (a *Assembler) ShiftByCX(kind ShiftKind, r Reg) { a.General(0xD3, Reg(kind), R(r)) }

// Divide divides AX by a signed number, into AX and the remainder DX. It traps if that is 0 or the quotient overflows.
func (a *Assembler) Divide(divisor Operand) {
	a.Code = append(a.Code, 0x48, 0x99) // CQO
	a.General(0xF7, 7, divisor)
}

// Zero32 keeps the low half of a register.
func (a *Assembler) Zero32(r Reg) {
	a.Code = append(a.Code, 0x40|R(r).extension(r), byte(MOV))
	a.operands(r, R(r))
}

// StoreByte stores the low byte of a register.
func (a *Assembler) StoreByte(to Operand, r Reg) {
	a.Code = append(a.Code, 0x40|to.extension(r), byte(STORE)-1)
	a.operands(r, to)
}

// Set loads a constant, and leaves the flags alone.
func (a *Assembler) Set(r Reg, value uint64) {
	if value <= 0xFFFFFFFF {
		a.Code = binary.LittleEndian.AppendUint32(append(a.Code, 0x40|byte(r>>3), 0xB8|byte(r&7)), uint32(value))
		return
	}
	a.Code = binary.LittleEndian.AppendUint64(append(a.Code, 0x48|byte(r>>3), 0xB8|byte(r&7)), value)
}

// A Jump is the place after a jump instruction, whose target can still be set.
type Jump int

// Jump emits a jump that is taken on the condition.
func (a *Assembler) Jump(when Condition) Jump {
	if when == Always {
		a.Code = append(a.Code, 0xE9, 0, 0, 0, 0)
	} else {
		a.Code = append(a.Code, 0x0F, 0x80|byte(when), 0, 0, 0, 0)
	}
	return Jump(len(a.Code))
}

// Aim sets a jump's target, an offset in the code.
func (a *Assembler) Aim(j Jump, target int) {
	binary.LittleEndian.PutUint32(a.Code[j-4:], uint32(target-int(j)))
}

// Land aims a jump at the next instruction.
func (a *Assembler) Land(j Jump) { a.Aim(j, len(a.Code)) }

// Return emits VZEROUPPER, which spares Go's SSE code a penalty, and RET.
func (a *Assembler) Return() { a.Code = append(a.Code, 0xC5, 0xF8, 0x77, 0xC3) }

// extension returns the high bits of the three register numbers, as REX has them.
func (o Operand) extension(reg Reg) byte { return byte(reg>>3<<2 | o.index>>3<<1 | o.reg>>3) }

func (a *Assembler) operands(reg Reg, rm Operand) {
	modRM, base := byte(reg&7)<<3, byte(rm.reg&7)
	short := rm.displacement == int32(int8(rm.displacement))
	switch {
	case !rm.memory:
		a.Code = append(a.Code, 0xC0|modRM|base)
		return
	case short:
		modRM |= 0x40
	default:
		modRM |= 0x80
	}
	switch {
	case rm.indexed:
		a.Code = append(a.Code, modRM|4, 0xC0|byte(rm.index&7)<<3|base)
	case base == byte(SP):
		a.Code = append(a.Code, modRM|4, 0x24)
	default:
		a.Code = append(a.Code, modRM|base)
	}
	if short {
		a.Code = append(a.Code, byte(rm.displacement))
	} else {
		a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(rm.displacement))
	}
}
