package rngstreams

import (
	"errors"
	"fmt"
)

// Where streams are few or dear, a run of samples shares one, in tiers. The first tier has a slot of
// firstSlot draws for each sample of the run, and each further tier has slots that are slotGrowth
// times as long. So a sample's draws do not depend on how many the others take, and few are wasted.
// Both numbers are odd, because congruential streams resemble themselves at powers of two.
const firstSlot, slotGrowth = 15, 3

// A layout says how a generator shares its streams among samples.
type layout struct {
	run    uint64 // samples in a stream
	length uint64 // the draws of a stream that may be used
}

// Samples gives each sample of a simulation its own uniforms from a classic generator. Reading is
// fastest in the order of samples and draws. It belongs to one goroutine.
type Samples struct {
	layout
	open    func(stream uint64) (Source, error)
	cursors []cursor // by tier
}

type cursor struct {
	source           Source
	stream, position uint64
}

// ErrUsedUp says that a sample has drawn all that its generator has for it.
var ErrUsedUp = errors.New("the sample has no more draws")

// Samples returns the samples of a seed. Different labels give different streams; the SPRNG families
// have too few for that, and take only label 0. The default generator has a [Key] for this purpose.
func (g Generator) Samples(seed, label uint64) (*Samples, error) {
	if _, err := g.Open(seed, 0); err != nil {
		return nil, err
	}
	s := &Samples{layout: g.layout, open: func(stream uint64) (Source, error) { return g.open(seed, stream) }}
	switch {
	case g.layout == layout{}:
		return nil, fmt.Errorf("%s gives its samples through a key", g.Name)
	case g.labelled != nil:
		s.open = g.labelled(seed, label)
	case label != 0:
		return nil, fmt.Errorf("%s has too few streams to give chains, stages or independent points their own; "+
			"use ars7, philox or mrg32k3a", g.Name)
	}
	return s, nil
}

// Read puts a sample's draws into dst, from number k on, as [Source.Float64] gives them. It returns
// how many, which may be fewer than fit but is at least one.
func (s *Samples) Read(dst []float64, sample, k uint64) (int, error) {
	tier, start, slot := 0, uint64(0), s.length
	if s.run > 1 {
		for slot = firstSlot; k >= slot && start+slot*s.run <= s.length; tier++ {
			k, start, slot = k-slot, start+slot*s.run, slot*slotGrowth
		}
	}
	if k >= slot || start+slot*s.run > s.length {
		return 0, ErrUsedUp
	}
	for len(s.cursors) <= tier {
		s.cursors = append(s.cursors, cursor{})
	}
	c := &s.cursors[tier]
	if err := s.seek(c, sample/s.run, start+sample%s.run*slot+k); err != nil {
		return 0, err
	}
	n := min(uint64(len(dst)), slot-k)
	c.source.FillFloat64(dst[:n])
	c.position += n
	return int(n), nil
}

func (s *Samples) seek(c *cursor, stream, position uint64) error {
	if c.source == nil || c.stream != stream || c.position > position {
		source, err := s.open(stream)
		if err != nil {
			return err
		}
		*c = cursor{source: source, stream: stream}
	}
	skip := position - c.position
	if c.position = position; skip == 0 {
		return nil
	}
	return c.source.Jump(skip)
}
