package mrg32k3a

import (
	"math/bits"
	"sync"
)

// A matrix takes one half of a state some number of draws further on.
type matrix [3][3]uint64

// leaps holds the matrices of both halves for each power of two of draws.
var leaps = sync.OnceValue(func() *[191][2]matrix {
	table := &[191][2]matrix{{
		{{0, 1, 0}, {0, 0, 1}, {m1 - a13, a12, 0}},
		{{0, 1, 0}, {0, 0, 1}, {m2 - a23, 0, a21}},
	}}
	for i := range len(table) - 1 {
		table[i+1] = [2]matrix{table[i][0].squared(m1), table[i][1].squared(m2)}
	}
	return table
})

func (m *matrix) squared(modulus uint64) (square matrix) {
	for i, row := range m {
		for j := range 3 {
			square[i][j] = dot(&row, m[0][j], m[1][j], m[2][j], modulus)
		}
	}
	return square
}

func dot(row *[3]uint64, a, b, c, modulus uint64) uint64 {
	return ((row[0]*a%modulus+row[1]*b)%modulus + row[2]*c) % modulus
}

// jump returns the state count * 2^shift draws further on.
func (seed Seed) jump(shift int, count uint64) Seed {
	for table := leaps(); count != 0; count &= count - 1 {
		leap, old := &table[shift+bits.TrailingZeros64(count)], seed
		for i := range 3 {
			seed[i] = uint32(dot(&leap[0][i], uint64(old[0]), uint64(old[1]), uint64(old[2]), m1))
			seed[3+i] = uint32(dot(&leap[1][i], uint64(old[3]), uint64(old[4]), uint64(old[5]), m2))
		}
	}
	return seed
}
