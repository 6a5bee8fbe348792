package sim

import (
	"context"
	"errors"
	"math"
	"slices"
)

// AppendValues appends the outputs of each sample from first up to end, in order, with NaN for any
// that is skipped. If lenient, a sample that fails is skipped.
func (m *Model) AppendValues(ctx context.Context, values []float64, first, end uint64, lenient bool) ([]float64, error) {
	r := &runner{model: m, lenient: lenient}
	for sample := first; sample < end; sample++ {
		outputs, err := r.runOrSkip(ctx, sample)
		if err != nil {
			return nil, err
		}
		values = append(values, outputs...)
	}
	return values, nil
}

// NewLenientRunner returns a runner that counts a sample that fails as skipped.
func (m *Model) NewLenientRunner() Witnessed {
	r := m.newRunner()
	r.lenient = true
	return r
}

// excuses reports whether the error is one that the runner skips.
func (r *runner) excuses(err error) bool {
	if err == nil || !r.lenient {
		return false
	}
	_, failed := errors.AsType[*SampleError](err)
	return failed
}

func (r *runner) runOrSkip(ctx context.Context, sample uint64) ([]float64, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	outputs, err := r.runOne(ctx, sample)
	if r.excuses(err) {
		return slices.Repeat([]float64{math.NaN()}, len(r.model.Outputs())), nil
	}
	return outputs, err
}
