package rngstreams

import (
	"encoding"
	"fmt"
	"math"
	"strings"

	"github.com/montemesh/montemesh/rngstreams/mrg32k3a"
	"github.com/montemesh/montemesh/rngstreams/philox"
	"github.com/montemesh/montemesh/rngstreams/sprng"
)

// A Source is a stream of any generator. It suits math/rand/v2, and belongs to one goroutine.
type Source interface {
	// Float64 makes one draw, and returns it as the generator's original does. It lies in [0, 1].
	Float64() float64
	// FillFloat64 is Float64 for each element.
	FillFloat64(dst []float64)
	// Int makes one draw, and returns it as the generator's own integer, of 31, 32 or 64 bits.
	Int() uint64
	// Uint64 returns 64 random bits. They take two draws unless Int has 64 bits.
	Uint64() uint64
	// Jump skips n draws without making them.
	Jump(n uint64) error
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// A Generator makes numbered streams from a seed. The packages below this one have its finer controls.
type Generator struct {
	Name    string
	MaxSeed uint64
	open    func(seed, stream uint64) (Source, error)
	layout  layout
	// labelled, if the generator has streams to spare, opens those of a label. Label 0 has open's.
	labelled func(seed, label uint64) func(stream uint64) (Source, error)
}

// Generators lists the generators, with the default first.
func Generators() []Generator {
	all := []Generator{
		{Name: "ars7", MaxSeed: math.MaxUint64, open: func(seed, stream uint64) (Source, error) {
			key := NewKey(seed, 0)
			return key.Stream(stream), nil
		}},
		plentiful("philox", math.MaxUint64, philoxStreams),
		plentiful("mrg32k3a", math.MaxInt32, mrg32k3aStreams),
	}
	for family := range sprng.Families {
		shared := layout{run: 1 << 16, length: 1 << 60}
		switch family {
		case sprng.LCG:
			shared.length = 1 << 48
		case sprng.LFG, sprng.MLFG: // which are dear to jump in, but have streams to spare
			shared.run = 1 << 6
		}
		all = append(all, Generator{Name: family.String(), MaxSeed: sprng.MaxSeed, layout: shared, open: func(seed, stream uint64) (Source, error) {
			return sprng.New(family, seed, stream, sprng.MaxTotal, 0)
		}})
	}
	return all
}

// plentiful describes a generator that has a stream for each sample of each label.
func plentiful(name string, maxSeed uint64, streams func(seed, label uint64) func(uint64) (Source, error)) Generator {
	return Generator{
		Name: name, MaxSeed: maxSeed, layout: layout{run: 1, length: StreamLength}, labelled: streams,
		open: func(seed, stream uint64) (Source, error) { return streams(seed, 0)(stream) },
	}
}

func philoxStreams(seed, label uint64) func(uint64) (Source, error) {
	first := philox.FromSeed(seed)
	if label != 0 {
		first = philox.FromSeed(seed, uint32(label), uint32(label>>32))
	}
	return func(stream uint64) (Source, error) { return first.Jumped(stream), nil }
}

// mrg32k3aStreams takes a label for a substream, and goes on from the last stream that it opened.
func mrg32k3aStreams(seed, label uint64) func(uint64) (Source, error) {
	first := mrg32k3a.SeedOfR(int32(seed)).Advanced(0, label%mrg32k3a.Substreams)
	last, lastStream := first, uint64(0)
	return func(stream uint64) (Source, error) {
		if stream > mrg32k3a.MaxStream {
			return nil, fmt.Errorf("mrg32k3a has no stream %d; the last is %d", stream, uint64(mrg32k3a.MaxStream))
		}
		if stream < lastStream {
			last, lastStream = first, 0
		}
		last, lastStream = last.Advanced(stream-lastStream, 0), stream
		return last.Stream()
	}
}

// FindGenerator returns the generator of that name, in any letter case.
func FindGenerator(name string) (Generator, error) {
	var names []string
	for _, generator := range Generators() {
		if strings.EqualFold(name, generator.Name) {
			return generator, nil
		}
		names = append(names, generator.Name)
	}
	return Generator{}, fmt.Errorf("there is no generator %q; the choices are %s", name, strings.Join(names, ", "))
}

// Open returns a stream at its first draw. Seeds and streams that would repeat others are refused.
func (g Generator) Open(seed, stream uint64) (Source, error) {
	if seed > g.MaxSeed {
		return nil, fmt.Errorf("%s takes seeds up to %d, not %d", g.Name, g.MaxSeed, seed)
	}
	source, err := g.open(seed, stream)
	if err != nil {
		return nil, err
	}
	return source, nil
}
