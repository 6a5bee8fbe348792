package ir

import (
	"math"
	"math/bits"
)

// Apply sets each out[i] to the plain operation op of a[i], b[i] and c[i], as far as op takes
// arguments. It is the definition of op, and its portable kernel. out may be an argument.
func Apply(op Op, out, a, b, c []uint64) {
	switch {
	case op <= FEq:
		applyFloat(op, out, a, b, c)
	case op <= Eq:
		applyInt(op, out, a, b)
	default:
		applyBits(op, out, a, b, c)
	}
}

// Eval is [Apply] for one value.
func Eval(op Op, a, b, c uint64) uint64 {
	words := [4]uint64{0, a, b, c}
	Apply(op, words[:1], words[1:2], words[2:3], words[3:])
	return words[0]
}

// RoutineFor returns the routine that evaluates a plain operation of two arguments.
func RoutineFor(op Op) *Routine {
	return &Routine{Range: FullRange(ops[op].result), Call: func(a, b uint64) uint64 { return Eval(op, a, b, 0) }}
}

func applyFloat(op Op, out, a, b, c []uint64) {
	switch op {
	case FAdd:
		each(out, a, b, func(x, y uint64) uint64 { return word(float(x) + float(y)) })
	case FSub:
		each(out, a, b, func(x, y uint64) uint64 { return word(float(x) - float(y)) })
	case FMul:
		each(out, a, b, func(x, y uint64) uint64 { return word(float(x) * float(y)) })
	case FDiv:
		each(out, a, b, func(x, y uint64) uint64 { return word(float(x) / float(y)) })
	case FMA:
		for i := range out {
			out[i] = word(math.FMA(float(a[i]), float(b[i]), float(c[i])))
		}
	case FSqrt:
		each(out, a, a, func(x, _ uint64) uint64 { return word(math.Sqrt(float(x))) })
	case FNeg:
		each(out, a, a, func(x, _ uint64) uint64 { return x ^ signBit })
	case FAbs:
		each(out, a, a, func(x, _ uint64) uint64 { return x &^ signBit })
	case FFloor:
		each(out, a, a, func(x, _ uint64) uint64 { return word(math.Floor(float(x))) })
	case FCeil:
		each(out, a, a, func(x, _ uint64) uint64 { return word(math.Ceil(float(x))) })
	case FTrunc:
		each(out, a, a, func(x, _ uint64) uint64 { return word(math.Trunc(float(x))) })
	case FRound:
		each(out, a, a, func(x, _ uint64) uint64 { return word(math.RoundToEven(float(x))) })
	case FMin:
		each(out, a, b, func(x, y uint64) uint64 { return blend(mask(float(x) < float(y)), x, y) })
	case FMax:
		each(out, a, b, func(x, y uint64) uint64 { return blend(mask(float(x) > float(y)), x, y) })
	case FLess:
		each(out, a, b, func(x, y uint64) uint64 { return mask(float(x) < float(y)) })
	case FLessEq:
		each(out, a, b, func(x, y uint64) uint64 { return mask(float(x) <= float(y)) })
	case FEq:
		each(out, a, b, func(x, y uint64) uint64 { return mask(float(x) == float(y)) })
	default:
		panic("ir: cannot apply " + op.String())
	}
}

func applyInt(op Op, out, a, b []uint64) {
	switch op {
	case Add:
		each(out, a, b, func(x, y uint64) uint64 { return x + y })
	case Sub:
		each(out, a, b, func(x, y uint64) uint64 { return x - y })
	case Mul:
		each(out, a, b, func(x, y uint64) uint64 { return x * y })
	case Mul32:
		each(out, a, b, func(x, y uint64) uint64 { return uint64(uint32(x)) * uint64(uint32(y)) })
	case FloorDiv:
		each(out, a, b, func(x, y uint64) uint64 { q, _ := floorDivMod(int64(x), int64(y)); return uint64(q) })
	case FloorMod:
		each(out, a, b, func(x, y uint64) uint64 { _, r := floorDivMod(int64(x), int64(y)); return uint64(r) })
	case AddOverflows:
		each(out, a, b, func(x, y uint64) uint64 { _, ok := addExact(int64(x), int64(y)); return mask(!ok) })
	case SubOverflows:
		each(out, a, b, func(x, y uint64) uint64 { _, ok := subExact(int64(x), int64(y)); return mask(!ok) })
	case MulOverflows:
		each(out, a, b, func(x, y uint64) uint64 { _, ok := mulExact(int64(x), int64(y)); return mask(!ok) })
	case Shl:
		each(out, a, b, func(x, y uint64) uint64 { return x << y })
	case Shr:
		each(out, a, b, func(x, y uint64) uint64 { return x >> y })
	case Sar:
		each(out, a, b, func(x, y uint64) uint64 { return uint64(int64(x) >> y) })
	case Less:
		each(out, a, b, func(x, y uint64) uint64 { return mask(int64(x) < int64(y)) })
	case Eq:
		each(out, a, b, func(x, y uint64) uint64 { return mask(x == y) })
	default:
		panic("ir: cannot apply " + op.String())
	}
}

func applyBits(op Op, out, a, b, c []uint64) {
	switch op {
	case And:
		each(out, a, b, func(x, y uint64) uint64 { return x & y })
	case Or:
		each(out, a, b, func(x, y uint64) uint64 { return x | y })
	case Xor:
		each(out, a, b, func(x, y uint64) uint64 { return x ^ y })
	case Not:
		each(out, a, a, func(x, _ uint64) uint64 { return ^x })
	case Select:
		for i := range out {
			out[i] = blend(a[i], b[i], c[i])
		}
	case IntToFloat:
		each(out, a, a, func(x, _ uint64) uint64 { return word(float64(int64(x))) })
	case FloatToInt:
		each(out, a, a, func(x, _ uint64) uint64 { return uint64(truncate(float(x))) })
	case FloatBits, FromBits, BoolBits, Within:
		copy(out, a)
	default:
		panic("ir: cannot apply " + op.String())
	}
}

// each is small enough for Go to inline it, and f with it.
func each(out, a, b []uint64, f func(x, y uint64) uint64) {
	for i := range out {
		out[i] = f(a[i], b[i])
	}
}

const signBit = 1 << 63

func float(w uint64) float64      { return math.Float64frombits(w) }
func word(f float64) uint64       { return math.Float64bits(f) }
func blend(m, x, y uint64) uint64 { return m&x | y&^m }

func mask(set bool) uint64 {
	if set {
		return math.MaxUint64
	}
	return 0
}

// truncate fixes what Go leaves to the CPU.
func truncate(f float64) int64 {
	if math.Abs(f) < 1<<63 {
		return int64(f)
	}
	return math.MinInt64
}

func floorDivMod(x, y int64) (quotient, remainder int64) {
	if y == 0 {
		return 0, 0
	}
	quotient, remainder = x/y, x%y
	if remainder != 0 && remainder^y < 0 {
		return quotient - 1, remainder + y
	}
	return quotient, remainder
}

func addExact(x, y int64) (int64, bool) { return x + y, (x+y^x)&(x+y^y) >= 0 }
func subExact(x, y int64) (int64, bool) { return x - y, (x^y)&(x-y^x) >= 0 }

func mulExact(x, y int64) (int64, bool) {
	high, low := bits.Mul64(uint64(x), uint64(y))
	signedHigh := int64(high) - x>>63&y - y>>63&x
	return int64(low), signedHigh == int64(low)>>63
}
