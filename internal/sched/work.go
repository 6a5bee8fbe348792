package sched

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ledger"
)

// work is all that the scheduler knows of the samples.
type work struct {
	book   *ledger.Ledger
	wanted ledger.Set
	// asked counts the samples that have been asked for.
	asked uint64
	// free is wanted, not done, and owed by no packet.
	free    ledger.Set
	failure *Failure
	dropped func(ledger.Set) ledger.Set // as in Config
}

// release frees whatever of r is wanted and not done.
func (w *work) release(r ledger.Range) {
	if r.Empty() {
		return
	}
	for _, wanted := range w.wanted.Inside(r) {
		for _, missing := range w.book.Missing(wanted) {
			w.free.Add(missing)
		}
	}
}

// record merges a checked leaf and returns how many of its samples are new. A leaf that is not
// wholly wanted cannot be split, so the wanted part is computed again.
func (w *work) record(leaf ledger.Leaf) uint64 {
	if w.wanted.Contains(leaf.Range) {
		if added, err := w.book.Add(leaf); err == nil {
			w.free.Remove(leaf.Range)
			return added
		}
	}
	w.release(leaf.Range)
	return 0
}

// redo frees samples that were removed from the ledger.
func (w *work) redo(removed ledger.Set) {
	if w.dropped != nil {
		removed = slices.Concat(removed, w.dropped(removed))
	}
	for _, r := range removed {
		w.release(r)
	}
}

func (w *work) complete() bool {
	if len(w.free) > 0 {
		return false
	}
	// The last ranges are the likeliest to be unfinished, and a sweep has thousands.
	for _, r := range slices.Backward(w.wanted) {
		if !w.book.Covers(r) {
			return false
		}
	}
	return true
}
