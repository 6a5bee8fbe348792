package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// A carried is a cell that changes from one pass of a loop to the next.
type carried struct {
	cell
	shape shape
}

// A loopTop is the start of a pass.
type loopTop struct {
	header      *ir.Block
	entry       *change
	index       value // of the pass
	allocations int   // before it
	// The carried cells' values, and the top of the memory, before the loop and here.
	before, here             []value
	memoryBefore, memoryHere value
}

func (p *plan) shapes() []shape {
	shapes := make([]shape, len(p.carried))
	for i, c := range p.carried {
		shapes[i] = c.shape
	}
	return shapes
}

// recall returns what still applies of the cells that an earlier lowering of a loop carried.
func (l *lowerer) recall(earlier []carried) (cells []carried) {
	for _, c := range earlier {
		for f := l.frame; f != nil; f = f.caller {
			if f.site == c.site && len(f.values) == len(c.values) && isScalar(c.shape) {
				cells = append(cells, carried{cell{&f.store, c.index}, c.shape})
				break
			}
		}
	}
	return cells
}

// isScalar reports whether a shape holds nothing that belongs to one lowering alone.
func isScalar(s shape) bool {
	if u, ok := s.(*union); ok {
		return !slices.ContainsFunc(u.arms, func(arm shape) bool { return !isScalar(arm) })
	}
	return !isCompound(s) || s == lapsed{} || s == none{}
}

// enterLoop starts a loop, and gives the carried cells the values that they have in any pass.
func (l *lowerer) enterLoop(p *plan) *loopTop {
	l.effect()
	top := &loopTop{allocations: l.allocations, entry: l.snapshot(), memoryBefore: l.allocator.values[topOfMemory]}
	l.loops = append(slices.Clip(l.loops), top.entry.epoch)
	for i := range p.carried {
		c := &p.carried[i]
		top.before = append(top.before, l.export(c.get(), top.entry.epoch))
		c.shape = l.widenCell(c.cell, c.shape, top.before[i])
	}
	shapes := p.shapes()
	header, params := l.b.Loop(l.resumeChain(p, l.operands(l.flattenAll([]value{int64(0)}, shapes, top.before))))
	received := leaves(wrapAll(params))
	top.header, top.index, top.here = header, received.next(), l.fillAll(shapes, &received)
	for i, v := range top.here {
		l.set(p.carried[i].cell, v)
	}
	top.memoryHere = l.allocator.values[topOfMemory]
	l.pauseChain(p, params)
	return top
}

// goRound goes back to the top of a loop. If the plan does not cover all that has changed
// since the loop's entry, it widens the plan and reports false.
func (l *lowerer) goRound(p *plan, top *loopTop, index value) (covered bool) {
	arriving := make([]value, len(p.carried))
	for i, c := range p.carried {
		if arriving[i] = c.shape; c.shape != (lapsed{}) {
			arriving[i] = l.export(c.get(), top.entry.epoch)
		}
	}
	if l.allocator.values[topOfMemory] != top.memoryHere && l.allocations > top.allocations {
		arriving = l.release(top.memoryBefore, top.memoryHere, tuple(arriving...)).items
	}
	covered = true
	known := map[cell]bool{}
	for i := range p.carried {
		c := &p.carried[i]
		if c.store == l.allocator {
			arriving[i] = c.get()
		}
		wider := l.widenCell(c.cell, c.shape, arriving[i])
		covered = covered && same(wider, c.shape)
		c.shape, known[c.cell] = wider, true
	}
	for _, c := range changedSince(top.entry, l.now) {
		if !known[c] && (c != cell{l.allocator, topOfMemory} || c.get() != top.memoryBefore) {
			s := l.widenCell(c, absent{}, l.export(c.get(), top.entry.epoch))
			p.carried, covered = append(p.carried, carried{c, s}), false
		}
	}
	if covered && l.b.Reachable() {
		l.b.Repeat(top.header, l.operands(l.flattenAll([]value{index}, p.shapes(), arriving)))
	}
	return covered
}

// finishCounters makes constants again of the ints that grew by the same amount in each of a
// known number of passes. A list that is built by such a loop thus has a known length.
func (l *lowerer) finishCounters(p *plan, top *loopTop, passes int64) {
	for i, c := range p.carried {
		first, known := top.before[i].(int64)
		if last, ok := c.get().(*ir.Value); ok && known {
			if base, step := ir.SplitAddend(last); base == top.here[i] {
				l.set(c.cell, first+passes*step)
			}
		}
	}
}
