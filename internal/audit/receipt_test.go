package audit

import (
	"slices"
	"testing"

	"github.com/montemesh/montemesh/internal/ledger"
)

func TestChooseTakesTheShareAndEveryAuthor(t *testing.T) {
	leaves := []ledger.Leaf{claim("", 0, 1).By("rare")}
	for i := range uint64(20_000) {
		leaves = append(leaves, ledger.Part{Range: ledger.Range{First: 1 + i, End: 2 + i}}.By("usual"))
	}
	for _, share := range []float64{0, 0.5, 1} {
		ordered, chosen := Choose(leaves, share)
		want := max(share*float64(len(leaves)), 2)
		rare := slices.IndexFunc(ordered, func(l ledger.Leaf) bool { return l.HasAuthor("rare") })
		if len(ordered) != len(leaves) || rare < 0 || rare >= chosen || float64(chosen) < 0.9*want || float64(chosen) > 1.1*want {
			t.Errorf("a share of %v chose %d of %d leaves, and the rare author's is number %d", share, chosen, len(ordered), rare)
		}
	}
}
