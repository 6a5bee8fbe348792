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
	s := New(key, counter)
	s.encipher(batchBlocks - 1)
	return [4]uint64(s.batch[batchWords-4:])
}

// batchBlocks is how many blocks a stream makes at a time, and batchWords how many draws.
const batchBlocks, batchWords = 8, 4 * batchBlocks

// A Stream hands out the words of successive Philox4x64 blocks. It belongs to one goroutine.
type Stream struct {
	keys    [rounds][2]uint64
	counter [4]uint64 // of the batch's last block
	batch   [batchWords]uint64
	floats  [batchWords]float64 // of the batch
	left    uint64              // words at the end of the batch that are not yet drawn
}

// New is NumPy's Philox(key=key, counter=counter), with the lowest words first. As there, the first
// block is that of counter + 1.
func New(key [2]uint64, counter [4]uint64) *Stream {
	s := &Stream{counter: counter}
	for i := range uint64(rounds) {
		s.keys[i] = [2]uint64{key[0] + i*0x9E3779B97F4A7C15, key[1] + i*0xBB67AE8584CAA73B}
	}
	return s
}

// FromSeed is NumPy's Philox(SeedSequence(seed, spawn_key=spawnKey)). Child i of a seed has the spawn key i.
func FromSeed(seed uint64, spawnKey ...uint32) *Stream {
	return New(seedKey(seed, spawnKey), [4]uint64{})
}

// Jumped is NumPy's jumped: a new stream, n * 2^128 blocks further on.
func (s *Stream) Jumped(n uint64) *Stream {
	jumped := &Stream{keys: s.keys, counter: s.current()}
	add(jumped.counter[2:], n)
	return jumped
}

// current returns the counter of the block that was last drawn from.
func (s *Stream) current() [4]uint64 {
	counter, borrow := s.counter, s.left/4
	for i := range counter {
		counter[i], borrow = bits.Sub64(counter[i], borrow, 0)
	}
	return counter
}

// draw returns the next draw's place in the batch.
func (s *Stream) draw() uint64 {
	if s.left == 0 {
		s.refill()
	}
	s.left--
	return ^s.left % batchWords
}

// Uint64 draws 64 random bits.
func (s *Stream) Uint64() uint64 { return s.batch[s.draw()] }

// Int is [Stream.Uint64].
func (s *Stream) Int() uint64 { return s.Uint64() }

// Float64 draws a multiple of 2^-53 in [0, 1).
func (s *Stream) Float64() float64 { return s.floats[s.draw()] }

// FillFloat64 fills dst as calls of [Stream.Float64] would, but faster.
func (s *Stream) FillFloat64(dst []float64) {
	for len(dst) > 0 {
		if s.left == 0 {
			s.refill()
		}
		n := copy(dst, s.floats[batchWords-s.left:])
		dst, s.left = dst[n:], s.left-uint64(n)
	}
}

func fraction(word uint64) float64 { return float64(int64(word>>11)) * 0x1p-53 }

// Jump skips n draws. It never fails. NumPy's advance counts blocks, of four draws each.
func (s *Stream) Jump(n uint64) error {
	if n > s.left {
		n -= s.left
		add(s.counter[:], n/4)
		s.refill()
		n %= 4
	}
	s.left -= n
	return nil
}

func (s *Stream) refillPortable() {
	for i := range uint(batchBlocks) {
		if s.counter[0]++; s.counter[0] == 0 {
			add(s.counter[1:], 1)
		}
		s.encipher(i)
	}
	s.left = batchWords
}

// encipher puts the counter's block at that place of the batch. It spells out its rounds, which doubles its speed.
func (s *Stream) encipher(place uint) {
	a, b, c, d := s.counter[0], s.counter[1], s.counter[2], s.counter[3]
	round := func(i int) {
		aHigh, aLow := bits.Mul64(a, 0xD2E7470EE14C6C93)
		cHigh, cLow := bits.Mul64(c, 0xCA5A826395121157)
		a, b, c, d = cHigh^(b^s.keys[i][0]), cLow, aHigh^(d^s.keys[i][1]), aLow
	}
	round(0)
	round(1)
	round(2)
	round(3)
	round(4)
	round(5)
	round(6)
	round(7)
	round(8)
	round(9)
	i := place % batchBlocks * 4
	s.batch[i], s.batch[i+1], s.batch[i+2], s.batch[i+3] = a, b, c, d
	s.floats[i], s.floats[i+1], s.floats[i+2], s.floats[i+3] = fraction(a), fraction(b), fraction(c), fraction(d)
}

// add adds n to a number whose lowest word is first.
func add(words []uint64, n uint64) {
	for i := 0; n != 0 && i < len(words); i++ {
		words[i], n = bits.Add64(words[i], n, 0)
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
	return pack.Encode(tag, packed{s.keys[0], s.current(), s.left % 4})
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
	*s = *New(p.Key, p.Counter)
	s.encipher(batchBlocks - 1)
	s.left = p.Left
	return nil
}
