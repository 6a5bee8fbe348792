package timeline

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

const (
	kind    = "log"
	version = 1
	// maxBytes is above the size of any log that a Recorder writes.
	maxBytes = 12 << 20
	// forever is later than any time in a log.
	forever = 100 * 365 * 24 * time.Hour
	// maxCount is above any number of threads, nodes or units.
	maxCount = 1 << 30
)

type block struct {
	Kind    string `cbor:"kind"`
	Version int    `cbor:"version"`
	Log     *Log   `cbor:"log"`
}

// Encode returns the log in DAG-CBOR.
func (l *Log) Encode() []byte {
	data, _ := dagcbor.Marshal(block{kind, version, l}) // its floats are finite
	return data
}

// Decode reads what Encode wrote. It may come from anyone.
func Decode(data []byte) (*Log, error) {
	var b block
	if len(data) > maxBytes {
		return nil, fmt.Errorf("a log has %d bytes, and the limit is %d", len(data), maxBytes)
	} else if err := dagcbor.Unmarshal(data, &b); err != nil {
		return nil, fmt.Errorf("reading a log: %w", err)
	} else if b.Kind != kind || b.Version != version {
		return nil, fmt.Errorf("a block is a %.20q of version %d, not a log of version %d", b.Kind, b.Version, version)
	} else if b.Log == nil || !b.Log.valid() {
		return nil, errors.New("a log is not one that a lead would write")
	}
	return b.Log, nil
}

func (l *Log) valid() bool {
	if len(l.Units) == 0 || len(l.Units) > 4*maxUnits || slices.Contains(l.Units, nil) || l.Job().Number != 0 || !isTime(l.Now) {
		return false
	}
	depths, tracks := map[int]int{0: 0}, 0
	for i, u := range l.Units[1:] {
		depth, known := depths[u.Parent]
		if !known || depth >= maxDepth || u.Number <= l.Units[i].Number || len(u.Work) == 0 || !u.valid() {
			return false
		}
		depths[u.Number], tracks = depth+1, tracks+len(u.Work)
	}
	return l.Job().valid() && tracks <= maxTracks+len(l.Units) && len(l.Notes) <= maxNotes && len(l.Estimates) <= maxEstimates &&
		!slices.ContainsFunc(l.Estimates, func(e Estimate) bool { return len(e.Values) != len(l.Outputs) })
}

func (u *Unit) valid() bool {
	counts := []int{u.Number, u.Threads, u.Pool, u.Running}
	return slices.Min(counts) >= 0 && slices.Max(counts) <= maxCount && max(len(u.ID), len(u.Name)) <= maxTextBytes
}

func isTime(t time.Duration) bool { return t >= 0 && t < forever }

// Steps and spans are many, so they are packed as records of a fixed size.

// MarshalBinary implements encoding.BinaryMarshaler.
func (s Steps) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []Step(s))
}

// MarshalBinary implements encoding.BinaryMarshaler.
func (t Track) MarshalBinary() ([]byte, error) {
	return binary.Append(nil, binary.LittleEndian, []Span(t))
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (s *Steps) UnmarshalBinary(data []byte) (err error) {
	*s, err = unpack(data, maxSteps, func(s Step) bool {
		return s.Stage <= Clear && s.Phase <= Done && s.Ending <= Failed && isTime(s.At)
	})
	return err
}

// UnmarshalBinary implements encoding.BinaryUnmarshaler.
func (t *Track) UnmarshalBinary(data []byte) (err error) {
	*t, err = unpack(data, maxSpans+1, func(s Span) bool {
		amounts := []float64{s.Offered, s.Startup, s.Useful, s.Duplicate, s.Audit, s.Pending, s.Samples}
		return isTime(s.Start) && isTime(s.End) && s.Start < s.End && slices.Min(amounts) >= 0 && slices.Max(amounts) < 1e40
	})
	return err
}

func unpack[T any](data []byte, limit int, valid func(T) bool) ([]T, error) {
	var one T
	records := make([]T, min(len(data)/binary.Size(one), limit))
	n, err := binary.Decode(data, binary.LittleEndian, records)
	if err == nil && (n < len(data) || slices.ContainsFunc(records, func(r T) bool { return !valid(r) })) {
		err = fmt.Errorf("a %T is out of bounds", one)
	}
	return records, err
}
