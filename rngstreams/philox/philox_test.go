package philox

import (
	"testing"

	"github.com/montemesh/montemesh/rngstreams/internal/answers"
)

func checkBlocks[Word uint32 | uint64](t *testing.T, name string, block func([4]Word, [2]Word) [4]Word) {
	t.Helper()
	for _, c := range answers.Load[struct {
		Counter, Output [4]Word
		Key             [2]Word
	}](t, name) {
		if got := block(c.Counter, c.Key); got != c.Output {
			t.Errorf("%x: got %x", c, got)
		}
	}
}

// The answers are those of Random123 1.14.0.
func TestBlocksMatchRandom123(t *testing.T) {
	checkBlocks(t, "blocks32.json", Block4x32)
	checkBlocks(t, "blocks64.json", Block4x64)
}

// The answers are those of NumPy 1.24.2.
func TestStreamsMatchNumPy(t *testing.T) {
	advanced := New([2]uint64{12345}, [4]uint64{})
	derived := map[string]*Stream{
		"Philox(key=12345).jumped(1)":     advanced.Jumped(1),
		"Philox(key=12345).jumped(1000)":  advanced.Jumped(1000),
		"Philox(key=12345).advance(1000)": advanced,
	}
	if err := advanced.Jump(4000); err != nil {
		t.Fatal(err)
	}
	for _, c := range answers.Load[struct {
		Call     string
		Key      [2]uint64
		Counter  [4]uint64
		Seed     *uint64
		SpawnKey []uint32
		Ints     [3]uint64
		Floats   [3]float64
	}](t, "numpy.json") {
		stream := New(c.Key, c.Counter)
		if c.Seed != nil {
			stream = FromSeed(*c.Seed, c.SpawnKey...)
		} else if derived[c.Call] != nil {
			stream = derived[c.Call]
		}
		twin := *stream
		if answers.Landmarks(stream.Int) != c.Ints || answers.Landmarks(twin.Float64) != c.Floats {
			t.Errorf("%s differs", c.Call)
		}
	}
}

// Batches must not show, even where the counter's first word wraps inside one.
func TestStreamsAreSuccessiveBlocksWhereverTheyArePacked(t *testing.T) {
	key, counter := [2]uint64{5, 6}, [4]uint64{1<<64 - 2*batchBlocks - 3, 1<<64 - 1, 7, 8}
	stream := New(key, counter)
	for range 4 * batchBlocks {
		add(counter[:], 1)
		for _, want := range Block4x64(counter, key) {
			var twin Stream
			packed, err := stream.MarshalBinary()
			if err != nil || twin.UnmarshalBinary(packed) != nil || twin.Uint64() != want || stream.Uint64() != want {
				t.Fatalf("block %x differs; error %v", counter, err)
			}
		}
	}
}
