package native

import (
	"fmt"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
)

func TestNumbersAreFoundAsProgramsPrintThem(t *testing.T) {
	for _, c := range []struct{ names, text, want string }{
		{"value", "3.5\n", "[3.5]"},
		{"value", "\uFEFF 3.5\r\n\r\n", "[3.5]"},
		{"value", "The result is 3.5\n", "[3.5]"},
		{"value", "seed 17, version 2\n3.5\ntook 0.2 s\n", "[3.5]"},
		{"a,b", "a,b\n1,2\n", "[1 2]"},
		{"a,b", "1;2", "[1 2]"},
		{"a,b", "  0.15D+01\n -0.25-100\n", "[1.5 -2.5e-101]"},
		{"a,b", "B: 2 eV\na = 0\na = 1\n", "[1 2]"},
		{"a,b", "step=3 a=1, b=2", "[1 2]"},
		{"a,b", "a=1,b=2", "[1 2]"},
		{"a,b", "1,2,3\nseed=x a=1 b=2", "[1 2]"},
		{"a,b", `{"b": 2, "a": 1e3}`, "[1000 2]"},
		{"energy", "energy = 1\nkinetic energy = 2\nfree_energy = 3\n", "[1]"},
		{"energy", "Final energy = 2 after 10 steps\n", "[2]"},
		{"total energy", " Total energy = -7.5\n", "[-7.5]"},
		{"energy", "kinetic energy = 2\npotential energy = 3\n", "has 2 numbers"},
		{"value", "", "has 0 numbers"},
		{"value", "1\n2\n", "has 2 numbers"},
		{"value", "3,5\n", "has 2 numbers"},
		{"a", "a = 3,5\n", `"3,5", and not a finite`},
		{"a", "a = 1\na = ******\n", "not a finite"},
		{"value", "NaN", "not a finite"},
		{"value", "-nan", "not a finite"},
		{"value", "1e999", "not a finite"},
	} {
		names := strings.Split(c.names, ",")
		outputs := make([]float64, len(names))
		err := newReader(names).read(c.text, outputs)
		got := fmt.Sprint(outputs)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s in %q: got %s, want %s", c.names, c.text, got, c.want)
		}
	}
}

func TestSeedsAreDistinctAndFit31Bits(t *testing.T) {
	// By chance alone, so many would have some twenty pairs.
	series, seen := &job.Series{Seed: 7}, map[uint64]bool{}
	for i := range uint64(150_000) {
		for _, sample := range []uint64{i, MaxSeeds - 1 - i} {
			seed := seedOf(series, sample)
			if seen[seed] || seed < 1 || seed > MaxSeeds {
				t.Fatalf("sample %d has seed %d", sample, seed)
			}
			seen[seed] = true
		}
	}
	if seedOf(series, 0) == seedOf(&job.Series{Seed: 8}, 0) {
		t.Error("the job's seed makes no difference")
	}
}

func TestBlanks(t *testing.T) {
	params := map[string]any{"x": 2.0, "n": int64(3), "s": "{n}; rm", "v": []any{1.5, int64(2)}}
	got := fill("{x} {n:4}|{s} {v} {sample} ${x} {{x}} {a b} {}", valuesOf(&job.Series{Params: params}, 5))
	if want := "2.0    3|{n}; rm 1.5 2 5 ${x} {x} {a b} {}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for line, want := range map[string]string{
		"{seed} {x}":     "<nil>",
		"{seed} {x} {y}": "{y} has no value",
		"{seed}":         "x is set",
		"{x}":            "the same in every sample",
		"{seed:5} {x}":   "no room",
	} {
		model := job.Model{Program: &job.Program{Command: []string{"sim", line}}}
		if got := fmt.Sprint(CheckBlanks(job.Series{Model: model, Params: map[string]any{"x": 1.0}})); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}
