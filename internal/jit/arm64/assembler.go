// Package arm64 encodes the AArch64 instructions that our engines generate.
package arm64

import (
	"encoding/binary"
	"errors"

	"github.com/montemesh/montemesh/internal/jit"
)

const (
	// ZR reads as zero and drops what is written to it, except as a base or with a constant.
	ZR jit.Reg = 31
	// The assembler keeps two general registers for what does not fit an instruction.
	addressTemp, valueTemp jit.Reg = 16, 17
)

// shortReach is the size of code within which a conditional branch reaches everywhere.
const shortReach = 1 << 20

// An Assembler is a [jit.Assembler] that has arm64's own instructions too.
type Assembler struct {
	jit.Buffer
	// LongJumps must be set for code that is larger than a megabyte. It costs an instruction for each jump.
	LongJumps bool
}

// Emit emits op with its destination and sources. A source that op does not have is 0.
func (a *Assembler) Emit(op Op, d, n, m jit.Reg) {
	a.Code = binary.LittleEndian.AppendUint32(a.Code, uint32(op|Op(m)<<16|Op(n)<<5|Op(d)))
}

// A transfer is a store with an offset in units of its size, or a load if it has loadBit.
type transfer struct {
	op   Op
	size int32
}

const loadBit = 1 << 22

var stores = [...]transfer{jit.Int: {0xF9000000, 8}, jit.Float: {0xFD000000, 8}, jit.Vector: {0x3D800000, 16}}

// Move copies a value.
func (a *Assembler) Move(class jit.Class, to, from jit.Operand) {
	switch store := stores[class]; {
	case to == from:
	case to.InMemory && from.InMemory:
		a.transfer(stores[jit.Int], a.inRegister(from, valueTemp), to)
	case to.InMemory:
		a.transfer(store, from.Reg, to)
	case from.InMemory:
		a.transfer(transfer{store.op | loadBit, store.size}, to.Reg, from)
	case class == jit.Int:
		a.Emit(ORR, to.Reg, ZR, from.Reg)
	default:
		a.Emit(VORR, to.Reg, from.Reg, from.Reg)
	}
}

// StoreByte stores the lowest byte of a vector register.
func (a *Assembler) StoreByte(to jit.Operand, r jit.Reg) { a.transfer(transfer{0x3D000000, 1}, r, to) }

func (a *Assembler) transfer(t transfer, r jit.Reg, at jit.Operand) {
	const hasOffset, hasScaledIndex = 1 << 24, 0x00207800
	if at.Indexed && t.size == 8 && at.Offset == 0 {
		a.Emit(t.op&^hasOffset|hasScaledIndex, r, at.Reg, at.Index)
		return
	}
	base, near := at.Reg, at.Offset
	if near < 0 || near%t.size != 0 || near/t.size >= 1<<12 {
		near = at.Offset & (1<<12 - 1) &^ (t.size - 1)
		a.AddConstant(addressTemp, base, at.Offset-near)
		base = addressTemp
	}
	if at.Indexed {
		a.AddWords(addressTemp, base, at.Index)
		base = addressTemp
	}
	a.Emit(t.op|Op(near/t.size)<<10, r, base, 0)
}

func (a *Assembler) inRegister(o jit.Operand, temp jit.Reg) jit.Reg {
	if !o.InMemory {
		return o.Reg
	}
	a.Move(jit.Int, jit.R(temp), o)
	return temp
}

// Set loads a constant.
func (a *Assembler) Set(r jit.Reg, value uint64) {
	const movn, movz, movk = 0x92800000, 0xD2800000, 0xF2800000
	if ^value < 1<<16 {
		a.Emit(movn|Op(^value)<<5, r, 0, 0)
		return
	}
	a.Emit(movz|Op(uint16(value))<<5, r, 0, 0)
	for part := 1; part < 4; part++ {
		if bits := uint16(value >> (16 * part)); bits != 0 {
			a.Emit(movk|Op(part)<<21|Op(bits)<<5, r, 0, 0)
		}
	}
}

// Immediate emits ADD, ADDS, SUB or SUBS with a constant.
func (a *Assembler) Immediate(op Op, to, from jit.Reg, n int32) {
	const subtracts, toImmediateForm, shifted = ADD ^ SUB, 0x1A000000, 1 << 22
	size := int64(n)
	if n < 0 {
		op, size = op^subtracts, -size
	}
	switch {
	case size < 1<<12:
		a.Emit(op^toImmediateForm|Op(size)<<10, to, from, 0)
	case size < 1<<24 && size%(1<<12) == 0:
		a.Emit(op^toImmediateForm|shifted|Op(size>>12)<<10, to, from, 0)
	default:
		a.Set(addressTemp, uint64(size))
		a.Emit(op, to, from, addressTemp)
	}
}

// AddConstant sets to to from + n.
func (a *Assembler) AddConstant(to, from jit.Reg, n int32) { a.Immediate(ADD, to, from, n) }

// AddWords sets to to base + 8*index.
func (a *Assembler) AddWords(to, base, index jit.Reg) { a.Emit(ADD|3<<10, to, base, index) }

// And sets to to x & y.
func (a *Assembler) And(to jit.Reg, x, y jit.Operand) {
	a.Emit(AND, to, a.inRegister(x, to), a.inRegister(y, valueTemp))
}

// KeepLowBits clears all but so many bits.
func (a *Assembler) KeepLowBits(to jit.Reg, from jit.Operand, count int) {
	if count == 0 {
		a.Set(to, 0)
	} else {
		a.Emit(UBFIZ(0, count), to, a.inRegister(from, to), 0)
	}
}

// Subtract sets to to x - y.
func (a *Assembler) Subtract(to jit.Reg, x, y jit.Operand) {
	a.Emit(SUB, to, a.inRegister(x, to), a.inRegister(y, valueTemp))
}

// CountDown subtracts n from r, with the flags of comparing them.
func (a *Assembler) CountDown(r jit.Reg, n int32) { a.Immediate(SUBS, r, r, n) }

// Compare sets the flags.
func (a *Assembler) Compare(x jit.Reg, y jit.Operand) {
	a.Emit(SUBS, ZR, x, a.inRegister(y, valueTemp))
}

// CompareConstant sets the flags.
func (a *Assembler) CompareConstant(x jit.Operand, n int32) {
	a.Immediate(SUBS, ZR, a.inRegister(x, valueTemp), n)
}

const branch, branchIf Op = 0x14000000, 0x54000000

// Jump emits a jump that is taken on the condition.
func (a *Assembler) Jump(when jit.Condition) jit.Jump {
	switch {
	case when == jit.Always:
		a.Emit(branch, 0, 0, 0)
	case a.LongJumps:
		a.Emit(branchIf|2<<5|conditionCodes[when.Not()], 0, 0, 0)
		a.Emit(branch, 0, 0, 0)
	default:
		a.Emit(branchIf|conditionCodes[when], 0, 0, 0)
	}
	return jit.Jump(a.Here() - 4)
}

// Aim sets a jump's target, an offset in the code.
func (a *Assembler) Aim(j jit.Jump, target int) {
	op, distance := Op(binary.LittleEndian.Uint32(a.Code[j:])), Op((target-int(j))/4)
	if op == branch {
		op |= distance & (1<<26 - 1)
	} else {
		op |= distance & (1<<19 - 1) << 5
	}
	binary.LittleEndian.PutUint32(a.Code[j:], uint32(op))
}

// Load makes the code executable, unless its jumps cannot reach across it.
func (a *Assembler) Load() (*jit.Executable, error) {
	const longReach = 1 << 27
	if a.Here() > longReach || a.Here() > shortReach && !a.LongJumps {
		return nil, ErrOutOfReach
	}
	return a.Buffer.Load()
}

// ErrOutOfReach says that the code is too large for its jumps.
var ErrOutOfReach = errors.New("the generated code is too large for arm64's jumps")

// Return emits RET.
func (a *Assembler) Return() { a.Emit(0xD65F03C0, 0, 0, 0) }
