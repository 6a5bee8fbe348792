package rngstreams

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// A ziggurat is what the tests need to know of one, folded onto the positive half.
type ziggurat struct {
	name     string
	edges    *[Layers + 1]float64
	density  func(float64) float64 // 1 at the mode
	tailArea func(float64) float64
	draw     func(key *Key, sample, k uint64) float64
	point    func(bits uint64) (float64, bool)
	complete func(*retryStream, uint64) float64
}

var ziggurats = []ziggurat{{
	"normal", NormalLayers(),
	func(x float64) float64 { return math.Exp(-x * x / 2) },
	func(x float64) float64 { return math.Sqrt(math.Pi/2) * math.Erfc(x/math.Sqrt2) },
	(*Key).Normal, normalPoint, (*retryStream).normal,
}, {
	"exponential", ExponentialLayers(),
	func(x float64) float64 { return math.Exp(-x) },
	func(x float64) float64 { return math.Exp(-x) },
	(*Key).Exponential, exponentialPoint, (*retryStream).exponential,
}}

// checkUniform tests by chi-square that next gives uniforms on [0, 1].
func checkUniform(t *testing.T, name string, draws int, next func(k uint64) float64) {
	t.Helper()
	var bins [1000]float64
	for k := range draws {
		bins[min(int(next(uint64(k))*float64(len(bins))), len(bins)-1)]++
	}
	expected, statistic := float64(draws)/float64(len(bins)), 0.0
	for _, n := range bins {
		statistic += (n - expected) * (n - expected) / expected
	}
	if p := (distuv.ChiSquared{K: float64(len(bins) - 1)}).Survival(statistic); p < 1e-4 {
		t.Errorf("%s: chi-square %.0f, p = %.2g", name, statistic, p)
	}
}

func TestLayersHaveEqualAreas(t *testing.T) {
	for _, z := range ziggurats {
		start := z.edges[1]
		want := start*z.density(start) + z.tailArea(start)
		for i := range Layers {
			area := z.edges[0] * z.density(start)
			if i > 0 {
				area = z.edges[i] * (z.density(z.edges[i+1]) - z.density(z.edges[i]))
			}
			if math.Abs(area/want-1) > 1e-12 {
				t.Errorf("%s: layer %d has area %v, want %v", z.name, i, area, want)
			}
		}
	}
}

func TestDrawsFollowTheirDistributions(t *testing.T) {
	key := NewKey(1, 0)
	for _, z := range ziggurats {
		checkUniform(t, z.name, 4_000_000, func(k uint64) float64 {
			return z.tailArea(math.Abs(z.draw(&key, k%7, k))) / z.tailArea(0)
		})
	}
	checkUniform(t, "signed normal", 1_000_000, func(k uint64) float64 { return distuv.UnitNormal.CDF(key.Normal(k, 0)) })
}

// Tails are too rare for the test above to see their shape, so force the first bits into them.
func TestTailsFollowTheirDistributions(t *testing.T) {
	key := NewKey(2, 0)
	for _, z := range ziggurats {
		checkUniform(t, z.name, 500_000, func(k uint64) float64 {
			retries := key.retries(0, k)
			return z.tailArea(z.complete(&retries, math.MaxUint64&^(Layers-1))) / z.tailArea(z.edges[1])
		})
	}
}

// A point in a wedge must be kept exactly when the height drawn for it is under the density.
func TestWedgesKeepThePointsUnderTheDensity(t *testing.T) {
	key := NewKey(3, 0)
	for _, z := range ziggurats {
		for k, wedges := uint64(0), 0; wedges < 20_000; k++ {
			bits := key.Bits(0, k)
			x, inside := z.point(bits)
			if inside || bits%Layers == 0 {
				continue
			}
			wedges++
			retries := key.retries(0, k)
			height, _ := retries.next()
			bottom, top := z.density(z.edges[bits%Layers]), z.density(z.edges[bits%Layers+1])
			want := bottom+Uniform(height)*(top-bottom) < z.density(x)
			if kept := z.draw(&key, 0, k) == x; kept != want {
				t.Fatalf("%s: draw %d at %v: kept is %v", z.name, k, x, kept)
			}
		}
	}
}

func BenchmarkRejectedDraw(b *testing.B) {
	key := NewKey(1, 0)
	for _, z := range ziggurats {
		var rejected []uint64
		for k := uint64(0); len(rejected) < 1<<16; k++ {
			if _, inside := z.point(key.Bits(0, k)); !inside {
				rejected = append(rejected, k)
			}
		}
		b.Run(z.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				z.draw(&key, 0, rejected[i%len(rejected)])
			}
		})
	}
}
