package sim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/lanes"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/rngstreams"
)

// batchValues is the most numbers that a sampler is asked for at once.
const batchValues = 1 << 14

// pooled is the Simulation of a series whose samples come from a pool.
type pooled struct {
	pool    *Pool
	series  *job.Series
	courier Courier
}

// Simulation returns that of one of the job's series.
func (p *Pool) Simulation(series *job.Series) (Simulation, error) {
	s := pooled{pool: p, series: series}
	if len(s.Outputs()) == 0 {
		return nil, fmt.Errorf("%s has no outputs", series.Model.File)
	}
	if err := checkDraws(*series); err != nil {
		return nil, err
	}
	return s, checkTallied(series.Model.File, len(s.Outputs()), series.Tallied)
}

func checkDraws(series job.Series) error {
	own, _ := rngstreams.FindGenerator(series.Model.Generator()) // it is one of ours
	if series.Generator != own.Name {
		return fmt.Errorf("--generator is for compiled Python models, and %s draws from %s", series.Model.File, own.Name)
	} else if series.Seed > own.MaxSeed {
		return fmt.Errorf("%s takes seeds up to %d, not %d", series.Model.File, own.MaxSeed, series.Seed)
	}
	return nil
}

func (s pooled) Outputs() []string { return s.series.Model.Program.Outputs }

func (s pooled) Columns() int { return s.series.Tallied.Columns(len(s.Outputs())) }

func (s pooled) Params() (params []Param) {
	values := map[string]any{}
	maps.Copy(values, s.series.Model.Program.Defaults)
	maps.Copy(values, s.series.Params)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		params = append(params, Param{Name: name, Value: values[name]})
	}
	return params
}

func (s pooled) AppendValues(ctx context.Context, values []float64, first, end uint64, lenient bool) ([]float64, error) {
	width := uint64(len(s.Outputs()))
	for most := s.batchSize(); first < end; {
		n := min(end-first, most)
		values = slices.Grow(values, int(n*width))
		fresh := values[len(values):][:n*width]
		err := s.pool.sample(ctx, Request{Series: s.series, First: first, Values: fresh, Courier: s.courier}, lenient)
		if failed, ok := errors.AsType[*SampleError](err); ok {
			n = failed.Sample - first + 1
			skip(fresh[(n-1)*width : n*width])
		} else if err != nil {
			return nil, err
		}
		if err = errors.Join(s.checkFinite(fresh[:n*width], first), err); err != nil && !lenient {
			failed, _ := errors.AsType[*SampleError](err)
			return nil, failed
		}
		if err != nil && s.courier != nil {
			// A sample that is skipped has no files, and its lead must hear that.
			if err := s.courier.Deliver(ctx, first+n-1, func(func(string, io.Reader) error) error { return nil }); err != nil {
				return nil, err
			}
		}
		values, first = values[:len(values)+int(n*width)], first+n
	}
	return values, nil
}

func (s pooled) batchSize() uint64 { return uint64(max(batchValues/len(s.Outputs()), 1)) }

// checkFinite skips each sample that has an infinite output, and returns the failure of the first.
func (s pooled) checkFinite(values []float64, first uint64) (err error) {
	width := len(s.Outputs())
	for i, value := range values {
		if !math.IsInf(value, 0) {
			continue
		}
		if skip(values[i-i%width:][:width]); err == nil {
			message := fmt.Sprintf("the output %s is infinite", s.Outputs()[i%width])
			err = &SampleError{Sample: first + uint64(i/width), File: s.series.Model.File, Message: message}
		}
	}
	return err
}

func skip(outputs []float64) {
	for i := range outputs {
		outputs[i] = math.NaN()
	}
}

// Replay gives a sample's outputs. Its draws are the model's own business.
func (s pooled) Replay(ctx context.Context, sample uint64) (Trace, error) {
	outputs, err := s.AppendValues(ctx, nil, sample, sample+1, false)
	return Trace{Outputs: outputs, Skipped: err == nil && allSkipped(outputs)}, err
}

func (s pooled) NewRunner() Witnessed { return s.newRunner(false) }

func (s pooled) NewLenientRunner() Witnessed { return s.newRunner(true) }

func (s pooled) newRunner(lenient bool) *pooledRunner {
	r := &pooledRunner{pooled: s, lenient: lenient}
	r.totals, r.joint = newTotals(s.series.Tallied, len(s.Outputs()))
	return r
}

type pooledRunner struct {
	pooled
	lenient        bool
	totals         *tally.Accumulator
	joint          *joint
	rows, byOutput []float64
	// first and end are the range of the last successful Run.
	first, end uint64
}

func (r *pooledRunner) Carry(courier Courier) { r.courier = courier }

func (r *pooledRunner) Witness() uint64 { return Witness(*r.series, r.first, r.end) }

func (r *pooledRunner) Run(ctx context.Context, first, end uint64) (_ *tally.Tally, err error) {
	defer r.totals.Reset()
	for next := first; next < end; next += r.batchSize() {
		if r.rows, err = r.AppendValues(ctx, r.rows[:0], next, min(next+r.batchSize(), end), r.lenient); err != nil {
			return nil, err
		}
		r.add()
	}
	r.first, r.end = first, end
	return r.totals.Take(), nil
}

// add tallies the rows.
func (r *pooledRunner) add() {
	width := len(r.Outputs())
	samples := len(r.rows) / width
	r.byOutput = slices.Grow(r.byOutput[:0], len(r.rows))
	column := func(output int) []float64 { return r.byOutput[output*samples:][:samples] }
	for output := range width {
		for i := output; i < len(r.rows); i += width {
			r.byOutput = append(r.byOutput, r.rows[i])
		}
	}
	if r.joint != nil {
		r.joint.addFrom(column)
	}
	for output := range width {
		lanes.AddOrSkip(r.totals, output, column(output))
	}
}
