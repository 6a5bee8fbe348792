package ir

import (
	"sync"

	"github.com/montemesh/montemesh/rngstreams"
)

var (
	normalLayers      = layerTable(rngstreams.NormalLayers())
	exponentialLayers = layerTable(rngstreams.ExponentialLayers())
)

func layerTable(edges *[rngstreams.Layers + 1]float64) func() *Table {
	return sync.OnceValue(func() *Table {
		table := &Table{Type: Float, Words: make([]uint64, len(edges)), Mask: rngstreams.Layers - 1, Range: Range{High: edges[0]}}
		for i, edge := range edges {
			table.Words[i] = word(edge)
		}
		return table
	})
}

// Shape returns draw k of a sample, of the kind that op names, made from its bits by plain
// operations. The few draws that a ziggurat does not accept at once are left to the key.
func (g *Graph) Shape(key *rngstreams.Key, op Op, bits, sample, k *Value) *Value {
	// spread makes a number in [from, 2*from) of the top bits, and takes less away.
	spread := func(from, less float64) *Value {
		fraction := g.Op(Shr, bits, g.Int(12))
		x := g.Op(FromBits, g.Op(Or, fraction, g.Const(Int, word(from))))
		return g.Op(FSub, g.Op(Within, x, g.Float(from), g.Float(2*from)), g.Float(less))
	}
	ziggurat := func(layers *Table, point, size *Value, finish func(sample, k uint64) float64) *Value {
		base, addend := SplitAddend(k) // so that the usual case need not compute k
		routine := &Routine{Range: anyFloat, Call: func(sample, base uint64) uint64 { return word(finish(sample, base+uint64(addend))) }}
		return g.Patch(g.Op(FLessEq, g.LookupAfter(layers, bits, 1), size), point, routine, sample, base)
	}
	switch op {
	case DrawUniform:
		return spread(1, 1)
	case DrawNormal:
		point := g.Op(FMul, spread(2, 3), g.Lookup(normalLayers(), bits))
		return ziggurat(normalLayers(), point, g.Op(FAbs, point), key.Normal)
	case DrawExponential:
		edge := g.Lookup(exponentialLayers(), bits)
		point := g.Op(FMA, spread(1, 0), edge, g.Op(FNeg, edge)) // rounds as (x-1)*edge does
		return ziggurat(exponentialLayers(), point, point, key.Exponential)
	default:
		return bits
	}
}
