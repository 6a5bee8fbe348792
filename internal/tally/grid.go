package tally

import "math"

// Blocks of values are summed exactly in plain floating point, which vectorises.
//
// Given that |x| ≤ 2^top, x is cut into pieces a + b + c + d, each a small integer times a fixed
// power of two, its unit. Adding 1.5 × 2^52 units to a number and taking them away again rounds it
// to the unit, so a cut is three additions. Pieces are so short that their products, and a chunk's
// sums of those, have no rounding error. Σx and Σx² are then combinations of the terms below.
//
// Each term's sum starts from an offset of 1.5 × 2^52 of its units. That pins the exponent, so the
// bits of the sum less the bits of the offset are the sum as an integer.
const (
	allPieces = 4
	firstBits = 22 // |a| ≤ 2^22 units
	pieceBits = 24 // each unit is 2^24 times the next, so later pieces are at most 2^23 units

	// A term of one value is at most 2^46 units, so a lane can add 32 and stay within 2^51 of its offset.
	lanes     = 4
	chunkSize = 32 * lanes

	// The integer totals have room for the lanes of 1,023 chunks.
	blockSize = 8 * chunkSize
	maxBlocks = 100

	// With top in ±maxTop, every unit and offset is a normal float64.
	maxTop = 400
)

// The terms, sums before products.
const (
	sumA = iota
	sumAB
	sumC
	sumD
	prodAA
	prodAB
	prodAC
	prodAD
	prodBB
	prodBC
	prodBD
	prodCC
	prodCD
	prodDD
	termCount
)

// For each term: how many pieces below a its factors lie in all, and whether x² has it twice.
var terms = [termCount]struct{ depth, doubled int }{
	sumA: {0, 0}, sumAB: {1, 0}, sumC: {2, 0}, sumD: {3, 0},
	prodAA: {0, 0}, prodAB: {1, 1}, prodAC: {2, 1}, prodAD: {3, 1},
	prodBB: {2, 0}, prodBC: {3, 1}, prodBD: {4, 1},
	prodCC: {4, 0}, prodCD: {5, 1},
	prodDD: {6, 0},
}

// A grid fixes the units, and keeps the totals of the values that were cut by them.
type grid struct {
	totals  [termCount][lanes]int64
	offsets [termCount]float64
	limit   float64 // 2^top, or 0 until the grid is first moved
	top     int
	blocks  int // how many are in the totals
}

// reach returns how many bits below the top so many pieces cover.
func reach(pieces int) int { return firstBits + (pieces-1)*pieceBits }

func power2(exp int) float64 { return math.Float64frombits(uint64(exp+exponentBias) << fractionBits) }

// unit returns the exponent of a term's unit.
func (g *grid) unit(term int) int {
	first := g.top - firstBits
	if term >= prodAA {
		first *= 2
	}
	return first - terms[term].depth*pieceBits
}

// move sets the top of an empty grid.
func (g *grid) move(top int) {
	g.top, g.limit = top, power2(top)
	for term := range g.offsets {
		g.offsets[term] = 1.5 * power2(g.unit(term)+fractionBits)
	}
}

// drain empties the totals into the registers.
func (g *grid) drain(sum, squares *register) {
	if g.blocks == 0 {
		return
	}
	for term := range g.totals {
		t := &g.totals[term]
		total := t[0] + t[1] + t[2] + t[3]
		if total == 0 {
			continue
		}
		into := sum
		if term >= prodAA {
			into = squares
		}
		into.add(uint64(total)>>63, 0, uint64(max(total, -total)), g.unit(term)+terms[term].doubled)
	}
	g.reset()
}

func (g *grid) reset() {
	if g.blocks > 0 {
		clear(g.totals[:])
		g.blocks = 0
	}
}
