package tally

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// A tally may carry a record for each of its samples, ahead of the rest of its encoding:
//
//	records = 0 size record...       a byte, and a uvarint that counts the bytes that follow
//	record  = sample size data       two uvarints; samples ascend
const recordsMark = 0

// MaxRecordBytes bounds the data of all the records of one job, so that they fit in a message.
const MaxRecordBytes = 8 << 20

// A Record is what one sample has to say besides its share of the sums.
type Record struct {
	Sample uint64
	Data   []byte
}

// WithRecords returns t with records, which must be in the order of their samples.
func (t *Tally) WithRecords(records []Record) *Tally {
	if len(records) == 0 {
		return t
	}
	var packed []byte
	for _, record := range records {
		packed = binary.AppendUvarint(packed, record.Sample)
		packed = append(binary.AppendUvarint(packed, uint64(len(record.Data))), record.Data...)
	}
	r := reader{rest: t.bytes()}
	r.packedRecords()
	return &Tally{encoded: slices.Concat(binary.AppendUvarint([]byte{recordsMark}, uint64(len(packed))), packed, r.rest)}
}

// Records returns the tally's records in the order of their samples. Nobody may change their data.
func (t *Tally) Records() []Record { return (&reader{rest: t.bytes()}).records() }

// packedRecords moves past the records, if there are any, and returns their bytes.
func (r *reader) packedRecords() []byte {
	if len(r.rest) == 0 || r.rest[0] != recordsMark {
		return nil
	}
	r.take(1)
	packed := r.take(r.uvarint())
	r.require(len(packed) > 0, "its records are empty")
	return packed
}

func (r *reader) records() (records []Record) {
	inner := reader{rest: r.packedRecords()}
	for len(inner.rest) > 0 {
		record := Record{inner.uvarint(), inner.take(inner.uvarint())}
		inner.require(records == nil || records[len(records)-1].Sample <= record.Sample, "records descend")
		records = append(records, record)
	}
	r.require(inner.err == nil, "its records are damaged")
	return records
}

// joinRecords returns the records of two tallies, in order.
func joinRecords(a, b *Tally) []Record {
	records := append(a.Records(), b.Records()...)
	slices.SortStableFunc(records, func(x, y Record) int { return cmp.Compare(x.Sample, y.Sample) })
	return records
}

func validateRecords(data []byte) error {
	r := reader{rest: data}
	r.records()
	return r.err
}
