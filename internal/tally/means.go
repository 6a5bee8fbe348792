package tally

import (
	"math"
	"math/big"
)

// AppendMeans appends each output's mean, or NaN where it has no values. It is much quicker than
// Summary, and its figures may be off in the last bit.
func (t *Tally) AppendMeans(means []float64) []float64 {
	w := borrowWorkspace()
	defer w.release()
	r := t.open()
	for range r.outputs {
		r.moments(&w.moments)
		means = append(means, w.moments.roughMean())
	}
	return means
}

func (m *moments) roughMean() float64 {
	switch {
	case m.n == 0:
		return math.NaN()
	case m.min == m.max:
		return m.min
	}
	var top big.Int
	excess := max(0, m.sum.mant.BitLen()-63)
	return math.Ldexp(float64(top.Rsh(&m.sum.mant, uint(excess)).Int64())/float64(m.n), m.sum.exp+excess)
}
