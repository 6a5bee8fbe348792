package ir

import (
	"math"
	"math/rand/v2"
	"testing"
)

// Builds expressions over unknowns with narrow ranges, and follows each with known operands:
// simplifying must keep its bits, and its range must hold them.
func TestSimplifyingKeepsBitsAndRangesHold(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pools := [3][]uint64{Bool: {0, mask(true)}}
	for _, i := range []int64{0, 1, -1, 2, 3, 5, 7, 8, -9, 63, 64, 1000, 1<<31 - 1, 1 << 32, 1 << 62, math.MaxInt64, math.MinInt64} {
		pools[Int] = append(pools[Int], uint64(i))
	}
	for _, f := range []float64{0, math.Copysign(0, -1), 1, -1, 0.5, 0.1, 1.1, 1.5, 2, 4, -2.5, 1e-310, 1e300, 0x1p63, math.Inf(1), math.Inf(-1), math.NaN()} {
		pools[Float] = append(pools[Float], word(f))
	}
	for range 3000 {
		g := &Graph{}
		actual := map[*Value]uint64{}
		var made [3][]*Value
		operand := func(typ Type) *Value {
			pick := func() uint64 { return pools[typ][random.IntN(len(pools[typ]))] }
			w := pick()
			v := g.Const(typ, w)
			switch choice := random.IntN(4); {
			case choice < 2 && len(made[typ]) > 0:
				return made[typ][random.IntN(len(made[typ]))]
			case choice < 3:
				v = g.Unknown(typ, v.Range.union(constRange(typ, pick())).union(constRange(typ, pick())))
			}
			actual[v], made[typ] = w, append(made[typ], v)
			return v
		}
		for range 30 {
			op := FAdd + Op(random.IntN(int(FloatToInt-FAdd)+1))
			var args []*Value
			var words [3]uint64
			for i, typ := range Signature(op) {
				args = append(args, operand(typ))
				words[i] = actual[args[i]]
			}
			want, v := Eval(op, words[0], words[1], words[2]), g.Op(op, args...)
			if got := evaluate(v, actual); got != want && (v.Type != Float || !math.IsNaN(float(got)) || !math.IsNaN(float(want))) {
				t.Fatalf("%v%x became %v and gives %x, want %x", op, words, v.Op, got, want)
			}
			if !holds(v, want) {
				t.Fatalf("%v%x is %x, outside %+v", op, words, want, v.Range)
			}
			actual[v], made[v.Type] = want, append(made[v.Type], v)
		}
	}
}

func TestAnIndexThatWrapsAroundHasItsOwnRange(t *testing.T) {
	for offset := int64(-9); offset <= 9; offset++ {
		g := &Graph{}
		i := g.Unknown(Int, ints(0, 7))
		moved := g.Op(Add, i, g.Int(offset))
		wrapped := g.Op(Select, g.Op(Less, moved, g.Int(0)), g.Op(Add, moved, g.Int(8)), moved)
		for x := range uint64(8) {
			if got := evaluate(wrapped, map[*Value]uint64{i: x}); !holds(wrapped, got) {
				t.Errorf("offset %d: %d is outside %+v", offset, int64(got), wrapped.Range)
			}
		}
		if offset == -1 && !wrapped.Range.Inside(0, 7) {
			t.Errorf("i-1 wraps into %+v", wrapped.Range)
		}
	}
}

func evaluate(v *Value, actual map[*Value]uint64) uint64 {
	switch v.Op {
	case Const:
		return v.Bits
	case Param:
		return actual[v]
	}
	var args [4]uint64
	for i, arg := range v.Args {
		args[i] = evaluate(arg, actual)
	}
	return Compute(v, args, nil, 0)
}

func holds(v *Value, w uint64) bool {
	switch r, f := v.Range, float(w); {
	case v.Type != Float:
		return r.Min <= int64(w) && int64(w) <= r.Max && r.Parity&(Even<<(w&1)) != 0
	case math.IsNaN(f):
		return r.NaN
	default:
		return r.Low <= f && f <= r.High
	}
}
