package tally

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

var rateRuns = flag.Int("rates", 0, "also print how often each population is warned about, over this many runs of each size")

func pareto(alpha float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return math.Exp(r.ExpFloat64() / alpha) }
}

// integral25 is bounded, but as skewed as any ordinary model: its sd is some 15 times its mean.
func integral25(r *rand.Rand) float64 {
	x1, x2, x3, x4 := r.Float64(), r.Float64(), r.Float64(), r.Float64()
	exponent, product := 2*x1*x3, 4*x1*x3*x3/((1+x2+x4)*(1+x2+x4))
	for range 16 {
		exponent += r.Float64()
	}
	for range 5 {
		product *= r.Float64()
	}
	return product * math.Exp(exponent)
}

var (
	ordinary = []population{
		{"normal", (*rand.Rand).NormFloat64},
		{"exponential", (*rand.Rand).ExpFloat64},
		{"payoff", everyday[0].draw},
		{"coin", oneOf(0, 1)},
	}
	skewed = []population{
		{"lognormal", func(r *rand.Rand) float64 { return math.Exp(r.NormFloat64()) }},
		{"payoff with 1% hits", func(r *rand.Rand) float64 { return max(r.NormFloat64()-2.326, 0) }},
		{"Pareto 3", pareto(3)},
		{"integral25", integral25},
	}
	borderline = []population{{"Pareto 2", pareto(2)}, {"Pareto 1.8", pareto(1.8)}}
	wild       = []population{
		{"Pareto 1.5", pareto(1.5)},
		{"1/U", pareto(1)},
		{"1/U³", pareto(1.0 / 3)},
		{"Cauchy", func(r *rand.Rand) float64 { return r.NormFloat64() / r.NormFloat64() }},
	}
)

// warningRate returns the percentage of runs of n samples that get a warning.
func warningRate(p population, n, runs int) float64 {
	rng, warned := rand.New(rand.NewPCG(9, uint64(n))), 0
	for range runs {
		if of(p.sample(rng, n)...).Summary(0).Doubt != "" {
			warned++
		}
	}
	return 100 * float64(warned) / float64(runs)
}

func TestWarningRates(t *testing.T) {
	for _, n := range []int{10, 100, 1000, 10_000} {
		for _, p := range ordinary {
			if rate := warningRate(p, n, 100); rate > 3 {
				t.Errorf("%s: %v%% of runs of %d samples are warned about", p.name, rate, n)
			}
		}
	}
	for _, p := range wild {
		if rate := warningRate(p, 10_000, 100); rate < 95 {
			t.Errorf("%s: only %v%% of runs are warned about", p.name, rate)
		}
	}

	if *rateRuns > 0 {
		for _, group := range [][]population{ordinary, skewed, borderline, wild} {
			for _, p := range group {
				fmt.Printf("| %s |", p.name)
				for n := 100; n <= 1e6; n *= 10 {
					fmt.Printf(" %.3g |", warningRate(p, n, *rateRuns))
				}
				fmt.Println()
			}
		}
	}
}

func TestWarningsSayWhatWasSeen(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	zeros := repeated(t, of(0), 1e6)
	skipped := NewAccumulator(1)
	skipped.Skip(0, 5)
	for _, c := range []struct {
		tally *Tally
		want  string
	}{
		{repeated(t, of(0.2345), 1e6), ""},
		{repeated(t, of(1), 1e6), ""},
		{merged(t, zeros, repeated(t, of(1), fewHits)), ""},
		{of(0), ""},
		{skipped.Take(), "every sample was skipped"},
		{zeros, "no hits in 1000000 samples, so the mean is not known to be 0: the chance of a hit may be up to 3e-06"},
		{merged(t, zeros, of(1, 1, 1)), "the estimate hangs on only 3 of 1000003 samples"},
		{merged(t, repeated(t, of(1e12-1, 1e12+1), 500), of(1e12-100)), "one sample (1e+12) makes up 91% of the variance"},
		{of(wild[0].sample(rng, 1e5)...), "the variance looks infinite"},
	} {
		got := c.tally.Summary(0).Doubt
		if !strings.HasPrefix(got, c.want) || c.want == "" && got != "" {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
