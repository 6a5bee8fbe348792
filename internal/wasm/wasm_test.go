package wasm

import (
	"context"
	"errors"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/montemesh/montemesh/internal/input"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/rngstreams"
)

var built sync.Map

// build compiles a C file, once.
func build(t testing.TB, source string, flags ...string) *job.Data {
	t.Helper()
	if module, ok := built.Load(source); ok {
		return module.(*job.Data)
	}
	if _, err := os.Stat("/usr/lib/wasm32-wasi/libc.a"); err != nil {
		t.Skip("clang, lld and wasi-libc are not installed")
	}
	args := []string{"--target=wasm32-wasi", "-mexec-model=reactor", "-O2", "-Wall", "-Werror", "-I../native/bindings", source}
	module := compileWith(t, exec.Command("clang", append(args, flags...)...))
	built.Store(source, module)
	return module
}

func compileWith(t testing.TB, cmd *exec.Cmd) *job.Data {
	t.Helper()
	path := filepath.Join(t.TempDir(), "model.wasm")
	cmd.Args = append(cmd.Args, "-o", path)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	module, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return job.NewData(module)
}

func seriesOf(module *job.Data, params map[string]any) *job.Series {
	program := &job.Program{Kind: job.Wasm, Code: map[string]*job.Data{job.ModuleName: module}}
	return &job.Series{Model: job.Model{File: "m.wasm", Program: program}, Params: params, Seed: 7, MaxSteps: 1e6}
}

func caseOf(t testing.TB, name string) *job.Series {
	return seriesOf(build(t, "testdata/cases.c", "-msimd128"), map[string]any{"case": name})
}

// open returns a function that computes samples on one sampler.
func open(ctx context.Context, t testing.TB, series *job.Series) (func(first uint64, n int) ([]float64, error), error) {
	s, err := Modules{}.Open(ctx, sim.Site{}, *series)
	if err != nil {
		return nil, err
	}
	t.Cleanup(s.Close)
	outputs, _, err := s.(sim.Describer).Describe(ctx, series)
	series.Model.Program.Outputs = outputs
	return func(first uint64, n int) ([]float64, error) {
		values := make([]float64, n*len(outputs))
		return values, s.Sample(ctx, sim.Request{Series: series, First: first, Values: values})
	}, err
}

func run(t testing.TB, series *job.Series, first uint64, n int) ([]float64, error) {
	sample, err := open(t.Context(), t, series)
	if err != nil {
		return nil, err
	}
	return sample(first, n)
}

func mustRun(t testing.TB, series *job.Series, first uint64, n int) []float64 {
	t.Helper()
	values, err := run(t, series, first, n)
	if err != nil {
		t.Fatal(err)
	}
	return values
}

func TestDrawsAreThoseOfTheSamplesStream(t *testing.T) {
	const sample = 1 << 40
	key := rngstreams.NewKey(7, 0)
	want := []float64{rngstreams.Uniform(key.Bits(sample, 0)), key.Normal(sample, 1), key.Exponential(sample, 2)}
	if got := mustRun(t, caseOf(t, "draws"), sample, 1); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// The module counts its calls, reads the clock, grows its memory, and fails at sample 13.
func TestASampleDependsOnItsNumberAlone(t *testing.T) {
	for share, calls := range map[int64][]float64{1: {1, 1, 1, 1, 1, 1}, 8: {4, 5, 0, 1, 2, 1}} {
		series := caseOf(t, "state")
		series.Params["share"] = share
		reused, err := open(t.Context(), t, series)
		if err != nil {
			t.Fatal(err)
		}
		noise := map[float64]bool{}
		for _, sample := range []uint64{16, 11, 12, 13, 14, 15, 12, 15, 14} {
			got, err := reused(sample, 1)
			if sample == 13 {
				if err == nil || !strings.Contains(err.Error(), "sample 13: unlucky") {
					t.Errorf("sample 13 gives %v", err)
				}
				continue
			}
			if want := mustRun(t, series, sample, 1); err != nil || !slices.Equal(got, want) || got[0] != calls[sample-11] {
				t.Errorf("sharing %d, sample %d gives %v, %v after others, and %v alone", share, sample, got, err, want)
			}
			noise[got[2]] = true
		}
		if len(noise) != 5 {
			t.Errorf("rand gave 5 samples only %d values", len(noise))
		}
	}
}

// Left to itself, x86 makes NaNs with the sign bit set, and ARM without.
func TestArithmeticMakesOnlyTheCanonicalNaN(t *testing.T) {
	if got := mustRun(t, caseOf(t, "nan"), 0, 1); !slices.Equal(got, []float64{0x7ff80000, 0, 0x7ff80000}) {
		t.Errorf("got %x", got)
	}
	if got := mustRun(t, caseOf(t, "payload"), 0, 1); got[0] != -5 || !math.IsNaN(got[1]) {
		t.Errorf("moving a NaN changed it: %v", got)
	}
}

func TestAModuleSeesNothingOfTheMachine(t *testing.T) {
	key := rngstreams.NewKey(7, 0)
	if got := mustRun(t, caseOf(t, "outside"), 3, 1); !slices.Equal(got, []float64{0, 6, float64(uint16(key.Bits(3, 0)))}) {
		t.Errorf("got %v", got)
	}
}

func TestTablesAndArrays(t *testing.T) {
	series := caseOf(t, "table")
	series.Params["table"] = []any{[]any{1.5, true}, []any{int64(3), int64(4)}}
	if got := mustRun(t, series, 0, 1); got[0] != 4 || got[1] != 4 {
		t.Errorf("an array gives %v", got)
	}
	delete(series.Params, "table")
	for text, want := range map[string]string{"y;X\n1;2,5\n3;7\n": "", "x,y\n1,2\n,3\n": "row 3", "a,b\n1,2\n": `no column "x"`} {
		path := filepath.Join(t.TempDir(), "t.csv")
		err := os.WriteFile(path, []byte(text), 0o600)
		if series.Data, _ = input.Data([]string{"table=" + path}); err != nil {
			t.Fatal(err)
		}
		got, err := run(t, series, 0, 1)
		if want == "" && (err != nil || got[0] != 2 || got[1] != 7) || want != "" && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestFailuresNameTheSampleAndTheCause(t *testing.T) {
	for name, want := range map[string]string{
		"loops":       "sample 2: it takes more than 1000000 steps",
		"branches":    "sample 0: it takes more than 1000000 steps; if it does end, raise --max-steps (in wide)",
		"setup loops": "m.wasm: in its setup, it takes more than 1000000 steps",
		"grows":       "sample 0: it needs more than 1024 MiB of memory",
		"recurses":    "sample 1: its calls nest too deeply",
		"strays":      "sample 0: out of bounds memory access (in mm_sample",
		"asserts":     `sample 2: unreachable, after it printed "Assertion failed: sample < 2 (testdata/cases.c`,
		"returns nan": "sample 0: the output out[2] is NaN",
	} {
		if _, err := run(t, caseOf(t, name), 0, 4); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	for name, want := range map[string]string{"zero": "zero takes a number", "share": "a whole number", "zreo": `no parameter named "zreo"`} {
		series := caseOf(t, "draws")
		series.Params[name] = "text"
		if _, err := run(t, series, 0, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
}

// impatient ends after so many looks.
type impatient struct {
	context.Context
	looks int
}

func (c *impatient) Err() error {
	if c.looks--; c.looks < 0 {
		return context.Canceled
	}
	return nil
}

func TestAnEndlessLoopCanBeCancelled(t *testing.T) {
	series := caseOf(t, "loops")
	series.MaxSteps = job.MaxSamples
	sample, err := open(&impatient{t.Context(), 20}, t, series)
	if err == nil {
		_, err = sample(2, 1)
	}
	if _, blamed := errors.AsType[*sim.SampleError](err); blamed || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// With R0 = 2, half of all outbreaks die out early, and the rest infect 79.68%.
func TestAModuleInGo(t *testing.T) {
	cmd := exec.Command("sh", "-c", `go build -buildmode=c-shared "$@" ../../examples/wasm/epidemic`, "sh")
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	series := seriesOf(compileWith(t, cmd), nil)
	values := mustRun(t, series, 0, 2000)
	var major, infected float64
	for row := range slices.Chunk(values, 2) {
		if major += row[0]; row[0] == 1 {
			infected += row[1]
		}
	}
	if math.Abs(major/2000-0.5) > 0.04 || math.Abs(infected/major-0.7968) > 0.003 {
		t.Errorf("%v outbreaks infect %v", major, infected/major)
	}
	bits := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
	if part := mustRun(t, series, 1001, 100); !slices.EqualFunc(part, values[2002:][:200], bits) {
		t.Error("samples differ when a range starts at them")
	}
}

func TestGosOwnGeneratorFailsTheSample(t *testing.T) {
	cmd := exec.Command("sh", "-c", `go build -buildmode=c-shared "$@" ./testdata/stray`, "sh")
	cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	sample, err := open(t.Context(), t, seriesOf(compileWith(t, cmd), nil))
	if err != nil {
		t.Fatal(err)
	}
	for number, fails := range []bool{false, true, true, false} {
		if _, err := sample(uint64(number), 1); (err != nil) != fails || fails && !strings.Contains(err.Error(), "math/rand") {
			t.Errorf("sample %d: got %v", number, err)
		}
	}
}

func BenchmarkAsian(b *testing.B) {
	sample, err := open(b.Context(), b, seriesOf(build(b, "../../examples/wasm/asian.c"), nil))
	if err == nil {
		b.ResetTimer()
		_, err = sample(0, b.N)
	}
	if err != nil {
		b.Fatal(err)
	}
}
