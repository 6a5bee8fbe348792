package scalar

import (
	"math"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// expandDraws returns p with every draw made from its bits.
func expandDraws(p *ir.Program, key *rngstreams.Key) *ir.Program {
	var sample *ir.Value
	bitsOfUniform := map[*ir.Value]*ir.Value{}
	return ir.RewriteSavingLoads(p, func(g *ir.Graph, v *ir.Value, args []*ir.Value) *ir.Value {
		if v.Op == ir.FLess || v.Op == ir.FLessEq {
			for side, arg := range args {
				if bits := bitsOfUniform[arg]; bits != nil {
					return compareBits(g, v.Op, side == 0, bits, args[1-side])
				}
			}
		}
		if !v.Op.IsDraw() {
			return nil
		}
		if sample == nil {
			sample = g.Unknown(ir.Int, ir.FullRange(ir.Int))
		}
		bits := g.Op(ir.DrawBits, args[0])
		draw := g.Shape(key, v.Op, bits, sample, args[0])
		if v.Op == ir.DrawUniform {
			bitsOfUniform[draw] = bits
		}
		return draw
	})
}

// maxChances is the largest table that is worth a second copy.
const maxChances = 1 << 12

// compareBits compares a uniform draw with a chance as integers, if the chance is a constant or in a
// small table. Such a branch is often guessed wrongly, and the CPU then finds out a dozen cycles sooner.
func compareBits(g *ir.Graph, op ir.Op, drawIsLeft bool, bits, chance *ir.Value) *ir.Value {
	// The draw is fraction / 2^52. The fractions below a limit are those on the lower side of the chance.
	const fractions = 1 << 52
	limitOf := func(word uint64) uint64 {
		scaled := float64(math.Float64frombits(word) * fractions)
		switch {
		case math.IsNaN(scaled) && drawIsLeft:
			return 0
		case math.IsNaN(scaled):
			return fractions
		case drawIsLeft == (op == ir.FLess):
			scaled = math.Ceil(scaled)
		default:
			scaled = math.Floor(scaled) + 1
		}
		return uint64(min(max(scaled, 0), fractions))
	}
	var limit *ir.Value
	switch {
	case chance.IsConst():
		limit = g.Const(ir.Int, limitOf(chance.Bits))
	case chance.Op == ir.Lookup && chance.Bits == 0 && chance.Table.Mask < maxChances:
		limits := make([]uint64, chance.Table.Mask+1)
		for i := range limits {
			limits[i] = limitOf(chance.Table.Words[i])
		}
		limit = g.Lookup(ir.NewTable(ir.Int, limits), chance.Args[0])
	default:
		return nil
	}
	below := g.Op(ir.Less, g.Op(ir.Shr, bits, g.Int(12)), limit)
	if drawIsLeft {
		return below
	}
	return g.Op(ir.Not, below)
}
