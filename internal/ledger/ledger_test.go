package ledger

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/montemesh/montemesh/internal/tally"
)

// tallyOf gives every stride-th sample its own number as a value, and skips the others.
func tallyOf(r Range, stride uint64) *tally.Tally {
	var values []float64
	for i := (r.First + stride - 1) / stride * stride; i < r.End; i += stride {
		values = append(values, float64(i))
	}
	a := tally.NewAccumulator(1)
	a.Add(0, values)
	a.Skip(0, r.Len()-uint64(len(values)))
	return a.Take()
}

func add(t testing.TB, l *Ledger, r Range, stride uint64, author string) uint64 {
	t.Helper()
	added, err := l.Add(Part{r, tallyOf(r, stride)}.By(author))
	if err != nil {
		t.Fatal(err)
	}
	return added
}

// fill adds r in leaves of at most grain samples, by authors that take turns of so many leaves.
func fill(t testing.TB, l *Ledger, r Range, grain uint64, turn int, authors ...string) {
	t.Helper()
	for i := 0; !r.Empty(); i++ {
		span := r.LeadingSpan(grain)
		add(t, l, span, 1, authors[i/turn%len(authors)])
		r.First = span.End
	}
}

func rangesWhere(done []bool, want bool) (set Set) {
	for i := 0; i < len(done); i++ {
		first := i
		for i < len(done) && done[i] == want {
			i++
		}
		if i > first {
			set = append(set, Range{uint64(first), uint64(i)})
		}
	}
	return set
}

// Overlapping adds and removals, in any order, leave what a plain array of samples would hold.
func TestLedgerMatchesAnArray(t *testing.T) {
	const size = 128
	for seed := range uint64(200) {
		rng := rand.New(rand.NewPCG(seed, 0))
		l, done := New(), make([]bool, size)
		for range 60 {
			author := fmt.Sprint(rng.IntN(4))
			if rng.IntN(10) == 0 {
				lost := l.Authors()[author]
				removed := l.RemoveAuthor(author)
				if removed.Len() != lost || l.Authors()[author] != 0 {
					t.Fatalf("seed %d: removed %v of an author's %d samples", seed, removed, lost)
				}
				for _, r := range removed {
					clear(done[r.First:r.End])
				}
			} else {
				span := Range{rng.Uint64N(size), size}.LeadingSpan(1 + rng.Uint64N(32))
				want := rangesWhere(done[span.First:span.End], false).Len()
				if added := add(t, l, span, 1, author); added != want {
					t.Fatalf("seed %d: %v added %d samples, want %d", seed, span, added, want)
				}
				copy(done[span.First:], slices.Repeat([]bool{true}, int(span.Len())))
			}

			var total *tally.Tally
			for _, r := range rangesWhere(done, true) {
				total = merge(total, tallyOf(r, 1))
			}
			probe := Range{rng.Uint64N(size), rng.Uint64N(size + 1)}
			missing := rangesWhere(done, false).Inside(probe)
			if !slices.Equal(l.Ranges(), rangesWhere(done, true)) || !l.Total().Equal(total) ||
				!slices.Equal(l.Missing(probe), missing) || l.Count(probe) != probe.Len()-missing.Len() {
				t.Fatalf("seed %d: the ledger holds %v, want %v", seed, l.Ranges(), rangesWhere(done, true))
			}
		}
	}
}

func TestSetMatchesAnArray(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	var set Set
	in := make([]bool, 64)
	for range 5000 {
		first := rng.Uint64N(56)
		r, adding := Range{first, first + rng.Uint64N(9)}, rng.IntN(2) == 0
		if want := !slices.Contains(in[r.First:r.End], false); !r.Empty() && set.Contains(r) != want {
			t.Fatalf("%v contains %v: want %v", set, r, want)
		}
		if adding {
			set.Add(r)
		} else {
			set.Remove(r)
		}
		copy(in[first:], slices.Repeat([]bool{adding}, int(r.Len())))
		if !slices.Equal(set, rangesWhere(in, true)) {
			t.Fatalf("got %v, want %v", set, rangesWhere(in, true))
		}
	}
}

func TestAddRefusesImpossibleParts(t *testing.T) {
	twoOutputs := tally.NewAccumulator(2)
	twoOutputs.Skip(0, 4)
	twoOutputs.Skip(1, 4)
	l := New()
	add(t, l, Range{0, 4}, 1, "a")
	for name, part := range map[string]Part{
		"unaligned":     {Range{6, 10}, tallyOf(Range{6, 10}, 1)},
		"odd length":    {Range{8, 11}, tallyOf(Range{8, 11}, 1)},
		"empty":         {Range{8, 8}, nil},
		"past the end":  {Range{Limit, Limit + 4}, tallyOf(Range{0, 4}, 1)},
		"miscounted":    {Range{8, 12}, tallyOf(Range{8, 10}, 1)},
		"another shape": {Range{8, 12}, twoOutputs.Take()},
	} {
		if _, err := l.Add(part.By("b")); err == nil || l.Samples() != 4 {
			t.Errorf("%s: got %v and %d samples", name, err, l.Samples())
		}
	}
}

// Two leads cut the same samples differently, and each has some that the other lacks.
func TestOverlappingLedgersMerge(t *testing.T) {
	a, b := New(), New()
	fill(t, a, Range{0, 700}, 64, 1, "a")
	fill(t, b, Range{333, 1000}, 16, 1, "b")
	for leaf := range b.Leaves(All) {
		if _, err := a.Add(leaf); err != nil {
			t.Fatal(err)
		}
	}
	if !a.Total().Equal(tallyOf(Range{0, 1000}, 1)) {
		t.Fatalf("got %v", a.Ranges())
	}
	if !a.Sum(Range{0, 100}).Equal(tallyOf(Range{0, 64}, 1)) || !a.Sum(Range{1, 64}).Equal(nil) {
		t.Error("a sum has a leaf that is not wholly inside its range")
	}
}

// Coarsening keeps the total and the credit, and keeps authors apart while it can.
func TestCoarsening(t *testing.T) {
	const samples = 1 << 15
	l := New()
	fill(t, l, Range{0, samples}, 1, 16, "a", "b", "c", "d")
	leaves := len(slices.Collect(l.Leaves(All)))
	if leaves > budget/leastWeight || leaves < budget/leastWeight/4 {
		t.Errorf("%d leaves are left", leaves)
	}
	want := map[string]uint64{"a": samples / 4, "b": samples / 4, "c": samples / 4, "d": samples / 4}
	if !l.Total().Equal(tallyOf(Range{0, samples}, 1)) || !maps.Equal(l.Authors(), want) {
		t.Errorf("the total has changed, or the authors: %v", l.Authors())
	}
	if lost := l.RemoveAuthor("b").Len(); lost != samples/4 {
		t.Errorf("removing a quarter of the work lost %d of %d samples", lost, samples)
	}
}
