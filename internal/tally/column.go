package tally

import (
	"math"
	"math/bits"
)

// A column is the running state of one output. Its sums are those of the registers and the grid together.
type column struct {
	grid         grid
	shortcut     *shortcut // the one that suited the last block, if any
	n, skipped   uint64
	min, max     float64
	tail         tail
	tailFloor    float64 // tail.floor()
	tailReached  bool    // by a value that the tail has not yet been shown
	sum, squares register
}

func (c *column) reset() {
	c.n, c.skipped = 0, 0
	c.min, c.max = math.Inf(1), math.Inf(-1)
	c.tail, c.tailFloor, c.tailReached = tail{}, math.SmallestNonzeroFloat64, false
	c.shortcut = nil
	c.grid.reset()
	c.sum.reset()
	c.squares.reset()
}

// read sets m to the column's moments.
func (c *column) read(m *moments) {
	c.drain()
	m.n, m.min, m.max, m.tail = c.n, c.min, c.max, c.tail
	c.sum.read(&m.sum)
	c.squares.read(&m.squares)
}

func (c *column) drain() { c.grid.drain(&c.sum, &c.squares) }

// addEach adds values one at a time. It is the definition that the kernels must match.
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

// widen takes note of the bounds of some values.
func (c *column) widen(low, high float64) {
	if low < c.min {
		c.min = low
	}
	if high > c.max {
		c.max = high
	}
	if high >= c.tailFloor || -low >= c.tailFloor {
		c.tailReached = true
	}
}

func (c *column) addToTail(values []float64) {
	c.tail.add(values)
	c.tailFloor, c.tailReached = c.tail.floor(), false
}

// nextBlock returns the grid, with room in its totals for one more block.
func (c *column) nextBlock() *grid {
	if c.grid.blocks == maxBlocks {
		c.drain()
	}
	c.grid.blocks++
	return &c.grid
}

// takeShortcut adds as many of the values as the column's shortcut can, and returns the rest.
func (c *column) takeShortcut(block []float64) []float64 {
	if c.shortcut == nil {
		return block
	}
	done, low, high := c.shortcut.fold(c.nextBlock(), block)
	c.widen(low, high)
	return block[done:]
}

// fitGrid makes the grid cover so many pieces' worth of bits, as far down from top to bottom as can be.
// Moving it has a cost, so it stays where it is if that will do.
func (c *column) fitGrid(top, bottom, pieces int) {
	if g := &c.grid; g.limit != 0 && g.top >= top && (g.top == top || g.top-reach(pieces) <= bottom) {
		return
	}
	c.drain()
	c.grid.move(top)
}
