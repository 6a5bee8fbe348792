package testnet

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/node"
)

// A runner computes as its inner one does, at its machine's pace.
type runner struct {
	inner   node.Runner
	machine *machine
	// overslept is taken off the next sleep, so that late timers do not add up.
	overslept time.Duration
}

func (r *runner) Run(ctx context.Context, first, end uint64) (*tally.Tally, error) {
	m, start := r.machine, time.Now()
	result, err := m.liar.run(ctx, r.inner, first, end)
	if err != nil {
		return nil, err
	}
	took := time.Since(start)
	if due := m.throttle.stretch(took, end-first); due > took {
		due -= r.overslept
		if err := sleep(ctx, due-took); err != nil {
			return nil, err
		}
		r.overslept = time.Since(start) - due
	}
	if m.tripwire.cross(end - first) {
		m.report(report{Tripped: true})
	}
	if !m.tripwire.held.pass(ctx.Done()) || !m.awake.pass(ctx.Done()) {
		return nil, ctx.Err()
	}
	return result, nil
}

// A throttle says how long samples should take.
type throttle struct {
	pace time.Duration

	mu     sync.Mutex
	slowBy float64
}

func (t *throttle) setSlowBy(factor float64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.slowBy = factor
}

func (t *throttle) stretch(took time.Duration, samples uint64) time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	due := max(float64(took), float64(t.pace)*float64(samples)) * max(t.slowBy, 1)
	return time.Duration(min(due, math.MaxInt64/2))
}

// A tripwire holds a machine's work after a number of samples. That lets a fault strike in the
// middle of a job however short the job is.
type tripwire struct {
	held gate

	mu   sync.Mutex
	left uint64 // 0 unless it is armed
}

func (t *tripwire) arm(samples uint64) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.left = samples
}

// cross counts samples, and reports whether these tripped the wire.
func (t *tripwire) cross(samples uint64) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	tripped := t.left > 0 && samples >= t.left
	t.left -= min(samples, t.left)
	if tripped {
		t.held.setShut(true)
	}
	return tripped
}

func (t *tripwire) release() {
	t.arm(0)
	t.held.setShut(false)
}
