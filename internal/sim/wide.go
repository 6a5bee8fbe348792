package sim

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/montemesh/montemesh/internal/lanes"
)

const (
	// kernelsPerPoll is up to a millisecond of work.
	kernelsPerPoll = 256
	// After this many polls with few lanes left, those samples are begun again one at a time.
	drainPolls = 16
	// After this many polls in which no sample ended, the lowest is run alone. If it never ends,
	// it reaches its limit hundreds of times sooner that way.
	stallPolls = 512
)

// Lanes start out with no count of steps and little memory. If that will not do, the range is begun again.
var (
	errUncounted = errors.New("a sample may have passed its limit of steps")
	errCramped   = errors.New("a sample needs more memory than its lane has")
)

// runWide runs samples side by side, with the scalar engine for those that turn out not to suit lanes.
func (r *runner) runWide(ctx context.Context, first, end uint64) (err error) {
	if r.lanes == nil {
		err = r.useLanes(r.programs.quick)
	}
	for err == nil {
		start := time.Now()
		switch err = r.advance(ctx, first, end); {
		case err == nil:
			r.race.wide.record(start, end-first)
			return nil
		case errors.Is(err, errUncounted):
			err = r.useLanes(r.programs.counting)
		case !errors.Is(err, errCramped):
			return err
		case r.scalar.Reserved() > lanes.MaxMemory:
			err = lanes.ErrUnsuited
		default:
			r.memory, err = r.scalar.Reserved(), nil
			r.lanes.SetMemory(r.memory)
		}
		r.totals.Reset()
	}
	if !errors.Is(err, lanes.ErrUnsuited) {
		return err
	}
	r.narrow, r.lanes = math.MaxUint64, nil
	return r.runNarrow(ctx, first, end)
}

func (r *runner) useLanes(compile func() (laneProgram, error)) error {
	program, err := compile()
	if err != nil {
		return err
	}
	r.lanes, r.passes = program.NewMachine(r.totals), program.passes
	if r.joint != nil {
		r.lanes.Watch = r.joint.addFrom
	}
	if r.memory > 0 {
		r.lanes.SetMemory(r.memory)
	}
	return nil
}

func (r *runner) advance(ctx context.Context, first, end uint64) error {
	r.lanes.Start(first, end)
	left, stalled, patience, draining := end-first, 0, stallPolls, 0
	for passes := r.passes; ; passes -= kernelsPerPoll {
		if passes < kernelsPerPoll {
			return errUncounted
		}
		if !r.lanes.Advance(kernelsPerPoll) {
			break
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if stalled++; r.lanes.Left() < left {
			left, stalled = r.lanes.Left(), 0
		}
		if left <= narrow {
			draining++
		}
		if stalled < patience && draining < drainPolls {
			continue
		}
		if stalled >= patience {
			patience *= 8
		}
		if sample, found := r.lanes.Evict(); found {
			if err := r.runNarrow(ctx, sample, sample+1); err != nil {
				return err
			}
		}
	}
	if sample, failed := r.lanes.Failure(); failed {
		return r.explain(ctx, sample)
	}
	return nil
}

// explain finds why a sample failed, which lanes do not record.
func (r *runner) explain(ctx context.Context, sample uint64) error {
	if _, err := r.runOne(ctx, sample); err != nil {
		return err
	}
	if r.scalar.Reserved() > r.memory && r.memory > 0 {
		return errCramped
	}
	return fmt.Errorf("sample %d fails in the lane engine but not in the scalar one; this is a fault in montemesh", sample)
}
