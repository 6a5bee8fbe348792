package tally

import (
	"reflect"
	"testing"
)

func withRecordsOf(samples ...uint64) (*Tally, []Record) {
	totals := NewAccumulator(1)
	var records []Record
	for _, sample := range samples {
		totals.Add(0, []float64{float64(sample)})
		records = append(records, Record{sample, []byte{byte(sample), 7}})
	}
	return totals.Take().WithRecords(records), records
}

func TestRecordsMergeInTheOrderOfTheirSamples(t *testing.T) {
	whole, records := withRecordsOf(0, 1, 2, 300, 301)
	a, _ := withRecordsOf(1, 300)
	b, _ := withRecordsOf(0, 2, 301)
	for _, pair := range [][2]*Tally{{a, b}, {b, a}} {
		merged, err := Merge(pair[0], pair[1])
		if err != nil || !merged.Equal(whole) || !reflect.DeepEqual(merged.Records(), records) || merged.Summary(0).Max != 301 {
			t.Errorf("merged to %v, %v", merged.Records(), err)
		}
	}
}

func TestOnlyWholeAndOrderedRecordsDecode(t *testing.T) {
	good, _ := withRecordsOf(3, 4)
	if decoded, err := Decode(good.bytes()); err != nil || !decoded.Equal(good) {
		t.Fatal(err)
	}
	descending, _ := withRecordsOf(4, 3)
	bad := [][]byte{descending.bytes(), append([]byte{recordsMark, 0}, encodedEmpty...), append([]byte{recordsMark, 2, 1, 9}, encodedEmpty...)}
	for size := range good.bytes() {
		bad = append(bad, good.bytes()[:size])
	}
	for _, data := range bad {
		if _, err := Decode(data); err == nil {
			t.Errorf("%x was accepted", data)
		}
	}
}
