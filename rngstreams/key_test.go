package rngstreams

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The answers are those of ars1xm128i_R(7, counter, key) in Random123 1.14.0.
func TestBlocksMatchRandom123(t *testing.T) {
	for _, c := range []struct{ key, counter, want [2]uint64 }{
		{[2]uint64{0, 0}, [2]uint64{0, 0}, [2]uint64{0xc45798f3dacf61ff, 0x101e27f3113c7eeb}},
		{[2]uint64{0x299f31d0a4093822, 0xec4e6c89082efa98}, [2]uint64{0x85a308d3243f6a88, 0x370734413198a2e}, [2]uint64{0xf67d43bad1df87af, 0x393dcb2d4f66afdb}},
		{[2]uint64{0xffffffffffffffff, 0}, [2]uint64{0xffffffffffffffff, 0xffffffffffffffff}, [2]uint64{0xd1121a9c5e39c131, 0x9372482dba0a9803}},
		{[2]uint64{0xffffffffffffffff, 0xffffffffffffffff}, [2]uint64{0x1, 0x2}, [2]uint64{0xbd6e6f1c6afdf954, 0xd35f6efb1fd4614f}},
	} {
		key := expandKey(c.key[0], c.key[1])
		for name, block := range map[string]func(*Key, uint64, uint64) (uint64, uint64){
			"native": (*Key).block, "portable": blockPortable,
		} {
			if low, high := block(&key, c.counter[0], c.counter[1]); [2]uint64{low, high} != c.want {
				t.Errorf("%s: key %x, counter %x: got %x %x, want %x", name, c.key, c.counter, low, high, c.want)
			}
		}
	}
}

func TestBitsAreTheWordsOfThePortableBlock(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 10000 {
		key, sample, pair := NewKey(r.Uint64(), r.Uint64()), r.Uint64(), r.Uint64N(StreamLength/2)
		low, high := blockPortable(&key, sample, pair)
		if key.Bits(sample, 2*pair) != low || key.Bits(sample, 2*pair+1) != high {
			t.Fatalf("key %x, sample %d, pair %d", key.RoundKeys()[0], sample, pair)
		}
	}
}

func TestUniformIncludesZeroAndNotOne(t *testing.T) {
	if low, high := Uniform(0), Uniform(math.MaxUint64); low != 0 || high != 1-0x1p-52 {
		t.Errorf("the range is %v to %v", low, high)
	}
}
