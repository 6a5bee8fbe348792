package ir

import (
	"math/bits"
	"slices"
)

// A Graph makes values. It folds constants, simplifies, and returns the same value for the same request.
type Graph struct {
	Values []*Value // by ID
	known  map[identity]*Value
}

type identity struct {
	args    [4]int32
	bits    uint64
	table   *Table
	routine *Routine
	op      Op
	typ     Type
}

// Const returns the constant of that type and bits.
func (g *Graph) Const(t Type, bits uint64) *Value {
	return g.intern(Value{Op: Const, Type: t, Bits: bits}, nil)
}

// Bool returns a constant.
func (g *Graph) Bool(b bool) *Value { return g.Const(Bool, mask(b)) }

// Int returns a constant.
func (g *Graph) Int(i int64) *Value { return g.Const(Int, uint64(i)) }

// Float returns a constant.
func (g *Graph) Float(f float64) *Value { return g.Const(Float, word(f)) }

// Unknown returns a new value that comes from outside the graph.
func (g *Graph) Unknown(t Type, r Range) *Value {
	v := g.Unique(Param, t)
	v.Range = r
	return v
}

// Unique returns a new value that is never merged with an equal one.
func (g *Graph) Unique(op Op, t Type, args ...*Value) *Value {
	v := &Value{ID: len(g.Values), Op: op, Type: t, Args: args, Range: FullRange(t)}
	g.Values = append(g.Values, v)
	return v
}

// Op returns the result of a plain operation or a draw.
func (g *Graph) Op(op Op, operands ...*Value) *Value {
	var all [3]*Value
	args := all[:copy(all[:], operands)]
	t := op.Type(args[len(args)-1].Type)
	if op.IsPlain() && !slices.ContainsFunc(args, func(v *Value) bool { return !v.IsConst() }) {
		var words [3]uint64
		for i, arg := range args {
			words[i] = arg.Bits
		}
		return g.Const(t, Eval(op, words[0], words[1], words[2]))
	}
	if ops[op].commutes && !args[1].IsConst() && (args[0].IsConst() || args[0].ID > args[1].ID) {
		args[0], args[1] = args[1], args[0]
	}
	if simpler := g.simplify(op, all[0], all[1], all[2]); simpler != nil {
		return simpler
	}
	return g.intern(Value{Op: op, Type: t}, args)
}

// NewTable returns a table of the given words, of which there is at least one.
func NewTable(t Type, words []uint64) *Table {
	size := 1 << bits.Len(uint(len(words)-1))
	table := &Table{Type: t, Words: Words(size + 1), Mask: uint64(size - 1), Range: constRange(t, words[0])}
	for i := range table.Words {
		table.Words[i] = words[min(i, len(words)-1)]
		if x := float(table.Words[i]); t != Float || !(table.Range.Low < x && x < table.Range.High) { // a union is slow
			table.Range = table.Range.union(constRange(t, table.Words[i]))
		}
	}
	return table
}

// Lookup returns an entry of a table. An index outside the table gives some entry of it.
func (g *Graph) Lookup(table *Table, index *Value) *Value { return g.LookupAfter(table, index, 0) }

// LookupAfter is Lookup for the entry that lies offset, 0 or 1, after the indexed one.
func (g *Graph) LookupAfter(table *Table, index *Value, offset uint64) *Value {
	if index.IsConst() {
		return g.Const(table.Type, table.Words[index.Bits&table.Mask+offset])
	}
	return g.intern(Value{Op: Lookup, Type: table.Type, Table: table, Bits: offset}, []*Value{index})
}

// Patch returns routine's result for a and b where rare is true, and usual elsewhere.
// Vector engines pay almost nothing for the lanes that are not rare, and a call for each that is.
func (g *Graph) Patch(rare, usual *Value, routine *Routine, a, b *Value) *Value {
	switch {
	case rare.IsFalse():
		return usual
	case rare.IsTrue() && a.IsConst() && b.IsConst():
		return g.Const(usual.Type, routine.Call(a.Bits, b.Bits))
	}
	return g.intern(Value{Op: Patch, Type: usual.Type, Routine: routine}, []*Value{rare, usual, a, b})
}

// BlockWord returns word 0 or 1 of one of the generator's blocks.
func (g *Graph) BlockWord(sample, block *Value, word uint64) *Value {
	return g.intern(Value{Op: BlockWord, Type: Int, Bits: word}, []*Value{sample, block})
}

// Like returns the operation of v, which may be another graph's, on other arguments.
func (g *Graph) Like(v *Value, args []*Value) *Value {
	switch v.Op {
	case Const:
		return g.Const(v.Type, v.Bits)
	case Lookup:
		return g.LookupAfter(v.Table, args[0], v.Bits)
	case Patch:
		return g.Patch(args[0], args[1], v.Routine, args[2], args[3])
	case BlockWord:
		return g.BlockWord(args[0], args[1], v.Bits)
	default:
		return g.Op(v.Op, args...)
	}
}

func (g *Graph) intern(like Value, args []*Value) *Value {
	id := identity{bits: like.Bits, table: like.Table, routine: like.Routine, op: like.Op, typ: like.Type}
	for i, arg := range args {
		id.args[i] = int32(arg.ID)
	}
	if v := g.known[id]; v != nil {
		return v
	}
	v := new(like)
	v.Args = slices.Clone(args)
	if v.IsConst() {
		v.Range = constRange(v.Type, v.Bits)
	} else if v.Range = rangeOf(v); v.Type != Float && v.Range.Min == v.Range.Max {
		return g.Const(v.Type, uint64(v.Range.Min))
	}
	if g.known == nil {
		g.known = map[identity]*Value{}
	}
	v.ID = len(g.Values)
	g.Values = append(g.Values, v)
	g.known[id] = v
	return v
}
