package tally

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// checkRoot fails unless got is the float64 nearest to √square.
func checkRoot(t *testing.T, name string, got float64, square *big.Rat) {
	t.Helper()
	wide := new(big.Float).SetPrec(1000).SetRat(square)
	if want, _ := wide.Sqrt(wide).Float64(); got != want {
		t.Errorf("%s = %g, want %g", name, got, want)
	}
}

// The reference takes two passes in rational arithmetic, and so shares no formula with Summary.
func TestSummaryIsCorrectlyRounded(t *testing.T) {
	const n = 24
	for _, p := range slices.Concat(everyday, extreme) {
		t.Run(p.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(3, 4))
			for range 10 {
				values := p.sample(rng, n)
				mean, variance := new(big.Rat), new(big.Rat)
				for _, v := range values {
					mean.Add(mean, over(new(big.Rat).SetFloat64(v), n))
				}
				for _, v := range values {
					d := new(big.Rat).SetFloat64(v)
					d.Sub(d, mean)
					variance.Add(variance, over(d.Mul(d, d), n-1))
				}

				s := of(values...).Summary(0)
				if want, _ := mean.Float64(); s.Mean != want {
					t.Errorf("mean = %g, want %g", s.Mean, want)
				}
				checkRoot(t, "sd", s.SD, variance)
				checkRoot(t, "stderr", s.StdErr, over(variance, n))
			}
		})
	}
}

func TestRootsAtAndBesideATie(t *testing.T) {
	tie := new(big.Rat).Add(big.NewRat(1, 1), big.NewRat(1, 1<<53))
	square := new(big.Rat).Mul(tie, tie)
	if got, _ := sqrt(square).Float64(); got != 1 {
		t.Errorf("a tie rounds to %v, want the even neighbour", got)
	}
	square.Add(square, new(big.Rat).SetFloat64(1e-300))
	if got, _ := sqrt(square).Float64(); got != math.Nextafter(1, 2) {
		t.Errorf("just above a tie rounds to %v, want the upper neighbour", got)
	}
}

func TestAConstantHasNoSpread(t *testing.T) {
	const c = 0.2345
	want := Summary{N: 1e9, Mean: c, Min: c, Max: c, CI95: [2]float64{c, c}}
	if got := repeated(t, of(c), 1e9).Summary(0); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestALargeMeanDoesNotHideTheSpread(t *testing.T) {
	if s := of(1e12-1, 1e12, 1e12+1).Summary(0); s.Mean != 1e12 || s.SD != 1 {
		t.Errorf("mean %v and sd %v, want 1e12 and 1", s.Mean, s.SD)
	}
}

func TestFiveBillionTossesAreCounted(t *testing.T) {
	s := repeated(t, of(0, 1), 2.5e9).Summary(0)
	if s.N != 5_000_000_000 || s.Mean != 0.5 || math.Abs(s.StdErr-7.07e-6) > 0.005e-6 {
		t.Errorf("got %+v", s)
	}
}

func TestOneValueHasNoErrorBar(t *testing.T) {
	if s := of(4).Summary(0); s.Mean != 4 || !math.IsNaN(s.SD) || !math.IsNaN(s.StdErr) || !math.IsNaN(s.CI95[0]) {
		t.Errorf("got %+v", s)
	}
}

func TestIntervals(t *testing.T) {
	hits := func(k, n uint64) *Tally { return merged(t, repeated(t, of(1), k), repeated(t, of(0), n-k)) }
	for _, c := range []struct {
		name      string
		tally     *Tally
		low, high float64
		tolerance float64
	}{
		// The differences in Student's sleep data, as R's t.test gives them.
		{"Student", of(1.2, 2.4, 1.3, 1.3, 0, 1, 1.8, 0.8, 4.6, 1.4), 0.7001142, 2.4598858, 1e-7},
		// Newcombe (1998), "Two-sided confidence intervals for the single proportion", method 3.
		{"Wilson", hits(81, 263), 0.2553, 0.3662, 1e-4},
		{"Wilson, one hit", hits(1, 29), 0.0061, 0.1718, 1e-4},
		{"no hits", repeated(t, of(0), 1e6), 0, 3e-6, 0},
		{"no misses", repeated(t, of(1), 100), 0.97, 1, 0},
		{"between 0 and 1", of(0, 0.5, 1), 0.5 - 4.3026527*0.5/math.Sqrt(3), 0.5 + 4.3026527*0.5/math.Sqrt(3), 1e-7},
	} {
		if got := c.tally.Summary(0).CI95; !(math.Abs(got[0]-c.low) <= c.tolerance && math.Abs(got[1]-c.high) <= c.tolerance) {
			t.Errorf("%s: got %v, want [%v %v]", c.name, got, c.low, c.high)
		}
	}
}

// Integrating the density of t up to the quantile must leave 2.5% in the tail.
func TestStudentQuantiles(t *testing.T) {
	for degrees := uint64(1); degrees < 1e5; degrees += 1 + degrees/25 {
		v := float64(degrees)
		above, _ := math.Lgamma((v + 1) / 2)
		below, _ := math.Lgamma(v / 2)
		density := func(x float64) float64 {
			return math.Exp(above-below-(v+1)/2*math.Log1p(x*x/v)) / math.Sqrt(v*math.Pi)
		}
		const steps = 1000
		h, area := Student95(degrees)/steps, 0.0
		for i := range steps {
			x := float64(i) * h
			area += h / 6 * (density(x) + 4*density(x+h/2) + density(x+h))
		}
		if math.Abs(area-0.475) > 1e-9 {
			t.Errorf("%d degrees of freedom: the tail is %v", degrees, 0.5-area)
		}
	}
}
