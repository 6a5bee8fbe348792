package tally

import (
	"math"
	"math/big"
)

// Columns is a tally unpacked, for figures that draw on several of its outputs.
type Columns []moments

// Columns unpacks the tally.
func (t *Tally) Columns() Columns {
	r := t.open()
	columns := make(Columns, r.outputs)
	for i := range columns {
		r.moments(&columns[i])
	}
	return columns
}

// SplitProduct returns x × y rounded, and the error of that. Tallied as two further outputs, they give [Columns.Correlation].
func SplitProduct(x, y float64) (rounded, residue float64) {
	rounded = float64(x * y)
	return rounded, math.FMA(x, y, -rounded)
}

// Correlation returns that of outputs x and y, given the first of the two that hold their
// [SplitProduct]. It is NaN unless all four have the same samples, and 0 if x or y is constant.
func (c Columns) Correlation(x, y, product int) float64 {
	n := c[x].n
	if n < 2 || c[y].n != n || c[product].n != n {
		return math.NaN()
	}
	w := borrowWorkspace()
	defer w.release()
	scatters := w.scatter(&c[x]).rat()
	if scatters.Mul(scatters, w.scatter(&c[y]).rat()).Sign() == 0 {
		return 0
	}
	w.a.add(&c[product].sum, &c[product+1].sum)
	w.b.mul(&w.a, w.c.setCount(n))
	w.b.sub(&w.b, w.a.mul(&c[x].sum, &c[y].sum))
	correlation, _ := new(big.Rat).Quo(w.b.rat(), sqrt(scatters)).Float64()
	return correlation
}

// Filled summarises an output that has values for some of the samples that another has, counting
// it as 0 for the rest of them. Skipped is how many those are.
func (c Columns) Filled(output, other int) Summary {
	w := borrowWorkspace()
	defer w.release()
	var m moments
	m.merge(&c[output])
	zeros := c[other].n - min(c[output].n, c[other].n)
	m.merge(&moments{n: zeros})
	s := w.summarize(&m, m.n)
	s.N, s.Skipped = c[output].n, zeros
	return s
}

// HasBound reports whether x is the least or the greatest value of an output.
func (c Columns) HasBound(output int, x float64) bool {
	m := &c[output]
	return m.n > 0 && (m.min == x || m.max == x)
}
