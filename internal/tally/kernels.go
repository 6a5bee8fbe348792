package tally

import (
	"math"
	"math/bits"
)

// stride is what the length of every slice given to a kernel is a positive multiple of.
const stride = 2 * lanes

// The kernels are the loops over blocks, for one instruction set.
type kernels struct {
	survey func(values []float64) extent
	// fold adds values that are known to fit the grid's four pieces.
	fold func(g *grid, values []float64)
	// sift packs the values with low ≤ |x| < high at the start of picked, which may be values itself,
	// and returns how many there are. It copies the others to rest, with 0 in the place of those.
	sift func(values []float64, low, high float64, picked, rest *[blockSize]float64) int
	// shortcuts lists folds of fewer pieces, the quickest first.
	shortcuts []shortcut
}

// A shortcut needs no survey, because it checks each chunk as it goes. It stops before the first
// that does not fit, and returns how many values it added and bounds on those that it read.
type shortcut struct {
	pieces int
	fold   func(g *grid, values []float64) (done int, low, high float64)
}

// An extent says which bits the values of a block use.
type extent struct {
	low, high float64
	// smallest is the least of bits(|x|) − 1, in which zeros wrap around and so count last. Only its
	// exponent matters.
	smallest uint64
	union    uint64 // of the bits of all values
}

// top returns an exponent with |x| < 2^top for every value.
func (e *extent) top() int {
	_, exp := unpack(max(-e.low, e.high))
	return exp + fractionBits + 1
}

// bottom returns an exponent for which every value is a multiple of 2^bottom.
func (e *extent) bottom() int {
	_, exp := unpack(math.Float64frombits(e.smallest))
	return exp + bits.TrailingZeros64(e.union|1<<fractionBits)
}
