package rngstreams

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"
)

func newStream() *Stream {
	key := NewKey(7, 0)
	return key.Stream(17)
}

func checkFill[T comparable](t *testing.T, fill func([]T), draw func() T) {
	t.Helper()
	for _, n := range []int{0, 1, 2, 3, batch, batch + 1, 1, 10_001} {
		values := make([]T, n)
		fill(values)
		for i, got := range values {
			if want := draw(); got != want {
				t.Fatalf("value %d of %d is %v, want %v", i, n, got, want)
			}
		}
	}
}

func TestFillsEqualSingleDraws(t *testing.T) {
	checkFill(t, newStream().FillUint64, newStream().Uint64)
	checkFill(t, newStream().FillNormal, newStream().Normal)
	checkFill(t, newStream().FillExponential, newStream().Exponential)
}

func TestJumpSkipsDrawsOfAnyKind(t *testing.T) {
	stepped, jumped := newStream(), newStream()
	for range 1000 {
		stepped.Normal()
		stepped.Exponential()
		stepped.Float64()
	}
	if err := jumped.Jump(3000); err != nil || jumped.Uint64() != stepped.Uint64() {
		t.Errorf("the streams differ; error %v", err)
	}
	for _, n := range []uint64{StreamLength, math.MaxUint64} {
		if err := jumped.Jump(n); err == nil || jumped.Position() != 3001 {
			t.Errorf("a jump of %d led to draw %d", n, jumped.Position())
		}
	}
}

// Seeded output is a promise: other bits, on any CPU, need a new numerics version.
func TestOutputIsFixed(t *testing.T) {
	stream, hash, values := newStream(), sha256.New(), make([]float64, 500_000)
	for _, fill := range []func([]float64){stream.FillFloat64, stream.FillNormal, stream.FillExponential} {
		fill(values)
		if err := binary.Write(hash, binary.LittleEndian, values); err != nil {
			t.Fatal(err)
		}
	}
	if got := fmt.Sprintf("%x", hash.Sum(nil)[:8]); got != "756fa30fb60360f8" {
		t.Errorf("the output's digest is %s", got)
	}
}

func TestChooseISA(t *testing.T) {
	for _, c := range []struct {
		asked, best, want, refusal string
	}{
		{"", AVX2, AVX2, ""},
		{"", Portable, Portable, ""},
		{"portable", AVX2, Portable, ""},
		{"neon", NEON, NEON, ""},
		{"avx2", NEON, "", "this CPU lacks"},
		{"neon", AVX2, "", "not an arm64 one"},
		{"avx512", AVX2, "", "no such back end"},
		{"sse", AVX2, "", "not one of"},
	} {
		got, err := chooseISA(c.asked, c.best)
		if got != c.want || (err == nil) != (c.refusal == "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func benchmarkFill(b *testing.B, fill func([]float64)) {
	values := make([]float64, 1024)
	for n := 0; n < b.N; n += len(values) {
		fill(values)
	}
}

func BenchmarkFillNormal(b *testing.B)      { benchmarkFill(b, newStream().FillNormal) }
func BenchmarkFillExponential(b *testing.B) { benchmarkFill(b, newStream().FillExponential) }
