package compute

import (
	"context"
	"slices"
	"time"
)

// slice is how long a part runs before it pauses for other jobs that are waiting.
const slice = 100 * time.Millisecond

// A turn is one goroutine's right to compute. Only that goroutine calls its methods.
type turn struct {
	machine *Machine
	share   *share
	granted chan struct{}
	held    bool // guarded by the machine's lock

	since time.Time     // when it was last granted, or zero while it is not in use
	spent time.Duration // before that
}

// used is the time for which the goroutine has had the turn, in all.
func (t *turn) used() time.Duration {
	if t.since.IsZero() {
		return t.spent
	}
	return t.spent + time.Since(t.since)
}

// take gives up the turn, if it is held, and waits for it again. It fails if stop is closed first.
func (t *turn) take(stop <-chan struct{}) bool {
	m := t.machine
	m.mu.Lock()
	t.settle()
	m.waiting = append(m.waiting, t)
	m.grant()
	m.mu.Unlock()
	select {
	case <-t.granted:
		t.since = time.Now()
		return true
	case <-stop:
		t.release()
		return false
	}
}

// release gives up the turn, or the wait for it.
func (t *turn) release() {
	m := t.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	m.waiting = slices.DeleteFunc(m.waiting, func(other *turn) bool { return other == t })
	select {
	case <-t.granted:
	default:
	}
	t.settle()
	m.grant()
}

// settle charges for the turn and frees it. The caller has the machine's lock.
func (t *turn) settle() {
	m, job, owner := t.machine, t.share, t.share.submitter
	if t.held {
		t.held = false
		m.taken--
	}
	charge := t.used() - t.spent
	t.spent, t.since = t.spent+charge, time.Time{}
	most := credit * time.Duration(max(m.threads, 1))
	job.used = max(job.used+charge, owner.level-most)
	owner.used = max(owner.used+charge, m.level-most)
}

// yielding is the context of a runner, which asks for its Err about every millisecond. That is
// where a long part pauses, with all its state intact.
type yielding struct {
	context.Context
	thread *thread
}

// Due implements sim.Yielder.
func (y *yielding) Due() bool {
	t := &y.thread.turn
	return (y.thread.suspended() || t.machine.contended.Load() && time.Since(t.since) > slice) && y.Context.Err() == nil
}

func (y *yielding) Err() error {
	if y.Due() {
		y.thread.takeTurn(y.Done())
	}
	return y.Context.Err()
}
