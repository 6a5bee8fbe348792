// Package ir describes one sample of a model as a control-flow graph in SSA form.
//
// Values are total: none can trap. Accesses to memory aside, they are also pure, so any of them
// may be computed early, late or for a sample that will not use it. They belong to no block until
// [Place] gives them one, and equal values are one value.
// Blocks hold only what has an order: parameters, effects and exits.
//
// A [Builder] makes programs, folding constants and tracking ranges as it goes. [Apply] defines
// what each operation computes, and an [Interpreter] runs a program as it is written; every
// engine must give their bits. A finished program is never changed, so goroutines may share it.
package ir

import (
	"math"
	"slices"
)

// Type says how to read a value's 64 bits.
type Type uint8

// A Bool has all its bits set or none.
const (
	Bool Type = iota
	Int
	Float
)

// A Value is a constant, a block's parameter or the result of an operation.
type Value struct {
	ID      int // above that of each argument
	Op      Op
	Type    Type
	Args    []*Value
	Bits    uint64   // a Const's bits, a Param's position, or the immediate operand of Lookup and BlockWord
	Table   *Table   // of a Lookup
	Routine *Routine // of a Patch
	Block   *Block   // of a Param or an access to memory
	Range   Range
}

// IsParamOf reports whether v is one of block's parameters.
func (v *Value) IsParamOf(block *Block) bool { return v.Op == Param && v.Block == block }

// IsConst reports whether v is known at compile time.
func (v *Value) IsConst() bool { return v.Op == Const }

// IsTrue reports whether v is the constant true.
func (v *Value) IsTrue() bool { return v.IsConst() && v.Bits != 0 }

// IsFalse reports whether v is the constant false.
func (v *Value) IsFalse() bool { return v.IsConst() && v.Bits == 0 }

// Int returns the value of an Int constant.
func (v *Value) Int() int64 { return int64(v.Bits) }

// Float returns the value of a Float constant.
func (v *Value) Float() float64 { return math.Float64frombits(v.Bits) }

// A Table is a constant array, stored once for all samples.
type Table struct {
	Type Type
	// Words has a power of two of entries and one more, so that a masked index and its
	// successor are always inside.
	Words []uint64
	Mask  uint64
	Range Range
}

// A Routine is scalar code for the rare cases of a Patch. It must end for any arguments.
type Routine struct {
	Range Range
	Call  func(a, b uint64) uint64
}

// A Site is a place where a sample can fail. Message is empty for a draw.
type Site struct {
	Line    int
	Message string
}

// EffectKind tells effects apart.
type EffectKind uint8

const (
	// Check fails the sample if its value is true.
	Check EffectKind = iota
	// Limit is the Check of the sample's steps.
	Limit
	// Note records a draw for a replay's trace. Optimising drops it.
	Note
	// Write makes its value, a Store or a Reserve, count as used.
	Write
)

// An Effect is something that a block does, in order.
type Effect struct {
	Kind  EffectKind
	Value *Value
	Site  Site
	// After is the number of values made before it. It follows those that are in its block.
	After int
}

// A Block runs its effects, then takes its first exit if Cond is nil or true and else its second.
// A block without exits is the program's last, or always fails.
type Block struct {
	Index   int // above that of every predecessor, back edges aside
	Params  []*Value
	Effects []Effect
	Cond    *Value
	Exits   []*Exit
	Entries []*Exit // of a loop's header, the first comes from outside and the rest are back edges
}

// An Exit leads from one block to another and gives its parameters their values.
type Exit struct {
	From, To *Block
	Args     []*Value
}

// IsBack reports whether e starts another pass of a loop.
func (e *Exit) IsBack() bool { return e.To.Index <= e.From.Index }

// IsLoop reports whether b is the header of a loop.
func (b *Block) IsLoop() bool { return len(b.Entries) > 1 && b.Entries[1].IsBack() }

// A Program starts at its first block.
type Program struct {
	Blocks []*Block
	// Last is the block that ends a sample well, or nil if no sample can.
	Last *Block
	// Outputs are Floats. NaN stands for a skipped output; the others are finite.
	Outputs []*Value
	// Values lists every value by ID, unused ones too.
	Values []*Value
	// MaxSteps bounds the passes that one sample makes through all loops.
	MaxSteps int64
	charges  int64 // how many places count steps
}

// UsesMemory reports whether p's samples have a memory.
func (p *Program) UsesMemory() bool {
	return slices.ContainsFunc(p.Blocks, func(b *Block) bool {
		return slices.ContainsFunc(b.Effects, func(e Effect) bool { return e.Kind == Write })
	})
}
