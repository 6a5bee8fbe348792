package sim

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/lanes"
	"github.com/montemesh/montemesh/internal/scalar"
	"github.com/montemesh/montemesh/internal/tally"
)

// A Runner computes ranges of a series.
type Runner interface {
	// Run returns the tally of the samples from first up to end, the lowest *SampleError among
	// them, or ctx's error. It calls ctx.Err about every millisecond, on the caller's goroutine, and
	// may be kept waiting there.
	Run(ctx context.Context, first, end uint64) (*tally.Tally, error)
}

const (
	// narrow is the most samples that run faster one after another than side by side.
	narrow = 4
	// narrowWithMemory is the same for samples that have a memory, which lanes reach less cheaply.
	narrowWithMemory = 24
	// maxWideOutputs is the most outputs for which lanes repay their compiling, and fit the cache.
	maxWideOutputs = 4096
	// tallyBatch is how many of the scalar engine's outputs are tallied at once.
	tallyBatch = 64
)

// NewRunner returns a runner, which takes its memory when it first runs.
func (m *Model) NewRunner() Witnessed {
	return recorded(m.newRunner())
}

func (m *Model) newRunner() *runner {
	r := &runner{model: m, programs: &m.strict, narrow: narrow}
	r.totals, r.joint = newTotals(m.tallied, len(m.Outputs()))
	if m.source.Program.UsesMemory() {
		r.narrow, r.memory = narrowWithMemory, 1
	}
	if m.classic != nil || len(m.Outputs()) > maxWideOutputs {
		r.narrow = math.MaxUint64
	}
	return r
}

type runner struct {
	model    *Model
	totals   *tally.Accumulator
	joint    *joint
	lenient  bool // a sample that fails is skipped
	programs *lanePrograms
	lanes    *lanes.Machine
	narrow   uint64 // the most samples that it runs one after another
	memory   int    // the words that each lane has
	passes   int64  // that lanes may make in a Run
	scalar   *scalar.Machine
	race     race
	batch    []float64
	// first and end are the range of the last successful Run.
	first, end uint64
}

func (r *runner) Witness() uint64 { return witness(r.model.key, r.first, r.end) }

func (r *runner) Run(ctx context.Context, first, end uint64) (*tally.Tally, error) {
	run := r.runWide
	if end-first <= r.narrow {
		run = r.runNarrow
	} else if r.memory > 0 {
		run = r.runFaster
	}
	err := run(ctx, first, end)
	if r.excuses(err) && r.programs != &r.model.lenient { // which is slower, so it waits until it is needed
		r.totals.Reset()
		r.programs, r.lanes = &r.model.lenient, nil
		err = run(ctx, first, end)
	}
	if r.excuses(err) { // only the scalar engine goes past a sample that runs out of steps
		r.totals.Reset()
		err = r.runNarrow(ctx, first, end)
	}
	if err != nil {
		r.totals.Reset()
		return nil, err
	}
	r.first, r.end = first, end
	return r.totals.Take(), nil
}

func (r *runner) runNarrow(ctx context.Context, first, end uint64) error {
	if r.batch == nil {
		r.batch = make([]float64, tallyBatch*len(r.model.Outputs()))
	}
	if err := r.useScalar(); err != nil {
		return err
	}
	if r.memory > 0 {
		defer r.race.narrow.record(time.Now(), end-first)
	}
	for first < end {
		n := int(min(end-first, tallyBatch))
		for i := range n {
			outputs, err := r.runOrSkip(ctx, first+uint64(i))
			if err != nil {
				return err
			}
			for output, value := range outputs {
				r.batch[output*tallyBatch+i] = value
			}
		}
		if r.joint != nil {
			r.joint.addFrom(func(output int) []float64 { return r.batch[output*tallyBatch:][:n] })
		}
		for output := range r.model.Outputs() {
			lanes.AddOrSkip(r.totals, output, r.batch[output*tallyBatch:][:n])
		}
		first += uint64(n)
	}
	return nil
}

func (r *runner) useScalar() error {
	if r.scalar != nil {
		return nil
	}
	program, err := r.model.scalar()
	if err == nil {
		r.scalar = program.NewMachine()
		r.scalar.Sequence = r.model.sequence()
	}
	return err
}

func (r *runner) runOne(ctx context.Context, sample uint64) ([]float64, error) {
	if err := r.useScalar(); err != nil {
		return nil, err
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
