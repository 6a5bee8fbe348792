package ir

// facts holds the conditions that earlier checks and branches have decided. The conditions are values
// of the program that is being built, and the blocks those of the one that it is copied from.
type facts struct {
	known map[*Value][]fact
	// A block dominates those whose first number is from its own first up to its end.
	first, end []int
	here       *Block
}

// A fact holds from some point of a block on, and in all blocks that it dominates.
type fact struct {
	block *Block
	truth bool
}

func newFacts(dominator []*Block) facts {
	n := len(dominator)
	f := facts{known: map[*Value][]fact{}, first: make([]int, n), end: make([]int, n)}
	size := make([]int, n)
	for i := n - 1; i > 0; i-- {
		size[i]++
		size[dominator[i].Index] += size[i]
	}
	f.end[0] = 1
	for i := 1; i < n; i++ { // meanwhile, end is the next number that is free below a block
		parent := dominator[i].Index
		f.first[i] = f.end[parent]
		f.end[i], f.end[parent] = f.first[i]+1, f.first[i]+size[i]
	}
	return f
}

// maxFacts bounds the search among those about one condition.
const maxFacts = 8

func (f *facts) learn(cond *Value, truth bool) {
	if _, known := f.truth(cond); known || cond.IsConst() {
		return
	}
	latest := f.known[cond]
	f.known[cond] = append(latest[max(len(latest)+1-maxFacts, 0):], fact{f.here, truth})
	switch {
	case cond.Op == Not:
		f.learn(cond.Args[0], !truth)
	case cond.Op == And && truth, cond.Op == Or && !truth:
		f.learn(cond.Args[0], truth)
		f.learn(cond.Args[1], truth)
	}
}

func (f *facts) truth(cond *Value) (truth, known bool) {
	here := f.first[f.here.Index]
	for _, fact := range f.known[cond] {
		if f.first[fact.block.Index] <= here && here < f.end[fact.block.Index] {
			return fact.truth, true
		}
	}
	if cond.Op == Not {
		truth, known = f.truth(cond.Args[0])
	}
	return !truth, known
}

// decide returns v, or a constant if v is a condition whose truth is known here.
func (f *facts) decide(g *Graph, v *Value) *Value {
	if v.Type != Bool {
		return v
	}
	if truth, known := f.truth(v); known {
		return g.Bool(truth)
	}
	return v
}
