package python

import "github.com/montemesh/montemesh/internal/ir"

// Limits on unrolling.
const (
	maxUnrolledPasses = 32      // unless they all fold to constants
	maxUnrolledSize   = 600     // operations, in all
	maxSparingSize    = 10_000  // in place of that, where rolling would put lists in memory
	maxGuardedPasses  = 8       // if only their most is known
	maxFoldingWork    = 300_000 // for one loop that folds
	maxForcedPasses   = 10_000  // when only unrolling can give a meaning
	maxAttempts       = 20      // to find the shapes of a loop's variables
)

// A loop makes count passes or, if count is nil, passes for as long as test holds.
type loop struct {
	count  value
	test   func() outcome
	body   func(index value)
	whole  bool // not to be split
	seldom bool // run, so that its code had better be short

	site site
	done *label
}

// most returns the most passes of a short loop whose count is known only at run time, and otherwise 0.
// Such a loop can be unrolled, with a test around each pass.
func (lp loop) most() int64 {
	if lp.count == nil || isConstant(lp.count) || lp.whole || lp.seldom || rangeOf(lp.count).Max > maxGuardedPasses {
		return 0
	}
	return rangeOf(lp.count).Max
}

// A plan says how to lower a loop that stays a loop.
type plan struct {
	carried     []carried
	count       value // that unroll was chosen for
	unroll      int   // copies of the body in each pass
	split       bool  // into a loop over fours and one over the rest, for a count known only at run time
	outer       bool  // it has had loops inside it
	leavesEarly bool  // so its steps cannot be charged in advance
}

// A checkpoint is a point that the lowering can go back to.
type checkpoint struct {
	mark           ir.Mark
	state          *change
	jumps, emitted int
	loops          []epoch
}

func (l *lowerer) checkpoint() checkpoint {
	return checkpoint{l.b.Mark(), l.snapshot(), len(l.jumps), l.emitted, l.loops}
}

func (l *lowerer) rollback(to checkpoint) {
	l.b.Rollback(to.mark)
	l.restore(to.state)
	l.jumps, l.emitted, l.loops = l.jumps[:to.jumps], to.emitted, to.loops
}

// repeat lowers a loop, and goes on from its ordinary end.
func (l *lowerer) repeat(lp loop) {
	lp.site = l.here()
	l.reach(func(done *label) value {
		lp.done = done
		if l.setup {
			l.runAtOnce(lp)
			return nil
		}
		start := l.checkpoint()
		n, known := lp.count.(int64)
		if (l.plans[lp.site] == nil || known && n <= 1) && l.unrollIfSmall(lp, start) {
			return nil
		}
		e := l.try(func() { l.roll(lp, start) })
		if e == nil {
			return nil
		}
		if l.rollback(start); e.cause != notConstant || l.stale || l.precomputing || !l.unroll(lp, func(n int64) bool { return n < maxForcedPasses }) {
			panic(e)
		}
		return nil
	})
}

// runAtOnce runs a loop in setup. One that shows no sign of ending within the limit on work is refused early.
func (l *lowerer) runAtOnce(lp loop) {
	start := l.work
	l.unroll(lp, func(passes int64) bool {
		if l.usesArrays && l.patience > 0 && l.work > l.patience {
			panic(tooLong{})
		}
		count, counted := lp.count.(int64)
		if spent := int64(l.work - start); spent > maxEndlessWork && l.study == 0 && (!counted || count/passes > maxWork/spent) {
			panic(l.errorHere(tooLarge, "this loop takes too long for the top of the file, which is interpreted; "+
				"use NumPy's functions, or move it into the model's function"))
		}
		return true
	})
}

// unroll lowers one pass after another, while it is known that there is another and goOn allows it.
// It reports whether it got to the end.
func (l *lowerer) unroll(lp loop, goOn func(passes int64) bool) bool {
	for i := int64(0); l.b.Reachable(); i++ {
		l.spend(1)
		l.path = lp.site.then(int(i))
		if most := lp.most(); most > 0 {
			if i == most {
				break
			} else if !goOn(i) {
				return false
			}
			l.either(l.more(lp, i, lp.count), func() value { lp.body(i); return nil }, func() value { return nil })
			continue
		}
		var more outcome
		if n, known := lp.count.(int64); lp.count != nil {
			more = outcome{known: known, holds: i < n}
		} else if l.guard(func() { more = lp.test() }); !more.known && more.yes == nil && more.no == nil {
			break
		}
		if more.known && !more.holds {
			break
		}
		if !more.known || !goOn(i) {
			return false
		}
		l.guard(func() { lp.body(i) })
	}
	return true
}

// unrollIfSmall unrolls a loop that is short or that folds. Otherwise it leaves a first plan.
func (l *lowerer) unrollIfSmall(lp loop, start checkpoint) bool {
	work, spared := l.work, l.spared
	if l.unroll(lp, func(passes int64) bool {
		if passes == 0 {
			return true
		}
		expected, counted := lp.count.(int64)
		expected, counted = max(expected, lp.most(), passes+1), counted || lp.most() > 0
		limit := maxUnrolledSize
		if l.spared > spared {
			limit = maxSparingSize
		}
		inAll := func(soFar int) float64 { return float64(soFar) * float64(expected) / float64(passes) }
		if size := l.emitted - start.emitted; size > 0 {
			// A while loop that draws decide the end of is rarely short.
			decided := !counted && len(l.jumps) > start.jumps
			return !decided && expected <= maxUnrolledPasses && inAll(size) <= float64(limit)
		}
		return inAll(l.work-work) <= maxFoldingWork && !l.precomputing || expected <= maxSelected
	}) {
		return true
	}
	l.plans[lp.site] = &plan{unroll: 1}
	return false
}

// roll lowers a loop again and again, until its plan covers all that a pass does.
func (l *lowerer) roll(lp loop, start checkpoint) {
	p := l.plans[lp.site]
	l.rollback(start)
	if p.carried = l.recall(p.carried); lp.count != p.count {
		p.count, p.unroll = lp.count, 1
	}
	for range maxAttempts {
		if nested := l.nested; p.split && !isConstant(lp.count) {
			l.splitInFours(lp)
			if p.outer = l.nested > nested; !p.outer {
				return
			}
			p.split = false
		} else if l.attempt(lp, p, start) {
			return
		}
		l.rollback(start)
	}
	panic(l.errorHere(notConstant, "a variable changes its type in every pass of this loop"))
}

func (l *lowerer) splitInFours(lp loop) {
	count := l.op(ir.Within, lp.count, int64(0), maxInt)
	body := func(first, offset value) {
		if l.b.Reachable() {
			lp.body(l.op(ir.Within, l.op(ir.Add, first, offset), int64(0), max(rangeOf(count).Max-1, 0)))
		}
	}
	l.path = lp.site.then(-1)
	l.repeat(loop{count: l.op(ir.Sar, count, int64(2)), whole: true, body: func(i value) {
		for offset := range int64(4) {
			body(l.op(ir.Shl, i, int64(2)), offset)
		}
	}})
	if l.path = lp.site.then(-2); l.b.Reachable() {
		l.repeat(loop{count: l.op(ir.And, count, int64(3)), whole: true, body: func(i value) {
			body(l.op(ir.And, count, int64(-4)), i)
		}})
	}
}

// attempt lowers a loop by its plan, with its test at the end of a pass.
// If the plan falls short, it mends it and reports false.
func (l *lowerer) attempt(lp loop, p *plan, start checkpoint) bool {
	passes, rest := lp.count, int64(0)
	if n, known := lp.count.(int64); known {
		passes, rest = n-n%int64(p.unroll), n%int64(p.unroll)
		// Charging so much in advance would fail before the body could show that it leaves early.
		p.leavesEarly = p.leavesEarly || n > 0 && uint64(n) > l.source.MaxSteps/2
	} else {
		l.leaveUnless(l.more(lp, int64(0), passes), lp.done)
	}
	if lp.count != nil && !p.leavesEarly {
		l.charge(l.op(ir.Within, lp.count, int64(0), maxInt))
	}

	top := l.enterLoop(p)
	index := top.index
	jumps, emitted, rolled := len(l.jumps), l.emitted, l.rolled
	for i := 0; i < p.unroll && l.b.Reachable(); i++ {
		l.path = lp.site.then(0)
		l.guard(func() {
			if lp.count != nil {
				lp.body(l.op(ir.Within, l.op(ir.Add, index, int64(i)), int64(0), max(rangeOf(passes).Max-1, 0)))
			} else if lp.body(nil); l.b.Reachable() {
				l.leaveUnless(lp.test(), lp.done)
			}
		})
	}
	l.rolled++
	if !l.b.Reachable() {
		l.loops = start.loops
		return p.leavesEarly || lp.count == nil || p.mend(true, p.unroll)
	}

	if l.precomputing {
		l.meter(int64(l.emitted - emitted + 1))
	}
	unroll := p.unroll
	if p.outer = p.outer || l.rolled > rolled+1; p.outer {
		unroll = 1
		l.nested++
	} else if n, known := lp.count.(int64); known && unroll == 1 && !lp.seldom {
		unroll = unrollFactor(n, l.emitted-emitted)
	} else if lp.count == nil && unroll == 1 && l.b.DrawsOddly(top.header) {
		unroll = 2
	}
	settled := p.mend(len(l.jumps) > jumps, unroll)
	if !isConstant(lp.count) && !lp.whole && !lp.seldom && !p.leavesEarly && !p.outer {
		p.split = unrollFactor(rangeOf(lp.count).Max/4, l.emitted-emitted) == 4
		settled = settled && !p.split
	}
	index = l.op(ir.Add, index, int64(p.unroll))
	goRound := func() value {
		if lp.count == nil || p.leavesEarly {
			l.charge(int64(p.unroll))
		}
		if settled = l.goRound(p, top, index) && settled; l.b.Reachable() {
			l.b.Leave() // this attempt is about to be taken back
		}
		return nil
	}
	if lp.count == nil {
		l.guard(func() { goRound() })
		l.loops = start.loops
		return settled
	}
	l.either(l.more(lp, index, passes), goRound, func() value {
		if l.loops = start.loops; !settled {
			return nil
		}
		if n, known := passes.(int64); known {
			if n > 0 && uint64(n) > l.source.MaxSteps && len(l.jumps) == jumps {
				l.charge(n) // no sample can get here, and the user had best hear that at once
			}
			l.finishCounters(p, top, n/int64(p.unroll))
		}
		for i := int64(0); i < rest && l.b.Reachable(); i++ {
			lp.body(passes.(int64) + i)
		}
		return nil
	})
	l.loops = start.loops
	return settled
}

func (l *lowerer) charge(steps value) {
	if l.b.Charge(l.operand(steps), int(l.pos.Line)); !l.b.Reachable() {
		l.noteFailure(l.errorHere(mistaken, "this loop takes the sample past %d steps; raise --max-steps", l.source.MaxSteps))
		panic(deadEnd{})
	}
}

// more tests whether a loop makes another pass.
func (l *lowerer) more(lp loop, made, passes value) outcome {
	if lp.count == nil {
		return lp.test()
	}
	return l.branch(l.op(ir.Less, made, passes))
}

// mend reports whether the plan was right as it stood.
func (p *plan) mend(leavesEarly bool, unroll int) bool {
	right := (p.leavesEarly || !leavesEarly) && p.unroll == unroll
	p.leavesEarly, p.unroll = p.leavesEarly || leavesEarly, unroll
	return right
}

// unrollFactor says how many copies of an innermost loop's body to put in a pass. An even number
// makes an even number of draws, and the generator gives two at a time.
func unrollFactor(count int64, size int) int {
	switch {
	case count < 8 || size > 400:
		return 1
	case size > 40:
		return 2
	}
	return 4
}

// leaveUnless goes on where a test holds, and jumps elsewhere.
func (l *lowerer) leaveUnless(o outcome, to *label) {
	l.alive(l.either(o, func() value { return nil }, func() value { l.jump(to, nil); return nil }))
}
