package prelude_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/montemesh/montemesh/internal/ir"
)

var draws = flag.Int("draws", 100_000, "draws to make of each distribution")

// A distribution has SciPy's distribution function at a few cuts, from testdata/ask_scipy.py.
type distribution struct {
	Name        string
	Arguments   []string
	Cuts, Below []float64
}

// model returns a draw whose arguments are multiplied by one.
func (d distribution) model(one string) string {
	arguments := ""
	for _, argument := range d.Arguments {
		arguments += argument + " * one, "
	}
	return fmt.Sprintf("one = %s\n return max(-1e300, min(float(%s(%s)), 1e300))", one, d.Name, arguments)
}

// A histogram counts the values up to each cut, and last those beyond all.
type histogram struct{ cuts, counts []float64 }

func (h histogram) Skip(int, uint64) {}

func (h histogram) Add(_ int, values []float64) {
	for _, value := range values {
		bin, _ := slices.BinarySearch(h.cuts, value)
		h.counts[bin]++
	}
}

func TestDistributionsFitSciPys(t *testing.T) {
	for _, d := range slices.Concat(readCases[distribution](t, "distributions.json"), readCases[distribution](t, "variates.json")) {
		h := histogram{d.Cuts, make([]float64, len(d.Cuts)+1)}
		run(t, newMachine(t, compile(t, d.model("1")), h), *draws)
		statistic, bins, below := 0.0, 0.0, 0.0
		for i, count := range h.counts {
			upTo := append(d.Below, 1)[i]
			expected := (upTo - below) * float64(*draws)
			statistic += (count - expected) * (count - expected) / max(expected, 5)
			if below = upTo; expected > 0 {
				bins++
			}
		}
		if p := (distuv.ChiSquared{K: bins - 1}).Survival(statistic); !(p > 1e-4) {
			t.Errorf("%s%v: chi-square %.0f on %v bins, with the counts %v", d.Name, d.Arguments, statistic, bins, h.counts)
		}
	}
}

// Draws are a promise: they do not depend on what the compiler knows, and other bits need a new numerics version.
func TestDrawsAreFixed(t *testing.T) {
	var all columns
	for _, d := range readCases[distribution](t, "distributions.json") {
		known := sample(t, d.model("1 + (rng.random() > 1)"), 1000)[0]
		if hidden := sample(t, d.model("1 + (rng.random() * 1e9 % 1 > 1)"), 1000)[0]; digest(hidden) != digest(known) {
			t.Errorf("%s%v depends on whether its arguments are constants", d.Name, d.Arguments)
		}
		all = append(all, known)
	}
	if got := digest(all...); got != "899c9b16350c0fe5" {
		t.Errorf("the digest is %s", got)
	}
}

func TestDegenerateDistributions(t *testing.T) {
	for _, claim := range []string{
		"rng.poisson(0) == 0", "rng.binomial(0, 0.3) == 0", "rng.binomial(7, 0) == 0", "rng.binomial(7, 1) == 7",
		"rng.gamma(0) == 0", "rng.gamma(2, 0) == 0", "rng.weibull(0) == 0", "rng.geometric(1) == 1", "rng.logseries(0) == 1",
		"rng.negative_binomial(3, 1) == 0", "rng.zipf(1e9) == 1", "rng.zipf(inf) == 1", "rng.geometric(1e-300) == 2**63 - 1",
		"rng.hypergeometric(0, 5, 3) == 0", "rng.hypergeometric(40, 50, 90) == 40", "rng.hypergeometric(0, 0, 0) == 0",
		"rng.beta(1e-320, 1e-320) in (0, 1)", "abs(rng.vonmises(100, 0)) <= math.pi", "rng.vonmises(1, inf) == 1",
		"math.isnan(rng.gamma(nan))", "math.isnan(rng.vonmises(0, nan))", "math.isnan(rng.noncentral_chisquare(0.5, nan))",
		"rng.gamma(inf) == inf", "random.getrandbits(0) == 0", "random.getrandbits(63) >= 0", "random.triangular(2, 2) == 2",
		"random.randrange(10, 0, -4) in (10, 6, 2)", "random.choice((3, 5)) in (3, 5)",
	} {
		if slices.Contains(sample(t, "return "+claim, 1000)[0], 0) {
			t.Errorf("%s fails", claim)
		}
	}
}

func TestBadArgumentsFailAsInNumPy(t *testing.T) {
	for call, want := range map[string]string{
		"beta(x, 1)": "a <= 0", "beta(1, x)": "b <= 0", "binomial(int(x), 0.5)": "n < 0", "binomial(3, x)": "p < 0, p > 1",
		"chisquare(x)": "df <= 0", "f(x, 1)": "dfnum <= 0", "f(1, x)": "dfden <= 0", "gamma(x)": "shape < 0",
		"gamma(1, x)": "scale < 0", "geometric(-x)": "p <= 0, p > 1", "gumbel(0, x)": "scale < 0", "laplace(0, x)": "scale < 0",
		"hypergeometric(1, 1, int(2 - x))": "ngood + nbad < nsample", "logistic(0, x)": "scale < 0", "pareto(x)": "a <= 0",
		"lognormal(0, x)": "sigma < 0", "logseries(-x)": "p < 0, p >= 1", "negative_binomial(1, -1e-19 * x)": "n too large",
		"noncentral_chisquare(1, x)": "nonc < 0", "poisson(x)": "lam < 0", "poisson(x * nan)": "lam < 0 or lam is NaN",
		"poisson(-1e19 * x)": "lam value too large", "power(x)": "a <= 0", "rayleigh(x)": "scale < 0", "zipf(x)": "a <= 1",
		"standard_t(x)": "df <= 0", "triangular(0, x, 1)": "left > mode", "vonmises(0, x)": "kappa < 0",
		"wald(x, 1)": "mean <= 0", "weibull(x)": "a < 0",
	} {
		program := compile(t, "x = -2 + rng.random() * 1e9 % 1\n if rng.random() < 1e-9: return 0\n return rng."+call)
		if _, err := ir.NewInterpreter(program).Run(t.Context(), &key, 0, nil); !strings.Contains(fmt.Sprint(err), "ValueError: "+want) {
			t.Errorf("%s: got %v, want %s", call, err, want)
		}
	}
}

func TestTailsMatchSciPy(t *testing.T) {
	for _, c := range readCases[struct {
		Name, Method string
		Arguments    []float64
		X, Want      []string
	}](t, "tails.json") {
		arguments := strings.Join(strings.Fields(strings.Trim(fmt.Sprint(c.Arguments), "[]")), ", ")
		got := sample(t, fmt.Sprintf("i = rng.integers(%d)\n y = stats.%s.%s((%s)[i], %s)\n"+
			" return i, math.isnan(y), 0 if math.isnan(y) else max(-1e308, min(y, 1e308))",
			len(c.X), c.Name, c.Method, strings.Join(c.X, ", "), arguments), 200)
		for i, text := range c.Want {
			want, _ := strconv.ParseFloat(text, 64)
			at := slices.Index(got[0], float64(i))
			isNaN, y := got[1][at] == 1, got[2][at]
			if isNaN != math.IsNaN(want) || math.Abs(y-max(-1e308, min(want, 1e308))) > 1e-9*math.Abs(y)+1e-300 {
				t.Errorf("%s.%s(%s, %s) is %v (NaN: %v), want %v", c.Name, c.Method, c.X[i], arguments, y, isNaN, want)
			}
		}
	}
}

// A critical value must cost nothing in each sample.
func TestConstantQuantilesAreWorkedOutOnce(t *testing.T) {
	program := compile(t, "return stats.t(df=10).ppf(0.975), stats.chi2.isf(0.05, 3, scale=2), stats.f.ppf(0.95, 2, 2), stats.binom.median(5, 0.5)")
	for i, want := range []float64{2.228138851986274, 2 * 7.814727903251178, 19, 2} {
		if output := program.Outputs[i]; !output.IsConst() || math.Abs(output.Float()/want-1) > 1e-14 {
			t.Errorf("output %d is %v, want the constant %v", i, output, want)
		}
	}
}

type discard struct{}

func (discard) Add(int, []float64) {}
func (discard) Skip(int, uint64)   {}

// Each sample makes 64 calls, so that the figures are mostly the call's. u is a fresh uniform, and x is u with unknown bounds.
func BenchmarkCall(b *testing.B) {
	for _, call := range []string{
		"u", "math.exp(u)", "math.exp(x)", "math.log(x)", "math.sin(x)", "math.sin(x) + math.cos(x)", "math.tan(x)",
		"math.atan(x)", "math.tanh(x)", "math.erf(x)", "x ** 1.7", "x % 0.3", "math.lgamma(x)",
		"stats.norm.cdf(x)", "stats.norm.ppf(u)", "stats.t.cdf(3 * u, 18)", "stats.t.cdf(3 * u, 58)", "stats.chi2.sf(9 * u, 4)",
		"rng.gamma(2.5)", "rng.gamma(0.5)", "rng.beta(2, 3)", "rng.standard_t(5)", "rng.lognormal()", "rng.weibull(1.5)",
		"rng.poisson(3)", "rng.poisson(9 * u)", "rng.poisson(100)", "rng.binomial(20, 0.3)", "rng.binomial(1000, 0.3)",
		"rng.binomial(100, u)", "rng.geometric(0.1)", "rng.negative_binomial(5, 0.5)", "rng.hypergeometric(100, 200, 50)",
	} {
		b.Run(call, func(b *testing.B) {
			machine := newMachine(b, compile(b, "total = 0.0\n for _ in range(64):\n  u = rng.random()\n"+
				"  x = u + 1e-300 * total\n  total += "+call+"\n return total"), discard{})
			b.ResetTimer()
			run(b, machine, b.N)
			b.ReportMetric(float64(b.Elapsed())/float64(64*b.N), "ns/call")
		})
	}
}
