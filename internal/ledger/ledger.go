// Package ledger records which samples of one job are done, their tally, and who computed them.
//
// One running total could not be spot-checked, relieved of a liar's work or joined with an
// overlapping one. So a ledger is a binary tree over spans, which either nest or share nothing.
// Leaves hold results, and every total is derived from them. The tree is coarsened to a fixed
// budget, and stored as pages of which only the changed ones are written again.
//
// Goroutines must not share a Ledger, even to read it.
package ledger

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/tally"
)

// A Share is how many of a leaf's samples one author computed.
type Share struct {
	Author  string
	Samples uint64
}

// A Leaf is a part and who computed it. Only coarsening gives a leaf several authors; they are
// sorted by name.
type Leaf struct {
	Part
	Shares []Share
}

// By returns p as the work of one author.
func (p Part) By(author string) Leaf { return Leaf{p, []Share{{author, p.Len()}}} }

// HasAuthor reports whether author computed any of the leaf.
func (l Leaf) HasAuthor(author string) bool {
	return slices.ContainsFunc(l.Shares, func(s Share) bool { return s.Author == author })
}

// Check says why the part can be no result, if it cannot. Zero outputs stands for any number.
func (p Part) Check(outputs int) error {
	switch {
	case !p.IsSpan():
		return fmt.Errorf("samples %v are not an aligned power of two", p.Range)
	case p.Tally.Samples() != p.Len():
		return fmt.Errorf("the tally of samples %v counts %d", p.Range, p.Tally.Samples())
	case outputs != 0 && p.Tally.Outputs() != outputs:
		return fmt.Errorf("the tally of samples %v has %d outputs, not %d", p.Range, p.Tally.Outputs(), outputs)
	}
	return nil
}

// A Ledger is a set of leaves that do not overlap.
type Ledger struct {
	root    *node
	outputs int
	// coarsenAt is the weight above which the tree is next coarsened.
	coarsenAt int
	pages     []cid.Cid
	// KeepApart, if set, names the spans that must not become one leaf yet. A clone does not inherit it.
	KeepApart func(Range) bool
}

// New returns an empty ledger that keeps itself within the budget.
func New() *Ledger { return &Ledger{coarsenAt: budget} }

// NewUnbounded returns an empty ledger that never merges leaves.
func NewUnbounded() *Ledger { return &Ledger{coarsenAt: math.MaxInt} }

// Clone returns a ledger that starts as this one is. Unlike the other methods, it only reads.
func (l *Ledger) Clone() *Ledger {
	clone := *l
	clone.root, clone.KeepApart = l.root.clone(), nil
	return &clone
}

func (n *node) clone() *node {
	if n == nil {
		return nil
	}
	clone := *n
	clone.low, clone.high = n.low.clone(), n.high.clone()
	return &clone
}

// Add records a leaf and returns how many of its samples are new. A leaf that brings none is
// ignored; one that brings some replaces the leaves inside it.
func (l *Ledger) Add(leaf Leaf) (uint64, error) {
	if err := leaf.Check(l.Outputs()); err != nil {
		return 0, err
	}
	l.outputs = leaf.Tally.Outputs()
	var added uint64
	l.root, added = l.root.insert(newLeaf(leaf))
	if l.root.weight > l.coarsenAt {
		l.coarsen()
	}
	return added, nil
}

// Outputs is the number of outputs in each of the ledger's tallies, or 0 if it is empty.
func (l *Ledger) Outputs() int {
	if l.root == nil {
		return 0
	}
	return l.outputs
}

// Samples is the number of samples that are done.
func (l *Ledger) Samples() uint64 { return l.Count(All) }

// Count is the number of samples in r that are done.
func (l *Ledger) Count(r Range) uint64 { return l.root.count(r) }

// Covers reports whether all of r is done.
func (l *Ledger) Covers(r Range) bool { return l.Count(r) == r.Len() }

// Total is the tally of all that is done. It merges only what has changed since the last call.
func (l *Ledger) Total() *tally.Tally { return l.root.sum() }

// Sum is the tally of the leaves that lie wholly inside r.
func (l *Ledger) Sum(r Range) *tally.Tally { return l.root.sumInside(r) }

// Leaves yields the leaves that overlap r, in ascending order.
func (l *Ledger) Leaves(r Range) iter.Seq[Leaf] {
	return func(yield func(Leaf) bool) {
		l.root.walk(r, (*node).isLeaf, func(n *node) bool { return yield(n.Leaf) })
	}
}

// Ranges returns what is done, as ascending ranges that do not touch.
func (l *Ledger) Ranges() []Range {
	var done Set
	l.root.walk(All, (*node).isFull, func(n *node) bool {
		done.Add(n.Range)
		return true
	})
	return done
}

// Missing returns the parts of r that are not done, in ascending order.
func (l *Ledger) Missing(r Range) []Range {
	var missing Set
	l.root.walk(r, (*node).isFull, func(n *node) bool {
		missing.Add(Range{r.First, n.First})
		r.First = n.End
		return true
	})
	missing.Add(r)
	return missing
}

// Authors returns how many samples each author computed.
func (l *Ledger) Authors() map[string]uint64 {
	authors := map[string]uint64{}
	for leaf := range l.Leaves(All) {
		for _, share := range leaf.Shares {
			authors[share.Author] += share.Samples
		}
	}
	return authors
}

// Remove drops every leaf that overlaps r and matches, and returns the samples that they held.
func (l *Ledger) Remove(r Range, matches func(Leaf) bool) Set {
	var removed Set
	l.root = l.root.remove(r, matches, &removed)
	return removed
}

// RemoveAuthor drops every leaf that author had a hand in, and returns the samples that they held.
func (l *Ledger) RemoveAuthor(author string) Set {
	return l.Remove(All, func(leaf Leaf) bool { return leaf.HasAuthor(author) })
}
