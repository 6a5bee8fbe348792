package plan

import (
	"fmt"
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

func (b *bench) study(model job.Model, params map[string]any, samples uint64) (*tally.Tally, error) {
	root := rootOf(b.T, job.Job{Samples: samples, Plan: job.Plan{Study: true}}, model, params, job.DefaultMaxSteps)
	last, err := Study(root, b.step)
	if err != nil {
		return nil, err
	}
	tallies, err := b.step(last)
	if err != nil {
		return nil, err
	}
	return tallies[0], nil
}

const stageFunctions = `import numpy as np
TABLE = [1, 2]
COUNT = 0
def draw(rng, scale=1.0):
    return scale * rng.random()
def shaped(rng):
    u = rng.random()
    return {"u": u, 3: (1, [2, None]), "grid": np.array([[1, 2, 3], [4, 5, 6]]), "high": u if u > 0.5 else None}
def inspect(rng, things, function, passed):
    number, text, nothing, flag, nested, view, mask = things
    assert isinstance(number, int) and number == -2**62 and text == "é" and nothing is None and flag is True
    assert nested == {"a": [1, (2.5,)], 7: []} and view.tolist() == [[5, 3], [2, 0]] and mask.dtype == bool
    assert np.isnan(passed[0]) and passed[1] == -np.inf
    return function(rng)
def study(run):
`

func studyOf(body string) job.Model {
	return modelOf(stageFunctions + "    " + strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n    ") + "\n")
}

// Each study asserts what it should see.
func TestWhatPassesBetweenAStudyAndItsStages(t *testing.T) {
	for name, body := range map[string]string{
		"means keep their shape": `
r = run(shaped, 1e4)
assert abs(r["u"] - 0.5) < 0.02 and abs(r["high"] - 0.75) < 0.02
assert r[3] == (1.0, [2.0, None]) and r["grid"].tolist() == [[1, 2, 3], [4, 5, 6]]`,
		"kept samples add an axis": `
r = run(shaped, 50, keep=True, stream=1)
assert r["grid"].shape == (50, 2, 3) and r["grid"][49, 1, 0] == 4 and r[3][1][0].tolist() == [2] * 50
assert (np.isnan(r["high"]) == (r["u"] <= 0.5)).all() and len(np.unique(r["u"])) == 50
assert r["u"][0] == run(draw, 1, stream=1) and abs(r["u"].mean() - run(draw, 50, stream=1)) < 1e-15`,
		"stages share draws only if they ask": `
assert run(draw, 10) != run(draw, 10)
assert run(draw, 10, stream=0, scale=2) == 2 * run(draw, 10, stream=0) != 2 * run(draw, 10, stream=1)`,
		"arguments arrive as they left": `
view = np.arange(6).reshape(2, 3)[::-1, ::-2]
things = (-2**62, "é", None, True, {"a": [1, (2.5,)], 7: []}, view, view > 2)
run(inspect, 1, things=things, function=draw, passed=[np.nan, -np.inf])`,
	} {
		if _, err := fastest(t).study(studyOf(body+"\nreturn run(draw, 1)"), nil, 0); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTheReturnedStageTakesTheJobsSamples(t *testing.T) {
	for _, c := range []struct {
		body    string
		samples uint64
		want    string
	}{
		{"run(draw, 5)\nreturn run(draw, 6)", 0, "[5 6]"},
		{"run(draw, 5)\nif True:\n    return run(draw, 1e18, scale=run(draw, 7))", 9, "[5 7 9]"},
		{"kept = run(shaped, 5)\nrun(draw, 6)\nreturn kept", 0, "[5 6 5]"},
		{"kept = run(draw, 5)\nreturn kept", 9, "[5 9]"},
	} {
		b := fastest(t)
		_, err := b.study(studyOf(c.body), nil, c.samples)
		var counts []uint64
		for _, stage := range b.stages {
			counts = append(counts, stage.Samples)
		}
		if err != nil || fmt.Sprint(counts) != c.want {
			t.Errorf("%q ran stages of %v samples, want %s: %v", c.body, counts, c.want, err)
		}
	}
}

func TestAStudyIsRefusedWithItsLine(t *testing.T) {
	for body, want := range map[string]string{
		"return 2 * run(draw, 5)":                  "15:1: study must return the result of one run",
		"r = run(shaped, 5)\nr['u'] = 1\nreturn r": "unchanged",
		"return run(lambda rng: 1, 5)":             "16:12: a stage can use only functions that are defined at the top level",
		"return run(3, 5)":                         "needs a function",
		"return run(draw, 1.5)":                    "whole number of samples",
		"return run(draw, 0)":                      "whole number of samples",
		"return run(draw, 5, scael=2)":             "16:12: TypeError: draw() got an unexpected keyword argument 'scael'; did you mean scale?",
		"return run(draw, 5, scale=range(3))":      "cannot be given this range",
		"run(draw, 1e7, keep=True)":                "at most 1048576 of these samples",
		"TABLE[0] = 5":                             "16:10: a study cannot change what the module made",
		"TABLE.append(5)":                          "cannot change what the module made",
		"global COUNT\nCOUNT = 1":                  "cannot change what the module made",
		"np.random.rand()":                         "only a sample can draw",
	} {
		if _, err := fastest(t).study(studyOf(body), nil, 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", body, err, want)
		}
	}
}

func TestADamagedCallIsAnError(t *testing.T) {
	b := fastest(t)
	if _, err := b.study(studyOf("return run(draw, 1, scale=np.ones(2))"), nil, 0); err != nil {
		t.Fatal(err)
	}
	series := b.stages[0].Series[0]
	for call := series.Stage.Call; len(call) > 0; call = call[:len(call)-1] {
		series.Stage.Call = call[:len(call)-1]
		if _, err := sim.Compile(series); err == nil || !strings.Contains(err.Error(), "does not call one of") {
			t.Fatalf("%x gave %v", series.Stage.Call, err)
		}
	}
}

// Few training samples keep the tests quick.
var americanMethods = map[string]map[string]any{
	"american-lsm":    {"paths": int64(20_000)},
	"american-picazo": {"points": int64(2000), "inner": int64(20)},
	"american-iz":     {"points": int64(100), "inner": int64(50)},
}

// The value is that of a two-dimensional lattice. The European option is worth 11.196.
func TestAmericanMethodsPriceTheMaxCall(t *testing.T) {
	const value = 13.90183
	for name, params := range americanMethods {
		params = maps.Clone(params)
		maps.Copy(params, map[string]any{
			"payoff": "max-call", "assets": int64(2), "spot": 100.0, "strike": 100.0,
			"rate": 0.05, "dividend": 0.1, "maturity": 3.0, "dates": int64(9),
		})
		total, err := fastest(t).study(builtin(name), params, 200_000)
		if got := total.Summary(0); err != nil || !(math.Abs(got.Mean-0.995*value) < 0.005*value+3*got.StdErr) {
			t.Errorf("%s gave %v ± %v, want up to 1%% less than %v: %v", name, got.Mean, got.StdErr, value, err)
		}
	}
}

func TestStudiesGiveOneDigestOnEveryBackEnd(t *testing.T) {
	for name, sizes := range americanMethods {
		params := map[string]any{"payoff": "basket-put", "assets": int64(2), "correlation": 0.3, "dates": int64(3)}
		for size, n := range sizes {
			params[size] = n.(int64) / 10
		}
		fast, err := fastest(t).study(builtin(name), params, 1000)
		if err != nil {
			t.Fatal(err)
		}
		if slow, err := portable(t).study(builtin(name), params, 1000); err != nil || !slow.Equal(fast) {
			t.Errorf("%s gave %v in portable code and %v otherwise: %v", name, slow.Summary(0), fast.Summary(0), err)
		}
	}
}
