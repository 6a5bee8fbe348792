package tally

import "math"

// An Accumulator turns values into tallies. It is meant to be kept and reused by one goroutine.
type Accumulator struct {
	columns   []column
	sketchers []*sketcher // of the first columns
	kernels   *kernels
	writer    writer
	moments   moments

	picked, rest [blockSize]float64 // for sift
}

// NewAccumulator returns an empty accumulator for samples of 1 to [MaxOutputs] outputs.
func NewAccumulator(outputs int) *Accumulator {
	if outputs < 1 || outputs > MaxOutputs {
		panic("tally: number of outputs is out of range")
	}
	a := &Accumulator{columns: make([]column, outputs), kernels: chooseKernels()}
	a.Reset()
	return a
}

// Sketch makes an empty accumulator also sketch its first outputs, up to [MaxSketched] of them.
func (a *Accumulator) Sketch(outputs int) {
	for range outputs {
		a.sketchers = append(a.sketchers, newSketcher(sketchLimit(outputs)))
	}
}

// Add tallies values of one output, which must be finite. It neither keeps nor changes the slice.
// It is at its quickest on a few hundred values, and on a multiple of 8.
func (a *Accumulator) Add(output int, values []float64) {
	if output < len(a.sketchers) {
		a.sketchers[output].add(values)
	}
	c := &a.columns[output]
	c.n += uint64(len(values))
	for len(values) >= stride {
		n := min(len(values)-len(values)%stride, blockSize)
		if rest := c.takeShortcut(values[:n]); len(rest) > 0 {
			a.addBlock(c, rest)
		}
		if c.tailReached { // rare, after the first few blocks
			c.addToTail(a.sift(values[:n], c.tailFloor, math.Inf(1)))
		}
		values = values[n:]
	}
	if c.addEach(values); c.tailReached {
		c.addToTail(values)
	}
}

// sift returns the values with low ≤ |x| < high, and leaves the others in a.rest.
func (a *Accumulator) sift(block []float64, low, high float64) []float64 {
	return a.picked[:a.kernels.sift(block, low, high, &a.picked, &a.rest)]
}

// addBlock surveys a block and adds it by the quickest way that is exact.
func (a *Accumulator) addBlock(c *column, block []float64) {
	e := a.kernels.survey(block)
	c.widen(e.low, e.high)
	c.shortcut = nil
	if e.low == 0 && e.high == 0 {
		return
	}
	top, bottom := e.top(), e.bottom()
	if top > maxTop || top < -maxTop {
		c.addEach(block)
		return
	}
	for i := range a.kernels.shortcuts {
		if s := &a.kernels.shortcuts[i]; top-bottom <= reach(s.pieces) {
			c.fitGrid(top, bottom, s.pieces)
			c.shortcut = s
			if len(c.takeShortcut(block)) > 0 {
				panic("tally: a block does not fit the grid that was chosen for it")
			}
			return
		}
	}
	c.fitGrid(top, bottom, allPieces)
	if top-bottom <= reach(allPieces) {
		a.kernels.fold(c.nextBlock(), block)
		return
	}
	a.addSifted(c, block)
}

// addSifted adds a block that spans more bits than the grid: first the values that are large enough
// to lie wholly on it, then the others as a block of their own.
func (a *Accumulator) addSifted(c *column, block []float64) {
	small := a.sift(block, math.SmallestNonzeroFloat64, power2(c.grid.unit(sumD)+fractionBits))
	a.kernels.fold(c.nextBlock(), a.rest[:len(block)])

	// Another round pays only if a good many are left and this one made headway.
	n := 0
	if len(small) >= 2*stride && len(small) <= len(block)-len(block)/8 {
		n = len(small) - len(small)%stride
	}
	c.addEach(small[n:])
	if n > 0 {
		a.addBlock(c, small[:n])
		c.shortcut = nil // it suits only the small values
	}
}

// Skip counts n samples that gave no value for the output.
func (a *Accumulator) Skip(output int, n uint64) { a.columns[output].skipped += n }

// Take returns the tally of all that was added and skipped, and empties the accumulator.
// Every output must have been given the same number of samples.
func (a *Accumulator) Take() *Tally {
	samples := a.columns[0].n + a.columns[0].skipped
	a.writer.begin(header{samples, len(a.columns), len(a.sketchers)})
	for i := range a.columns {
		c := &a.columns[i]
		if c.n+c.skipped != samples {
			panic("tally: outputs have different numbers of samples")
		}
		c.read(&a.moments)
		if i < len(a.sketchers) {
			a.moments.sketch = a.sketchers[i].sketch()
			a.sketchers[i].reset()
		}
		a.writer.write(&a.moments)
		c.reset()
	}
	if samples == 0 {
		return nil
	}
	return a.writer.finish()
}

// Reset empties the accumulator.
func (a *Accumulator) Reset() {
	for i := range a.columns {
		a.columns[i].reset()
	}
	for _, s := range a.sketchers {
		s.reset()
	}
}
