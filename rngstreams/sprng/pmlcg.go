package sprng

import "math/bits"

const pmlcgModulus = 1<<61 - 1

// A pmlcg multiplies x by a primitive root of 2^61-1. Each stream has its own root.
type pmlcg struct{ x, multiplier uint64 }

func newPMLCG(id identity) core {
	// The roots are the powers of one of them with exponents prime to the modulus less one. SPRNG
	// starts from the sixth such exponent.
	return &pmlcg{2*id.seed + 1, powerMod61(37, nthCoprime(id.number.Int64()+6))}
}

func (g *pmlcg) fill(draws *batch) {
	x, square := g.x, multiplyMod61(g.multiplier, g.multiplier)
	for i := 0; i < len(draws)-1; i += 2 {
		draws[i] = multiplyMod61(x, g.multiplier) >> 9 << 12
		x = multiplyMod61(x, square)
		draws[i+1] = x >> 9 << 12
	}
	g.x = x
}

func (g *pmlcg) jump(n uint64) { g.x = multiplyMod61(g.x, powerMod61(g.multiplier, n)) }

// multiplyMod61 takes factors that are not multiples of the modulus.
func multiplyMod61(a, b uint64) uint64 {
	high, low := bits.Mul64(a, b<<3)
	sum := high + low>>3
	return sum&pmlcgModulus + sum>>61
}

func powerMod61(base, exponent uint64) uint64 {
	power := uint64(1)
	for ; exponent > 0; exponent >>= 1 {
		if exponent&1 == 1 {
			power = multiplyMod61(power, base)
		}
		base = multiplyMod61(base, base)
	}
	return power
}

// nthCoprime returns the nth positive integer, from 1, with no factor in common with 2^61-2.
func nthCoprime(n int64) uint64 {
	factors := []int64{2, 3, 5, 7, 11, 13, 31, 41, 61, 151, 331, 1321}
	var found int64
	// The answer is below 17n, and in the long run below 6n.
	for step := int64(1) << min(bits.Len64(uint64(n))+4, 61); step > 0; step >>= 1 {
		if countCoprime(found+step, factors) < n {
			found += step
		}
	}
	return uint64(found + 1)
}

// countCoprime counts the integers from 1 to limit that none of the primes divides.
func countCoprime(limit int64, primes []int64) int64 {
	if limit == 0 || len(primes) == 0 {
		return limit
	}
	return countCoprime(limit, primes[1:]) - countCoprime(limit/primes[0], primes[1:])
}
