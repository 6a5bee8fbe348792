package lanes

import (
	"math"
	"sync"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// A drawSource is a key with the routines that finish the draws which a ziggurat does not accept at once.
type drawSource struct {
	key                 *rngstreams.Key
	normal, exponential *ir.Routine
}

func newDrawSource(key *rngstreams.Key) *drawSource {
	routine := func(draw func(sample, k uint64) float64) *ir.Routine {
		return &ir.Routine{Range: ir.FullRange(ir.Float), Call: func(sample, k uint64) uint64 {
			return math.Float64bits(draw(sample, k))
		}}
	}
	return &drawSource{key, routine(key.Normal), routine(key.Exponential)}
}

var (
	normalLayers      = layerTable(rngstreams.NormalLayers())
	exponentialLayers = layerTable(rngstreams.ExponentialLayers())
)

func layerTable(edges *[rngstreams.Layers + 1]float64) func() *ir.Table {
	return sync.OnceValue(func() *ir.Table {
		table := &ir.Table{Type: ir.Float, Mask: rngstreams.Layers - 1, Range: ir.Range{High: edges[0]}}
		for _, edge := range edges {
			table.Words = append(table.Words, math.Float64bits(edge))
		}
		return table
	})
}

// draw returns the vector form of a draw whose number is the unexpanded value k.
func (e *expander) draw(op ir.Op, k *ir.Value) *ir.Value {
	bits := e.drawBits(k)
	// spread turns the bits into a number in [from, 2*from), and takes less away.
	spread := func(from, less float64) *ir.Value {
		return e.Op(ir.FSub, e.Op(ir.FromBits, e.Op(ir.Or, e.Op(ir.Shr, bits, e.Int(12)), e.bitsOf(from))), e.Float(less))
	}
	ziggurat := func(layers *ir.Table, point, size *ir.Value, finish *ir.Routine) *ir.Value {
		return e.Patch(e.Op(ir.FLessEq, e.LookupAfter(layers, bits, 1), size), point, finish, e.sample, e.expand(k))
	}
	switch op {
	case ir.DrawUniform:
		return spread(1, 1)
	case ir.DrawNormal:
		point := e.Op(ir.FMul, spread(2, 3), e.Lookup(normalLayers(), bits))
		return ziggurat(normalLayers(), point, e.Op(ir.FAbs, point), e.source.normal)
	case ir.DrawExponential:
		point := e.Op(ir.FMul, spread(1, 1), e.Lookup(exponentialLayers(), bits))
		return ziggurat(exponentialLayers(), point, point, e.source.exponential)
	default:
		return bits
	}
}

// drawBits counts from a common base, so that neighbouring draws share the generator's blocks.
func (e *expander) drawBits(k *ir.Value) *ir.Value {
	if k.IsConst() {
		return e.BlockWord(e.sample, e.Int(k.Int()/2), k.Bits%2)
	}
	base, offset := ir.SplitAddend(k)
	firstBlock := e.Op(ir.Shr, e.expand(base), e.Int(1))
	word := func(position int64) *ir.Value {
		return e.BlockWord(e.sample, e.Op(ir.Add, firstBlock, e.Int(position/2)), uint64(position%2))
	}
	switch base.Range.Parity {
	case ir.Even:
		return word(offset)
	case ir.Odd:
		return word(offset + 1)
	default:
		even := e.Op(ir.Eq, e.Op(ir.And, e.expand(base), e.Int(1)), e.Int(0))
		return e.Op(ir.Select, even, word(offset), word(offset+1))
	}
}
