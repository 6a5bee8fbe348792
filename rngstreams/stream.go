package rngstreams

import (
	"fmt"

	"github.com/montemesh/montemesh/rngstreams/internal/pack"
)

// A Stream reads the draws of one sample in order. Every kind of draw takes one place. It is a
// source for math/rand/v2, and a copy goes on independently from the same place.
type Stream struct {
	key      Key
	sample   uint64
	position uint64

	ahead [span]uint64 // the draws of the aligned span that ends at end
	end   uint64
}

const span = 32

// Stream returns the stream of a sample, at its first draw.
func (key *Key) Stream(sample uint64) *Stream { return &Stream{key: *key, sample: sample} }

// Position returns the number of the next draw.
func (s *Stream) Position() uint64 { return s.position }

// Jump skips n draws in constant time. It refuses to go beyond [StreamLength].
func (s *Stream) Jump(n uint64) error {
	if n > StreamLength || s.position+n > StreamLength {
		return fmt.Errorf("cannot jump %d draws from draw %d: a stream has 2^50", n, s.position)
	}
	s.position += n
	return nil
}

// Uint64 draws 64 random bits.
func (s *Stream) Uint64() uint64 {
	if s.position++; s.position > s.end {
		s.drawAhead()
	}
	return s.ahead[(s.position-1)%span]
}

// drawAhead stays a call so that Uint64 is small enough to inline.
//
//go:noinline
func (s *Stream) drawAhead() {
	first := (s.position - 1) / span * span
	s.key.blocks(s.ahead[:], s.sample, first/2)
	s.end = first + span
}

// Int is [Stream.Uint64].
func (s *Stream) Int() uint64 { return s.Uint64() }

// Float64 draws from [0, 1), as [Uniform] does.
func (s *Stream) Float64() float64 { return Uniform(s.Uint64()) }

// Normal draws a standard normal.
func (s *Stream) Normal() float64 {
	if x, inside := normalPoint(s.Uint64()); inside {
		return x
	}
	return s.key.Normal(s.sample, s.position-1)
}

// Exponential draws an exponential of mean 1.
func (s *Stream) Exponential() float64 {
	if x, inside := exponentialPoint(s.Uint64()); inside {
		return x
	}
	return s.key.Exponential(s.sample, s.position-1)
}

// batch is the number of draws made at a time: few enough to stay in the cache, and to keep
// assembly, which cannot be pre-empted, short.
const batch = 256

// FillUint64 fills dst as calls of [Stream.Uint64] would, but faster.
func (s *Stream) FillUint64(dst []uint64) {
	for len(dst) > 0 {
		n := min(len(dst), batch) &^ 1
		if n == 0 || s.position&1 == 1 {
			dst[0], n = s.Uint64(), 1
		} else {
			s.key.blocks(dst[:n], s.sample, s.position>>1)
			s.position += uint64(n)
		}
		dst = dst[n:]
	}
}

// FillFloat64 fills dst as calls of [Stream.Float64] would, but faster.
func (s *Stream) FillFloat64(dst []float64) {
	var buffer [batch]uint64
	for ; len(dst) > 0; dst = dst[min(len(dst), batch):] {
		for i, bits := range s.nextBatch(&buffer, len(dst)) {
			dst[i] = Uniform(bits)
		}
	}
}

// FillNormal fills dst as calls of [Stream.Normal] would, but faster.
func (s *Stream) FillNormal(dst []float64) {
	var buffer [batch]uint64
	for ; len(dst) > 0; dst = dst[min(len(dst), batch):] {
		first := s.position
		for i, bits := range s.nextBatch(&buffer, len(dst)) {
			x, inside := normalPoint(bits)
			if !inside {
				x = s.key.Normal(s.sample, first+uint64(i))
			}
			dst[i] = x
		}
	}
}

// FillExponential fills dst as calls of [Stream.Exponential] would, but faster.
func (s *Stream) FillExponential(dst []float64) {
	var buffer [batch]uint64
	for ; len(dst) > 0; dst = dst[min(len(dst), batch):] {
		first := s.position
		for i, bits := range s.nextBatch(&buffer, len(dst)) {
			x, inside := exponentialPoint(bits)
			if !inside {
				x = s.key.Exponential(s.sample, first+uint64(i))
			}
			dst[i] = x
		}
	}
}

func (s *Stream) nextBatch(buffer *[batch]uint64, wanted int) []uint64 {
	draws := buffer[:min(wanted, batch)]
	s.FillUint64(draws)
	return draws
}

const streamTag = "ars7/1"

// MarshalBinary packs the stream's state in a form that any machine can unpack.
func (s *Stream) MarshalBinary() ([]byte, error) {
	return pack.Encode(streamTag, [4]uint64{s.key.rounds[0][0], s.key.rounds[0][1], s.sample, s.position})
}

// UnmarshalBinary restores a state that [Stream.MarshalBinary] packed.
func (s *Stream) UnmarshalBinary(data []byte) error {
	var words [4]uint64
	if err := pack.Decode(data, streamTag, &words); err != nil {
		return err
	}
	if words[3] > StreamLength {
		return fmt.Errorf("the packed stream is at draw %d, past its end", words[3])
	}
	*s = Stream{key: expandKey(words[0], words[1]), sample: words[2], position: words[3]}
	return nil
}
