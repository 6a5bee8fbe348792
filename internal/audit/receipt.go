package audit

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/montemesh/montemesh/internal/ledger"
)

// Choose puts a receipt's leaves in the order in which to replay them, and says how many make up an
// audit: each leaf with the given chance, and the first drawn of each author.
// The choice is made afresh each time, so whoever made the receipt cannot have foreseen it.
func Choose(leaves []ledger.Leaf, share float64) (ordered []ledger.Leaf, chosen int) {
	// Sorting by these keys draws the leaves one by one, with chances in proportion to their lengths.
	keys := map[uint64]float64{}
	for _, leaf := range leaves {
		keys[leaf.First] = rand.ExpFloat64() / float64(leaf.Len())
	}
	leaves = slices.SortedFunc(slices.Values(leaves), func(a, b ledger.Leaf) int { return cmp.Compare(keys[a.First], keys[b.First]) })

	var rest []ledger.Leaf
	checked := map[string]bool{}
	for _, leaf := range leaves {
		newAuthor := slices.ContainsFunc(leaf.Shares, func(s ledger.Share) bool { return !checked[s.Author] })
		if rand.Float64() >= share && !newAuthor {
			rest = append(rest, leaf)
			continue
		}
		ordered = append(ordered, leaf)
		for _, s := range leaf.Shares {
			checked[s.Author] = true
		}
	}
	return append(ordered, rest...), len(ordered)
}
