package sim

import (
	"math/bits"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/rngstreams"
)

// A Witnessed runner can show which random numbers it has drawn from.
type Witnessed interface {
	Runner
	// Witness is a digest of draws from the range that the last successful Run went through.
	Witness() uint64
}

// Witness is what a Witnessed runner of the series gives for a range. It jumps to the draws, and
// needs no model.
func Witness(series job.Series, first, end uint64) uint64 {
	key := keyOf(series)
	return witness(&key, first, end)
}

func keyOf(series job.Series) rngstreams.Key { return rngstreams.NewKey(series.Seed, series.Stream) }

// witness mixes the opening draws of a range's first, middle and last samples.
func witness(key *rngstreams.Key, first, end uint64) (digest uint64) {
	for _, sample := range [...]uint64{first, first + (end-first)/2, end - 1} {
		digest = bits.RotateLeft64(digest, 21) ^ key.Bits(sample, 0)
	}
	return digest
}
