package sim

import (
	"context"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/rngstreams"
)

func sourceSeries(source string) job.Series {
	return seriesOf(job.Model{File: "m.py", Source: source, Function: "sample"})
}

func mustRun(t *testing.T, r Runner, first, end uint64) *tally.Tally {
	t.Helper()
	result, err := r.Run(t.Context(), first, end)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestTheKnownAnswerIsTheInterpreters(t *testing.T) {
	interpreter, totals := ir.NewInterpreter(checkProgram().Program), tally.NewAccumulator(1)
	for sample := range uint64(checkedSamples) {
		outputs, err := interpreter.Run(t.Context(), new(rngstreams.NewKey(0, 0)), sample, nil)
		if err != nil {
			t.Fatal(err)
		}
		totals.Add(0, outputs)
	}
	if got := totals.Take().Digest().String(); got != knownAnswer {
		t.Errorf("got %s", got)
	}
	if err := selfCheck(rngstreams.Portable, knownAnswer); err != nil {
		t.Error(err)
	}
	if selfCheck(rngstreams.Portable, "another answer") == nil {
		t.Error("the self-check passed with a wrong answer")
	}
}

func TestNeitherBackEndNorCutsChangeATally(t *testing.T) {
	const samples = 1500
	for _, builtin := range Builtins() {
		source, _ := Builtin(builtin.Name)
		if source.Function != "sample" {
			continue // package plan compares these
		}
		portable, err := CompileFor(seriesOf(source), rngstreams.Portable)
		if err != nil {
			t.Fatal(err)
		}
		want := mustRun(t, portable.NewRunner(), 0, samples)
		runner := mustCompile(t, seriesOf(source)).NewRunner()
		var got *tally.Tally
		for first, size := uint64(0), uint64(1); first < samples; first, size = first+size, 2*size+1 {
			if got, err = tally.Merge(got, mustRun(t, runner, first, min(first+size, samples))); err != nil {
				t.Fatal(err)
			}
		}
		if !got.Equal(want) {
			t.Errorf("%s differs", builtin.Name)
		}
	}
}

// firstBelow returns the first sample whose first draw is below p.
func firstBelow(p float64) uint64 {
	key := rngstreams.NewKey(1, 0)
	for sample := uint64(0); ; sample++ {
		if rngstreams.Uniform(key.Bits(sample, 0)) < p {
			return sample
		}
	}
}

func TestTheLowestFailingSampleIsReported(t *testing.T) {
	for _, c := range []struct {
		name, source, message string
		chance                float64
		line                  int
	}{
		{"after a loop of uneven length", `def sample(rng):
    u = rng.random()
    while rng.random() > 0.01:
        pass
    return 1 / (u >= 0.01)
`, "ZeroDivisionError", 0.01, 5},
		{"a rare endless loop", `def sample(rng):
    u = rng.random()
    while u < 1e-5:
        pass
    return u
`, "--max-steps", 1e-5, 3},
		{"endless loops in every lane", `def sample(rng):
    x = rng.random()
    while x < 2:
        x *= 0.999 + 0 * x
    return x
`, "--max-steps", 1, 3},
	} {
		series := sourceSeries(c.source)
		series.MaxSteps = 10_000_000
		model := mustCompile(t, series)
		runner := model.NewRunner()
		_, err := runner.Run(t.Context(), 0, 1_000_000)
		got, ok := errors.AsType[*SampleError](err)
		if !ok || got.Sample != firstBelow(c.chance) || got.Line != c.line || !strings.Contains(got.Message, c.message) {
			t.Errorf("%s: got %v, want sample %d at line %d", c.name, err, firstBelow(c.chance), c.line)
		} else if before := mustRun(t, runner, 0, got.Sample); before.Samples() != got.Sample {
			t.Errorf("%s: the runner then counted %d samples, want %d", c.name, before.Samples(), got.Sample)
		}
	}
}

func TestTheLimitOnStepsIsExact(t *testing.T) {
	series := sourceSeries("def sample(rng, n=0):\n    x = rng.random()\n    while x < n:\n        x += 1\n    return x\n")
	series.MaxSteps = 50_000
	for n, fails := range map[int64]bool{10: false, 49_990: false, 50_010: true} {
		series.Params = map[string]any{"n": n}
		got, err := mustCompile(t, series).NewRunner().Run(t.Context(), 0, 40)
		if (err != nil) != fails || !fails && got.Samples() != 40 {
			t.Errorf("%d steps: %d samples, error %v", n, got.Samples(), err)
		}
	}
}

func TestALongSampleAmongShortOnesCountsOnce(t *testing.T) {
	series := sourceSeries(`def sample(rng):
    steps = 10_000_000 if rng.random() < 0.001 else 1
    done = 0
    while done < steps:
        done += 1
    return done
`)
	end := firstBelow(0.001) + 1
	got := mustRun(t, mustCompile(t, series).NewRunner(), 0, end).Summary(0)
	if want := float64(10_000_000+end-1) / float64(end); got.N != end || got.Mean != want {
		t.Errorf("got %d samples of mean %v, want %d and %v", got.N, got.Mean, end, want)
	}
}

// Lanes are given more memory as samples turn out to need it, and are given up for very large ones.
func TestSamplesOfGrowingMemoryCountOnce(t *testing.T) {
	series := sourceSeries(`import numpy as np
def sample(rng, scale=1.0):
    return rng.random(1 + int(scale * rng.exponential() ** 3)).sum()
`)
	for _, scale := range []float64{5, 1000} {
		series.Params = map[string]any{"scale": scale}
		model := mustCompile(t, series)
		wide, alone := model.newRunner(), model.newRunner()
		alone.narrow = math.MaxUint64
		if !mustRun(t, wide, 0, 1000).Equal(mustRun(t, alone, 0, 1000)) || (wide.lanes != nil) != (scale == 5) {
			t.Errorf("scale %v: the tallies differ, or the wrong engine was used", scale)
		}
	}
}

func TestSkippedSamplesAreCounted(t *testing.T) {
	model := mustCompile(t, sourceSeries("def sample(rng):\n    u = rng.random()\n    return u if u < 0.25 else None\n"))
	key, kept := rngstreams.NewKey(1, 0), uint64(0)
	for sample := range uint64(5000) {
		if rngstreams.Uniform(key.Bits(sample, 0)) < 0.25 {
			kept++
		}
	}
	if got := mustRun(t, model.NewRunner(), 0, 5000).Summary(0); got.N != kept || got.Skipped != 5000-kept || got.Max >= 0.25 {
		t.Errorf("got %+v, want %d kept", got, kept)
	}
}

func TestAFaultInTheCompilerIsAnError(t *testing.T) {
	broken := checkProgram()
	broken.Program.Values = nil
	_, err := newModel("m.py", broken, rngstreams.NewKey(1, 0), rngstreams.Portable).NewRunner().Run(t.Context(), 0, 100)
	if err == nil || !strings.Contains(err.Error(), "fault in montemesh") {
		t.Errorf("got %v", err)
	}
}

func TestARunCanBeCancelled(t *testing.T) {
	model, _ := Builtin("sir")
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := mustCompile(t, seriesOf(model)).NewRunner().Run(ctx, 0, 1<<50); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestReplayShowsTheStreamAndCutsLongTraces(t *testing.T) {
	key := rngstreams.NewKey(1, 0)
	for _, draws := range []int64{3, 10 * MaxTracedDraws} {
		series := sourceSeries("def sample(rng, n=1):\n    for _ in range(n):\n        z = rng.standard_normal()\n    return z\n")
		series.Params = map[string]any{"n": draws}
		trace, err := mustCompile(t, series).Replay(t.Context(), 7)
		if err != nil {
			t.Fatal(err)
		}
		if len(trace.Draws) != min(int(draws), MaxTracedDraws) || trace.Cut != (draws > MaxTracedDraws) ||
			trace.Draws[2] != (Draw{"normal", 3, key.Normal(7, 2)}) || trace.Outputs[0] != key.Normal(7, uint64(draws-1)) {
			t.Errorf("%d draws: got %d, cut %t, outputs %v", draws, len(trace.Draws), trace.Cut, trace.Outputs)
		}
	}
}
