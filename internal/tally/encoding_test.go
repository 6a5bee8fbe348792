package tally

import (
	"bytes"
	"encoding/hex"
	"math"
	"strings"
	"testing"
)

// decoded returns what a peer would get for the tally.
func decoded(t testing.TB, sent *Tally) *Tally {
	t.Helper()
	data, err := sent.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	got, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	clear(data)
	if !got.Equal(sent) {
		t.Fatal("the tally changed on the way")
	}
	return got
}

func fromHex(t testing.TB, text string) []byte {
	t.Helper()
	data, err := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// The bounds -3 and 0.5, then the sum -5 × 2^-1 and the squares 37 × 2^-2, then a tail of 3 binades.
const (
	sampleBounds = "c008000000000000 3fe0000000000000"
	sampleSums   = "01 01 05  02 03 25"
	sampleTail   = "03 01 00 01"
)

// Digests are stored and compared between releases, so the bytes may change only with the version.
func TestEncodingIsFixed(t *testing.T) {
	want := fromHex(t, "01 02 01  02"+sampleBounds+sampleSums+sampleTail)
	if got := of(-3, 0.5).bytes(); !bytes.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
}

func TestDecodeNamesTheFault(t *testing.T) {
	const head = "01 02 01 02"
	for _, c := range []struct{ data, fault string }{
		{"", "cut short"},
		{"03 00 00", "version 3"},
		{"01 00 00 00", "bytes follow"},
		{"01 00 01 00", "only one of"},
		{"01 8100 01 00", "too long"},
		{"01 ffffffffffffffffffff01 01 00", "too long"},
		{"01 80808080808080808001 01 00", "too many samples"},
		{"01 01 818004", "too many outputs"},
		{"01 01 808004", "cut short"},
		{"01 01 01 02" + sampleBounds + sampleSums, "more values than samples"},
		{head + "3fe0000000000000 c008000000000000" + sampleSums, "exceeds the greatest"},
		{head + "c008000000000000 7ff0000000000000" + sampleSums, "not finite"},
		{head + "fff8000000000000 3fe0000000000000" + sampleSums, "not finite"},
		{head + "c008000000000000 8000000000000000" + sampleSums, "-0"},
		{head + sampleBounds + "01 03 0a  02 03 25", "shortest form"},
		{head + sampleBounds + "03 01 0005  02 03 25", "shortest form"},
		{head + sampleBounds + "01 e510 05  02 03 25", "out of range"},
		{head + sampleBounds + "01 feffffffffffffffff01 05  02 03 25", "out of range"},
		{head + sampleBounds + "ffffffffffffffffff01 01 05", "cut short"},
		{head + sampleBounds + "01 01 05  02 03 01" + sampleTail, "no values have"}, // a negative variance
		{head + sampleBounds + "01 01 05  02 03 27" + sampleTail, "no values have"}, // more than the bounds allow
		{head + sampleBounds + sampleSums + "11 01" + strings.Repeat("00", 15) + "01", "tail is too long"},
		{head + sampleBounds + sampleSums + "02 01 00", "shortest form"},
		{head + sampleBounds + sampleSums + "01 03", "too many values"},
		{head + sampleBounds + sampleSums + "02 00 01", "does not match"},
	} {
		if _, err := Decode(fromHex(t, c.data)); err == nil || !strings.Contains(err.Error(), c.fault) {
			t.Errorf("Decode(%s) = %v, want an error with %q", c.data, err, c.fault)
		}
	}
}

func TestTheLongestSumsSurviveEncoding(t *testing.T) {
	longest := merged(t, repeated(t, of(math.MaxFloat64), MaxSamples-1), of(math.SmallestNonzeroFloat64))
	if size := decoded(t, longest).Size(); size > 1000 {
		t.Errorf("it takes %d bytes", size)
	}
}

// Whatever Decode accepts is canonical and safe to merge and summarise.
func FuzzDecode(f *testing.F) {
	for _, seed := range []*Tally{nil, of(0), of(0, 1, 1), of(-3, 0.5), of(1e-300, math.Pi, 1e300), sketchOf(-3, 0, 0, 5), of(1).WithRecords([]Record{{Data: []byte{7}}})} {
		f.Add(seed.bytes())
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := Decode(data)
		if err != nil {
			return
		}
		var again writer
		r := got.open()
		again.begin(r.header)
		for range r.outputs {
			var m moments
			r.moments(&m)
			again.write(&m)
		}
		if whole := (&Tally{encoded: again.buf}).WithRecords(got.Records()).bytes(); !bytes.Equal(whole, data) {
			t.Fatalf("%x is also encoded as %x", data, whole)
		}
		if s := got.Summary(0); s.Mean < s.Min || s.Mean > s.Max || s.N > 1 && math.IsNaN(s.SD) {
			t.Fatalf("impossible summary %+v", s)
		}
		for _, d := range got.Distributions() {
			d.TailMean(0.9)
			d.Histogram()
			d.LogHistogram()
		}
		if twice, err := Merge(got, got); err == nil {
			decoded(t, twice)
		}
	})
}
