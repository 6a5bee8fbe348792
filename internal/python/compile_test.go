package python_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// A chunk is a model with the error that it must give.
type chunk struct {
	source  string
	line    int
	message string
}

func chunks(t testing.TB, path string) (all []chunk) {
	t.Helper()
	for source := range strings.SplitSeq(readFile(t, path), "---\n") {
		if !strings.Contains(source, "def sample") {
			source = "def sample(rng):\n " + strings.ReplaceAll(source, "\n", "\n ")
		}
		before, after, found := strings.Cut(source, "### ")
		if !found {
			t.Fatalf("no error is noted in %s", source)
		}
		message, _, _ := strings.Cut(after, "\n")
		all = append(all, chunk{source, 1 + strings.Count(before, "\n"), message})
	}
	return all
}

func TestRefusals(t *testing.T) {
	for _, c := range chunks(t, "testdata/errors/refused.py") {
		_, err := compile(c.source, "sample", nil)
		if e, ok := errors.AsType[*python.Error](err); !ok || e.Line != c.line || e.Column < 1 || !strings.Contains(e.Message, c.message) {
			t.Errorf("%s\ngives %v", c.source, err)
		}
	}
}

func TestFailures(t *testing.T) {
	for _, c := range chunks(t, "testdata/errors/failing.py") {
		model, err := python.Compile(python.Source{Text: c.source, Function: "sample", MaxSteps: 100_000}, nil)
		for sample := uint64(0); sample < 50 && err == nil; sample++ {
			_, err = ir.NewInterpreter(model.Program).Run(t.Context(), &key, sample, nil)
		}
		if f, ok := errors.AsType[*ir.Failure](err); !ok || f.Line != c.line || !strings.Contains(f.Message, c.message) {
			t.Errorf("%s\ngives %v", c.source, err)
		}
	}
}

func firstSample(t *testing.T, model *python.Model) []float64 {
	t.Helper()
	outputs, err := ir.NewInterpreter(model.Program).Run(t.Context(), &key, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	return outputs
}

const withParams = `
import matplotlib.pyplot as plt
BASE = 10
TWICE = 2 * BASE
vol = 7
def sample(rng, vol=0.5, steps=2, kind="call", *, cap=None):
    return isinstance(vol, float) * vol, len(range(steps)), kind == "put", cap or 0, TWICE
`

func TestParams(t *testing.T) {
	model, err := compile(withParams, "sample", map[string]any{"vol": int64(3), "steps": 1e3, "kind": "put", "cap": 1.5, "BASE": int64(4)})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := firstSample(t, model), []float64{3, 1000, 1, 1.5, 8}; !reflect.DeepEqual(got, want) {
		t.Errorf("outputs are %v, want %v", got, want)
	}
	if got, want := fmt.Sprintf("%v %T", model.Params, model.Params[0].Value), "[{vol 3} {steps 1000} {kind put} {cap 1.5} {BASE 4}] float64"; got != want {
		t.Errorf("parameters are %s, want %s", got, want)
	}
	for want, params := range map[string]map[string]any{
		`no parameter named "stesp"; did you mean steps?`:       {"stesp": 1.0},
		`no parameter named "rng"; it has vol, steps, kind`:     {"rng": 1.0},
		`vol cannot be set to 'high', since its default is 0.5`: {"vol": "high"},
		`kind cannot be set to 1, since its default is 'call'`:  {"kind": int64(1)},
		`'float' object cannot be interpreted as an integer`:    {"steps": 2.5},
	} {
		if _, err := compile(withParams, "sample", params); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %s", params, err, want)
		}
	}
	if _, err := compile(withParams, "price", nil); err == nil || err.Error() != "model.py: there is no function named price; choose one as model.py:sample" {
		t.Errorf("a missing function gives %v", err)
	}
}

func summaries(t *testing.T, source string, samples uint64) (all []tally.Summary) {
	t.Helper()
	model, err := sim.Compile(series(source, "sample"))
	if err != nil {
		t.Fatal(err)
	}
	sum, err := model.NewRunner().Run(t.Context(), 0, samples)
	if err != nil {
		t.Fatal(err)
	}
	for i := range model.Outputs() {
		all = append(all, sum.Summary(i))
	}
	return all
}

// Unless memory were given back, this would take more than a sample may have.
func TestALoopGivesBackItsMemory(t *testing.T) {
	got := summaries(t, `
import numpy as np
def sample(rng):
    x, firsts = rng.integers(9, size=10_000), []
    for _ in range(7000):
        x = x * 1 + 1
        firsts.append(x[0])
    return firsts[-1] - firsts[0]
`, 1)
	if got[0].Mean != 6999 {
		t.Errorf("got %g", got[0].Mean)
	}
}

// Each case returns values whose means are known.
func TestSamplingIsUnbiased(t *testing.T) {
	const samples = 3000
	for expression, want := range map[string][]float64{
		"rng.integers(3) == 2, rng.integers(-2, 2, endpoint=True), rng.integers(8), rng.integers(1)": {1. / 3, 0, 3.5, 0},
		"rng.integers(3 * 2**61) < 2**61, rng.integers(-2**63, 2**63 - 1) < 0":                       {1. / 3, 0.5},
		"rng.integers(2**32 - 1) / 2**32, rng.integers(rng.integers(1, 3) * 2**40) / 2**40":          {0.5, 0.75},
		"rng.choice(3, p=[0.2, 0, 0.8]), rng.choice([1, 5]), rng.choice(['a', 'b', 'c']) == 'a'":     {1.6, 3, 1. / 3},
		"rng.choice([1, 2, 6], 2), rng.choice([[0, 1], [2, 5]]), rng.choice(4, (1, 1), p=[.25] * 4)": {3, 3, 1, 3, 1.5},
		"np.prod(rng.choice(3, 2, replace=False)), rng.choice(3, 2, False, [0.5, 0.25, 0.25]) == 0":  {2. / 3, 0.5, 1. / 3},
		"rng.permutation(3) == 0, (rng.permutation(40) == np.arange(40)).sum()":                      {1. / 3, 1. / 3, 1. / 3, 1},
		"rng.permutation([[0, 1], [2, 3]]) @ [1, -1], (u := [0, 3, 9], rng.shuffle(u))[0]":           {-1, -1, 4, 4, 4},
		"np.random.rand(2), np.random.randn() ** 2, np.random.randint(1, 3), rng.poisson([1, 30])":   {0.5, 0.5, 1, 1.5, 1, 30},
	} {
		all := summaries(t, "import numpy as np\ndef sample(rng): return "+expression, samples)
		if len(all) != len(want) {
			t.Fatalf("%s has %d outputs", expression, len(all))
		}
		for i, got := range all {
			if math.Abs(got.Mean-want[i]) > 4*got.StdErr {
				t.Errorf("%s: output %d has mean %g ± %g, want %g", expression, i, got.Mean, got.StdErr, want[i])
			}
		}
	}
}

func TestStudiesGiveTheirKnownValues(t *testing.T) {
	for _, c := range []struct {
		file, arguments string
		want            float64
	}{{"power", "rng", 0.8015}, {"ising", "rng, size=4", -1.37912}} {
		source := readFile(t, "../../bench/studies/"+c.file+".py") + "\nstudy = sample\ndef sample(rng): return study(" + c.arguments + ")"
		if got := summaries(t, source, 3000)[0]; math.Abs(got.Mean-c.want) > 4*got.StdErr {
			t.Errorf("%s gives %g ± %g, want %g", c.file, got.Mean, got.StdErr, c.want)
		}
	}
}

func TestTheReferenceHasWorkingExamples(t *testing.T) {
	var trials []*trial
	for _, block := range regexp.MustCompile("(?s)```python\n(.*?)```").FindAllStringSubmatch(readFile(t, "../../docs/language.md"), -1) {
		c := &trial{Source: block[1], Function: "sample", name: block[1]}
		if c.run(t, 10); c.model == nil {
			t.Fatalf("%s\ngives %s", c.name, c.outcomes[0].Message)
		}
		trials = append(trials, c)
	}
	if len(trials) == 0 {
		t.Fatal("found no examples")
	}
	compareWithCPython(t, trials)
}

// Whatever a source holds, compiling it and running a sample do not panic.
func FuzzCompile(f *testing.F) {
	for _, path := range glob(f, "testdata/errors/*.py") {
		for _, c := range chunks(f, path) {
			f.Add(c.source)
		}
	}
	f.Add(randomProgram(3))
	f.Fuzz(func(t *testing.T, source string) {
		model, err := python.Compile(python.Source{Text: source, Function: "sample", MaxSteps: 1000}, nil)
		if err == nil {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			_, _ = ir.NewInterpreter(ir.Optimize(model.Program)).Run(ctx, &key, 0, nil)
		} else if strings.Contains(err.Error(), "fault in the compiler") {
			t.Error(err)
		}
	})
}

func BenchmarkCompile(b *testing.B) {
	trials := functions(b, "testdata/programs/studies.py")
	for _, name := range []string{"european", "asian", "sir"} {
		trials = append(trials, &trial{Source: readFile(b, "../sim/models/"+name+".py"), Function: "sample", name: name})
	}
	for _, c := range trials {
		b.Run(c.name[strings.LastIndex(c.name, ":")+1:], func(b *testing.B) {
			for b.Loop() {
				if _, err := compile(c.Source, c.Function, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
