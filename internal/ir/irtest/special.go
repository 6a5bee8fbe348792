package irtest

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// Special yields, by name, programs for what random ones seldom reach. Their outputs are like [Program]'s.
func Special() iter.Seq2[string, *ir.Program] {
	return func(yield func(string, *ir.Program) bool) {
		for op := ir.FAdd; op <= ir.FloatToInt; op++ {
			if !yield(fmt.Sprint(op, " of variables"), edgeCases(op, false)) || !yield(fmt.Sprint(op, " of constants"), edgeCases(op, true)) {
				return
			}
		}
		_ = yield("bounds", bounds()) && yield("many variables", manyVariables())
	}
}

// edgeCases applies op to every pair of edge values, as variables or with either as a constant.
func edgeCases(op ir.Op, constants bool) *ir.Program {
	words := map[ir.Type][]uint64{ir.Bool: {0, math.MaxUint64}}
	for _, n := range append([]int64{4095, -4096, 256, -64}, edgeInts...) {
		words[ir.Int] = append(words[ir.Int], uint64(n))
	}
	for _, x := range append([]float64{-0.5, 0x1p63 - 1024, 0x1p52 - 0.5, 5e-324}, edgeFloats...) {
		words[ir.Float] = append(words[ir.Float], math.Float64bits(x))
	}
	const indexBits = 5
	g, types := &generator{Builder: ir.NewBuilder(1 << 20)}, ir.Signature(op)
	name := g.Draw(ir.DrawUniform, 0)
	header, v := g.Loop([]*ir.Value{g.Builder.Int(0), g.Builder.Int(0)})
	pass, hash := v[0], v[1]
	indices, passes := []*ir.Value{pass, pass, g.Draw(ir.DrawBits, 0)}, int64(1<<indexBits)
	if !constants && len(types) > 1 {
		indices[1], passes = g.Op(ir.Shr, pass, g.Builder.Int(indexBits)), passes*passes
	}
	var args []*ir.Value
	for i, t := range types {
		args = append(args, g.Lookup(ir.NewTable(t, words[t]), indices[i]))
	}
	hash = g.mix(hash, g.Op(op, args...))
	for i, t := range types {
		for _, word := range words[t] {
			if constants {
				changed := slices.Clone(args)
				changed[i] = g.Const(t, word)
				hash = g.mix(hash, g.Op(op, changed...))
			}
		}
	}
	g.repeatWhile(header, g.Op(ir.Less, pass, g.Builder.Int(passes)), g.Op(ir.Add, pass, g.Builder.Int(1)), hash)
	return g.finish(name, hash)
}

// bounds branches on whether each edge value is an index below each other, in both ways of asking.
func bounds() *ir.Program {
	g := &generator{Builder: ir.NewBuilder(1 << 20)}
	name, zero := g.Draw(ir.DrawUniform, 0), g.Builder.Int(0)
	var words []uint64
	for _, n := range edgeInts {
		words = append(words, uint64(n))
	}
	header, v := g.Loop([]*ir.Value{zero, zero})
	pass, hash := v[0], v[1]
	for _, n := range edgeInts {
		for _, outside := range []bool{false, true} {
			x := g.Lookup(ir.NewTable(ir.Int, words), pass)
			negative, below := g.Op(ir.Less, x, zero), g.Op(ir.Less, x, g.Builder.Int(n))
			cond := g.Op(ir.And, g.Op(ir.Not, negative), below)
			if outside {
				cond = g.Op(ir.Or, negative, g.Op(ir.Not, below))
			}
			if !cond.IsConst() {
				yes, no := g.Branch(cond)
				hash = g.Join([]*ir.Edge{yes, no}, [][]*ir.Value{{g.mix(hash, pass)}, {g.mix(hash, x)}})[0]
			}
		}
	}
	g.repeatWhile(header, g.Op(ir.Less, pass, g.Builder.Int(int64(len(words)))), g.Op(ir.Add, pass, g.Builder.Int(1)), hash)
	return g.finish(name, hash)
}

// Regrouping returns a program whose samples scatter in an uneven loop, and then meet again in one
// over their memory that also counts in a word which each chooses for itself. Its outputs are like [Program]'s.
func Regrouping() *ir.Program {
	g := &generator{Builder: ir.NewBuilder(1 << 20)}
	name, zero, one := g.Draw(ir.DrawUniform, 0), g.Builder.Int(0), g.Builder.Int(1)
	g.Reserve(g.Builder.Int(memoryWords), ir.Site{})
	for address := range int64(memoryWords) {
		g.Store(g.Builder.Int(address), zero)
	}
	hash := zero
	for range 3 {
		header, _ := g.Loop(nil)
		g.repeatWhile(header, g.chance(0.6))
		header, v := g.Loop([]*ir.Value{zero, hash})
		chosen := g.Op(ir.And, g.Draw(ir.DrawBits, 0), g.Builder.Int(memoryWords-1))
		g.Store(chosen, g.Op(ir.Add, g.Load(ir.Int, chosen), one))
		next := g.Op(ir.Add, v[0], one)
		hash = g.mix(v[1], g.Load(ir.Int, v[0]))
		g.repeatWhile(header, g.Op(ir.Less, next, g.Builder.Int(memoryWords)), next, hash)
	}
	return g.finish(name, hash)
}

// manyVariables keeps more alive than there are registers, further apart than short offsets reach.
func manyVariables() *ir.Program {
	g := &generator{Builder: ir.NewBuilder(1 << 20)}
	values := make([]*ir.Value, 300)
	for i := range values {
		values[i] = g.Draw(ir.DrawUniform, 0)
	}
	header, old := g.Loop(values)
	next, hash := make([]*ir.Value, len(old)), g.Builder.Int(0)
	for i, v := range old {
		next[i] = g.Op(ir.FMA, v, old[(i+1)%len(old)], old[(i+len(old)/2)%len(old)])
	}
	g.repeatWhile(header, g.chance(0.6), next...)
	for _, v := range next {
		hash = g.mix(hash, v)
	}
	return g.finish(values[0], hash)
}

func (g *generator) repeatWhile(header *ir.Block, cond *ir.Value, values ...*ir.Value) {
	again, done := g.Branch(cond)
	g.Enter(again)
	g.Charge(g.Builder.Int(1), 0)
	g.Repeat(header, values)
	g.Enter(done)
}
