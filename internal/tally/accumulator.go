package tally

import (
	"math"
	"math/bits"
)

// An Accumulator turns values into tallies. It is meant to be kept and reused by one goroutine.
type Accumulator struct {
	columns []column
	writer  writer
	moments moments
}

// A column is the running state of one output.
type column struct {
	n, skipped   uint64
	min, max     float64
	sum, squares register
}

// NewAccumulator returns an empty accumulator for samples of 1 to [MaxOutputs] outputs.
func NewAccumulator(outputs int) *Accumulator {
	if outputs < 1 || outputs > MaxOutputs {
		panic("tally: number of outputs is out of range")
	}
	a := &Accumulator{columns: make([]column, outputs)}
	a.Reset()
	return a
}

// Add tallies values of one output, which must be finite. It neither keeps nor changes the slice.
func (a *Accumulator) Add(output int, values []float64) {
	c := &a.columns[output]
	c.n += uint64(len(values))
	c.addEach(values)
}

// Skip counts n samples that gave no value for the output.
func (a *Accumulator) Skip(output int, n uint64) { a.columns[output].skipped += n }

// Take returns the tally of all that was added and skipped, and empties the accumulator.
// Every output must have been given the same number of samples.
func (a *Accumulator) Take() *Tally {
	samples := a.columns[0].n + a.columns[0].skipped
	a.writer.begin(samples, len(a.columns))
	for i := range a.columns {
		c, m := &a.columns[i], &a.moments
		if c.n+c.skipped != samples {
			panic("tally: outputs have different numbers of samples")
		}
		m.n, m.min, m.max = c.n, c.min, c.max
		c.sum.read(&m.sum)
		c.squares.read(&m.squares)
		a.writer.write(m)
	}
	if samples == 0 {
		return nil
	}
	a.Reset()
	return a.writer.finish()
}

// Reset empties the accumulator.
func (a *Accumulator) Reset() {
	for i := range a.columns {
		c := &a.columns[i]
		c.n, c.skipped = 0, 0
		c.min, c.max = math.Inf(1), math.Inf(-1)
		c.sum.reset()
		c.squares.reset()
	}
}

// addEach adds values one at a time.
func (c *column) addEach(values []float64) {
	for _, x := range values {
		c.widen(x, x)
		if x == 0 {
			continue
		}
		mant, exp := unpack(x)
		c.sum.add(math.Float64bits(x)>>63, 0, mant, exp)
		hi, lo := bits.Mul64(mant, mant)
		c.squares.add(0, hi, lo, 2*exp)
	}
}

// widen makes the column's bounds take in low and high.
func (c *column) widen(low, high float64) {
	if low < c.min {
		c.min = low
	}
	if high > c.max {
		c.max = high
	}
}
