package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
)

// readArray reads a file that numpy.save wrote.
func readArray(path string) (dataset.Set, error) {
	data, err := readBytes(path, job.MaxDataBytes)
	if err != nil {
		return dataset.Set{}, err
	}
	set, err := parseArray(data)
	if err != nil {
		return set, fmt.Errorf("%s: %w", path, err)
	}
	return set, nil
}

const arrayHeader = `^descr': '([<>|])(f4|f8|b1|[iu][1248])', 'fortran_order': (True|False), 'shape': \(([\d, ]*)\)`

func parseArray(data []byte) (dataset.Set, error) {
	const magic = "\x93NUMPY"
	_, rest, _ := bytes.Cut(data, []byte("{'"))
	header, items, found := bytes.Cut(rest, []byte("\n"))
	if !bytes.HasPrefix(data, []byte(magic)) || !found {
		return dataset.Set{}, errors.New("this is not a file that numpy.save wrote")
	}
	match := regexp.MustCompile(arrayHeader).FindStringSubmatch(string(header))
	if match == nil {
		return dataset.Set{}, errors.New("the array must hold bools, ints, or floats of 32 or 64 bits")
	}
	set := dataset.Set{Rows: 1}
	for length := range strings.FieldsSeq(strings.ReplaceAll(match[4], ",", " ")) {
		n, _ := strconv.Atoi(length)
		if n < 1 || n > job.MaxDataBytes/8/set.Rows {
			return set, fmt.Errorf("an array must have from 1 to %d items", job.MaxDataBytes/8)
		}
		set.Shape, set.Rows = append(set.Shape, n), set.Rows*n
	}
	letter, size := match[2][0], int(match[2][1]-'0')
	if len(set.Shape) == 0 || len(set.Shape) > dataset.MaxAxes {
		return set, fmt.Errorf("an array must have from 1 to %d dimensions", dataset.MaxAxes)
	}
	if len(items) < set.Rows*size {
		return set, errors.New("the file is cut short")
	}
	column := &dataset.Column{Type: map[byte]ir.Type{'b': ir.Bool, 'i': ir.Int, 'u': ir.Int, 'f': ir.Float}[letter]}
	column.Words = make([]byte, 0, 8*set.Rows)
	for i := range set.Rows {
		if match[3] == "True" {
			i = columnMajor(i, set.Shape)
		}
		word := widenItem(items[i*size:][:size], letter, match[1] == ">")
		if letter == 'u' && word > math.MaxInt64 {
			return set, fmt.Errorf("%d does not fit in a signed int of 64 bits", word)
		}
		column.Append(word)
	}
	set.Columns = []*dataset.Column{column}
	return set, nil
}

// columnMajor returns where Fortran's order puts the item that C's puts at i.
func columnMajor(i int, shape []int) (at int) {
	for _, n := range slices.Backward(shape) {
		at, i = at*n+i%n, i/n
	}
	return at
}

// widenItem widens an item to 64 bits.
func widenItem(item []byte, letter byte, bigEndian bool) uint64 {
	var wide [8]byte
	if copy(wide[:], item); bigEndian {
		slices.Reverse(wide[:len(item)])
	}
	word, spare := binary.LittleEndian.Uint64(wide[:]), 64-8*len(item)
	switch {
	case letter == 'i':
		return uint64(int64(word<<spare) >> spare)
	case letter == 'f' && len(item) == 4:
		return math.Float64bits(float64(math.Float32frombits(uint32(word))))
	}
	return word
}
