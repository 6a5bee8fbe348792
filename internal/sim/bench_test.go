package sim

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
)

func seriesOf(model job.Model) job.Series {
	return job.Series{Model: model, Seed: 1, MaxSteps: job.DefaultMaxSteps, Numerics: job.Numerics}
}

// eachModel runs f for the built-in models and those of the benchmarks.
func eachModel(b *testing.B, f func(b *testing.B, series job.Series)) {
	b.Helper()
	builtin, _ := filepath.Glob("models/*.py")
	others, _ := filepath.Glob("../../bench/*/*.py")
	textbook, _ := filepath.Glob("../../bench/models/textbook/*.py")
	for _, path := range slices.Concat(builtin, others, textbook) {
		source, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		model := job.Model{File: filepath.Base(path), Source: string(source), Function: EntryPoint(string(source))}
		if model.Function != "sample" {
			continue
		}
		b.Run(strings.TrimSuffix(model.File, ".py"), func(b *testing.B) { f(b, seriesOf(model)) })
	}
}

func mustCompile(tb testing.TB, series job.Series) *Model {
	tb.Helper()
	model, err := Compile(series)
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

func benchmarkSamples(b *testing.B, wide bool) {
	b.Helper()
	eachModel(b, func(b *testing.B, series job.Series) {
		runner := mustCompile(b, series).newRunner()
		if !wide {
			runner.narrow = math.MaxUint64
		}
		if _, err := runner.Run(b.Context(), 0, 2*narrowWithMemory); err != nil {
			b.Fatal(err)
		}
		b.ResetTimer()
		run := map[bool]func(context.Context, uint64, uint64) error{true: runner.runWide, false: runner.runNarrow}[wide]
		if err := run(b.Context(), 0, uint64(b.N)); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(b.N)/b.Elapsed().Seconds()/1e6, "Msamples/s")
	})
}

func BenchmarkLanes(b *testing.B)  { benchmarkSamples(b, true) }
func BenchmarkScalar(b *testing.B) { benchmarkSamples(b, false) }

func BenchmarkCompile(b *testing.B) {
	eachModel(b, func(b *testing.B, series job.Series) {
		for b.Loop() {
			if _, err := mustCompile(b, series).NewRunner().Run(b.Context(), 0, 2*narrowWithMemory); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkSelfCheck(b *testing.B) {
	isa, _ := ISA()
	for b.Loop() {
		if err := selfCheck(isa, knownAnswer); err != nil {
			b.Fatal(err)
		}
	}
}
