package prelude_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A table has SciPy's value of each call for each row of arguments x, from testdata/ask_scipy.py.
type table struct{ Calls, Rows, Want []string }

// values returns each row's results, with arguments that are known only at run time.
func (c table) values(t *testing.T) [][]float64 {
	t.Helper()
	outputs := sample(t, fmt.Sprintf("i = rng.integers(%d)\n x = [float(v) for v in ((%s,),)[i]]\n ys = %s,\n"+
		" return i, [(math.isnan(y), 0 if math.isnan(y) else max(-1e308, min(y, 1e308))) for y in ys]",
		len(c.Rows), strings.Join(c.Rows, ",), ("), strings.Join(c.Calls, ", ")), 20*len(c.Rows))
	rows := make([][]float64, len(c.Rows))
	for i := range rows {
		at := slices.Index(outputs[0], float64(i))
		for pair := range slices.Chunk(outputs[1:], 2) {
			y := pair[1][at]
			if pair[0][at] == 1 {
				y = math.NaN()
			}
			rows[i] = append(rows[i], y)
		}
	}
	return rows
}

func TestValuesMatchSciPy(t *testing.T) {
	t.Parallel()
	for _, c := range readCases[table](t, "values.json") {
		for i, row := range c.values(t) {
			for j, text := range strings.Fields(c.Want[i]) {
				want, err := strconv.ParseFloat(text, 64)
				if err != nil {
					continue // SciPy has no digits here
				}
				// SciPy takes some logarithms of numbers that it has rounded to near 1.
				got, floor := row[j], 1e-300
				if strings.Contains(c.Calls[j], ").log") || strings.Contains(c.Calls[j], "betaln") {
					floor = 1e-13
				}
				if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-max(-1e308, min(want, 1e308))) > 1e-9*math.Abs(got)+floor {
					t.Errorf("%s at %s is %v, want %v", c.Calls[j], c.Rows[i], got, want)
				}
			}
		}
	}
}

// Older versions of SciPy differ on some of these, and the draws cannot be replayed in it.
func TestSciPysShapesAndEdges(t *testing.T) {
	for _, claim := range []string{
		"stats.norm.rvs(1, 2, 3).shape == (3,)", "stats.t(4).rvs((2, 3), rng).shape == (2, 3)",
		"stats.beta.rvs([1, 2], b=3, size=(4, 2), random_state=rng).shape == (4, 2)", "stats.expon.rvs(5, 0) == 5",
		"isinstance(stats.poisson.rvs(3), int)", "stats.binom(4, 1, loc=2).rvs(size=2).dtype == int",
		"math.isnan(stats.linregress([0.1] * 3, rng.random(3)).slope)", "math.isnan(stats.linregress([1, 2], rng.random(2)).stderr)",
		"math.isnan(stats.mannwhitneyu([0, 0], [0]).pvalue)", "math.isnan(stats.mannwhitneyu([nan, 1], [0]).pvalue)",
		"math.isnan(stats.kruskal([1, 1], [1, 1]).pvalue)", "math.isnan(stats.trim_mean([1, 2, nan, 4, 5], 0.2))",
		"special.comb(50, 25) == 126410606437752", "special.beta(inf, 1) == 0", "special.logsumexp([-inf, -inf]) == -inf",
		"(stats.norm(1), stats.expon(1), stats.t(3, 1))[rng.integers(3)].cdf(1) in (0, 0.5)",
		"[stats.uniform(1), stats.uniform(2), stats.beta(2, 3, 1), stats.geom(0.5)][rng.integers(4)].rvs() >= 1",
		"statistics.mode(['b', 'a', 'a', 'b']) == 'b'",
	} {
		if slices.Contains(sample(t, "return "+claim, 100)[0], 0) {
			t.Errorf("%s fails", claim)
		}
	}
}

func TestVariatesComeFromTheSamplesStream(t *testing.T) {
	got := sample(t, "return stats.norm(1, 2).rvs(random_state=rng), stats.poisson.rvs(3), rng.random()", 100)
	if want := sample(t, "return rng.normal(1, 2), rng.poisson(3), rng.random()", 100); digest(got...) != digest(want...) {
		t.Errorf("got %v, want %v", got, want)
	}
}
