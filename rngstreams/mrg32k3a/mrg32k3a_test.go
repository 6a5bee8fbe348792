package mrg32k3a

import (
	"math"
	"testing"

	"github.com/montemesh/montemesh/rngstreams/internal/answers"
)

// The answers are those of L'Ecuyer's RngStreams in C++, and with SetSeed, of R 4.2.2.
func TestStreamsMatchRngStreamsAndR(t *testing.T) {
	for i, c := range answers.Load[struct {
		Seed, State       Seed
		SetSeed           *int32
		Stream, Substream uint64
		Floats            [3]float64
		UpTo1000          []int32
		Fine, Normals     []float64
	}](t, "answers.json") {
		if c.SetSeed != nil {
			c.Seed = SeedOfR(*c.SetSeed)
		}
		start, err := c.Seed.Advanced(c.Stream, c.Substream).Stream()
		if err != nil || start.State() != c.State {
			t.Fatalf("case %d starts at %v; error %v", i, start, err)
		}
		floats, ints, fine, normals := *start, *start, *start, *start
		if got := answers.Landmarks(floats.Float64); got != c.Floats {
			t.Errorf("case %d: floats are %v", i, got)
		}
		for j, want := range c.UpTo1000 {
			if ints.Between(1, 1000) != want || fine.FineFloat64() != c.Fine[j] {
				t.Errorf("case %d: integer or fine float %d differs", i, j)
			}
		}
		for _, want := range c.Normals {
			if got := normals.NormalOfR(); math.Abs(got/want-1) > 1e-14 {
				t.Errorf("case %d: got the normal %v, want %v", i, got, want)
			}
		}
	}
}

func TestBrokenSeedsAreRefused(t *testing.T) {
	for _, seed := range []Seed{{0, 0, 0, 1, 1, 1}, {1, 1, 1}, {m1, 1, 1, 1, 1, 1}, {1, 1, 1, 1, 1, m2}} {
		if _, err := seed.Stream(); err == nil {
			t.Errorf("%v was accepted", seed)
		}
	}
}
