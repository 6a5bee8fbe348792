package sim

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/lanes"
	"github.com/montemesh/montemesh/internal/scalar"
	"github.com/montemesh/montemesh/internal/tally"
)

// A Runner computes ranges of a series.
type Runner interface {
	// Run returns the tally of the samples from first up to end, the lowest *SampleError among
	// them, or ctx's error.
	Run(ctx context.Context, first, end uint64) (*tally.Tally, error)
}

const (
	// narrow is the most samples that run faster one after another than side by side.
	narrow = 4
	// kernelsPerPoll is up to a millisecond of work.
	kernelsPerPoll = 256
	// After this many polls with few lanes left, those samples are begun again one at a time.
	drainPolls = 16
	// After this many polls in which no sample ended, the lowest is run alone. If it never ends,
	// it reaches its limit hundreds of times sooner that way.
	stallPolls = 512
)

// NewRunner returns a runner, which takes its memory when it first runs.
func (m *Model) NewRunner() Witnessed {
	return &runner{model: m, totals: tally.NewAccumulator(len(m.Outputs()))}
}

type runner struct {
	model  *Model
	totals *tally.Accumulator
	lanes  *lanes.Machine
	passes int64 // that lanes may make in a Run
	scalar *scalar.Machine
	// first and end are the range of the last successful Run.
	first, end uint64
}

func (r *runner) Witness() uint64 { return witness(r.model.key, r.first, r.end) }

func (r *runner) Run(ctx context.Context, first, end uint64) (*tally.Tally, error) {
	run := r.runWide
	if end-first <= narrow || !r.model.wide {
		run = r.runNarrow
	}
	if err := run(ctx, first, end); err != nil {
		r.totals.Reset()
		return nil, err
	}
	r.first, r.end = first, end
	return r.totals.Take(), nil
}

func (r *runner) runWide(ctx context.Context, first, end uint64) error {
	if r.lanes == nil {
		if err := r.useLanes(r.model.quick); err != nil {
			return err
		}
	}
	err := r.advance(ctx, first, end)
	if !errors.Is(err, errUncounted) {
		return err
	}
	r.totals.Reset()
	if err := r.useLanes(r.model.counting); err != nil {
		return err
	}
	return r.advance(ctx, first, end)
}

func (r *runner) useLanes(compile func() (laneProgram, error)) error {
	program, err := compile()
	if err == nil {
		r.lanes, r.passes = program.NewMachine(r.totals), program.passes
	}
	return err
}

var errUncounted = errors.New("a sample may have passed its limit of steps")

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
	return fmt.Errorf("sample %d fails in the lane engine but not in the scalar one; this is a fault in montemesh", sample)
}

func (r *runner) runNarrow(ctx context.Context, first, end uint64) error {
	for sample := first; sample < end; sample++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		outputs, err := r.runOne(ctx, sample)
		if err != nil {
			return err
		}
		for i, value := range outputs {
			if math.IsNaN(value) {
				r.totals.Skip(i, 1)
			} else {
				r.totals.Add(i, outputs[i:i+1])
			}
		}
	}
	return nil
}

func (r *runner) runOne(ctx context.Context, sample uint64) ([]float64, error) {
	if r.scalar == nil {
		program, err := r.model.scalar()
		if err != nil {
			return nil, err
		}
		r.scalar = program.NewMachine()
	}
	outputs, err := r.scalar.Run(ctx, sample)
	return outputs, r.model.locate(err, sample)
}

// locate turns an engine's failure into a *SampleError, and leaves other errors alone.
func (m *Model) locate(err error, sample uint64) error {
	if failure, ok := errors.AsType[*ir.Failure](err); ok {
		return &SampleError{sample, m.file, failure.Line, failure.Message}
	}
	return err
}
