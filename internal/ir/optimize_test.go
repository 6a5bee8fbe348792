package ir_test

import (
	"math"
	"math/big"
	"reflect"
	"slices"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/ir/irtest"
	"github.com/montemesh/montemesh/rngstreams"
)

func TestOptimizingChangesNoOutcome(t *testing.T) {
	key := rngstreams.NewKey(1, 0)
	for seed := range uint64(300) {
		p := irtest.Program(seed)
		if !reflect.DeepEqual(irtest.Interpret(ir.Optimize(p), &key, 20), irtest.Interpret(p, &key, 20)) {
			t.Errorf("program %d changed", seed)
		}
	}
}

// A counter that moves by one cannot overflow within the limit on steps; one that doubles can.
func TestOnlyNeedlessOverflowChecksGo(t *testing.T) {
	for doubles, want := range map[bool]int{false: 1, true: 2} {
		b := ir.NewBuilder(1e9)
		header, variables := b.Loop([]*ir.Value{b.Int(1)})
		step := b.Int(1)
		if doubles {
			step = variables[0]
		}
		b.Check(b.Op(ir.AddOverflows, variables[0], step), ir.Site{})
		count := b.Op(ir.Add, variables[0], step)
		done, again := b.Branch(b.Op(ir.FLess, b.Draw(ir.DrawUniform, 0), b.Float(0.1)))
		b.Enter(again)
		b.Charge(b.Int(1), 0)
		b.Repeat(header, []*ir.Value{count})
		b.Enter(done)

		checks := 0
		for _, block := range ir.Optimize(b.Finish([]*ir.Value{b.Op(ir.IntToFloat, count)})).Blocks {
			checks += len(block.Effects)
		}
		if checks != want {
			t.Errorf("doubling %t: %d checks are left, want %d", doubles, checks, want)
		}
	}
}

func TestIntOperationsMatchBigIntegers(t *testing.T) {
	edges := []int64{0, 1, -1, 2, -7, 3037000499, 3037000500, -3037000500, 1 << 32, 1 << 62, -1 << 62, math.MaxInt64, math.MinInt64}
	for _, x := range edges {
		for _, y := range edges {
			a, b := big.NewInt(x), big.NewInt(y)
			eval := func(op ir.Op) int64 { return int64(ir.Eval(op, uint64(x), uint64(y), 0)) }
			for op, exact := range map[ir.Op]*big.Int{
				ir.AddOverflows: new(big.Int).Add(a, b), ir.SubOverflows: new(big.Int).Sub(a, b), ir.MulOverflows: new(big.Int).Mul(a, b),
			} {
				if (eval(op) == 0) != exact.IsInt64() {
					t.Errorf("%v(%d, %d) is wrong", op, x, y)
				}
			}
			if y == 0 {
				continue
			}
			ratio := new(big.Rat).SetFrac(a, b)
			floor := new(big.Int).Div(ratio.Num(), ratio.Denom())
			rest := new(big.Int).Sub(a, new(big.Int).Mul(floor, b))
			if floor.IsInt64() && eval(ir.FloorDiv) != floor.Int64() || eval(ir.FloorMod) != rest.Int64() {
				t.Errorf("%d // %d and %% are %d and %d, want %v and %v", x, y, eval(ir.FloorDiv), eval(ir.FloorMod), floor, rest)
			}
		}
	}
}

func TestALenientProgramSkipsJustTheSamplesThatFail(t *testing.T) {
	key, skipped := rngstreams.NewKey(3, 0), 0
	for seed := uint64(0); seed < 200; seed += 4 {
		p := irtest.Program(seed)
		if p.Last == nil {
			continue
		}
		lenient := irtest.Interpret(ir.Optimize(ir.Lenient(p)), &key, 100)
		for sample, strict := range irtest.Interpret(p, &key, 100) {
			got := lenient[sample].Outputs
			if strict.Outputs == nil && got != nil && math.IsNaN(got[0]) && math.IsNaN(got[1]) {
				skipped++
			} else if !slices.Equal(got, strict.Outputs) {
				t.Errorf("program %d, sample %d: got %v, want %v", seed, sample, got, strict.Outputs)
			}
		}
	}
	if skipped == 0 {
		t.Error("no sample failed")
	}
}
