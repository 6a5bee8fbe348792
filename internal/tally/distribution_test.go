package tally

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func sketchOf(values ...float64) *Tally {
	acc := NewAccumulator(1)
	acc.Sketch(1)
	acc.Add(0, values)
	return acc.Take()
}

func distributionOf(values ...float64) Distribution { return sketchOf(values...).Distributions()[0] }

// The reference finds the level by trying each in turn on the sorted values.
func sketchBySorting(values []float64) (s sketch) {
	sorted := slices.Sorted(slices.Values(values))
	for level := 0; s == nil || len(s) > sketchLimit(1); level++ {
		s = s[:0]
		for _, x := range sorted {
			if k := keyOf(x); len(s) > 0 && s[len(s)-1].low>>level == k>>level {
				s[len(s)-1].high = k
				s[len(s)-1].count++
			} else {
				s = append(s, bin{k, k, 1})
			}
		}
	}
	return s
}

func TestSketchesDependOnTheValuesAlone(t *testing.T) {
	acc := NewAccumulator(1)
	acc.Sketch(1)
	for _, p := range slices.Concat(everyday, extreme) {
		rng := rand.New(rand.NewPCG(1, 2))
		values := p.sample(rng, 20_000)
		whole := decoded(t, sketchOf(values...))
		d := whole.Distributions()[0]
		if !slices.Equal(d.bins, sketchBySorting(values)) {
			t.Errorf("%s: the sketch is not that of the sorted values", p.name)
		}
		for _, bars := range [][]Bar{d.Histogram(), d.LogHistogram()} {
			checkBars(t, p.name, bars, values)
		}

		var parts *Tally
		for len(values) > 0 {
			cut := max(len(values)-1-rng.IntN(1<<(8+rng.IntN(8))), 0)
			acc.Add(0, values[cut:])
			parts, values = merged(t, decoded(t, acc.Take()), parts), values[:cut]
		}
		if !parts.Equal(whole) {
			t.Errorf("%s: merged parts differ from the whole", p.name)
		}
	}
}

func checkBars(t *testing.T, name string, bars []Bar, values []float64) {
	t.Helper()
	total := uint64(0)
	for _, bar := range bars {
		var want uint64
		for _, x := range values {
			if bar.Low <= x && x < bar.High || x == bar.Low {
				want++
			}
		}
		if total += bar.Count; bar.Count != want {
			t.Errorf("%s: %+v should count %d", name, bar, want)
		}
	}
	if total != uint64(len(values)) || len(bars) > maxBars+2 {
		t.Errorf("%s: %d bars count %d of %d values", name, len(bars), total, len(values))
	}
}

func TestFewDistinctValuesAreExact(t *testing.T) {
	// numpy.quantile([1, 2, 3, 4, 10], p)
	for p, want := range map[float64]float64{0.25: 2, 0.5: 3, 0.875: 7} {
		if got := distributionOf(10, 1, 3, 2, 4).Quantile(p).Value; got != want {
			t.Errorf("quantile %v is %v, want %v", p, got, want)
		}
	}
	d := repeated(t, sketchOf(1e9-1, 1e9+1), 2.5e9).Distributions()[0]
	if got, want := d.Quantile(0.25), (Estimate{1e9 - 1, [2]float64{1e9 - 1, 1e9 - 1}}); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := d.TailMean(0.75).Value; got != 1e9+1 {
		t.Errorf("the tail mean is %v", got)
	}
	if got, want := d.Histogram(), []Bar{{1e9 - 1, 1e9 - 1, 2.5e9}, {1e9 + 1, 1e9 + 1, 2.5e9}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAnUnseenTailHasNoBound(t *testing.T) {
	d := distributionOf(population{draw: (*rand.Rand).Float64}.sample(rand.New(rand.NewPCG(1, 2)), 100)...)
	if q := d.Quantile(0.995); math.IsInf(q.CI95[0], 0) || !math.IsInf(q.CI95[1], 1) || !math.IsInf(d.TailMean(0.995).CI95[1], 1) {
		t.Errorf("100 samples give %v", q)
	}
}

// An exponential's quantile is −ln(1 − p), and its upper tail mean is one more.
func TestIntervalsCoverTheTruth(t *testing.T) {
	const runs = 300
	rng := rand.New(rand.NewPCG(3, 4))
	var covered [4]int
	for range runs {
		d := distributionOf(population{draw: (*rand.Rand).ExpFloat64}.sample(rng, 3000)...)
		for i, c := range []struct {
			got  Estimate
			want float64
		}{
			{d.Quantile(0.5), math.Ln2}, {d.Quantile(0.95), math.Log(20)},
			{d.TailMean(0.95), 1 + math.Log(20)}, {d.TailMean(0.1), 1 + 9*math.Log(0.9)},
		} {
			if c.got.CI95[0] <= c.want && c.want <= c.got.CI95[1] {
				covered[i]++
			}
		}
	}
	if slices.Min(covered[:]) < runs*91/100 || slices.Max(covered[:]) > runs*99/100 {
		t.Errorf("of %d intervals, %v cover the truth", runs, covered)
	}
}

func TestASketchIsDroppedIfOnlyOneSideHasIt(t *testing.T) {
	if !merged(t, sketchOf(1), of(2)).Equal(of(1, 2)) || !merged(t, of(2), sketchOf(1)).Equal(of(1, 2)) {
		t.Error("the sums do not survive")
	}
}

func TestCorrelationIsExactBesideALargeMean(t *testing.T) {
	acc := NewAccumulator(4)
	for _, pair := range [][2]float64{{1, 1}, {2, 3}, {3, 2}} { // their correlation is 1/2
		x, y := 1e12+pair[0], 1e13-pair[1]
		rounded, residue := SplitProduct(x, y)
		for output, value := range []float64{x, y, rounded, residue} {
			acc.Add(output, []float64{value})
		}
	}
	if got := acc.Take().Columns().Correlation(0, 1, 2); got != -0.5 {
		t.Errorf("got %v, want -0.5", got)
	}
}

func BenchmarkSketch(b *testing.B) {
	values := ordinary[0].sample(rand.New(rand.NewPCG(1, 2)), 1<<20)
	acc := NewAccumulator(1)
	acc.Sketch(1)
	for b.Loop() {
		acc.Add(0, values)
		acc.Take()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(values)), "ns/value")
}
