package wasm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/rngstreams"
)

// skipBits is the NaN that marks an output as skipped. No arithmetic makes it.
const skipBits = 0x7ff8_0000_736b_6970

// A sampler computes the samples of one series at a time.
type sampler struct {
	// It is the context of its own calls, which is the quickest way for an import to find it.
	context.Context
	compiled *compilation
	instance

	series *job.Series
	key    rngstreams.Key
	stream rngstreams.Stream
	declared
	// ready is the state after the setup, or nil during it.
	ready *snapshot
	// next is the sample that the present state is right for, if it is used.
	next uint64
	used bool

	meter account
}

// declared is what a module's setup has said.
type declared struct {
	names    []string
	outputs  []span
	defaults map[string]any
	asked    map[string]bool
	// run is how many samples share their state.
	run uint64
}

type span struct{ address, bytes uint64 }

// Describe returns what the module's setup declares.
func (s *sampler) Describe(ctx context.Context, series *job.Series) ([]string, map[string]any, error) {
	s.meter.ctx = ctx
	err := s.setUp(series)
	return s.names, s.defaults, err
}

func (s *sampler) Sample(ctx context.Context, batch sim.Request) error {
	if s.meter.ctx = ctx; ctx.Err() != nil {
		return ctx.Err()
	}
	if s.series != batch.Series {
		if err := s.setUp(batch.Series); err != nil {
			return err
		}
	}
	if !slices.Equal(s.names, batch.Series.Model.Program.Outputs) {
		return s.sourceError("the module must declare the same outputs at every point of a sweep")
	}
	if err := s.catchUp(batch.First); err != nil {
		return err
	}
	sample := batch.First
	for values := range slices.Chunk(batch.Values, len(s.names)) {
		if err := s.compute(sample); err != nil {
			return err
		}
		if name := s.collect(values); name != "" {
			return s.sampleError(sample, "the output "+name+" is NaN")
		}
		sample++
	}
	return nil
}

func (s *sampler) setUp(series *job.Series) (err error) {
	s.Context, s.series, s.ready = context.Background(), series, nil
	s.declared = declared{defaults: map[string]any{}, asked: map[string]bool{}, run: 1}
	s.key = rngstreams.NewKey(series.Seed, series.Stream)
	s.stream = *s.key.Stream(math.MaxUint64) // no sample's
	if err := s.instantiate(); err != nil {
		return err
	}
	for _, name := range []string{startExport, "_initialize", setupExport} {
		f := s.module.ExportedFunction(name)
		if f == nil {
			continue
		}
		if why, err := s.call(f, nil); err != nil {
			return err
		} else if why != "" {
			return s.sourceError("in its setup, " + why)
		}
	}
	if len(s.names) == 0 {
		return s.sourceError("the setup declares no output")
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(series.Params)), slices.Sorted(maps.Keys(series.Data))) {
		if !s.asked[name] {
			known := strings.Join(slices.Sorted(maps.Keys(s.asked)), ", ")
			return s.sourceError(fmt.Sprintf("the model has no parameter named %q; it has [%.500s]", name, known))
		}
	}
	s.used = false
	s.ready, err = s.snapshot()
	return err
}

// catchUp computes again the samples of a run that come before this one, for the state that they leave.
func (s *sampler) catchUp(sample uint64) error {
	first := sample - sample%s.run
	if first < s.next && s.next <= sample && s.used {
		first = s.next
	}
	for ; first < sample; first++ {
		if err := s.compute(first); err != nil && !errors.As(err, new(*sim.SampleError)) {
			return err
		}
	}
	return nil
}

// compute runs a sample. It starts afresh if it is the first of a run, or if the one before it failed.
func (s *sampler) compute(sample uint64) error {
	if s.used && (sample%s.run == 0 || s.broken) {
		if err := s.restore(s.ready); err != nil {
			return err
		}
	}
	for _, output := range s.outputs {
		clear(s.memory.bytes[output.address:][:output.bytes])
	}
	s.stream, s.next, s.used = *s.key.Stream(sample), sample+1, true
	s.stack[0] = sample
	why, err := s.call(s.sample, s.stack[:])
	if s.broken = why != ""; s.broken {
		return s.sampleError(sample, why)
	}
	return err
}

// collect copies the outputs, and returns the name of any that is NaN without being skipped.
func (s *sampler) collect(values []float64) (bad string) {
	i := 0
	for _, output := range s.outputs {
		for _, value := range floatsIn(s.memory.bytes[output.address:][:output.bytes]) {
			if math.IsNaN(value) && math.Float64bits(value) != skipBits {
				return s.names[i]
			}
			values[i] = value
			i++
		}
	}
	return ""
}

func (s *sampler) sampleError(sample uint64, message string) error {
	return &sim.SampleError{Sample: sample, File: s.series.Model.File, Message: message}
}

func (s *sampler) sourceError(message string) error {
	return &sim.SourceError{File: s.series.Model.File, Message: message}
}
