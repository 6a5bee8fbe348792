package ledger

import (
	"fmt"
	"math/bits"

	"github.com/montemesh/montemesh/internal/tally"
)

// Limit is one past the highest sample that a ledger can hold.
const Limit = 1 << 62

// A Range is the samples from First up to, but not including, End.
type Range struct{ First, End uint64 }

// All is every sample.
var All = Range{0, Limit}

// Len is the number of samples in r.
func (r Range) Len() uint64 { return max(r.End, r.First) - r.First }

// Empty reports whether r has no samples.
func (r Range) Empty() bool { return r.End <= r.First }

// Contains reports whether all of other lies in r.
func (r Range) Contains(other Range) bool { return r.First <= other.First && other.End <= r.End }

// Intersect returns the samples that are in both ranges.
func (r Range) Intersect(other Range) Range {
	return Range{max(r.First, other.First), min(r.End, other.End)}
}

// Overlaps reports whether the ranges share a sample.
func (r Range) Overlaps(other Range) bool { return !r.Intersect(other).Empty() }

// IsSpan reports whether r is a span: its length is a power of two, and it starts at a multiple
// of its length. Two spans either nest or share nothing.
func (r Range) IsSpan() bool {
	n := r.Len()
	return bits.OnesCount64(n) == 1 && r.First&(n-1) == 0 && r.End <= Limit
}

// LeadingSpan returns the longest span of at most limit samples with which r begins.
// Neither r nor limit may be empty.
func (r Range) LeadingSpan(limit uint64) Range {
	level := min(bits.Len64(min(r.Len(), limit))-1, bits.TrailingZeros64(r.First))
	return Range{r.First, r.First + 1<<level}
}

// String shows r as a half-open interval.
func (r Range) String() string { return fmt.Sprintf("[%d,%d)", r.First, r.End) }

// A Part is the tally of one span. Nobody changes a tally once it is in a part.
type Part struct {
	Range
	Tally *tally.Tally
}
