package sim

import (
	"math"
	"unsafe"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/rngstreams"
)

// The classic generators cannot be read at random, so their samples run one at a time, and the
// program's DrawBits gives the bits of their uniforms.

func isClassic(series job.Series) bool {
	return series.Generator != "" && series.Generator != job.DefaultGenerator
}

func classicSamples(series job.Series) (*rngstreams.Samples, error) {
	generator, err := rngstreams.FindGenerator(series.Generator)
	if err != nil {
		return nil, err
	}
	return generator.Samples(series.Seed, series.Stream)
}

// classicDraws returns a function that opens the series' draws for one goroutine, or nil for the default generator.
func classicDraws(series job.Series) (func() ir.Sequence, error) {
	if !isClassic(series) {
		return nil, nil
	}
	_, err := classicSamples(series)
	return func() ir.Sequence {
		samples, _ := classicSamples(series) // it has succeeded once
		return func(dst []uint64, sample, k uint64) int { return readClassic(samples, dst, sample, k) }
	}, err
}

// readClassic gives a negative number, at which the prelude raises, where the generator has no draw.
func readClassic(samples *rngstreams.Samples, dst []uint64, sample, k uint64) int {
	n, err := samples.Read(unsafe.Slice((*float64)(unsafe.Pointer(&dst[0])), len(dst)), sample, k)
	if err != nil {
		dst[0], n = math.Float64bits(-1), 1
	}
	return n
}

// sequence opens the model's draws for one goroutine, or returns nil for the default generator.
func (m *Model) sequence() ir.Sequence {
	if m.classic == nil {
		return nil
	}
	return m.classic()
}
