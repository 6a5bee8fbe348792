package tally

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// The encoding has one form for each tally, so that equal bytes mean equal tallies:
//
//	tally   = 1 samples outputs moments...         uvarints; no samples, no outputs
//	        | 2 samples outputs sketched moments...  so many of the first moments end in a sketch
//	moments = n [min max sum squares tail]         a uvarint, and the rest unless it is 0
//	dyadic  = size [exp mant]                      a varint with the sign, and the rest unless it is 0
//	tail    = binades count...                     a byte each; the first and last count are not 0
//
// Varints are as short as they can be. Min and max are big-endian float64s and never −0. A
// dyadic's mant is odd and takes |size| big-endian bytes, of which the first is not 0.
const (
	version         = 1
	sketchedVersion = 2
)

// countBits is the most that adding MaxSamples values can lengthen a sum.
const countBits = 63

var encodedEmpty = []byte{version, 0, 0}

func (t *Tally) bytes() []byte {
	if t == nil || t.encoded == nil {
		return encodedEmpty
	}
	return t.encoded
}

// AppendBinary appends the tally's encoding to b. It never fails.
func (t *Tally) AppendBinary(b []byte) ([]byte, error) { return append(b, t.bytes()...), nil }

// MarshalBinary returns the tally's encoding. It never fails.
func (t *Tally) MarshalBinary() ([]byte, error) { return t.AppendBinary(nil) }

// UnmarshalBinary is [Decode] for a new Tally that is not yet shared.
func (t *Tally) UnmarshalBinary(data []byte) error {
	if err := validate(data); err != nil {
		return fmt.Errorf("invalid tally: %w", err)
	}
	t.encoded = slices.Clone(data)
	return nil
}

// Decode returns the tally that data encodes, and does not keep data. Any bytes are safe to pass:
// it refuses all but the canonical form, and figures that contradict each other.
func Decode(data []byte) (*Tally, error) {
	t := new(Tally)
	if err := t.UnmarshalBinary(data); err != nil {
		return nil, err
	}
	return t, nil
}

func validate(data []byte) error {
	w := borrowWorkspace()
	defer w.release()
	r := newReader(data)
	for output := 0; output < r.outputs && r.err == nil; output++ {
		if r.moments(&w.moments); r.err == nil && !w.consistent(&w.moments) {
			return fmt.Errorf("no values have the sums of output %d", output)
		}
	}
	r.require(len(r.rest) == 0, "bytes follow its end")
	return cmp.Or(r.err, validateRecords(data))
}

type header struct {
	samples           uint64
	outputs, sketched int
}

// A writer encodes tallies in a buffer that it reuses.
type writer struct {
	buf          []byte
	sketchesLeft int
}

func (w *writer) begin(h header) {
	w.buf, w.sketchesLeft = append(w.buf[:0], version), h.sketched
	w.buf = binary.AppendUvarint(w.buf, h.samples)
	w.buf = binary.AppendUvarint(w.buf, uint64(h.outputs))
	if h.sketched > 0 {
		w.buf[0] = sketchedVersion
		w.buf = binary.AppendUvarint(w.buf, uint64(h.sketched))
	}
}

func (w *writer) write(m *moments) {
	w.buf = binary.AppendUvarint(w.buf, m.n)
	if m.n > 0 {
		w.float(m.min)
		w.float(m.max)
		w.dyadic(&m.sum)
		w.dyadic(&m.squares)
		w.tail(&m.tail)
	}
	if w.sketchesLeft > 0 {
		w.sketchesLeft--
		w.sketch(m.sketch)
	}
}

func (w *writer) float(x float64) {
	if x == 0 {
		x = 0 // which zero is the least or greatest would depend on the order of the values
	}
	w.buf = binary.BigEndian.AppendUint64(w.buf, math.Float64bits(x))
}

func (w *writer) dyadic(x *dyadic) {
	x.normalize()
	size := (x.mant.BitLen() + 7) / 8
	w.buf = binary.AppendVarint(w.buf, int64(size*x.sign()))
	if size > 0 {
		w.buf = binary.AppendVarint(w.buf, int64(x.exp))
		w.buf = append(w.buf, make([]byte, size)...)
		x.mant.FillBytes(w.buf[len(w.buf)-size:])
	}
}

func (w *writer) tail(t *tail) {
	_, binades := t.size()
	w.buf = append(w.buf, byte(binades))
	for _, count := range t.counts[:binades] {
		w.buf = append(w.buf, byte(count))
	}
}

func (w *writer) finish() *Tally { return &Tally{encoded: slices.Clone(w.buf)} }

// A reader walks through an encoding. It remembers the first fault and reads zeros after it.
type reader struct {
	header
	sketchesLeft int
	rest         []byte
	err          error
}

// open returns a reader at the first output. It cannot fail, since a Tally is always valid.
func (t *Tally) open() reader { return newReader(t.bytes()) }

func newReader(data []byte) reader {
	r := reader{rest: data}
	r.packedRecords()
	v := r.uvarint()
	if r.err == nil && v != version && v != sketchedVersion {
		return reader{err: fmt.Errorf("it has version %d, and this program reads up to version %d", v, sketchedVersion)}
	}
	samples, outputs := r.uvarint(), r.uvarint()
	r.require(samples <= MaxSamples, "too many samples")
	r.require(outputs <= MaxOutputs, "too many outputs")
	r.require((samples == 0) == (outputs == 0), "only one of samples and outputs is 0")
	r.samples, r.outputs = samples, int(outputs)
	if v == sketchedVersion {
		sketched := r.uvarint()
		if r.require(sketched > 0 && sketched <= min(outputs, MaxSketched), "an impossible number of sketches") {
			r.sketched, r.sketchesLeft = int(sketched), int(sketched)
		}
	}
	return r
}

func (r *reader) require(ok bool, fault string) bool {
	if !ok && r.err == nil {
		r.err, r.rest = errors.New(fault), nil
	}
	return ok
}

func (r *reader) moments(m *moments) {
	r.sums(m)
	if m.sketch = m.sketch[:0]; r.sketchesLeft > 0 {
		r.sketchesLeft--
		m.sketch = r.sketch(m.sketch, m)
	}
}

func (r *reader) sums(m *moments) {
	m.tail = tail{}
	if m.n = r.uvarint(); m.n == 0 {
		m.sum.setCount(0)
		m.squares.setCount(0)
		return
	}
	r.require(m.n <= r.samples, "more values than samples")
	m.min, m.max = r.float(), r.float()
	r.require(m.min <= m.max, "the least value exceeds the greatest")
	r.dyadic(&m.sum, 1)
	r.dyadic(&m.squares, 2)
	r.tail(m)
}

func (r *reader) tail(m *moments) {
	largest := max(-m.min, m.max)
	m.tail.top = binade(largest)
	counts := r.take(r.uvarint())
	if !r.require(len(counts) <= min(tailBinades, m.tail.top+1), "the tail is too long") {
		return
	}
	for i, count := range counts {
		m.tail.counts[i] = uint16(count)
	}
	values, binades := m.tail.size()
	r.require(binades == len(counts), "the tail is not in its shortest form")
	r.require(uint64(values) <= min(m.n, tailValues), "the tail has too many values")
	r.require(largest == 0 && values == 0 || largest > 0 && m.tail.counts[0] > 0, "the tail does not match the bounds")
}

// dyadic reads a sum of values that were each raised to the given power.
func (r *reader) dyadic(z *dyadic, power int64) {
	z.setCount(0)
	size := r.varint()
	if size == 0 {
		return
	}
	exp, mant := r.varint(), r.take(uint64(max(size, -size)))
	if r.err != nil {
		return
	}
	top := power*maxExp + countBits + 7 // the first byte may have 7 leading zeros
	if !r.require(exp >= power*minExp && exp <= top-8*int64(len(mant)), "a sum is out of range") ||
		!r.require(mant[0] != 0 && mant[len(mant)-1]&1 == 1, "a sum is not in its shortest form") {
		return
	}
	z.mant.SetBytes(mant)
	z.exp = int(exp)
	if size < 0 {
		z.mant.Neg(&z.mant)
	}
}

func (r *reader) float() float64 {
	b := r.take(8)
	if b == nil {
		return 0
	}
	x := math.Float64frombits(binary.BigEndian.Uint64(b))
	r.require(math.Abs(x) <= math.MaxFloat64, "a bound is not finite")
	r.require(x != 0 || !math.Signbit(x), "a bound is -0")
	return x
}

func (r *reader) uvarint() uint64 {
	x, size := binary.Uvarint(r.rest)
	if !r.require(size != 0, "it is cut short") ||
		!r.require(size == 1 || size > 1 && r.rest[size-1] != 0, "an integer is too long") {
		return 0
	}
	r.rest = r.rest[size:]
	return x
}

func (r *reader) varint() int64 {
	zigzag := r.uvarint()
	return int64(zigzag>>1) ^ -int64(zigzag&1)
}

func (r *reader) take(size uint64) []byte {
	if !r.require(size <= uint64(len(r.rest)), "it is cut short") {
		return nil
	}
	taken := r.rest[:size]
	r.rest = r.rest[size:]
	return taken
}
