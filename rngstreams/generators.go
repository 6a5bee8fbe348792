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
}

// Generators lists the generators, with the default first.
func Generators() []Generator {
	all := []Generator{
		{"ars7", math.MaxUint64, func(seed, stream uint64) (Source, error) {
			key := NewKey(seed, 0)
			return key.Stream(stream), nil
		}},
		{"philox", math.MaxUint64, func(seed, stream uint64) (Source, error) {
			return philox.FromSeed(seed).Jumped(stream), nil
		}},
		{"mrg32k3a", math.MaxInt32, func(seed, stream uint64) (Source, error) {
			if stream > mrg32k3a.MaxStream {
				return nil, fmt.Errorf("mrg32k3a has no stream %d; the last is %d", stream, uint64(mrg32k3a.MaxStream))
			}
			return mrg32k3a.SeedOfR(int32(seed)).Advanced(stream, 0).Stream()
		}},
	}
	for family := range sprng.Families {
		all = append(all, Generator{family.String(), sprng.MaxSeed, func(seed, stream uint64) (Source, error) {
			return sprng.New(family, seed, stream, sprng.MaxTotal, 0)
		}})
	}
	return all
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
