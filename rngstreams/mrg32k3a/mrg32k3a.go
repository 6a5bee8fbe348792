// Package mrg32k3a is L'Ecuyer's combined multiple recursive generator (1999), with the streams and
// substreams of the RngStreams package and of R's "L'Ecuyer-CMRG".
package mrg32k3a

import (
	"errors"
	"math"

	"github.com/montemesh/montemesh/rngstreams/internal/pack"
)

// The two recurrences are x[n] = a12 x[n-2] - a13 x[n-3] mod m1 and y[n] = a21 y[n-1] - a23 y[n-3] mod m2.
const (
	m1, a12, a13 = 4294967087, 1403580, 810728
	m2, a21, a23 = 4294944443, 527612, 1370589
)

// MaxStream is the last stream that is sure not to run into the first: the period is just short of 2^191.
const MaxStream = 1<<63 - 1

// Substreams is how many a stream has.
const Substreams = 1 << 51

// A Seed is a state: three values of each recurrence, oldest first. RngStreams starts from six times 12345.
type Seed [6]uint32

// SeedOfR returns the state after R's set.seed(seed).
func SeedOfR(seed int32) Seed {
	word := uint32(seed)
	scramble := func() { word = 69069*word + 1 }
	for range 50 {
		scramble()
	}
	var state Seed
	for i := range state {
		for scramble(); word >= m2; {
			scramble()
		}
		state[i] = word
	}
	return state
}

// Advanced returns the state that many streams, of 2^127 draws, and substreams, of 2^76, further on.
func (seed Seed) Advanced(streams, substreams uint64) Seed {
	return seed.jump(127, streams).jump(76, substreams)
}

// Stream returns the stream that starts at the seed.
func (seed Seed) Stream() (*Stream, error) {
	if max(seed[0], seed[1], seed[2]) >= m1 || max(seed[3], seed[4], seed[5]) >= m2 ||
		seed[0]|seed[1]|seed[2] == 0 || seed[3]|seed[4]|seed[5] == 0 {
		return nil, errors.New("each half of an mrg32k3a seed must be below its modulus, and not all zero")
	}
	return &Stream{seed}, nil
}

// A Stream belongs to one goroutine.
type Stream struct{ state Seed }

// State returns the seed from which the rest of the stream follows: R's .Random.seed, unsigned.
func (s *Stream) State() Seed { return s.state }

// Int draws from 1 to 4294967087.
func (s *Stream) Int() uint64 {
	v := &s.state
	x := (a12*uint64(v[1]) + a13*(m1-uint64(v[0]))) % m1
	y := (a21*uint64(v[5]) + a23*(m2-uint64(v[3]))) % m2
	v[0], v[1], v[2], v[3], v[4], v[5] = v[1], v[2], uint32(x), v[4], v[5], uint32(y)
	if x <= y {
		x += m1
	}
	return x - y
}

// Float64 draws from (0, 1), as RngStreams' RandU01 and R's runif do.
func (s *Stream) Float64() float64 { return float64(float64(int64(s.Int())) * (1.0 / (m1 + 1))) }

// FillFloat64 fills dst as calls of [Stream.Float64] would.
func (s *Stream) FillFloat64(dst []float64) {
	for i := range dst {
		dst[i] = s.Float64()
	}
}

// Uint64 makes 64 bits of two draws, the first in the low half.
func (s *Stream) Uint64() uint64 {
	return uint64(int64(s.Float64()*0x1p32)) | uint64(int64(s.Float64()*0x1p32))<<32
}

// FineFloat64 makes one number in [0, 1) of two draws, as RngStreams does with increased precision.
func (s *Stream) FineFloat64() float64 {
	_, fraction := math.Modf(s.Float64() + float64(s.Float64()*0x1p-24))
	return fraction
}

// Between draws from low to high inclusive, as RngStreams' RandInt does.
func (s *Stream) Between(low, high int32) int32 {
	return int32(int64(low) + int64((float64(high)-float64(low)+1)*s.Float64()))
}

// Jump skips n draws. It never fails.
func (s *Stream) Jump(n uint64) error {
	s.state = s.state.jump(0, n)
	return nil
}

const tag = "mrg32k3a/1"

// MarshalBinary packs the stream's state in a form that any machine can unpack.
func (s *Stream) MarshalBinary() ([]byte, error) { return pack.Encode(tag, s.state) }

// UnmarshalBinary restores a state that [Stream.MarshalBinary] packed.
func (s *Stream) UnmarshalBinary(data []byte) error {
	var seed Seed
	if err := pack.Decode(data, tag, &seed); err != nil {
		return err
	}
	stream, err := seed.Stream()
	if err == nil {
		*s = *stream
	}
	return err
}
