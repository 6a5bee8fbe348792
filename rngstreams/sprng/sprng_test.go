package sprng

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/montemesh/montemesh/rngstreams/internal/answers"
)

type output struct {
	Ints   [3]uint64
	Floats [3]float64
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func clone(t *testing.T, s *Stream) *Stream {
	t.Helper()
	var twin Stream
	if err := twin.UnmarshalBinary(must(s.MarshalBinary())); err != nil {
		t.Fatal(err)
	}
	return &twin
}

// The answers are those of SPRNG 2.0a, built for amd64.
func TestStreamsMatchSPRNG(t *testing.T) {
	for _, c := range answers.Load[struct {
		Family              Family
		Seed, Stream, Total uint64
		Param               int
		output
		Spawns []struct {
			Parent, Prefix string
			Count          int
		}
		Children map[string]output
	}](t, "answers.json") {
		streams := map[string]*Stream{"root": must(New(c.Family, c.Seed, c.Stream, c.Total, c.Param))}
		if c.Children == nil {
			c.Children = map[string]output{"root": c.output}
		}
		spawned := map[string]bool{}
		for _, spawn := range c.Spawns {
			for i, child := range must(streams[spawn.Parent].Spawn(spawn.Count)) {
				name := fmt.Sprint(spawn.Prefix, i)
				streams[name] = child
				if c.Family == PMLCG && spawned[spawn.Parent] {
					delete(c.Children, name) // SPRNG repeats earlier streams here
				}
			}
			spawned[spawn.Parent] = true
		}
		for name, want := range c.Children {
			twin := clone(t, streams[name])
			if got := (output{answers.Landmarks(streams[name].Int), answers.Landmarks(twin.Float64)}); got != want {
				t.Errorf("%v, stream %d of %d, param %d, %s: got %v, want %v", c.Family, c.Stream, c.Total, c.Param, name, got, want)
			}
		}
	}
}

// Streams spawn at random, through pack and unpack, until their family has no more.
func TestSpawningNeverRepeatsAStream(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for family := range Families {
		var streams []*Stream
		for i := range uint64(3) {
			streams = append(streams, must(New(family, 7, i, 3, 0)))
		}
		for range 40 {
			i := r.IntN(len(streams))
			streams[i] = clone(t, streams[i])
			children, _ := streams[i].Spawn(1 + r.IntN(3))
			streams = append(streams, children...)
		}
		starts := map[uint64]bool{}
		for _, stream := range streams {
			starts[stream.Uint64()] = true
		}
		if len(starts) < len(streams) || len(streams) < 40 {
			t.Errorf("%v: %d different streams among %d", family, len(starts), len(streams))
		}
	}
}

func TestSpawningStopsWhenNumbersRunOut(t *testing.T) {
	for _, family := range []Family{LCG, MLFG} {
		stream := must(New(family, 7, 0, 1, 0))
		for spawns := 0; ; spawns++ {
			if _, err := stream.Spawn(1); err != nil {
				break
			}
			if spawns > maxNumberBits {
				t.Fatalf("%v spawns without end", family)
			}
		}
		if clone(t, stream).Int() != stream.Int() {
			t.Errorf("%v: the failed spawn broke the parent", family)
		}
	}
}

func TestArgumentsThatWouldRepeatAStreamAreRefused(t *testing.T) {
	for name, c := range map[string]struct {
		family              Family
		seed, stream, total uint64
		param               int
	}{
		"family": {Families, 1, 0, 1, 0},
		"seed":   {LFG, 1 << 31, 0, 1, 0},
		"stream": {LFG, 1, 4, 4, 0},
		"prime":  {LCG, 1, 779157, MaxTotal, 0},
		"param":  {LCG64, 1, 0, 1, 3},
	} {
		if _, err := New(c.family, c.seed, c.stream, c.total, c.param); err == nil {
			t.Errorf("a bad %s was accepted", name)
		}
	}
}

func TestKernelsMatchTheirPortableTwins(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for _, l := range lagTable {
		start := make([]pair, l.long)
		for i := range start {
			start[i] = pair{r.Uint32(), r.Uint32()}
		}
		fast, plain := lfg{newHistory(l, start)}, newHistory(l, start)
		for range 20 {
			var got, want batch
			fast.fill(&got)
			next, far, near := plain.grow(maxSteps)
			if addLaggedPortable(&want, (*steps)(next), (*steps)(far), (*steps)(near)); got != want {
				t.Fatalf("the draws differ for the lags %v", l)
			}
		}
	}

	words := batch{0, 1<<64 - 1, 1<<63 + 1<<10, 1<<63 + 1<<10 + 1, 1<<63 + 3<<10} // the ends, and ties
	for i := 5; i < len(words); i++ {
		words[i] = r.Uint64() >> (i % 64)
	}
	var got, want [batchSize]float64
	fractions(&got, &words)
	if fractionsPortable(&want, &words); got != want {
		t.Errorf("got the fractions %v, want %v", got, want)
	}
}
