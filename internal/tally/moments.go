package tally

import "sync"

// moments is one output's part of a tally, unpacked for arithmetic.
type moments struct {
	n            uint64
	min, max     float64 // meaningless while n is 0
	sum, squares dyadic
	tail         tail
	sketch       sketch // empty unless the output is sketched
}

func (m *moments) merge(other *moments) {
	switch {
	case other.n == 0:
		return
	case m.n == 0:
		m.min, m.max = other.min, other.max
	default:
		m.min, m.max = min(m.min, other.min), max(m.max, other.max)
	}
	m.n += other.n
	m.tail.merge(other.tail)
	m.sum.add(&m.sum, &other.sum)
	m.squares.add(&m.squares, &other.squares)
}

// A workspace holds the numbers and the buffer that an operation on tallies needs, so that the
// operation allocates only its result.
type workspace struct {
	writer
	moments, other moments
	a, b, c, d     dyadic
	spare          sketch
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

func borrowWorkspace() *workspace { return workspaces.Get().(*workspace) }

func (w *workspace) release() { workspaces.Put(w) }

// scatter returns n Σx² − (Σx)², which is n times the sum of squared deviations from the mean.
// The result lasts until the workspace is next used.
func (w *workspace) scatter(m *moments) *dyadic {
	w.a.mul(w.c.setCount(m.n), &m.squares)
	w.b.mul(&m.sum, &m.sum)
	return w.a.sub(&w.a, &w.b)
}

// interior returns Σ(x − min)(max − x), which is 0 if every value is the least or the greatest.
// The result lasts until the workspace is next used.
func (w *workspace) interior(m *moments) *dyadic {
	// The sum expands to min (Σx − n max) + max Σx − Σx².
	w.a.mul(w.c.setCount(m.n), w.d.setFloat(m.max))
	w.a.sub(&m.sum, &w.a)
	w.b.mul(w.c.setFloat(m.min), &w.a)
	w.a.mul(&w.d, &m.sum)
	w.a.add(&w.a, &w.b)
	return w.a.sub(&w.a, &m.squares)
}

// consistent reports whether m obeys two inequalities that hold for any real values. Together they
// put the mean between min and max and bound the variance, and merging preserves both.
func (w *workspace) consistent(m *moments) bool {
	return m.n == 0 || w.scatter(m).sign() >= 0 && w.interior(m).sign() >= 0
}
