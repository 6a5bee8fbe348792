// Package sprng has the six generator families of SPRNG 2.0a (Mascagni and Srinivasan, 2000), with
// the output of its 64-bit build. Streams differ by their parameters or seeds, not by their places
// in one sequence.
//
// Where SPRNG would hand out a stream twice, this package does not: it refuses seeds, parameters
// and stream numbers out of range, and a second spawn from a PMLCG stream gives new children.
package sprng

import (
	"fmt"
	"math"
	"math/big"
)

// A Family is a kind of generator, numbered as in SPRNG.
type Family uint8

// The families, and how many there are.
const (
	LFG   Family = iota // additive lagged Fibonacci
	LCG                 // 48-bit linear congruential
	LCG64               // 64-bit linear congruential
	CMRG                // LCG64 plus a multiple recursive generator
	MLFG                // multiplicative lagged Fibonacci
	PMLCG               // linear congruential with a prime modulus
	Families
)

// The limits of New's arguments.
const (
	MaxSeed  = math.MaxInt32
	MaxTotal = math.MaxInt32
)

// maxDraws keeps counts of steps from overflowing.
const maxDraws = 1 << 62

// maxNumberBits limits the stream numbers that spawning leads to, and so the depth of a tree of streams.
const maxNumberBits = 480

var families = [Families]struct {
	name   string
	params int
	last   int64  // the highest stream number, or 0 if only maxNumberBits limits it
	near   uint64 // fewer draws are quicker to make than to jump over
	start  func(id identity) core
}{
	LFG:   {"sprng-lfg", len(lagTable), 0, 1 << 24, newLFG},
	LCG:   {"sprng-lcg", len(multipliers48), 779156, 1 << 6, newLCG48},
	LCG64: {"sprng-lcg64", len(multipliers64), 16909320, 1 << 6, func(id identity) core { return newLCG64(id) }},
	CMRG:  {"sprng-cmrg", len(multipliers64), 16909320, 1 << 11, newCMRG},
	MLFG:  {"sprng-mlfg", len(lagTable), 0, 1 << 14, newMLFG},
	PMLCG: {"sprng-pmlcg", 1, 1 << 58, 1 << 6, newPMLCG},
}

func (f Family) String() string { return families[f].name }

// An identity fixes a stream's output.
type identity struct {
	family Family
	param  int
	seed   uint64
	number *big.Int
	deep   bool // a lagged stream far down the tree, which discards more at its start
}

// A batch is the draws that are made at a time.
type batch [batchSize]uint64

const batchSize = 128

// A core is the running state of one family's stream.
type core interface {
	// fill makes draws, each as a fraction of 2^64. The family's integer is the top 31 bits of it.
	fill(draws *batch)
	jump(draws uint64)
}

// A Stream belongs to one goroutine.
type Stream struct {
	id     identity
	core   core
	made   uint64 // draws that core has made or skipped
	batch  batch
	floats [batchSize]float64 // of the batch
	left   uint64             // draws at the end of batch that are still to be handed out
	// next leads to the numbers of children: a stride, or the next free place in a binary tree.
	next *big.Int
}

// New is SPRNG's init_rng: stream number stream of total, with the family's parameter set param.
// total matters only to which streams are spawned.
func New(family Family, seed, stream, total uint64, param int) (*Stream, error) {
	if stream >= total || total > MaxTotal {
		return nil, fmt.Errorf("there is no stream %d of %d: SPRNG numbers up to %d streams from 0", stream, total, MaxTotal)
	}
	next := total
	if family.spawnsInTree() {
		for next = 2*stream + 1; next < total; {
			next *= 2
		}
	}
	deep := family == LFG && 2*stream+1 >= 1<<lfgDigitBits
	return open(identity{family, param, seed, new(big.Int).SetUint64(stream), deep}, new(big.Int).SetUint64(next))
}

func open(id identity, next *big.Int) (*Stream, error) {
	if id.family >= Families {
		return nil, fmt.Errorf("SPRNG has no family %d", uint8(id.family))
	}
	family := families[id.family]
	switch {
	case id.seed > MaxSeed:
		return nil, fmt.Errorf("%s takes seeds up to %d, not %d", family.name, MaxSeed, id.seed)
	case id.param < 0 || id.param >= family.params:
		return nil, fmt.Errorf("%s takes parameters from 0 to %d, not %d", family.name, family.params-1, id.param)
	case family.last > 0 && id.number.Cmp(big.NewInt(family.last)) > 0:
		return nil, fmt.Errorf("%s has no stream %d; the last is %d", family.name, id.number, family.last)
	case max(id.number.BitLen(), next.BitLen()) > maxNumberBits || next.Sign() == 0:
		return nil, fmt.Errorf("%s has run out of stream numbers", family.name)
	}
	return &Stream{id: id, core: family.start(id), next: next}, nil
}

// draw returns the next draw's place in the batch.
func (s *Stream) draw() uint64 {
	if s.left == 0 {
		s.refill()
	}
	s.left--
	return ^s.left % batchSize
}

// refill stays a call so that draw is small enough to inline.
//
//go:noinline
func (s *Stream) refill() {
	s.core.fill(&s.batch)
	fractions(&s.floats, &s.batch)
	s.left = batchSize
	s.made += batchSize
}

// Int draws from [0, 2^31), as get_rn_int does.
func (s *Stream) Int() uint64 { return s.batch[s.draw()] >> 33 }

// Float64 draws as get_rn_dbl does. It can return 0, and for LFG, LCG64 and CMRG also 1.
func (s *Stream) Float64() float64 { return s.floats[s.draw()] }

// FillFloat64 fills dst as calls of [Stream.Float64] would, but faster.
func (s *Stream) FillFloat64(dst []float64) {
	for len(dst) > 0 {
		if s.left == 0 {
			s.refill()
		}
		n := copy(dst, s.floats[batchSize-s.left:])
		dst, s.left = dst[n:], s.left-uint64(n)
	}
}

// Uint64 makes 64 bits of the top 32 of two draws, the first in the low half.
func (s *Stream) Uint64() uint64 {
	half := func() uint64 { return uint64(min(int64(s.Float64()*0x1p32), math.MaxUint32)) }
	return half() | half()<<32
}

// Jump skips n draws. It refuses to go beyond 2^62 in all.
func (s *Stream) Jump(n uint64) error {
	if n > maxDraws || s.position()+n > maxDraws {
		return fmt.Errorf("cannot jump %d draws from draw %d: the limit is 2^62", n, s.position())
	}
	for near := n < families[s.id.family].near; near && n > s.left; s.refill() {
		n -= s.left
	}
	if n > s.left {
		s.core.jump(n - s.left)
		s.made += n - s.left
	}
	s.left -= min(n, s.left)
	return nil
}

func (s *Stream) position() uint64 { return s.made - s.left }
