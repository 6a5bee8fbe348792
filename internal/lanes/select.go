package lanes

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// A form says how an instruction takes its operands.
type form uint8

const (
	formConstant form = iota // two words in the pool, repeated to fill a vector
	formInput                // a column
	formUnary                // op(a)
	formBinary               // op(a, b)
	formShift                // a shifted by the immediate
	formBlend                // b where c, and else a
	formFMA                  // a*b + c
	formSpecial              // what only one target has; the opcode says which
	formLoadRow              // the words of the row that the column, a uniform, points to
	formIndex                // a, put in memory to serve as indices
	formPairs                // the pairs of table entries at every second index of a, from the immediate on
	formGather               // the arena's words at the indices a
	formScatter              // b into the arena at the indices a
	formStore                // a into a column
	formStoreRow             // a into the row that the column points to
	formFlag                 // a into the bitmap that the immediate names
)

// An instruction works on one vector of lanes. Its result is named by its address.
type instruction struct {
	form      form
	opcode    uint32 // the target's
	half      bool   // it works on half a vector
	commutes  bool
	ahead     bool // it works on the next pass's lanes
	negated   bool // of a flag, or of the product in formFMA
	subtracts bool // the addend in formFMA
	immediate int
	args      [3]*instruction
	words     [2]uint64
	column    column
	table     *ir.Table
}

// A selector chooses the instructions of one kernel.
type selector struct {
	target  target
	spec    *kernelSpec
	key     *rngstreams.Key
	code    []*instruction
	known   map[instruction]*instruction
	results map[*ir.Value]*instruction
}

func selectInstructions(t target, spec *kernelSpec, key *rngstreams.Key) []*instruction {
	s := &selector{
		target: t, spec: spec, key: key,
		known: make(map[instruction]*instruction, 2*len(spec.ops)), results: make(map[*ir.Value]*instruction, len(spec.ops)),
	}
	for _, v := range spec.ops {
		s.results[v] = s.choose(v)
		s.deliver(func(ready *ir.Value) bool { return ready == v })
	}
	s.deliver(func(*ir.Value) bool { return true })
	return withoutUnused(s.code)
}

// deliver adds the stores and flags of the values that are ready, unless they are there already.
func (s *selector) deliver(ready func(*ir.Value) bool) {
	for _, st := range s.spec.stores {
		if ready(st.value) {
			s.add(instruction{form: formStore, column: st.to}, s.operand(st.value))
		}
	}
	for i, flag := range s.spec.flags {
		if ready(flag) {
			mask, negated := s.peel(flag, ir.Not)
			s.add(instruction{form: formFlag, immediate: i, negated: negated}, mask)
		}
	}
}

func withoutUnused(code []*instruction) []*instruction {
	used := map[*instruction]bool{}
	for _, in := range slices.Backward(code) {
		if used[in] = used[in] || in.form >= formScatter; used[in] {
			for _, arg := range in.args {
				used[arg] = true
			}
		}
	}
	return slices.DeleteFunc(code, func(in *instruction) bool { return !used[in] })
}

func (s *selector) add(in instruction, args ...*instruction) *instruction {
	copy(in.args[:], args)
	if s.known[in] == nil {
		s.known[in] = &in
		s.code = append(s.code, &in)
	}
	return s.known[in]
}

func (s *selector) constant(even, odd uint64) *instruction {
	return s.add(instruction{form: formConstant, words: [2]uint64{even, odd}})
}

func (s *selector) splat(word uint64) *instruction { return s.constant(word, word) }

func (s *selector) operand(v *ir.Value) *instruction {
	v = origin(v)
	if from, ok := s.spec.inputs[v]; ok {
		return s.add(instruction{form: formInput, column: from})
	}
	if v.IsConst() {
		return s.splat(v.Bits)
	}
	return s.results[v]
}

// peel returns v's argument if this kernel computes v by the unary op, and else v.
func (s *selector) peel(v *ir.Value, op ir.Op) (*instruction, bool) {
	if v = origin(v); v.Op == op && s.results[v] != nil {
		return s.operand(v.Args[0]), true
	}
	return s.operand(v), false
}

func (s *selector) choose(v *ir.Value) *instruction {
	var args [3]*instruction
	for i, arg := range v.Args {
		args[i] = s.operand(arg)
	}
	a, b := args[0], args[1]
	switch v.Op {
	case ir.FMA:
		return s.fusedMultiplyAdd(v)
	case ir.Select:
		return s.blend(a, b, args[2])
	case ir.Lookup:
		return s.lookup(v, a)
	case ir.Load, ir.Store:
		if v.Bits == wholeRow {
			form := map[ir.Op]form{ir.Load: formLoadRow, ir.Store: formStoreRow}[v.Op]
			return s.add(instruction{form: form, immediate: v.ID, column: a.column}, b)
		}
		form := map[ir.Op]form{ir.Load: formGather, ir.Store: formScatter}[v.Op]
		return s.add(instruction{form: form, immediate: v.ID}, s.add(instruction{form: formIndex}, a), b)
	case ir.BlockWord:
		return s.target.interleave(s, v.Bits, s.target.encipher(s, 0, a, b), s.target.encipher(s, 1, a, b))
	case ir.And:
		for i, arg := range v.Args {
			if plain, negated := s.peel(arg, ir.Not); negated {
				return s.target.andNot(s, args[1-i], plain)
			}
		}
	case ir.Shl, ir.Shr:
		if count := v.Args[1]; count.IsConst() && 0 < count.Bits && count.Bits < 64 {
			return s.target.shift(s, v.Op, a, int(count.Bits))
		}
	}
	return s.primitive(v.Op, a, b)
}

func (s *selector) primitive(op ir.Op, a, b *instruction) *instruction {
	return s.target.primitive(s, op, a, b)
}

func (s *selector) fusedMultiplyAdd(v *ir.Value) *instruction {
	x, xNegated := s.peel(v.Args[0], ir.FNeg)
	y, yNegated := s.peel(v.Args[1], ir.FNeg)
	addend, subtracts := s.operand(v.Args[2]), false
	if s.target.traits().fusesSubtraction {
		addend, subtracts = s.peel(v.Args[2], ir.FNeg)
	}
	return s.add(instruction{form: formFMA, negated: xNegated != yNegated, subtracts: subtracts}, x, y, addend)
}

func (s *selector) blend(mask, yes, no *instruction) *instruction {
	switch zero := s.splat(0); zero {
	case no:
		return s.primitive(ir.And, mask, yes)
	case yes:
		return s.target.andNot(s, no, mask)
	default:
		return s.add(instruction{form: formBlend}, no, yes, mask)
	}
}

// lookup loads each entry with its successor. That is faster than a gather, and a ziggurat needs both.
func (s *selector) lookup(v *ir.Value, index *instruction) *instruction {
	indices := index
	if index.form != formInput || index.column.area != inBuffer {
		indices = s.add(instruction{form: formIndex}, index)
	}
	even := s.add(instruction{form: formPairs, table: v.Table, immediate: 0}, indices)
	odd := s.add(instruction{form: formPairs, table: v.Table, immediate: 1}, indices)
	return s.target.interleave(s, v.Bits, even, odd)
}
