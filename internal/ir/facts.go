package ir

import "math"

// facts holds what earlier checks and branches have shown. The values are those
// of the program that is being built, and the blocks those of the one that it is copied from.
type facts struct {
	known map[*Value][]fact
	// A block dominates those whose first number is from its own first up to its end.
	first, end []int
	here       *Block
}

// A fact bounds a value from some point of a block on, and in all blocks that it dominates.
type fact struct {
	block    *Block
	min, max int64 // a Bool is -1 or 0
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

// maxFacts bounds the search among those about one value.
const maxFacts = 8

func (f *facts) add(v *Value, least, most int64) {
	v = withoutPromise(v)
	latest := f.known[v]
	f.known[v] = append(latest[max(len(latest)+1-maxFacts, 0):], fact{f.here, least, most})
}

func withoutPromise(v *Value) *Value {
	for v.Op == Within {
		v = v.Args[0]
	}
	return v
}

// bounds returns what is known of an Int or a Bool here.
func (f *facts) bounds(v *Value) (least, most int64) {
	least, most = v.Range.Min, v.Range.Max
	here := f.first[f.here.Index]
	for _, fact := range f.known[withoutPromise(v)] {
		if f.first[fact.block.Index] <= here && here < f.end[fact.block.Index] {
			least, most = max(least, fact.min), min(most, fact.max)
		}
	}
	return least, most
}

func (f *facts) learn(cond *Value, truth bool) {
	if _, known := f.truth(cond); known {
		return
	}
	f.add(cond, int64(mask(truth)), int64(mask(truth)))
	switch {
	case cond.Op == Not:
		f.learn(cond.Args[0], !truth)
	case cond.Op == And && truth, cond.Op == Or && !truth:
		f.learn(cond.Args[0], truth)
		f.learn(cond.Args[1], truth)
	case cond.Op == Less && truth:
		f.learnOrder(cond.Args[0], cond.Args[1], 1)
	case cond.Op == Less:
		f.learnOrder(cond.Args[1], cond.Args[0], 0)
	}
}

// learnOrder notes that high is at least gap above low. That was undecided, so no bound overflows.
func (f *facts) learnOrder(low, high *Value, gap int64) {
	if low.IsConst() {
		f.add(high, low.Int()+gap, math.MaxInt64)
	} else if high.IsConst() {
		f.add(low, math.MinInt64, high.Int()-gap)
	}
}

func (f *facts) truth(cond *Value) (truth, known bool) {
	switch least, most := f.bounds(cond); {
	case least >= most:
		return least != 0, true
	case cond.Op == Not:
		truth, known = f.truth(cond.Args[0])
		return !truth, known
	case cond.Op == Less:
		aLeast, aMost := f.bounds(cond.Args[0])
		bLeast, bMost := f.bounds(cond.Args[1])
		return aMost < bLeast, aMost < bLeast || aLeast >= bMost
	}
	return false, false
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
