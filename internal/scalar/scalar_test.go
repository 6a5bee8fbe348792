package scalar

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/ir/irtest"
	"github.com/montemesh/montemesh/rngstreams"
)

func newMachine(t *testing.T, p *ir.Program, key *rngstreams.Key) *Machine {
	t.Helper()
	isa, err := rngstreams.ISA()
	if err != nil {
		t.Fatal(err)
	}
	program, err := Compile(ir.Optimize(p), key, isa)
	if err != nil {
		t.Fatal(err)
	}
	return program.NewMachine()
}

func checkProgram(t *testing.T, title string, p *ir.Program, samples int) {
	t.Helper()
	key := rngstreams.NewKey(2, 0)
	m := newMachine(t, p, &key)
	for sample, want := range irtest.Interpret(p, &key, samples) {
		if got := irtest.OutcomeOf(m.Run(t.Context(), uint64(sample))); !reflect.DeepEqual(got, want) {
			t.Errorf("%s, sample %d: got %v, want %v", title, sample, got, want)
			break
		}
	}
}

func TestRandomProgramsEndAsInTheInterpreter(t *testing.T) {
	for seed := range uint64(400) {
		checkProgram(t, fmt.Sprint("program ", seed), irtest.Program(seed), 50)
	}
}

func TestSpecialProgramsEndAsInTheInterpreter(t *testing.T) {
	for name, p := range irtest.Special() {
		checkProgram(t, name, p, 1)
	}
}

// Each normal draw has two ways out to Go, so these take more than the megabyte that arm64's short jumps reach.
func TestALongProgram(t *testing.T) {
	b := ir.NewBuilder(1)
	sum := b.Float(0)
	for range 1500 {
		sum = b.Op(ir.FAdd, sum, b.Draw(ir.DrawNormal, 0))
	}
	checkProgram(t, "a sum of normals", b.Finish([]*ir.Value{sum}), 3)
}

func TestADrawIsComparedWithChancesAtAndBesideIt(t *testing.T) {
	u := rngstreams.Uniform(new(rngstreams.NewKey(2, 0)).Bits(0, 0))
	var words []uint64
	for _, chance := range []float64{u, u + 0x1p-52, u - 0x1p-52, math.Nextafter(u, 0), math.Nextafter(u, 1), -1, 2, math.NaN()} {
		words = append(words, math.Float64bits(chance))
	}
	b := ir.NewBuilder(1)
	draw, zero := b.Draw(ir.DrawUniform, 0), b.Op(ir.FloatToInt, b.Op(ir.FMul, b.Draw(ir.DrawUniform, 0), b.Float(1.000001)))
	var outputs []*ir.Value
	for i, word := range words {
		for _, chance := range []*ir.Value{b.Const(ir.Float, word), b.Lookup(ir.NewTable(ir.Float, words), b.Op(ir.Add, zero, b.Int(int64(i))))} {
			for _, op := range []ir.Op{ir.FLess, ir.FLessEq} {
				for _, holds := range []*ir.Value{b.Op(op, draw, chance), b.Op(op, chance, draw)} {
					outputs = append(outputs, b.Op(ir.Select, holds, b.Float(1), b.Float(0)))
				}
			}
		}
	}
	checkProgram(t, "comparisons", b.Finish(outputs), 1)
}

func TestVariablesThatSwapPlaces(t *testing.T) {
	const variables, passes = 40, 7
	b := ir.NewBuilder(100)
	initial := []*ir.Value{b.Int(0)}
	for i := range variables {
		initial = append(initial, b.Float(float64(i)))
	}
	header, v := b.Loop(initial)
	again, done := b.Branch(b.Op(ir.Less, v[0], b.Int(passes)))
	b.Enter(again)
	b.Charge(b.Int(1), 1)
	b.Repeat(header, slices.Concat([]*ir.Value{b.Op(ir.Add, v[0], b.Int(1))}, v[3:], v[1:3]))
	b.Enter(done)
	outputs, err := newMachine(t, b.Finish(v[1:]), new(rngstreams.NewKey(1, 0))).Run(t.Context(), 0)
	if err != nil {
		t.Fatal(err)
	}
	for i, got := range outputs {
		if want := float64((i + 2*passes) % variables); got != want {
			t.Errorf("variable %d is %v, want %v", i, got, want)
		}
	}
}

func TestAnEndlessLoopCanBeCancelled(t *testing.T) {
	b := ir.NewBuilder(ir.StepCeiling)
	header, _ := b.Loop(nil)
	b.Charge(b.Int(1), 1)
	b.Repeat(header, nil)
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := newMachine(t, b.Finish(nil), new(rngstreams.NewKey(1, 0))).Run(ctx, 0); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
}

// The front end checks indices, but the sandbox must not rest on that alone.
func TestWildAddressesStayInTheSamplesMemory(t *testing.T) {
	b := ir.NewBuilder(1)
	b.Reserve(b.Int(8), ir.Site{})
	address := b.Draw(ir.DrawBits, 0)
	b.Store(address, b.Float(7))
	m := newMachine(t, b.Finish([]*ir.Value{b.Load(ir.Float, b.Op(ir.And, address, b.Int(7)))}), new(rngstreams.NewKey(1, 0)))
	for sample := range uint64(100) {
		if outputs, err := m.Run(t.Context(), sample); err != nil || outputs[0] != 7 {
			t.Fatalf("sample %d: %v, %v", sample, outputs, err)
		}
	}
}
