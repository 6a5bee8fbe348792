package tally

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// MaxSketched is the most outputs that a tally can sketch.
const MaxSketched = 1024

// sketchLimit returns how many bins each of so many sketched outputs may have. They share a budget,
// so that a tally still fits in a message.
func sketchLimit(outputs int) int { return min(max(16384/outputs, 128), 8192) }

// A key is an integer in the same order as the float64 that it stands for. Both zeros have one key.
type key uint64

func keyOf(x float64) key {
	magnitude := math.Float64bits(x) &^ signBit
	if x < 0 {
		return key(signBit - magnitude)
	}
	return key(signBit + magnitude)
}

func (k key) value() float64 {
	if k < signBit {
		return -math.Float64frombits(uint64(signBit - k))
	}
	return math.Float64frombits(uint64(k - signBit))
}

// A bin has count values, of which low is the least and high the greatest.
type bin struct {
	low, high key
	count     uint64
}

func (b *bin) absorb(other bin) {
	b.low, b.high, b.count = min(b.low, other.low), max(b.high, other.high), b.count+other.count
}

// A sketch is the distribution of an output, in ascending bins.
//
// At level L, keys that differ only in their lowest L bits share a bin. A sketch has the lowest level
// that leaves no more bins than its limit. That depends on the set of values alone, and it keeps a
// few distinct values apart however close they are.
type sketch []bin

// splitLevel returns the lowest level at which two keys share a bin.
func splitLevel(a, b key) int { return bits.Len64(uint64(a ^ b)) }

// level need not be stored: had no bin needed it, a lower one would have done.
func (s sketch) level() (level int) {
	for _, b := range s {
		level = max(level, splitLevel(b.low, b.high))
	}
	return level
}

// coarsen makes a sketch of bins that are in order but may overlap or be too many. It reuses their memory.
func (s sketch) coarsen(limit int) sketch {
	level := s.level()
	var gaps [65]int // between neighbours, by the level that closes them
	for i := 1; i < len(s); i++ {
		gaps[splitLevel(s[i-1].low, s[i].low)]++
	}
	bins := len(s)
	for _, closed := range gaps[:level+1] {
		bins -= closed
	}
	for bins > limit {
		level++
		bins -= gaps[level]
	}

	out := s[:0]
	for _, b := range s {
		if last := len(out) - 1; last >= 0 && splitLevel(out[last].low, b.low) <= level {
			out[last].absorb(b)
		} else {
			out = append(out, b)
		}
	}
	return out
}

// mergeSketches returns the sketch of the values of both, in the memory of into.
func mergeSketches(into, a, b sketch, limit int) sketch {
	into = into[:0]
	for len(a) > 0 && len(b) > 0 {
		if b[0].low < a[0].low {
			a, b = b, a
		}
		into, a = append(into, a[0]), a[1:]
	}
	return append(append(into, a...), b...).coarsen(limit)
}

// A sketcher builds a sketch, finding each value's bin in a hash table.
type sketcher struct {
	limit, level int
	bins         sketch   // in no order, and up to twice the limit
	slots        []uint16 // an index into bins plus 1, or 0
	shift        int      // that turns a hash into a slot
}

func newSketcher(limit int) *sketcher {
	slotBits := bits.Len(uint(4*limit - 1))
	return &sketcher{limit: limit, slots: make([]uint16, 1<<slotBits), shift: 64 - slotBits}
}

func (s *sketcher) add(values []float64) {
	for _, x := range values {
		k := keyOf(x)
		if s.insert(bin{k, k, 1}); len(s.bins) == 2*s.limit {
			// These values already need this level, so all of them will need at least as much.
			bins := s.sketch()
			s.reset()
			s.level = bins.level()
			for _, b := range bins {
				s.insert(b)
			}
		}
	}
}

func (s *sketcher) insert(b bin) {
	const goldenRatio = 0x9e3779b97f4a7c15
	cell := b.low >> s.level
	for i := int(cell * goldenRatio >> s.shift); ; i = (i + 1) & (len(s.slots) - 1) {
		if s.slots[i] == 0 {
			s.bins = append(s.bins, b)
			s.slots[i] = uint16(len(s.bins))
			return
		}
		if found := &s.bins[s.slots[i]-1]; found.low>>s.level == cell {
			found.absorb(b)
			return
		}
	}
}

// sketch returns the sketch so far, in the sketcher's memory. The sketcher must then be reset.
func (s *sketcher) sketch() sketch {
	slices.SortFunc(s.bins, func(a, b bin) int { return cmp.Compare(a.low, b.low) })
	return s.bins.coarsen(s.limit)
}

func (s *sketcher) reset() {
	if len(s.bins) > 0 {
		clear(s.slots)
		s.bins, s.level = s.bins[:0], 0
	}
}

// sketch encodes the number of bins and then, for each, its distance from the last, its width and its count.
func (w *writer) sketch(s sketch) {
	w.buf = binary.AppendUvarint(w.buf, uint64(len(s)))
	var last key
	for _, b := range s {
		w.buf = binary.AppendUvarint(w.buf, uint64(b.low-last))
		w.buf = binary.AppendUvarint(w.buf, uint64(b.high-b.low))
		w.buf = binary.AppendUvarint(w.buf, b.count)
		last = b.high
	}
}

// sketch reads the sketch of the values whose moments are m, into the memory of s.
func (r *reader) sketch(s sketch, m *moments) sketch {
	s = s[:0]
	size, left := r.uvarint(), m.n
	r.require(size <= uint64(sketchLimit(r.sketched)), "a sketch has too many bins")
	for last := key(0); r.err == nil && uint64(len(s)) < size; {
		var b bin
		b.low = last + key(r.uvarint())
		b.high = b.low + key(r.uvarint())
		b.count = r.uvarint()
		r.require(last < b.low && b.low <= b.high, "a sketch is out of order")
		r.require(b.count <= left && (b.count > 1 || b.count == 1 && b.low == b.high), "a bin has an impossible count")
		s, last, left = append(s, b), b.high, left-b.count
	}
	if r.require(left == 0, "a sketch lacks values") && len(s) > 0 {
		r.require(s[0].low == keyOf(m.min) && s[len(s)-1].high == keyOf(m.max), "a sketch does not match the bounds")
	}
	level := s.level()
	r.require(level <= maxLevel, "a bin is too wide")
	for i := 1; i < len(s); i++ {
		r.require(splitLevel(s[i-1].low, s[i].low) > level, "a sketch has bins of different levels")
	}
	return s
}

// maxLevel leaves 128 bins of all the keys, so no limit calls for more.
const maxLevel = 64 - 7
