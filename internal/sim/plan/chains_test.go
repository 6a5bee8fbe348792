package plan

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// A stretch is an eighth of the limit on steps at first, so a low limit makes chains pause often.
const (
	oftenPaused = 4000
	neverPaused = job.DefaultMaxSteps
)

func (b *bench) chains(model job.Model, params map[string]any, count uint64, plan job.Plan, maxSteps uint64) (states []sim.State, _ error) {
	root := rootOf(b.T, job.Job{Samples: count, Plan: plan}, model, params, maxSteps)
	err := Chains(root, FirstStretches(root, plan.Steps), func(stage job.Job) ([]*tally.Tally, error) {
		tallies, err := b.step(stage)
		if err == nil {
			states = States(&job.Named{Job: stage}, func(i int) *tally.Tally { return tallies[i] })
		}
		return tallies, err
	})
	return states, err
}

func (b *bench) estimate(model job.Model, params map[string]any, count uint64, plan job.Plan) Estimate {
	b.Helper()
	states, err := b.chains(model, params, count, plan, neverPaused)
	if err != nil {
		b.Fatal(err)
	}
	return Summarise(states, 0, plan.Steps, plan.BurnIn)
}

var pausedChains = map[string]string{
	"numbers of each type, and a draw from before the loop": `
def chain(rng):
    scale, x, n, odd, last = rng.exponential(), 0, 0, False, None
    while True:
        x = 0.9 * x + scale * rng.normal()
        n, odd = n + (x > 0), not odd
        yield x, n, odd, last
        last = x if x > 1 else None`,
	"a list that grows and shrinks": `
def chain(rng):
    stack = []
    for i in range(10**9):
        if stack and rng.random() < 0.5:
            yield {"top": stack.pop()[0], "i": i}
        else:
            stack.append((rng.normal(), i))`,
	"arrays that are made anew": `
import numpy as np
def chain(rng):
    x = rng.normal(size=rng.integers(3, 6))
    while True:
        proposal = x + 0.2 * rng.normal(size=len(x))
        if np.log(rng.random()) < (x @ x - proposal @ proposal) / 2:
            x = proposal
        yield x[0], x[-1]`,
	"yields in an earlier loop, in inner loops and from a generator": `
def walk(rng, x):
    while True:
        for _ in range(rng.integers(50)):
            x += rng.normal()
            yield x
        yield -x
def chain(rng):
    x = 0.0
    for _ in range(100):
        x += rng.random()
        yield x
    for y in walk(rng, x):
        yield 2 * y`,
	"a counted loop that just suffices": `
def chain(rng):
    total = 0
    for i in range(3000):
        total += rng.integers(i + 1)
        yield total`,
}

func TestPausesAndBackEndsChangeNoBitOfAChain(t *testing.T) {
	plan := job.Plan{Steps: 2950, BurnIn: 50}
	for name, source := range pausedChains {
		t.Run(name, func(t *testing.T) {
			unbroken, fast, slow := fastest(t), fastest(t), portable(t)
			want, err := unbroken.chains(modelOf(source), nil, 1, plan, neverPaused)
			if err != nil || len(unbroken.stages) != 1 || want[0].Yields() != 3000 {
				t.Fatalf("%d stages: %v", len(unbroken.stages), err)
			}
			for _, b := range []*bench{fast, slow} {
				got, err := b.chains(modelOf(source), nil, 1, plan, oftenPaused)
				if err != nil || len(b.stages) < 3 || !slices.Equal(got[0], want[0]) {
					t.Fatalf("on %s, %d stages gave the same sums: %v; %v", b.isa, len(b.stages), err == nil && slices.Equal(got[0], want[0]), err)
				}
			}
			for i, stage := range fast.stages {
				if !slices.Equal(stage.Series[0].Stage.State, slow.stages[i].Series[0].Stage.State) {
					t.Errorf("the states before stage %d differ between back ends", i)
				}
			}
		})
	}
}

func TestBurnInIsLeftOut(t *testing.T) {
	counting := modelOf("def chain(rng):\n    for i in range(10**6):\n        yield 1e12 + i if i % 2 else None")
	e := fastest(t).estimate(counting, nil, 2, job.Plan{Steps: 10, BurnIn: 4})
	// Each chain keeps 5, 7, 9, 11 and 13.
	if e.N != 10 || e.Skipped != 10 || e.Mean != 1e12+9 || e.Min != 1e12+5 || e.Max != 1e12+13 || math.Abs(e.SD-math.Sqrt(80.0/9)) > 1e-12 {
		t.Errorf("got %+v", e)
	}
}

const autoregression = `
def chain(rng, memory=0.9, apart=0.0):
    centre, x = apart * rng.normal(), 0.0
    while True:
        x = memory * x + rng.normal()
        yield centre + x
`

// The mean of n steps of an autoregression has the standard error 1 / ((1 − memory) √n).
func TestErrorsAllowForAutocorrelation(t *testing.T) {
	for _, memory := range []float64{-0.5, 0, 0.9, 0.99} {
		e := fastest(t).estimate(modelOf(autoregression), map[string]any{"memory": memory}, 16, job.Plan{Steps: 40_000, BurnIn: 2000})
		want := 1 / ((1 - memory) * 800)
		if !(math.Abs(e.StdErr/want-1) < 0.15) || math.Abs(e.Mean) > 4*want || e.Doubt != "" {
			t.Errorf("memory %v: %v ± %v, want 0 ± %v; %s", memory, e.Mean, e.StdErr, want, e.Doubt)
		}
	}
}

func TestChainsThatDisagreeAreDoubted(t *testing.T) {
	e := fastest(t).estimate(modelOf(autoregression), map[string]any{"memory": 0.0, "apart": 1.0}, 25, job.Plan{Steps: 1000})
	// The chains' centres spread as much as their steps do, so R-hat is near √2 and the error near 1/√25.
	if !(math.Abs(e.RHat-math.Sqrt2) < 0.3 && math.Abs(e.StdErr-0.2) < 0.08) || !strings.Contains(e.Doubt, "R-hat") {
		t.Errorf("got %+v", e)
	}
	stuck := fastest(t).estimate(modelOf("def chain(rng):\n    while True:\n        yield 0"), nil, 2, job.Plan{Steps: 100})
	if !math.IsNaN(stuck.StdErr) || !strings.Contains(stuck.Doubt, "never changed") {
		t.Errorf("got %+v", stuck)
	}
}

// The values come from summing over every state of the lattice.
func TestIsingHasItsExactEnergy(t *testing.T) {
	for temperature, want := range map[float64]float64{1.5: -1.950642561459, 2.5: -1.379116482259} {
		e := fastest(t).estimate(builtin("ising"), map[string]any{"size": int64(4), "temperature": temperature}, 4, job.Plan{Steps: 20_000, BurnIn: 100})
		if !(math.Abs(e.Mean-want) < 4*e.StdErr && e.StdErr < 0.01) {
			t.Errorf("at %v: %v ± %v, want %v", temperature, e.Mean, e.StdErr, want)
		}
	}
}

func TestAChainFailsWithItsLine(t *testing.T) {
	for body, want := range map[string]string{
		"for i in range(50):\n        yield i": "m.py:1: sample 0: chain ended before it had yielded 2000 times",
		"yield 1":                              "chain ended before",
		"while True:\n        yield 1 / rng.integers(100)":                                "m.py:3: sample 0: ZeroDivisionError",
		"while True:\n        yield None":                                                 "never yields a number",
		"while True:\n        yield 1\n        while rng.random() < 2:\n            pass": "m.py:4: sample 0: this loop takes the sample past",
	} {
		_, err := fastest(t).chains(modelOf("def chain(rng):\n    "+body), nil, 1, job.Plan{Steps: 2000}, oftenPaused)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", body, err, want)
		}
	}
}

// Over independent runs, 95% intervals must mostly cover the true values.
func TestIntervalsOfDrawsAndSumsOfMeansCover(t *testing.T) {
	const runs, memory = 200, 0.9
	r := rand.New(rand.NewPCG(1, 2))
	covered := map[string]int{}
	count := func(name string, e tally.Estimate, want float64) {
		if e.CI95[0] <= want && want <= e.CI95[1] {
			covered[name]++
		}
	}
	for range runs {
		chains, batches := make([][]float64, 4), [2][][]sim.Batch{}
		for i := range chains {
			x, own := r.NormFloat64(), [2][]sim.Batch{make([]sim.Batch, 64), make([]sim.Batch, 64)}
			for k := range 64 * 40 {
				x = memory*x + math.Sqrt(1-memory*memory)*r.NormFloat64()
				chains[i] = append(chains[i], x)
				for j, y := range [2]float64{x, x + 0.1*r.NormFloat64()} {
					own[j][k/40].Count++
					own[j][k/40].Sum += y
				}
			}
			batches[0], batches[1] = append(batches[0], own[0]), append(batches[1], own[1])
		}
		count("quantile", NewDraws(chains).Quantile(0.9), 1.281552)
		count("tail mean", NewDraws(chains).TailMean(0.9), 1.754983)

		unit := tally.Summary{StdErr: 1}
		stdErr, _ := Combine([]Estimate{{Summary: unit, residuals: residuals(batches[0])}, {Summary: unit, residuals: residuals(batches[1])}}, []float64{1, -1})
		difference := (total(slices.Concat(batches[0]...)).Sum - total(slices.Concat(batches[1]...)).Sum) / (4 * 64 * 40)
		count("difference", tally.Estimate{CI95: [2]float64{difference - 2*stdErr, difference + 2*stdErr}}, 0)
	}
	for _, name := range []string{"quantile", "tail mean", "difference"} {
		if covered[name] < 180 || covered[name] > 198 {
			t.Errorf("the %s is covered in %d of %d runs", name, covered[name], runs)
		}
	}
}
