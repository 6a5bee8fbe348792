package prelude_test

import (
	"crypto/sha256"
	"encoding/binary"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
)

var points = flag.Int("points", 100, "arguments to try in each range of each maths function")

// In the ranges below, u(a, b) is uniform, p(a, b) is 2 to such a power, and s(a, b) is that with either sign.
const argumentMakers = `u = rng.uniform
 p = lambda a, b: u(1, 2) * 2.0 ** math.floor(u(a, b))
 s = lambda a, b: math.copysign(p(a, b), u(-1, 1))
 `

const anySize, anyPositive = "s(-1074, 1024)", "p(-1074, 1024)"

var angles = []string{"u(-0.78, 0.78)", "u(-7, 7)", "s(0, 40)", anySize, "rng.integers(10**9) * (math.pi / 2)"}

// Each function is tried over its whole domain, and closely where its methods meet.
var functions = []struct {
	call   string
	ranges []string // of x, or of "x; y"
}{
	{"exp(x)", []string{"u(-0.34, 0.34)", "u(-2, 2)", "u(-699, 699)", "u(-750, 709.78)", "s(-1074, 0)"}},
	{"exp2(x)", []string{"u(-2, 2)", "u(-1080, 1024)"}},
	{"expm1(x)", []string{"u(-1.1, 1.1)", "u(-50, 50)", "u(0, 709.78)", "s(-1074, 0)"}},
	{"log(x)", []string{"u(0.5, 2)", "u(1.3, 1.7)", "1 + s(-53, -2)", anyPositive}},
	{"log2(x)", []string{"u(0.5, 2)", anyPositive}},
	{"log10(x)", []string{"u(0.5, 2)", anyPositive}},
	{"log1p(x)", []string{"u(-1, 2)", "s(-60, -1)", "p(-53, -1) - 1", anyPositive}},
	{"pow(x, y)", []string{"u(0, 3); u(-5, 5)", "u(0.6, 1.5); u(-745, 709) / math.log(x)", anyPositive + "; u(-0.95, 0.95)"}},
	{"pow(x, y)", []string{"s(-340, 340); 3", "s(-255, 255); 4", "s(-500, 500); -2", "s(-80, 80); 12", "u(1, 2); -63"}},
	{"cbrt(x)", []string{anySize}},
	{"hypot(x, y)", []string{"u(-1, 1); u(-1, 1)", "s(-1074, 1022); x * u(0, 2)", "s(-1074, 1023); s(-1074, 1023)"}},
	{"sin(x)", angles},
	{"cos(x)", angles},
	{"tan(x)", angles},
	{"asin(x)", []string{"u(-1, 1)", "u(0.48, 0.55)", "u(0.83, 0.85)", "1 - p(-53, -1)", "s(-1074, 0)"}},
	{"acos(x)", []string{"u(-1, 1)", "u(0.48, 0.55)", "1 - p(-53, -1)", "s(-1074, 0)"}},
	{"atan(x)", []string{"u(-3, 3)", "u(0.45, 0.65)", anySize}},
	{"atan2(x, y)", []string{"u(-1, 1); u(-1, 1)", "s(-1074, 1023); x * u(-2, 2)", anySize + "; " + anySize}},
	{"sinh(x)", []string{"u(-2, 2)", "u(-710.47, 710.47)", "s(-1074, 5)"}},
	{"cosh(x)", []string{"u(-2, 2)", "u(-710.47, 710.47)", "s(-1074, 5)"}},
	{"tanh(x)", []string{"u(-2, 2)", "s(-30, 6)", anySize}},
	{"asinh(x)", []string{"u(-2, 2)", "s(-30, 40)", anySize}},
	{"acosh(x)", []string{"u(1, 2)", "1 + p(-52, 40)", "p(0, 1024)"}},
	{"atanh(x)", []string{"u(-1, 1)", "s(-30, 0)", "1 - p(-53, -1)", "s(-1074, 0)"}},
	{"erf(x)", []string{"u(-1, 1)", "u(0.8, 6.5)", anySize}},
	{"erfc(x)", []string{"u(-6, 1)", "u(0.7, 0.9)", "u(0.8, 2)", "u(0, 28)", "s(-1074, 10)"}},
	{"gamma(x)", []string{"u(-10, 10)", "u(-185, 171.6)", "s(-1023, 0)"}},
	{"lgamma(x)", []string{"u(-5, 12)", "rng.integers(1, 3) + s(-52, -1)", "u(-1e4, -5)", "p(-1074, 1014)"}},
	{"lgamma(x)", []string{ // around its negative zeros
		"-2.4570247382208006 + s(-52, -3)", "-2.7476826467274127 + s(-52, -3)",
		"(lambda n: math.copysign(u(0.9, 1.1), u(-1, 1)) / math.gamma(n + 1) - n)(rng.integers(4, 18))",
	}},
}

func model(call, ranges string) string {
	x, y, found := strings.Cut(ranges, "; ")
	if !found {
		y = "0"
	}
	return fmt.Sprintf("%sx = %s\n y = %s\n return x, y, math.%s", argumentMakers, x, y, call)
}

func TestMathsIsWithinTwoUlp(t *testing.T) {
	var questions [][]any
	for _, function := range functions {
		all := make(columns, 3)
		for _, ranges := range function.ranges {
			for output, values := range sample(t, model(function.call, ranges), *points) {
				all.Add(output, values)
			}
		}
		questions = append(questions, []any{function.call, all})
	}
	var answers []struct{ Ulp, X, Y float64 }
	askPython(t, "ulp.py", "mpmath", questions, &answers)
	for i, function := range functions {
		report, worst := t.Logf, answers[i]
		// Rounding alone costs nearly half an ulp, so less means a broken measurement.
		if worst.Ulp > 2 || worst.Ulp < 0.4 {
			report = t.Errorf
		}
		report("%s: %.2f ulp at %v, %v", function.call, worst.Ulp, worst.X, worst.Y)
	}
}

// The compiler drops work where it can bound an argument. Hiding the bounds must change no bit.
func TestShortcutsGiveTheSameBits(t *testing.T) {
	for _, name := range []string{"exp", "sin", "cos", "log", "erf"} {
		for _, ranges := range []string{"u(1e-9, 0.3464)", "u(1e-9, 0.7849)", "u(1, 699)"} {
			hidden := "x * (1 + 1e308 * (rng.random() * 1e9 % 1 > 1) * 1e308)"
			body := fmt.Sprintf("%sx = %s\n return math.%s(x), math.%[3]s(%s)", argumentMakers, ranges, name, hidden)
			if got := sample(t, body, 20_000); !slices.Equal(got[0], got[1]) {
				t.Errorf("%s differs on %s", name, ranges)
			}
		}
	}
}

// digest does not depend on the order in which samples end.
func digest(outputs ...[]float64) string {
	hash := sha256.New()
	for _, values := range outputs {
		_ = binary.Write(hash, binary.LittleEndian, slices.Sorted(slices.Values(values)))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

// Results are a promise: other bits, on any CPU, need a new numerics version.
func TestMathsBitsAreFixed(t *testing.T) {
	var all columns
	for _, function := range functions {
		for _, ranges := range function.ranges {
			all = append(all, sample(t, model(function.call, ranges), 200)[2])
		}
	}
	if got := digest(all...); got != "d772f86bb0e5eb25" {
		t.Errorf("the digest is %s", got)
	}
}
