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
	// sift copies values to large, with 0 for each below the threshold in magnitude. It packs those
	// at the start of small, which may be values itself, leaves out zeros and returns how many there are.
	sift func(values []float64, threshold float64, large, small []float64) int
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

var portableKernels = kernels{survey: surveyPortable, fold: foldPortable, sift: siftPortable}

const signBit = 1 << 63

func surveyPortable(values []float64) extent {
	low, high, smallest, union := values[0], values[0], uint64(math.MaxUint64), uint64(0)
	for _, x := range values {
		if x < low {
			low = x
		}
		if x > high {
			high = x
		}
		smallest = min(smallest, math.Float64bits(x)&^signBit-1)
		union |= math.Float64bits(x)
	}
	return extent{low, high, smallest, union}
}

// The products are exact, so it makes no difference whether the compiler fuses them with the additions.
func foldPortable(g *grid, values []float64) {
	offsetA, offsetB, offsetC := g.offsets[sumA], g.offsets[sumAB], g.offsets[sumC]
	for len(values) > 0 {
		lane := values[:min(len(values), chunkSize/lanes)]
		values = values[len(lane):]
		sums := g.offsets
		for _, x := range lane {
			a, ab := x+offsetA-offsetA, x+offsetB-offsetB
			b, cd := ab-a, x-ab
			c := cd + offsetC - offsetC
			d := cd - c
			sums[sumAB] += ab
			sums[sumC] += c
			sums[sumD] += d
			sums[prodAA] += a * a
			sums[prodAB] += a * b
			sums[prodAC] += a * c
			sums[prodAD] += a * d
			sums[prodBB] += b * b
			sums[prodBC] += b * c
			sums[prodBD] += b * d
			sums[prodCC] += c * c
			sums[prodCD] += c * d
			sums[prodDD] += d * d
		}
		for term := range sums {
			g.totals[term][0] += int64(math.Float64bits(sums[term]) - math.Float64bits(g.offsets[term]))
		}
	}
}

func siftPortable(values []float64, threshold float64, large, small []float64) int {
	n := 0
	for i, x := range values {
		if x != 0 && math.Abs(x) < threshold {
			large[i], small[n] = 0, x
			n++
		} else {
			large[i] = x
		}
	}
	return n
}
