// Package jit runs machine code that is generated at run time. It also holds what the encoders for
// x86-64 and arm64 have in common, so that register allocation and control flow are written once.
package jit

// Reg is a register's number. The instruction says whether it is a general or a vector one.
// Every target lets code use vector registers 0 to 15, and general ones 0 to 15 but 4.
type Reg uint8

// The general registers of [Executable.Call].
const (
	Result Reg = 0
	Count  Reg = 1
	Second Reg = 6
	First  Reg = 7
)

// An Operand is a register or a place in memory.
type Operand struct {
	Reg, Index        Reg
	InMemory, Indexed bool
	Offset            int32
}

// R returns a register operand.
func R(r Reg) Operand { return Operand{Reg: r} }

// Mem returns the memory at base + offset.
func Mem(base Reg, offset int) Operand {
	return Operand{Reg: base, InMemory: true, Offset: int32(offset)}
}

// Word returns the memory at base + 8*index + offset.
func Word(base, index Reg, offset int) Operand {
	return Operand{Reg: base, Index: index, InMemory: true, Indexed: true, Offset: int32(offset)}
}

// Plus returns the memory that many bytes after o.
func (o Operand) Plus(bytes int) Operand {
	o.Offset += int32(bytes)
	return o
}

// Register returns the register that o is, if it is one.
func (o Operand) Register() (Reg, bool) { return o.Reg, !o.InMemory }

// A Class says which registers hold a value, and how large it is.
type Class uint8

// The classes.
const (
	Int    Class = iota // a word in a general register
	Float               // a word in a vector register
	Vector              // a whole vector register
)

// A Condition is a test of the flags. Below and Above are for unsigned numbers.
type Condition uint8

// The conditions, each beside its opposite.
const (
	Overflow Condition = iota
	NoOverflow
	Below
	AboveEqual
	Equal
	NotEqual
	BelowEqual
	Above
	Less
	GreaterEqual
	LessEqual
	Greater
	Always
)

// Not returns the opposite condition.
func (c Condition) Not() Condition { return c ^ 1 }

// A Jump names a jump instruction, whose target can still be set.
type Jump int

// A Buffer collects machine code.
type Buffer struct{ Code []byte }

// Here returns the offset of the next instruction.
func (b *Buffer) Here() int { return len(b.Code) }

// An Assembler emits the instructions that every target has in some form.
// Move, Set and AddConstant leave the flags alone.
type Assembler interface {
	// Move copies a value. From memory to memory it may go through the register Count.
	Move(class Class, to, from Operand)
	Set(r Reg, value uint64)
	AddConstant(to, from Reg, n int32)
	// And and Subtract need b to be neither the register to nor addressed by it.
	And(to Reg, a, b Operand)
	Subtract(to Reg, a, b Operand)
	// KeepLowBits takes a count from 0 to 31.
	KeepLowBits(to Reg, from Operand, count int)
	// CountDown subtracts n from r, with the flags of comparing them.
	CountDown(r Reg, n int32)
	Compare(a Reg, b Operand)
	CompareConstant(a Operand, n int32)
	Jump(when Condition) Jump
	// Aim sets a jump's target, an offset in the code.
	Aim(j Jump, target int)
	Return()

	Here() int
	Load() (*Executable, error)
}
