// Package tally summarises samples exactly.
//
// A Tally holds, for each output of a model, the count, the least and greatest value, a sketch of
// the tail, and the sum and the sum of squares with no rounding at all. Merging is therefore
// associative and commutative: a set of samples has one tally, bit for bit, however it was split
// and in whatever order it came.
// Rounding happens once, when a [Summary] is asked for.
//
// For quantiles and histograms, outputs can also be sketched; see [Distribution].
//
// A Tally is immutable and goroutines may share it. An [Accumulator] belongs to one goroutine.
package tally

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
)

const (
	// MaxOutputs is the most outputs that a tally can have.
	MaxOutputs = 1 << 16
	// MaxSamples is the most samples that a tally can count.
	MaxSamples = math.MaxInt64
)

// A Tally is the exact summary of a set of samples. Nil is the tally of no samples, and every
// method but UnmarshalBinary accepts it.
type Tally struct {
	// A tally is kept as its canonical encoding, because most are only sent, hashed and stored.
	encoded []byte
}

// Samples returns how many samples the tally covers, skipped ones included.
func (t *Tally) Samples() uint64 { return t.open().samples }

// Outputs returns how many outputs each sample has, or 0 if there are no samples.
func (t *Tally) Outputs() int { return t.open().outputs }

// Sketched returns how many of the first outputs have a sketch.
func (t *Tally) Sketched() int { return t.open().sketched }

// Size returns the length of the tally's encoding.
func (t *Tally) Size() int { return len(t.bytes()) }

// Equal reports whether two tallies have the same bits.
func (t *Tally) Equal(u *Tally) bool { return string(t.bytes()) == string(u.bytes()) }

// A Digest is the SHA-256 hash of a tally's encoding.
type Digest [sha256.Size]byte

// String returns the digest in hexadecimal.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Digest returns a hash that only equal tallies share.
func (t *Tally) Digest() Digest { return sha256.Sum256(t.bytes()) }

// Merge returns the tally of the samples of a and b together. It has sketches if both have the same ones.
func Merge(a, b *Tally) (*Tally, error) {
	left, right := a.open(), b.open()
	switch {
	case left.samples == 0:
		return b, nil
	case right.samples == 0:
		return a, nil
	case left.outputs != right.outputs:
		return nil, fmt.Errorf("cannot merge tallies of %d and %d outputs", left.outputs, right.outputs)
	case left.samples+right.samples > MaxSamples:
		return nil, errors.New("cannot merge tallies: too many samples")
	}

	w := borrowWorkspace()
	defer w.release()
	merged := header{left.samples + right.samples, left.outputs, left.sketched}
	if left.sketched != right.sketched {
		merged.sketched = 0
	}
	w.begin(merged)
	for output := range left.outputs {
		left.moments(&w.moments)
		right.moments(&w.other)
		w.moments.merge(&w.other)
		if output < merged.sketched {
			both := mergeSketches(w.spare, w.moments.sketch, w.other.sketch, sketchLimit(merged.sketched))
			w.moments.sketch, w.spare = both, w.moments.sketch
		}
		w.write(&w.moments)
	}
	return w.finish().WithRecords(joinRecords(a, b)), nil
}
