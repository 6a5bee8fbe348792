// Package recurrence jumps linear recurrences ahead.
//
// If t^n is the sum of c[j] t^j modulo a recurrence's characteristic polynomial, then every v[m+n]
// is the sum of c[j] v[m+j] (Fiduccia, 1985).
package recurrence

import (
	"math/big"
	"slices"
)

// A Linear recurrence of order len(Taps) makes v[m+order] the sum of Taps[j] v[m+j].
type Linear struct {
	Taps []uint64
	// Modulus is below 2^32, or else 0 for 2^64.
	Modulus uint64
}

// Jump moves window, which holds as many successive values as the order, n steps ahead.
func (r Linear) Jump(window []uint64, n *big.Int) {
	values := slices.Clone(window)
	for m := range len(window) - 1 {
		values = append(values, r.dot(r.Taps, values[m:]))
	}
	weights := r.Weights(n)
	for m := range window {
		window[m] = r.dot(weights, values[m:])
	}
}

// Weights returns the c for a jump of n steps.
func (r Linear) Weights(n *big.Int) []uint64 {
	order := len(r.Taps)
	weights := make([]uint64, order)
	weights[0] = 1
	for bit := n.BitLen() - 1; bit >= 0; bit-- {
		// Square, multiply by t if the bit is set, and fold the high powers back.
		square := make([]uint64, 2*order)
		for i, weight := range weights {
			r.addScaled(square[i+int(n.Bit(bit)):], weights, weight)
		}
		for i := order - 1; i >= 0; i-- {
			r.addScaled(square[i:], r.Taps, square[i+order])
		}
		weights = square[:order]
	}
	return weights
}

func (r Linear) addScaled(sums, values []uint64, factor uint64) {
	if factor == 0 {
		return
	}
	for i, value := range values {
		sums[i] = r.reduce(sums[i] + value*factor)
	}
}

func (r Linear) dot(weights, values []uint64) uint64 {
	var sum uint64
	for i, weight := range weights {
		sum = r.reduce(sum + weight*values[i])
	}
	return sum
}

func (r Linear) reduce(x uint64) uint64 {
	if r.Modulus == 0 {
		return x
	}
	return x % r.Modulus
}
