package sched

import (
	"fmt"

	"github.com/montemesh/montemesh/internal/ledger"
)

// PacketsNeeded is exported for comparison with outside figures.
var PacketsNeeded = packetsNeeded

// CheckInvariants says how the scheduler's state contradicts itself, if it does.
func (s *Scheduler) CheckInvariants() error {
	var accounted ledger.Set
	for _, r := range s.work.free {
		if !s.work.wanted.Contains(r) || s.work.book.Count(r) > 0 {
			return fmt.Errorf("%v is free, but done or unwanted", r)
		}
		accounted.Add(r)
	}
	for _, r := range s.work.book.Ranges() {
		accounted.Add(r)
	}
	threads := 0
	for _, w := range s.order {
		held := uint64(0)
		for _, p := range w.queue {
			held += p.rest.Len()
			if p.owed && p.check == nil {
				accounted.Add(p.due())
			}
		}
		if held != w.held {
			return fmt.Errorf("%s holds %d samples, not %d", w.ID, held, w.held)
		}
		threads += w.Threads
	}
	if threads != s.threads {
		return fmt.Errorf("there are %d threads, not %d", threads, s.threads)
	}
	for _, r := range s.work.wanted {
		if !accounted.Contains(r) {
			return fmt.Errorf("of %v, only %v is done, free or owed", r, accounted.Inside(r))
		}
	}
	return nil
}
