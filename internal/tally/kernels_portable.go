package tally

import (
	"math"
	"slices"
)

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

func foldPortable(g *grid, values []float64) {
	var buffer [chunkSize / lanes]pieces
	for lane := range slices.Chunk(values, len(buffer)) {
		cut(g, lane, buffer[:len(lane)])
		multiply(g, buffer[:len(lane)])
	}
}

type pieces struct{ a, b, c, d float64 }

// cut cuts one lane's worth of values into pieces, and commits their sums.
func cut(g *grid, values []float64, into []pieces) {
	offsetA, offsetB, offsetC := g.offsets[sumA], g.offsets[sumAB], g.offsets[sumC]
	var ab, c, d float64
	for i, x := range values {
		a, upper := x+offsetA-offsetA, x+offsetB-offsetB
		lower := x - upper
		rounded := lower + offsetC - offsetC
		into[i] = pieces{a, upper - a, rounded, lower - rounded}
		ab, c, d = ab+upper, c+rounded, d+into[i].d
	}
	g.commit(sumAB, ab)
	g.commit(sumC, c)
	g.commit(sumD, d)
}

// multiply commits the sums of the pieces' products. These are exact, so it makes no difference
// whether the compiler fuses a product with its addition.
func multiply(g *grid, lane []pieces) {
	var aa, ab, ac, ad, bb, bc, bd, cc, cd, dd float64
	for _, p := range lane {
		aa, ab, ac, ad, bb = aa+p.a*p.a, ab+p.a*p.b, ac+p.a*p.c, ad+p.a*p.d, bb+p.b*p.b
	}
	for _, p := range lane { // in one loop, these would not fit the registers of amd64
		bc, bd, cc, cd, dd = bc+p.b*p.c, bd+p.b*p.d, cc+p.c*p.c, cd+p.c*p.d, dd+p.d*p.d
	}
	for i, sum := range &[...]float64{aa, ab, ac, ad, bb, bc, bd, cc, cd, dd} {
		g.commit(prodAA+i, sum)
	}
}

func (g *grid) commit(term int, sum float64) {
	offset := g.offsets[term]
	g.totals[term][0] += int64(math.Float64bits(offset+sum) - math.Float64bits(offset))
}

func siftPortable(values []float64, low, high float64, picked, rest *[blockSize]float64) int {
	n := 0
	for i, x := range values {
		if size := math.Abs(x); low <= size && size < high {
			rest[i], picked[n] = 0, x
			n++
		} else {
			rest[i] = x
		}
	}
	return n
}
