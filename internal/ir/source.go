package ir

import (
	"sync"

	"github.com/montemesh/montemesh/rngstreams"
)

// A Source lets engines turn a key's random bits into draws with plain operations. The few draws
// that a ziggurat does not accept at once are left to the key.
type Source struct {
	Key                 *rngstreams.Key
	normal, exponential *Routine
}

// NewSource returns the source of a key.
func NewSource(key *rngstreams.Key) *Source {
	routine := func(draw func(sample, k uint64) float64) *Routine {
		return &Routine{Range: anyFloat, Call: func(sample, k uint64) uint64 { return word(draw(sample, k)) }}
	}
	return &Source{key, routine(key.Normal), routine(key.Exponential)}
}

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

// Shape returns draw k of a sample, of the kind that op names, given its bits.
func (s *Source) Shape(g *Graph, op Op, bits, sample, k *Value) *Value {
	// spread makes a number in [from, 2*from) of the top bits, and takes less away.
	spread := func(from, less float64) *Value {
		fraction := g.Op(Shr, bits, g.Int(12))
		return g.Op(FSub, g.Op(FromBits, g.Op(Or, fraction, g.Const(Int, word(from)))), g.Float(less))
	}
	ziggurat := func(layers *Table, point, size *Value, finish *Routine) *Value {
		return g.Patch(g.Op(FLessEq, g.LookupAfter(layers, bits, 1), size), point, finish, sample, k)
	}
	switch op {
	case DrawUniform:
		return spread(1, 1)
	case DrawNormal:
		point := g.Op(FMul, spread(2, 3), g.Lookup(normalLayers(), bits))
		return ziggurat(normalLayers(), point, g.Op(FAbs, point), s.normal)
	case DrawExponential:
		point := g.Op(FMul, spread(1, 1), g.Lookup(exponentialLayers(), bits))
		return ziggurat(exponentialLayers(), point, point, s.exponential)
	default:
		return bits
	}
}
