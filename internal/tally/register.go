package tally

import (
	"math/big"
	"math/bits"
)

const (
	wordBits = 64
	// A register's lowest bit is worth 2^registerExp, and its highest is above any sum of squares.
	registerExp   = 2 * minExp
	registerWords = (2*maxExp+countBits-registerExp)/wordBits + 3

	_ uint = bits.UintSize - wordBits // a big.Word must have 64 bits
)

// A register is a fixed-point number wide enough for any sum in a tally. Positive and negative
// terms are kept apart, so that a change of sign never sends a borrow through every word.
type register struct {
	words [2][registerWords]big.Word // positive terms, negative terms
	// Only the words from registerWords-depth up to end are in use.
	depth, end int
}

// add adds the 128-bit integer (hi, lo) times 2^exp, negated if negative is 1.
func (r *register) add(negative, hi, lo uint64, exp int) {
	position := uint(exp - registerExp)
	first, shift := int(position/wordBits), position%wordBits
	words := r.words[negative&1][first:]

	w0, carry := bits.Add64(uint64(words[0]), lo<<shift, 0)
	w1, carry := bits.Add64(uint64(words[1]), hi<<shift|lo>>1>>(63-shift), carry)
	w2, carry := bits.Add64(uint64(words[2]), hi>>1>>(63-shift), carry)
	words[0], words[1], words[2] = big.Word(w0), big.Word(w1), big.Word(w2)
	used := 3
	for ; carry != 0; used++ {
		if words[used]++; words[used] != 0 {
			carry = 0
		}
	}
	r.depth, r.end = max(r.depth, registerWords-first), max(r.end, first+used)
}

// read sets z to the register's value.
func (r *register) read(z *dyadic) {
	if r.end == 0 {
		z.setCount(0)
		return
	}
	first := registerWords - r.depth
	var positive, negative big.Int
	z.mant.Sub(positive.SetBits(r.words[0][first:r.end]), negative.SetBits(r.words[1][first:r.end]))
	z.exp = registerExp + first*wordBits
}

func (r *register) reset() {
	if r.end > 0 {
		first := registerWords - r.depth
		clear(r.words[0][first:r.end])
		clear(r.words[1][first:r.end])
		r.depth, r.end = 0, 0
	}
}
