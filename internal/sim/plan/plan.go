// Package plan says which stages a study or a set of chains takes.
//
// A stage is an ordinary job, which follows from the root job and the tallies of the stages before
// it. Any node can therefore walk a plan again, and meets the same jobs in the same order.
package plan

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/tally"
)

// A Step sees a stage through, and returns the tally of each of its series.
type Step func(stage job.Job) ([]*tally.Tally, error)

// label returns a stream label of its own for each part of a series' plan.
func label(series job.Series, part string, number int64) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d/%s/%d", series.Stream, part, number))
	return binary.BigEndian.Uint64(sum[:]) >> 11 // so that it is exact in JSON
}
