package tally

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

// of returns the tally of one output with these values.
func of(values ...float64) *Tally {
	acc := NewAccumulator(1)
	acc.Add(0, values)
	return acc.Take()
}

func merged(t testing.TB, a, b *Tally) *Tally {
	t.Helper()
	sum, err := Merge(a, b)
	if err != nil {
		t.Fatal(err)
	}
	return sum
}

// repeated returns the tally of n copies of one.
func repeated(t testing.TB, one *Tally, n uint64) *Tally {
	t.Helper()
	var total *Tally
	for ; n > 1; n /= 2 {
		if n%2 == 1 {
			total = merged(t, total, one)
		}
		one = merged(t, one, one)
	}
	return merged(t, total, one)
}

// A population is a kind of output.
type population struct {
	name string
	draw func(*rand.Rand) float64
}

func (p population) sample(rng *rand.Rand, n int) []float64 {
	values := make([]float64, n)
	for i := range values {
		values[i] = p.draw(rng)
	}
	return values
}

// binades draws values of either sign with full mantissas, from 2^low up to 2^(low+span).
func binades(low, span int) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 {
		return math.Ldexp(math.Float64frombits(r.Uint64()&^(0x7ff<<52)|1023<<52), low+r.IntN(span))
	}
}

func oneOf(values ...float64) func(*rand.Rand) float64 {
	return func(r *rand.Rand) float64 { return values[r.IntN(len(values))] }
}

var everyday = []population{
	{"payoff", func(r *rand.Rand) float64 { return 0.95 * max(100*math.Exp(0.03+0.2*r.NormFloat64())-100, 0) }},
	{"coin", oneOf(0, 1)},
	{"small integers", func(r *rand.Rand) float64 { return float64(r.IntN(1000)) }},
	{"large integers", func(r *rand.Rand) float64 { return float64(r.IntN(1e9)) }},
	{"normal", (*rand.Rand).NormFloat64},
	{"40 binades", binades(-20, 40)},
	{"rare tiny values", func(r *rand.Rand) float64 { return math.Pow(r.Float64(), 8) }},
	{"100 binades", binades(-50, 100)},
	{"every binade", binades(-1074, 2098)},
}

var extreme = []population{
	{"near 1e200", func(r *rand.Rand) float64 { return 1e200 * r.NormFloat64() }},
	{"near 1e-200", func(r *rand.Rand) float64 { return 1e-200 * r.NormFloat64() }},
	{"subnormal", binades(-1074, 52)},
	{"around the least normal", binades(-1040, 50)},
	{"top binades", binades(1004, 20)},
	{"limits", oneOf(math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, 0)},
	{"greatest", oneOf(math.MaxFloat64)},
	{"least", oneOf(math.SmallestNonzeroFloat64, 0)},
	{"zeros", oneOf(0, math.Copysign(0, -1))},
	{"1e12 ± 1", oneOf(1e12-1, 1e12+1)},
}

func exactSums(values []float64) (sum, squares *big.Rat) {
	// Floats this wide never round, and are much quicker than fractions.
	const precision = 4400
	s, q := new(big.Float).SetPrec(precision), new(big.Float).SetPrec(precision)
	square := new(big.Float).SetPrec(precision)
	for _, v := range values {
		x := big.NewFloat(v)
		s.Add(s, x)
		q.Add(q, square.Mul(x, x))
	}
	sum, _ = s.Rat(nil)
	squares, _ = q.Rat(nil)
	return sum, squares
}

func tailBySorting(values []float64) tail {
	var binades []int
	for _, x := range values {
		if x != 0 {
			binades = append(binades, binade(x))
		}
	}
	slices.Sort(binades)
	var want tail
	for _, b := range binades[max(len(binades)-tailValues, 0):] {
		if want.top = binades[len(binades)-1]; want.top-b < tailBinades {
			want.counts[want.top-b]++
		}
	}
	return want
}

// checkExact fails unless got is the tally of values.
func checkExact(t *testing.T, got *Tally, values []float64) {
	t.Helper()
	var m moments
	r := got.open()
	r.moments(&m)
	if m.n != uint64(len(values)) || m.min != slices.Min(values) || m.max != slices.Max(values) {
		t.Fatalf("n, min, max = %d, %g, %g; want %d, %g, %g", m.n, m.min, m.max, len(values), slices.Min(values), slices.Max(values))
	}
	if want := tailBySorting(values); m.tail != want {
		t.Fatalf("the tail is %v, want %v", m.tail, want)
	}
	sum, squares := exactSums(values)
	if m.sum.rat().Cmp(sum) != 0 {
		t.Fatalf("the sum of %d values is not exact", len(values))
	}
	if m.squares.rat().Cmp(squares) != 0 {
		t.Fatalf("the sum of %d squares is not exact", len(values))
	}
}

// However a set of values is ordered, cut and merged, its tally is exact and has the same bytes.
func TestTallyDependsOnTheValuesAlone(t *testing.T) {
	for _, p := range slices.Concat(everyday, extreme) {
		t.Run(p.name, func(t *testing.T) {
			rng := rand.New(rand.NewPCG(1, 2))
			values := p.sample(rng, 3000)
			whole := of(values...)
			checkExact(t, whole, values)

			rng.Shuffle(len(values), func(i, j int) { values[i], values[j] = values[j], values[i] })
			acc := NewAccumulator(1)
			var parts []*Tally
			for len(values) > 0 {
				n := min(len(values), 1+rng.IntN(1<<rng.IntN(11)))
				acc.Add(0, values[:n])
				if values = values[n:]; len(values) == 0 || rng.IntN(2) == 0 {
					parts = append(parts, decoded(t, acc.Take()))
				}
			}
			for len(parts) > 1 {
				i := 1 + rng.IntN(len(parts)-1)
				parts[i] = decoded(t, merged(t, parts[0], parts[i]))
				parts = parts[1:]
			}
			if !parts[0].Equal(whole) || parts[0].Digest() != whole.Digest() {
				t.Errorf("merged parts give %+v, the whole %+v", parts[0].Summary(0), whole.Summary(0))
			}
		})
	}
}

func TestOneBitChangesTheDigest(t *testing.T) {
	a, b := of(-1e300, 1e-300, 1e300), of(-1e300, math.Nextafter(1e-300, 1), 1e300)
	if a.Equal(b) || a.Digest() == b.Digest() {
		t.Error("different values have the same tally")
	}
}

func TestOutputsAndSkipsAreKeptApart(t *testing.T) {
	acc := NewAccumulator(2)
	acc.Add(0, []float64{1, 3})
	acc.Skip(1, 2)
	first := acc.Take()
	acc.Skip(0, 1)
	acc.Add(1, []float64{-7})
	second := acc.Take()

	for _, both := range []*Tally{merged(t, first, second), merged(t, second, first)} {
		if both.Samples() != 3 || both.Outputs() != 2 {
			t.Fatalf("%d samples of %d outputs, want 3 of 2", both.Samples(), both.Outputs())
		}
		if s := both.Summary(0); s.N != 2 || s.Skipped != 1 || s.Mean != 2 || s.Min != 1 || s.Max != 3 {
			t.Errorf("output 0: %+v", s)
		}
		if s := both.Summary(1); s.N != 1 || s.Skipped != 2 || s.Mean != -7 || s.Min != -7 || s.Max != -7 {
			t.Errorf("output 1: %+v", s)
		}
	}
}

func TestNilIsTheEmptyTally(t *testing.T) {
	var empty *Tally
	acc := NewAccumulator(3)
	acc.Add(1, []float64{5})
	acc.Reset()
	for _, other := range []*Tally{acc.Take(), decoded(t, empty), new(Tally)} {
		if !other.Equal(empty) || other.Samples() != 0 || other.Summary(0).N != 0 {
			t.Errorf("%v is not empty", other)
		}
		if one := of(1); !merged(t, one, other).Equal(one) || !merged(t, other, one).Equal(one) {
			t.Error("merging the empty tally changed a tally")
		}
	}
}

func TestMergeRefusesWhatCannotBeOneTally(t *testing.T) {
	acc := NewAccumulator(2)
	acc.Skip(0, 1)
	acc.Skip(1, 1)
	if _, err := Merge(of(1), acc.Take()); err == nil {
		t.Error("merged one output with two")
	}
	full := decoded(t, repeated(t, of(-math.MaxFloat64), MaxSamples))
	if _, err := Merge(full, of(1)); err == nil {
		t.Error("merged more than MaxSamples")
	}
}

func BenchmarkAdd(b *testing.B) {
	const block, blocks = 512, 64
	for _, p := range everyday {
		b.Run(p.name, func(b *testing.B) {
			values := p.sample(rand.New(rand.NewPCG(1, 2)), block*blocks)
			acc := NewAccumulator(1)
			for i := 0; b.Loop(); i++ {
				acc.Add(0, values[i%blocks*block:][:block])
				if i%2048 == 0 { // a packet of a million samples
					acc.Take()
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*block), "ns/value")
		})
	}
}

// Each of these steps happens once for a packet, and a packet may be a single sample.
func BenchmarkPacket(b *testing.B) {
	acc, value := NewAccumulator(1), []float64{math.Pi}
	one, many := of(value...), of(everyday[0].sample(rand.New(rand.NewPCG(1, 2)), 1000)...)
	for _, step := range []struct {
		name string
		do   func()
	}{
		{"take", func() { acc.Add(0, value); acc.Take() }},
		{"merge", func() { _, _ = Merge(many, one) }},
		{"decode", func() { _, _ = Decode(one.bytes()) }},
		{"digest", func() { one.Digest() }},
		{"summary", func() { many.Summary(0) }},
	} {
		b.Run(step.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step.do()
			}
		})
	}
}
