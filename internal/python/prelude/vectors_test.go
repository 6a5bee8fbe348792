package prelude_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

// Each case draws x, and lists quantities with their exact expectations.
func TestVectorsHaveTheirMoments(t *testing.T) {
	const samples = 40_000
	for draw, means := range map[string]map[string]float64{
		"rng.dirichlet([2, 3, 5])":                       {"x[0]": 0.2, "x[0] * x[1]": 6.0 / 110, "abs(x.sum() - 1) < 1e-15": 1},
		"rng.dirichlet([0.5, 0, 1.5], 2)[1]":             {"x[0]": 0.25, "x[0] ** 2": 0.125, "x[1]": 0},
		"rng.dirichlet([1e-300, 3e-300])":                {"x[0]": 0.25, "x.max()": 1},
		"rng.multinomial(50, [0.1, 0.6, 0.3])":           {"x[0]": 5, "x[0] * x[1]": 147, "x[2] ** 2": 235.5, "x.sum()": 50},
		"rng.multinomial([4, 9], [0.5, 0.5, 0, 0])":      {"x[0, 0]": 2, "x[1, 1]": 4.5, "x[1, 2] + x[1, 3]": 0},
		"rng.multivariate_hypergeometric([4, 6, 10], 5)": {"x[0]": 1, "x[0] * x[1]": 24.0 / 19, "x.sum()": 5},
		"rng.multivariate_normal([1, 2], [[4, -1.5], [-1.5, 1]], size=2)": {
			"x[0, 1]": 2, "x[1, 0] ** 2": 5, "x[1, 0] * x[1, 1]": 0.5, "x[0, 0] * x[1, 0]": 1,
		},
		"np.random.multivariate_normal(np.zeros(3), [[0, 0, 0], [0, 1e-20, 1e-10], [0, 1e-10, 1]])": {
			"x[0]": 0, "x[2] ** 2": 1, "abs(x[1] * 1e10 - x[2]) < 1e-14": 1,
		},
		// A smooth kernel is singular to rounding.
		"rng.multivariate_normal(np.zeros(16), np.exp(-(np.arange(16)[:, None] - np.arange(16)) ** 2 / 400))": {
			"x[7] ** 2": 1, "x[0] * x[10]": math.Exp(-0.25),
		},
		"random.sample(range(10**12), 2)":            {"x[0] / 1e12": 0.5, "x[0] != x[1]": 1},
		"random.sample([1, 2, 3, 4], 3)":             {"x[2]": 2.5, "x[0] * x[1]": 35.0 / 6},
		"random.sample(range(5), 5)":                 {"x[0] == 0": 0.2, "x[3] * x[4]": 3.5, "sum(x)": 10},
		"random.sample([0, 1], 2, counts=[3, 1])":    {"x[1]": 0.25, "x[0] * x[1]": 0},
		"random.choices([1, 2, 3], [1, 0, 3], k=2)":  {"x[0]": 2.5, "x[1] == 2": 0, "x[0] * x[1]": 6.25},
		"random.choices((1, 2), cum_weights=(1, 5))": {"x[0]": 1.8},
		"[1, 2, 3]; random.shuffle(x)":               {"x[0]": 2, "x == [1, 2, 3]": 1.0 / 6, "x == [2, 3, 1]": 1.0 / 6},
	} {
		quantities := slices.Sorted(maps.Keys(means))
		text := source(fmt.Sprintf("x = %s\n return %s", draw, strings.Join(quantities, ", ")))
		model, err := sim.Compile(job.Series{Model: job.Model{File: "test.py", Source: text, Function: "sample"}, MaxSteps: 1e6})
		if err != nil {
			t.Fatalf("%s: %v", draw, err)
		}
		totals, err := model.NewRunner().Run(t.Context(), 0, samples)
		if err != nil {
			t.Fatalf("%s: %v", draw, err)
		}
		for i, quantity := range quantities {
			if got := totals.Summary(i); !(math.Abs(got.Mean-means[quantity]) <= 4.5*got.StdErr) {
				t.Errorf("%s of %s has the mean %v, want %v", quantity, draw, got.Mean, means[quantity])
			}
		}
	}
}

func TestBadVectorArgumentsFail(t *testing.T) {
	for call, want := range map[string]string{
		"rng.dirichlet([1, -x])":                              "alpha < 0",
		"rng.multinomial(3, [x / 2, x / 2, 0])":               "sum(pvals[:-1]) > 1.0",
		"rng.multivariate_hypergeometric([1, 0], int(x + 1))": "nsample",
		"rng.multivariate_normal([0, 0], [[1, x], [x, 1]])":   "positive-semidefinite",
		"rng.multivariate_normal([0, 0], [[9, x], [0, 9]])":   "symmetric",
		"random.sample([1], int(x + 1))":                      "larger than population",
		"random.choices([1, 2], [x, -x])":                     "greater than zero",
	} {
		program := compile(t, "x = 1.5 + rng.random() * 1e9 % 1 / 3\n if rng.random() < 1e-9: return 0\n return "+call+"[0]")
		if _, err := ir.NewInterpreter(program).Run(t.Context(), &key, 0, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %s", call, err, want)
		}
	}
}
