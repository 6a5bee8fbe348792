package python

// A site names a place in the program with its calls inlined and its loops unrolled. It is a
// hash, and stays the same from pass to pass. Two places with one site merely share their facts.
type site uint64

func (s site) then(step int) site {
	s = (s ^ site(step)) * 0x9e3779b97f4a7c15
	return s ^ s>>29 + 1
}

// here returns the site of the expression being lowered.
func (l *lowerer) here() site { return l.path.then(int(l.at.Line)<<24 + int(l.at.Column)) }

// facts are what earlier passes have found that later code needs of earlier code.
type facts struct {
	plans    map[site]*plan // loops that cannot be unrolled
	outlives map[site]bool  // variables that are read where they may be unbound
	inMemory map[site]bool  // buffers that cannot be held in cells
	layouts  map[site]*layout
}

func newFacts() facts {
	return facts{map[site]*plan{}, map[site]bool{}, map[site]bool{}, map[site]*layout{}}
}

// An epoch is a stretch of straight-line code. Epoch 0 is setup: running modules.
type epoch int

// A store holds the variables of a call or the slots of a buffer.
type store struct {
	values    []value
	site      site
	born      epoch
	statement int  // of the module, if it was born in setup
	dead      bool // nothing can read it any more
}

// A cell is one place in a store.
type cell struct {
	*store
	index int
}

func (c cell) get() value { return c.values[c.index] }

// history is a tree of all changes to cells. Any path's state can be restored by walking to its node.
type history struct {
	now   *change
	epoch epoch
}

// A change is a write to a cell or, if it has no store, a snapshot that starts an epoch.
type change struct {
	cell
	before, after value
	parent        *change
	depth         int
	epoch         epoch
}

func newHistory() history { return history{&change{epoch: 1}, 1} }

func (l *lowerer) newStore(size int) store {
	l.spend(size / 8)
	s := store{values: make([]value, size), site: l.here(), statement: l.statement}
	if !l.setup {
		s.born = l.epoch
	}
	return s
}

func (l *lowerer) set(c cell, v value) {
	if l.setup {
		l.noteChange(c.statement)
	} else if c.born != l.epoch {
		if c.born == 0 {
			panic(l.sharedState())
		}
		l.record(&change{cell: c, before: c.get(), after: v})
	}
	c.values[c.index] = v
}

func (l *lowerer) sharedState() *Error {
	return l.errorHere(unsupported, "a sample cannot change what the module made, since samples must not depend "+
		"on each other; make or copy it inside the function")
}

func (h *history) record(c *change) {
	c.parent, c.depth = h.now, h.now.depth+1
	h.now = c
}

// snapshot returns the present state. Setup takes only one path, and needs none.
func (l *lowerer) snapshot() *change {
	if !l.setup {
		l.epoch++
		l.record(&change{epoch: l.epoch})
	}
	return l.now
}

func (l *lowerer) restore(to *change) {
	if to == l.now {
		return
	}
	fork := commonAncestor(l.now, to)
	l.spend((l.now.depth + to.depth - 2*fork.depth) / 8)
	for c := l.now; c != fork; c = c.parent {
		if c.store != nil {
			c.values[c.index] = c.before
		}
	}
	redo := make([]*change, to.depth-fork.depth)
	for c := to; c != fork; c = c.parent {
		redo[c.depth-fork.depth-1] = c
	}
	for _, c := range redo {
		if c.store != nil {
			c.values[c.index] = c.after
		}
	}
	l.now = to
	l.epoch++
}

func commonAncestor(a, b *change) *change {
	for a != b {
		if a.depth > b.depth {
			a = a.parent
		} else {
			b = b.parent
		}
	}
	return a
}

// changedSince returns the live cells that existed at the snapshot fork and were written on the
// way to any of the later states.
func changedSince(fork *change, states ...*change) []cell {
	var cells []cell
	seen := map[cell]bool{}
	for _, c := range states {
		for ; c != fork; c = c.parent {
			if c.store != nil && c.born < fork.epoch && !c.dead && !seen[c.cell] {
				seen[c.cell] = true
				cells = append(cells, c.cell)
			}
		}
	}
	return cells
}
