package lanes

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/ir/irtest"
	"github.com/montemesh/montemesh/rngstreams"
)

// pairs is a sink for two outputs, of which the first names the sample.
type pairs struct {
	names  []float64
	values map[float64]float64
}

func (p *pairs) Skip(int, uint64) {}

func (p *pairs) Add(output int, values []float64) {
	if output == 0 {
		p.names = slices.Clone(values)
		return
	}
	for i, v := range values {
		p.values[p.names[i]] += v
	}
}

func backEnds() map[string]backEnd {
	all := map[string]backEnd{"portable": portableKernels}
	switch isa, _ := rngstreams.ISA(); isa {
	case rngstreams.NEON:
		all["neon"] = generated{neon{}}.kernels
	case rngstreams.AVX2:
		all["avx2 without VAES"] = generated{avx2{}}.kernels
		all["avx2"] = generated{avx2{wideAES: rngstreams.HasVAES()}}.kernels
	}
	return all
}

func TestRandomProgramsEndAsInTheInterpreter(t *testing.T) {
	for seed := range uint64(160) {
		checkProgram(t, fmt.Sprint("program ", seed), irtest.Program(seed), []int{1, 17, 100, 100, Width + 100}[seed%5])
	}
}

func TestSpecialProgramsEndAsInTheInterpreter(t *testing.T) {
	for name, p := range irtest.Special() {
		checkProgram(t, name, p, 1)
	}
}

// Kernels run past a frame's last lane, where earlier lanes have left their seats.
func TestPaddingLanesSpoilNoMemoryWhenAGangRegroups(t *testing.T) {
	for _, samples := range []int{3, 17, 43, 300} {
		checkProgram(t, fmt.Sprint(samples, " samples"), irtest.Regrouping(), samples)
	}
}

func checkProgram(t *testing.T, title string, p *ir.Program, samples int) {
	t.Helper()
	key := rngstreams.NewKey(3, 0)
	outcomes := irtest.Interpret(p, &key, samples)
	wantFailure := slices.IndexFunc(outcomes, func(o irtest.Outcome) bool { return o.Outputs == nil })
	want := map[float64]float64{}
	for _, outcome := range outcomes {
		if wantFailure < 0 {
			want[outcome.Outputs[0]] = outcome.Outputs[1]
		}
	}
	for name, back := range backEnds() {
		program, err := compile(ir.Optimize(p), &key, back)
		if err != nil {
			t.Fatal(err)
		}
		sink := &pairs{values: map[float64]float64{}}
		m := program.NewMachine(sink)
		if p.UsesMemory() {
			m.SetMemory(2048)
		}
		fill(m.scratch[firstOutputColumn*stride:], 1<<60) // as an index, this leaves the address space
		for m.Start(0, uint64(len(outcomes))); m.Advance(100); {
			continue
		}
		sample, failed := m.Failure()
		switch {
		case failed != (wantFailure >= 0) || failed && sample != uint64(wantFailure):
			t.Errorf("%s on %s: failed %t at %d, want %d", title, name, failed, sample, wantFailure)
		case !failed && !maps.Equal(sink.values, want):
			t.Errorf("%s on %s: the outputs differ", title, name)
		}
	}
}

// With passes spread from 1 to hundreds, lanes that waited for the slowest would mostly idle.
func TestLanesStayFullInUnevenLoops(t *testing.T) {
	b := ir.NewBuilder(1e9)
	header, variables := b.Loop([]*ir.Value{b.Float(0)})
	passes := b.Op(ir.FAdd, variables[0], b.Float(1))
	done, again := b.Branch(b.Op(ir.FLess, b.Draw(ir.DrawUniform, 0), b.Float(0.02)))
	b.Enter(again)
	b.Charge(b.Int(1), 0)
	b.Repeat(header, []*ir.Value{passes})
	b.Enter(done)
	program, err := compile(ir.Optimize(b.Finish([]*ir.Value{b.Float(0), passes})), new(rngstreams.NewKey(1, 0)), portableKernels)
	if err != nil {
		t.Fatal(err)
	}
	calls, lanePasses := 0, 0
	inner := program.steps[1].stages[0].kernel
	program.steps[1].stages[0].kernel = func(frame columns, w *workspace, n int) {
		calls, lanePasses = calls+1, lanePasses+n
		inner(frame, w, n)
	}
	sink := &pairs{values: map[float64]float64{}}
	m := program.NewMachine(sink)
	m.Start(0, 50*Width)
	m.Advance(1 << 30)
	if float64(lanePasses) != sink.values[0] || lanePasses < calls*Width/2 {
		t.Errorf("%d calls ran %d lanes for %v passes", calls, lanePasses, sink.values[0])
	}
}
