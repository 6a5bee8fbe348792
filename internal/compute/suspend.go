package compute

import (
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/sim"
)

// A native program's sample may have run for hours. So a thread that is taken from one is first only
// suspended, and its sample is evicted if the thread does not come back within the queue's Patience.

// giveWay suspends all but so many threads, and wakes those that are kept. The caller has the lock.
func (q *Queue) giveWay(keep int) {
	for i, t := range q.threads {
		if gate := t.gate.Load(); gate != nil && i < keep {
			t.gate.Store(nil)
			close(*gate)
		} else if gate == nil && i >= keep {
			t.gate.Store(new(make(chan struct{})))
		}
	}
	q.changed.Broadcast()
	if needed := keep < len(q.threads); needed && q.evictions == nil {
		q.evictions = time.AfterFunc(q.config.Patience, q.evictSuspended)
	} else if !needed && q.evictions != nil {
		q.evictions.Stop()
		q.evictions = nil
	}
}

func (q *Queue) evictSuspended() {
	q.mu.Lock()
	q.evictions = nil
	first := slices.IndexFunc(q.threads, (*thread).suspended)
	if first >= 0 {
		q.retire(first, sim.ErrEvicted)
		q.staff()
	}
	q.mu.Unlock()
	if first >= 0 {
		q.config.Resized()
	}
}

// Lingers reports whether the queue has samples under way that are worth waiting for, even if the
// machine has no threads.
func (q *Queue) Lingers() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.config.Patience > 0 && slices.ContainsFunc(q.threads, func(t *thread) bool { return t.busy })
}

func (t *thread) suspended() bool { return t.gate.Load() != nil }

// takeTurn waits until the thread is neither suspended nor behind others. It fails if stop is closed first.
func (t *thread) takeTurn(stop <-chan struct{}) bool {
	if gate := t.gate.Load(); gate != nil {
		t.turn.release()
		select {
		case <-*gate:
		case <-stop:
			return false
		}
	}
	return t.turn.take(stop)
}
