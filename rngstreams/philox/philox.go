// Package philox is the Philox generator of Salmon, Moraes, Dror and Shaw (2011), with ten rounds:
// the block functions of Random123, and the stream of numpy.random.Philox.
package philox

import (
	"fmt"
	"math/bits"

	"github.com/montemesh/montemesh/rngstreams/internal/pack"
)

const rounds = 10

// Block4x32 enciphers a counter.
func Block4x32(counter [4]uint32, key [2]uint32) [4]uint32 {
	a, b, c, d, k0, k1 := counter[0], counter[1], counter[2], counter[3], key[0], key[1]
	for range rounds {
		aHigh, aLow := bits.Mul32(a, 0xD2511F53)
		cHigh, cLow := bits.Mul32(c, 0xCD9E8D57)
		a, b, c, d = cHigh^b^k0, cLow, aHigh^d^k1, aLow
		k0, k1 = k0+0x9E3779B9, k1+0xBB67AE85
	}
	return [4]uint32{a, b, c, d}
}

// Block4x64 enciphers a counter.
func Block4x64(counter [4]uint64, key [2]uint64) [4]uint64 {
	stream := Stream{key: key, counter: counter}
	stream.encipher()
	return stream.block
}

// A Stream hands out the words of successive Philox4x64 blocks. It belongs to one goroutine.
type Stream struct {
	key     [2]uint64
	counter [4]uint64 // of block
	block   [4]uint64
	left    uint64 // words of block not yet drawn
}

// New is NumPy's Philox(key=key, counter=counter), with the lowest words first. As there, the first
// block is that of counter + 1.
func New(key [2]uint64, counter [4]uint64) *Stream { return &Stream{key: key, counter: counter} }

// FromSeed is NumPy's Philox(SeedSequence(seed, spawn_key=spawnKey)). Child i of a seed has the spawn key i.
func FromSeed(seed uint64, spawnKey ...uint32) *Stream {
	return New(seedKey(seed, spawnKey), [4]uint64{})
}

// Jumped is NumPy's jumped: a new stream, n * 2^128 blocks further on.
func (s *Stream) Jumped(n uint64) *Stream {
	jumped := New(s.key, s.counter)
	jumped.add(2, n)
	return jumped
}

// Uint64 draws 64 random bits.
func (s *Stream) Uint64() uint64 {
	if s.left == 0 {
		s.nextBlock()
	}
	s.left--
	return s.block[^s.left&3]
}

// Int is [Stream.Uint64].
func (s *Stream) Int() uint64 { return s.Uint64() }

// Float64 draws a multiple of 2^-53 in [0, 1).
func (s *Stream) Float64() float64 { return fraction(s.Uint64()) }

// FillFloat64 fills dst as calls of [Stream.Float64] would, but faster.
func (s *Stream) FillFloat64(dst []float64) {
	for len(dst) > 0 {
		if s.left > 0 || len(dst) < len(s.block) {
			dst[0], dst = s.Float64(), dst[1:]
			continue
		}
		s.nextBlock()
		dst[0], dst[1], dst[2], dst[3] = fraction(s.block[0]), fraction(s.block[1]), fraction(s.block[2]), fraction(s.block[3])
		dst, s.left = dst[4:], 0
	}
}

func fraction(word uint64) float64 { return float64(int64(word>>11)) * 0x1p-53 }

// Jump skips n draws. It never fails. NumPy's advance counts blocks, of four draws each.
func (s *Stream) Jump(n uint64) error {
	s.add(0, n/4)
	s.encipher()
	for range n % 4 {
		s.Uint64()
	}
	return nil
}

func (s *Stream) nextBlock() {
	if s.counter[0]++; s.counter[0] == 0 {
		s.add(1, 1)
	}
	s.encipher()
	s.left = 4
}

// encipher works in place and spells out its rounds, which doubles the stream's speed.
func (s *Stream) encipher() {
	a, b, c, d, k0, k1 := s.counter[0], s.counter[1], s.counter[2], s.counter[3], s.key[0], s.key[1]
	round := func() {
		aHigh, aLow := bits.Mul64(a, 0xD2E7470EE14C6C93)
		cHigh, cLow := bits.Mul64(c, 0xCA5A826395121157)
		a, b, c, d = cHigh^(b^k0), cLow, aHigh^(d^k1), aLow
		k0, k1 = k0+0x9E3779B97F4A7C15, k1+0xBB67AE8584CAA73B
	}
	for range rounds / 5 {
		round()
		round()
		round()
		round()
		round()
	}
	s.block[0], s.block[1], s.block[2], s.block[3] = a, b, c, d
}

// add adds n to the counter at that word.
func (s *Stream) add(word int, n uint64) {
	for ; n != 0 && word < len(s.counter); word++ {
		s.counter[word], n = bits.Add64(s.counter[word], n, 0)
	}
}

const tag = "philox/1"

type packed struct {
	Key     [2]uint64
	Counter [4]uint64
	Left    uint64
}

// MarshalBinary packs the stream's state in a form that any machine can unpack.
func (s *Stream) MarshalBinary() ([]byte, error) {
	return pack.Encode(tag, packed{s.key, s.counter, s.left})
}

// UnmarshalBinary restores a state that [Stream.MarshalBinary] packed.
func (s *Stream) UnmarshalBinary(data []byte) error {
	var p packed
	if err := pack.Decode(data, tag, &p); err != nil {
		return err
	}
	if p.Left > 3 {
		return fmt.Errorf("the packed stream has %d words left of a block of 4", p.Left)
	}
	*s = Stream{p.Key, p.Counter, Block4x64(p.Counter, p.Key), p.Left}
	return nil
}
