package rngstreams

import (
	"encoding/hex"
	"math/rand/v2"
	"testing"

	"github.com/montemesh/montemesh/rngstreams/internal/answers"
)

func open(t testing.TB, generator Generator, stream uint64) Source {
	t.Helper()
	source, err := generator.Open(7, stream)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func TestEveryGeneratorJumpsAsItSteps(t *testing.T) {
	for _, generator := range Generators() {
		stepped, jumped := open(t, generator, 3), open(t, generator, 3)
		for _, n := range []uint64{0, 1, 2, 5, 1278, 100_003, 1<<24 + 5} {
			for range n {
				stepped.Float64()
			}
			if err := jumped.Jump(n); err != nil || jumped.Int() != stepped.Int() {
				t.Errorf("%s: a jump of %d differs; error %v", generator.Name, n, err)
			}
		}
	}
}

// One long jump against two, with the stream packed and unpacked between them.
func TestEveryGeneratorJumpsFarAndUnpacks(t *testing.T) {
	const first, second = 1<<33 + 12345, 1<<32 + 1
	for _, generator := range Generators() {
		whole, halved, unpacked := open(t, generator, 3), open(t, generator, 3), open(t, generator, 0)
		if whole.Jump(first+second) != nil || halved.Jump(first) != nil {
			t.Fatalf("%s refuses to jump", generator.Name)
		}
		packed, err := halved.MarshalBinary()
		if err != nil || unpacked.UnmarshalBinary(packed) != nil || unpacked.Jump(second) != nil {
			t.Fatalf("%s does not unpack", generator.Name)
		}
		for _, bad := range [][]byte{nil, packed[1:], packed[:len(packed)-1], append(packed, 0)} {
			if unpacked.UnmarshalBinary(bad) == nil {
				t.Errorf("%s unpacked %q", generator.Name, bad)
			}
		}
		if whole.Uint64() != unpacked.Uint64() {
			t.Errorf("%s: the streams differ", generator.Name)
		}
	}
}

// These states were packed on amd64. Every machine, and every later version, must go on from them alike.
func TestStoredStatesUnpack(t *testing.T) {
	for _, c := range answers.Load[struct {
		Name, Packed string
		Next         float64
	}](t, "packed.json") {
		generator, err := FindGenerator(c.Name)
		if err != nil {
			t.Fatal(err)
		}
		source := open(t, generator, 0)
		packed, err := hex.DecodeString(c.Packed)
		if err != nil || source.UnmarshalBinary(packed) != nil || source.Float64() != c.Next {
			t.Errorf("%s does not go on from its state", c.Name)
		}
	}
}

func TestEveryGeneratorServesMathRand(t *testing.T) {
	for _, generator := range Generators() {
		r := rand.New(open(t, generator, 1))
		checkUniform(t, generator.Name+", low bits", 100_000, func(uint64) float64 { return r.Float64() })
		checkUniform(t, generator.Name+", high bits", 100_000, func(uint64) float64 { return float64(r.Uint32()) / (1 << 32) })
	}
}

func TestEveryGeneratorFillsAsItDraws(t *testing.T) {
	for _, generator := range Generators() {
		checkFill(t, open(t, generator, 1).FillFloat64, open(t, generator, 1).Float64)
	}
}

func BenchmarkGenerator(b *testing.B) {
	for _, generator := range Generators() {
		source := open(b, generator, 0)
		b.Run(generator.Name+"/single", func(b *testing.B) {
			for range b.N {
				source.Float64()
			}
		})
		b.Run(generator.Name+"/fill", func(b *testing.B) { benchmarkFill(b, source.FillFloat64) })
	}
}
