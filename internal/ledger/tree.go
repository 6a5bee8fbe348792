package ledger

import (
	"math/bits"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/tally"
)

// A node is a leaf, or the smallest span that holds its two children. The tree's shape therefore
// depends on its leaves alone. A nil node is the empty tree.
type node struct {
	// Leaf's Tally is, in a branch, a cache that is nil while stale.
	Leaf
	low, high *node
	samples   uint64
	weight    int

	// inline is the weight that the node adds to its parent's page, or 0 if it has changed since
	// it was saved. page is defined if its children have a page of their own.
	inline int
	page   cid.Cid
}

func newLeaf(leaf Leaf) *node {
	return &node{Leaf: leaf, samples: leaf.Len(), weight: weigh(leaf)}
}

func newBranch(a, b *node) *node {
	if b.First < a.First {
		a, b = b, a
	}
	size := uint64(1) << bits.Len64(a.First^b.First)
	n := &node{low: a, high: b}
	n.First = a.First &^ (size - 1)
	n.End = n.First + size
	n.changed()
	return n
}

func (n *node) isLeaf() bool { return n.low == nil }
func (n *node) isFull() bool { return n.samples == n.Len() }
func (n *node) level() int   { return bits.TrailingZeros64(n.Len()) }

// changed brings a branch up to date with its children.
func (n *node) changed() {
	n.samples = n.low.samples + n.high.samples
	n.weight = n.low.weight + n.high.weight
	n.Tally, n.inline, n.page = nil, 0, cid.Undef
}

// insert returns the tree with the leaf in it, and how many samples that added.
func (n *node) insert(leaf *node) (*node, uint64) {
	switch {
	case n == nil:
		return leaf, leaf.samples
	case !n.Overlaps(leaf.Range):
		return newBranch(n, leaf), leaf.samples
	case n.isFull() && n.Contains(leaf.Range):
		return n, 0
	case leaf.Contains(n.Range):
		return leaf, leaf.samples - n.samples
	}
	child := &n.low
	if leaf.First >= n.First+n.Len()/2 {
		child = &n.high
	}
	var added uint64
	if *child, added = (*child).insert(leaf); added > 0 {
		n.changed()
	}
	return n, added
}

// remove returns the tree without the leaves that overlap r and match.
func (n *node) remove(r Range, matches func(Leaf) bool, removed *Set) *node {
	switch {
	case n == nil || !n.Overlaps(r):
		return n
	case n.isLeaf() && matches(n.Leaf):
		removed.Add(n.Range)
		return nil
	case n.isLeaf():
		return n
	}
	n.low, n.high = n.low.remove(r, matches, removed), n.high.remove(r, matches, removed)
	switch {
	case n.low == nil:
		return n.high
	case n.high == nil:
		return n.low
	case n.low.samples+n.high.samples != n.samples:
		n.changed()
	}
	return n
}

// walk visits, in ascending order, the highest nodes that overlap r and satisfy stop, which every
// leaf must. It ends early, and returns false, if visit does.
func (n *node) walk(r Range, stop, visit func(*node) bool) bool {
	switch {
	case n == nil || !n.Overlaps(r):
		return true
	case stop(n):
		return visit(n)
	}
	return n.low.walk(r, stop, visit) && n.high.walk(r, stop, visit)
}

func (n *node) count(r Range) uint64 {
	switch {
	case n == nil || !n.Overlaps(r):
		return 0
	case n.isFull():
		return n.Intersect(r).Len()
	case r.Contains(n.Range):
		return n.samples
	}
	return n.low.count(r) + n.high.count(r)
}

func (n *node) sum() *tally.Tally {
	if n == nil {
		return nil
	}
	if n.Tally == nil {
		n.Tally = merge(n.low.sum(), n.high.sum())
	}
	return n.Tally
}

func (n *node) sumInside(r Range) *tally.Tally {
	switch {
	case n == nil || r.Contains(n.Range):
		return n.sum()
	case n.isLeaf() || !n.Overlaps(r):
		return nil
	}
	return merge(n.low.sumInside(r), n.high.sumInside(r))
}

// merge cannot fail, because Add admits only tallies of one shape and of samples below Limit.
func merge(a, b *tally.Tally) *tally.Tally {
	sum, err := tally.Merge(a, b)
	if err != nil {
		panic(err)
	}
	return sum
}
