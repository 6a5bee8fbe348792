package prelude_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// A grid calls an expression with every pair of values as x and y, known only at run time.
type grid struct {
	Expression string
	Values     []string
	tolerance  float64
}

// An outcome is an exception's type, or whether the result is NaN, whether infinite, its sign and its finite value.
type outcome struct {
	Error  string
	Result [4]float64
}

func (g grid) outcomes(t *testing.T) []outcome {
	t.Helper()
	n := len(g.Values)
	interpreter := ir.NewInterpreter(compile(t, fmt.Sprintf(`values = (%s)
 i = int(rng.random() * %d)
 x, y = values[i // %d], values[i %% %[3]d]
 r = float(%s)
 return math.isnan(r), math.isinf(r), math.copysign(1, r), r if math.isfinite(r) else 0`,
		strings.Join(g.Values, ", "), n*n, n, g.Expression)))

	outcomes, seen := make([]outcome, n*n), map[int]bool{}
	for sample := uint64(0); len(seen) < len(outcomes); sample++ {
		i := int(rngstreams.Uniform(key.Bits(sample, 0)) * float64(n*n))
		if seen[i] {
			continue
		}
		seen[i] = true
		result, err := interpreter.Run(t.Context(), &key, sample, nil)
		if copy(outcomes[i].Result[:], result); err != nil {
			outcomes[i].Error = strings.Split(err.Error(), ": ")[1]
		}
	}
	return outcomes
}

func (g grid) compare(t *testing.T, want []outcome) {
	t.Helper()
	for i, got := range g.outcomes(t) {
		if value := want[i].Result[3]; math.Abs(got.Result[3]-value) <= g.tolerance*math.Abs(value) {
			got.Result[3] = value
		}
		if got != want[i] {
			t.Errorf("%s at %s, %s: got %v, want %v", g.Expression, g.Values[i/len(g.Values)], g.Values[i%len(g.Values)], got, want[i])
			return
		}
	}
}

func grids(values []string, tolerance float64, expressions ...string) (all []grid) {
	for _, expression := range expressions {
		all = append(all, grid{expression, values, tolerance})
	}
	return all
}

func calls(names, arguments string) (expressions []string) {
	for name := range strings.FieldsSeq(names) {
		expressions = append(expressions, "math."+name+arguments)
	}
	return expressions
}

func signed(magnitudes string) (values []string) {
	for magnitude := range strings.FieldsSeq(magnitudes) {
		values = append(values, magnitude, "-"+magnitude)
	}
	return values
}

func TestEdgesAndErrorsAreCPythons(t *testing.T) {
	floats := append(signed(`0.0 5e-324 1e-310 1e-20 0.1 0.125 0.3 0.5 1.0 1.5 2.0 2.675 3.0 10.0 171.7 709.782712893384
		709.7827128933841 710.4758600739439 710.475860073944 1000.0 1024.0 3e15 1e22 1e300 1.7976931348623157e308 inf`), "nan")
	ints := signed("0 1 2 5 12 20 21 33 66 67 1074 4294967295 9223372030926249000 9223372030926249001 9223372036854775807")
	var all []grid
	for _, group := range [][]grid{
		grids(floats, 5e-16, calls(`exp exp2 expm1 log log2 log10 log1p cbrt sin cos tan asin acos atan
			sinh cosh tanh asinh acosh atanh erf erfc`, "(x)")...),
		grids(floats, 1e-14, calls("gamma lgamma", "(x)")...),
		grids(floats, 5e-16, calls("pow atan2 hypot log", "(x, y)")...),
		grids(floats, 5e-16, "x ** y", "x ** 0", "x ** 2", "x ** 3", "x ** -1", "x ** -2", "x ** -3", "x ** 7", "x ** 0.5", "2 ** x"),
		grids(floats, 0, calls("sqrt fabs degrees radians ulp isnan isinf isfinite floor ceil trunc", "(x)")...),
		grids(floats, 0, calls("fmod remainder copysign nextafter isclose", "(x, y)")...),
		grids(floats, 0, "x % y", "x // y", "round(x, 2)", "round(x, 0)", "round(x, -1)", "round(x, 17)",
			"math.frexp(x)[0]", "math.frexp(x)[1]", "math.modf(x)[0]", "math.modf(x)[1]",
			"math.ldexp(x, 2000)", "math.ldexp(x, -1073)", "math.ldexp(x, -3)"),
		grids(floats, 0, "math.fsum([x, 1.0, y, 2.0**-53, 1e-300, -x])", "math.fsum((x, y))", "math.prod((x, y), start=3)"),
		grids(floats, 5e-16, "math.dist((x, 1), (3, y))", "math.hypot(x, 2, y)"),
		grids(signed("0.1 2 2.5 1e9"), 0, "statistics.mean([x, x, x])", "statistics.median((y, x, 3, 1))", "statistics.stdev([x] * (1 + (y < 0)))"),
		grids(signed("0.1 2 2.5 1e3"), 1e-15, "statistics.fmean([x, 1, y])", "statistics.variance([x, 1, y])",
			"statistics.pstdev(i * x for i in range(3))", "statistics.NormalDist(y, 3).inv_cdf(x)", "statistics.NormalDist(1, y).mean"),
		grids(signed("0.1 0.5"), 1e-14, "statistics.NormalDist(x, 2).cdf(y)", "statistics.NormalDist(x, 2).pdf(y)"),
		grids(ints, 0, calls("gcd lcm", "(x, y) % 1000003")...),
		grids(ints[:22], 0, calls("comb perm", "(x, y) % 1000003")...),
		grids(ints[:22], 0, "math.factorial(x) % 1000003", "math.ldexp(x, y)"),
		grids(ints, 0, "math.isqrt(x)", "math.floor(x) % 1000003"),
	} {
		all = append(all, group...)
	}
	var want [][]outcome
	askPython(t, "outcomes.py", "math; math.cbrt", all, &want)
	for i, g := range all {
		g.compare(t, want[i])
	}
}

// These are exact in CPython, and models rely on that when they round or compare.
func TestExactCasesAreExact(t *testing.T) {
	for _, identity := range []string{
		"math.log10(10.0 ** n) == n", "math.log2(2.0 ** (40 * n)) == 40 * n", "math.exp2(-40 * n) == math.ldexp(1, -40 * n)",
		"math.pow(n, n // 2) == n ** (n // 2)", "math.pow(n * n, 1.5) == n ** 3", "math.cbrt(n ** 3) == n",
		"math.gamma(n + 1) == math.factorial(n)", "math.log(2 ** n, 2) == n", "math.hypot(3 * n, 4 * n) == 5 * n",
		"math.cos(n * math.pi) == (-1) ** n", "math.log(math.e) == math.exp(0) == 1",
	} {
		if got := sample(t, "n = rng.integers(21)\n return "+identity, 500)[0]; slices.Contains(got, 0) {
			t.Errorf("%s fails", identity)
		}
	}
}
