// Package dataset holds the tables and arrays that models read, in the form in which they travel.
//
// A file is read once, by the submitter, so no peer ever interprets its text. A Set is immutable,
// and goroutines may share it.
package dataset

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"github.com/montemesh/montemesh/internal/ir"
)

// Limits of a set.
const (
	MaxColumns = 10_000
	MaxLabels  = 2000 // different texts in a column
	MaxAxes    = 8
	// NumberedRows is how many of the first rows have their line in the file noted.
	NumberedRows = 1000
)

const version = 1

// A Set is a table or, if it has a Shape, an array, whose items are its one column.
type Set struct {
	Version int       `cbor:"version"`
	Rows    int       `cbor:"rows"`
	Columns []*Column `cbor:"columns"`
	Named   bool      `cbor:"named"` // the file has a header
	Lines   []int     `cbor:"lines"`
	Shape   []int     `cbor:"shape"`
	// Guess, unless it is empty, says why the numbers may be wrong if the file has decimal commas.
	Guess string `cbor:"guess,omitempty"`
}

// A Column holds numbers or, if it has Labels, indices of them.
type Column struct {
	Name   string   `cbor:"name"`
	Type   ir.Type  `cbor:"type"`
	Words  []byte   `cbor:"words"` // little-endian; none if the column is Unusable
	Labels []string `cbor:"labels"`
	// Remark names the first cell that is not a number, if there is one. In a column of numbers it
	// is a missing one, held as NaN.
	Remark   string `cbor:"remark"`
	Unusable bool   `cbor:"unusable"`
	// Gapless says that a column which is Unusable misses no value.
	Gapless bool `cbor:"gapless,omitempty"`

	once  sync.Once
	table *ir.Table
}

// Append adds a cell's bits.
func (c *Column) Append(word uint64) { c.Words = binary.LittleEndian.AppendUint64(c.Words, word) }

// Table returns the column's cells for programs to look up. They all share it.
func (c *Column) Table() *ir.Table {
	c.once.Do(func() {
		words := make([]uint64, max(len(c.Words)/8, 1))
		for i := range len(c.Words) / 8 {
			if words[i] = binary.LittleEndian.Uint64(c.Words[8*i:]); c.Type == ir.Bool {
				words[i] = -min(words[i], 1)
			}
		}
		c.table = ir.NewTable(c.Type, words)
	})
	return c.table
}

// Encode returns the bytes of a set.
func Encode(s Set) ([]byte, error) {
	s.Version = version
	return cbor.Marshal(s)
}

// Decode is the inverse of Encode, and trusts nothing in its input.
func Decode(data []byte) (*Set, error) {
	var s Set
	if err := cbor.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("reading a job's data: %w", err)
	}
	if s.Version != version {
		return nil, fmt.Errorf("the job's data has version %d, and this program reads version %d", s.Version, version)
	}
	if !s.isSound() {
		return nil, errors.New("the job's data is inconsistent")
	}
	return &s, nil
}

func (s *Set) isSound() bool {
	if s.Rows < 0 || s.Rows > ir.MaxMemory || len(s.Columns) == 0 || len(s.Columns) > MaxColumns ||
		len(s.Lines) > min(s.Rows, NumberedRows) || len(s.Shape) > MaxAxes {
		return false
	}
	for _, c := range s.Columns {
		if c == nil || c.Type > ir.Float || len(c.Labels) > MaxLabels || !c.Unusable && len(c.Words) != 8*s.Rows {
			return false
		}
	}
	items := 1
	for _, n := range s.Shape {
		if n < 1 || n > s.Rows/items {
			return false
		}
		items *= n
	}
	return len(s.Shape) == 0 || items == s.Rows
}
