package tally

import (
	"math"
	"math/big"
)

// A dyadic is the number mant × 2^exp. Every float64 is one, and so are their sums and products.
// As with big.Int, the receiver takes the result and keeps its memory for the next.
type dyadic struct {
	mant    big.Int
	exp     int
	aligned big.Int // scratch for the operand that must be shifted
}

// The layout of a float64.
const (
	fractionBits = 52
	exponentBias = 1023
	minExp       = -1074 // every float64 is a multiple of 2^minExp
	maxExp       = 1024  // and less than 2^maxExp in magnitude
)

// binade returns the biased exponent of x.
func binade(x float64) int { return int(math.Float64bits(x) << 1 >> (fractionBits + 1)) }

// unpack returns the integers for which |x| = mant × 2^exp.
func unpack(x float64) (mant uint64, exp int) {
	mant, biased := math.Float64bits(x)&(1<<fractionBits-1), binade(x)
	if biased == 0 {
		return mant, minExp
	}
	return mant | 1<<fractionBits, minExp + biased - 1
}

func (z *dyadic) setFloat(x float64) *dyadic {
	mant, exp := unpack(x)
	z.mant.SetUint64(mant)
	z.exp = exp
	if x < 0 {
		z.mant.Neg(&z.mant)
	}
	return z
}

func (z *dyadic) setCount(n uint64) *dyadic {
	z.mant.SetUint64(n)
	z.exp = 0
	return z
}

func (z *dyadic) add(x, y *dyadic) *dyadic {
	z.mant.Add(z.align(x, y))
	return z
}

func (z *dyadic) sub(x, y *dyadic) *dyadic {
	z.mant.Sub(z.align(x, y))
	return z
}

// align sets z's exponent to one that x and y share, and returns their mantissas at that exponent.
func (z *dyadic) align(x, y *dyadic) (a, b *big.Int) {
	a, b = &x.mant, &y.mant
	switch shift := x.exp - y.exp; {
	case a.Sign() == 0:
		z.exp = y.exp
	case b.Sign() == 0 || shift == 0:
		z.exp = x.exp
	case shift > 0:
		a, z.exp = z.aligned.Lsh(a, uint(shift)), y.exp
	default:
		b, z.exp = z.aligned.Lsh(b, uint(-shift)), x.exp
	}
	return a, b
}

func (z *dyadic) mul(x, y *dyadic) *dyadic {
	z.mant.Mul(&x.mant, &y.mant)
	z.exp = x.exp + y.exp
	return z
}

func (z *dyadic) sign() int { return z.mant.Sign() }

// normalize makes the mantissa odd, unless it is zero.
func (z *dyadic) normalize() {
	zeros := z.mant.TrailingZeroBits()
	z.mant.Rsh(&z.mant, zeros)
	z.exp += int(zeros)
}

// rat returns the same number as a fraction.
func (z *dyadic) rat() *big.Rat {
	if z.exp >= 0 {
		return new(big.Rat).SetInt(new(big.Int).Lsh(&z.mant, uint(z.exp)))
	}
	return new(big.Rat).SetFrac(&z.mant, new(big.Int).Lsh(big.NewInt(1), uint(-z.exp)))
}
