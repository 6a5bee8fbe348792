package ir

// loopRange returns the range of a loop's parameter that starts as start, and whether it changes at all.
// A counter that moves by bounded amounts is bounded, because the number of passes is.
func loopRange(param, start *Value, maxSteps int64) (span Range, varies bool) {
	walk := &driftWalk{param: param, maxSteps: maxSteps, seen: map[*Value]drift{}}
	d := walk.merge(param.Block.Entries[1:], param)
	if !d.changed {
		return start.Range, false
	}
	span = start.Range
	if d.reset {
		span = span.union(d.to)
	}
	if d.moved && param.Type == Int {
		span = addRanges(span, repeated(d.by, maxSteps))
	}
	return span.intersect(param.Range), true
}

// A drift relates a value to a loop's parameter: it is the parameter moved by some amount, or has
// been reset to a value of its own, or either.
type drift struct {
	moved, reset bool
	by, to       Range
	changed      bool // it may differ from the parameter
}

func (d drift) union(e drift) drift {
	if d.moved && e.moved {
		e.by = e.by.union(d.by)
	} else if d.moved {
		e.by = d.by
	}
	if d.reset && e.reset {
		e.to = e.to.union(d.to)
	} else if d.reset {
		e.to = d.to
	}
	return drift{d.moved || e.moved, d.reset || e.reset, e.by, e.to, d.changed || e.changed}
}

func (d drift) plus(amount Range) drift {
	d.by, d.to, d.changed = addRanges(d.by, amount), addRanges(d.to, amount), true
	return d
}

// repeated bounds the sum of up to n amounts.
func repeated(amount Range, n int64) Range {
	total, _ := corners(amount, ints(0, n), mulExact)
	if amount.Parity == Even {
		total.Parity = Even
	}
	return total
}

type driftWalk struct {
	param    *Value
	maxSteps int64
	seen     map[*Value]drift
}

func (w *driftWalk) merge(entries []*Exit, param *Value) drift {
	var d drift
	for _, entry := range entries {
		d = d.union(w.of(entry.Args[param.Bits]))
	}
	return d
}

func (w *driftWalk) of(v *Value) drift {
	if v == w.param {
		return drift{moved: true, by: constRange(Int, 0)}
	}
	d, known := w.seen[v]
	if !known {
		if v.ID > w.param.ID {
			d = w.derive(v)
		}
		if !d.moved {
			d = drift{reset: true, to: v.Range, changed: true}
		}
		w.seen[v] = d
	}
	return d
}

func (w *driftWalk) derive(v *Value) drift {
	switch {
	case v.Op == Within:
		return w.of(v.Args[0])
	case v.Op == Select:
		return w.of(v.Args[1]).union(w.of(v.Args[2]))
	case v.Op == Add:
		if d := w.of(v.Args[0]); d.moved {
			return d.plus(v.Args[1].Range)
		}
		return w.of(v.Args[1]).plus(v.Args[0].Range)
	case v.Op == Sub:
		return w.of(v.Args[0]).plus(intRange(Sub, constRange(Int, 0), v.Args[1].Range))
	case v.Op != Param || v.Block.Index <= w.param.Block.Index:
		return drift{}
	case !v.Block.IsLoop():
		return w.merge(v.Block.Entries, v)
	}
	// An inner loop's variable is its start, moved by all of that loop's passes.
	start := w.merge(v.Block.Entries[:1], v)
	if !start.moved {
		return start
	}
	inner := (&driftWalk{param: v, maxSteps: w.maxSteps, seen: map[*Value]drift{}}).merge(v.Block.Entries[1:], v)
	switch {
	case !inner.changed:
		return start
	case inner.reset:
		return drift{}
	}
	return start.plus(repeated(inner.by, w.maxSteps))
}
