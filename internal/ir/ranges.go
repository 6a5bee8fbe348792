package ir

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/montemesh/montemesh/rngstreams"
)

// Parity is the set of low bits that an Int may have.
type Parity uint8

// The parities.
const (
	Even Parity = 1 << iota
	Odd
	EitherParity = Even | Odd
)

// A Range holds every result that a value can have. It never changes a result: it only lets
// checks go and cheaper instructions serve. Bools count as the Ints -1 and 0.
type Range struct {
	Min, Max  int64 // of an Int
	Parity    Parity
	Low, High float64 // of a Float, when it is not NaN
	NaN       bool
}

var (
	anyBool  = ints(-1, 0)
	anyInt   = ints(math.MinInt64, math.MaxInt64)
	anyFloat = Range{Low: math.Inf(-1), High: math.Inf(1), NaN: true}
)

func ints(least, most int64) Range { return Range{Min: least, Max: most, Parity: EitherParity} }

// FullRange returns the range of a value of which only the type is known.
func FullRange(t Type) Range { return [...]Range{Bool: anyBool, Int: anyInt, Float: anyFloat}[t] }

func constRange(t Type, w uint64) Range {
	switch f := float(w); {
	case t != Float:
		return Range{Min: int64(w), Max: int64(w), Parity: Even << (w & 1)}
	case math.IsNaN(f):
		return Range{NaN: true}
	default:
		return Range{Low: f, High: f}
	}
}

// Inside reports whether an Int lies between least and most.
func (r Range) Inside(least, most int64) bool { return least <= r.Min && r.Max <= most }

// Below reports whether a Float is a number of smaller magnitude than limit.
func (r Range) Below(limit float64) bool { return !r.NaN && -limit < r.Low && r.High < limit }

func (r Range) finite() bool { return r.Below(math.Inf(1)) }

func (r Range) union(s Range) Range {
	return Range{
		Min: min(r.Min, s.Min), Max: max(r.Max, s.Max), Parity: r.Parity | s.Parity,
		Low: min(r.Low, s.Low), High: max(r.High, s.High), NaN: r.NaN || s.NaN,
	}
}

// intersect trusts s where the two disagree, as they may on a path that is never taken.
func (r Range) intersect(s Range) Range {
	return Range{
		Min: min(max(r.Min, s.Min), s.Max), Max: max(min(r.Max, s.Max), s.Min), Parity: cmp.Or(r.Parity&s.Parity, s.Parity),
		Low: min(max(r.Low, s.Low), s.High), High: max(min(r.High, s.High), s.Low), NaN: r.NaN && s.NaN,
	}
}

// rangeOf works out the range of v from those of its arguments.
func rangeOf(v *Value) Range {
	var a, b, c Range
	for i, r := range [...]*Range{&a, &b, &c} {
		if i < len(v.Args) {
			*r = v.Args[i].Range
		}
	}
	switch v.Op {
	case Select:
		return b.union(c)
	case Within:
		return narrow(a, b, c)
	case Lookup:
		return v.Table.Range
	case Load, Store, Reserve:
		return FullRange(v.Type)
	case Patch:
		return b.union(v.Routine.Range)
	}
	switch v.Type {
	case Bool:
		return boolRange(v.Op, a, b)
	case Int:
		return intRange(v.Op, a, b)
	default:
		return floatRange(v, a, b, c)
	}
}

// narrow returns the range of a Within.
func narrow(r, low, high Range) Range {
	return r.intersect(Range{Min: low.Min, Max: high.Max, Parity: EitherParity, Low: low.Low, High: high.High})
}

func boolRange(op Op, a, b Range) Range {
	var always, never bool
	numbers := !a.NaN && !b.NaN
	switch op {
	case FLess:
		always, never = numbers && a.High < b.Low, a.Low >= b.High
	case FLessEq:
		always, never = numbers && a.High <= b.Low, a.Low > b.High
	case FEq:
		never = a.High < b.Low || b.High < a.Low
	case Less:
		always, never = a.Max < b.Min, a.Min >= b.Max
	case Eq:
		never = a.Max < b.Min || b.Max < a.Min || a.Parity&b.Parity == 0
	case AddOverflows:
		_, never = corners(a, b, addExact)
	case SubOverflows:
		_, never = corners(a, b, subExact)
	case MulOverflows:
		_, never = corners(a, b, mulExact)
	}
	if always || never {
		return constRange(Bool, mask(always))
	}
	return anyBool
}

// corners bounds an operation that is monotonic in each argument, and reports whether it never wraps.
func corners(a, b Range, f func(x, y int64) (int64, bool)) (Range, bool) {
	r := ints(math.MaxInt64, math.MinInt64)
	for _, corner := range [...][2]int64{{a.Min, b.Min}, {a.Min, b.Max}, {a.Max, b.Min}, {a.Max, b.Max}} {
		x, exact := f(corner[0], corner[1])
		if !exact {
			return anyInt, false
		}
		r.Min, r.Max = min(r.Min, x), max(r.Max, x)
	}
	return r, true
}

func sumParity(a, b Parity) Parity {
	switch {
	case a == EitherParity || b == EitherParity:
		return EitherParity
	case a == b:
		return Even
	default:
		return Odd
	}
}

func addRanges(a, b Range) Range {
	r, _ := corners(a, b, addExact)
	r.Parity = sumParity(a.Parity, b.Parity)
	return r
}

func intRange(op Op, a, b Range) Range {
	r := anyInt
	switch op {
	case Add:
		r = addRanges(a, b)
	case Sub:
		r, _ = corners(a, b, subExact)
		r.Parity = sumParity(a.Parity, b.Parity)
	case Mul:
		r, _ = corners(a, b, mulExact)
	case Mul32:
		if a.Inside(0, math.MaxUint32) && b.Inside(0, math.MaxUint32) {
			r, _ = corners(a, b, mulExact)
		}
	case FloorDiv:
		if b.Min > 0 {
			r, _ = corners(a, b, func(x, y int64) (int64, bool) { q, _ := floorDivMod(x, y); return q, true })
		} else if b.Min == 0 {
			r = ints(min(a.Min, 0), max(a.Max, 0))
		}
	case FloorMod:
		r = ints(min(b.Min, -1)+1, max(b.Max, 1)-1)
	case Shl, Shr, Sar:
		r = shiftRange(op, a, b)
	case And, Or, Xor:
		r = bitwiseRange(op, a, b)
	case Not:
		r = ints(^a.Max, ^a.Min)
	case FloatToInt:
		if a.Below(1 << 63) {
			r = ints(int64(a.Low), int64(a.High))
		}
	case BoolBits:
		r = a
	}
	return r
}

func shiftRange(op Op, a, count Range) Range {
	r := anyInt
	switch {
	case !count.Inside(0, 63):
	case op == Shl:
		r, _ = corners(a, count, func(x, n int64) (int64, bool) { return x << n, x<<n>>n == x })
	case op == Sar || a.Min >= 0:
		r, _ = corners(a, count, func(x, n int64) (int64, bool) { return x >> n, true })
	case count.Min > 0:
		r = ints(0, math.MaxInt64>>(count.Min-1))
	}
	return r
}

func bitwiseRange(op Op, a, b Range) Range {
	switch {
	case a.Min >= 0 && b.Min >= 0 && op == And:
		return ints(0, min(a.Max, b.Max))
	case a.Min >= 0 && op == And:
		return ints(0, a.Max)
	case b.Min >= 0 && op == And:
		return ints(0, b.Max)
	}
	// The result needs no more bits than the wider argument.
	most := int64(1<<bits.Len64(uint64(max(a.Max, b.Max, ^a.Min, ^b.Min))) - 1)
	if a.Min >= 0 && b.Min >= 0 {
		return ints(0, most)
	}
	return ints(^most, most)
}

// floatRange relies on rounding being monotonic: an operation's results at the corners bound the rest.
func floatRange(v *Value, a, b, c Range) Range {
	at := func(x, y, z float64) float64 { return float(Eval(v.Op, word(x), word(y), word(z))) }
	r := anyFloat
	switch v.Op {
	case FAdd, FSub, FMin, FMax:
		r = floatCorners(a, b, 0, 0, at)
		if v.Op == FMin || v.Op == FMax {
			r.NaN = false
			if a.NaN {
				r = r.union(b)
			}
			r.NaN = b.NaN
		}
	case FMul, FMA:
		r = floatCorners(a, b, c.Low, c.High, at)
		r.NaN = r.NaN || c.NaN || !a.finite() || !b.finite()
		if v.Op == FMul && v.Args[0] == v.Args[1] {
			r.Low = max(r.Low, 0)
		}
	case FDiv:
		if b.Low > 0 || b.High < 0 {
			r = floatCorners(a, b, 0, 0, at)
		}
	case FSqrt:
		r = Range{Low: math.Sqrt(max(a.Low, 0)), High: math.Sqrt(max(a.High, 0)), NaN: a.NaN || a.Low < 0}
	case FAbs:
		r = Range{Low: max(a.Low, -a.High, 0), High: max(-a.Low, a.High), NaN: a.NaN}
	case FNeg, FFloor, FCeil, FTrunc, FRound:
		r = floatCorners(a, Range{}, 0, 0, at)
	case IntToFloat:
		r = Range{Low: float64(a.Min), High: float64(a.Max)}
	case DrawUniform:
		r = Range{High: 1 - 0x1p-52}
	case DrawNormal:
		r = Range{Low: -rngstreams.MaxNormal, High: rngstreams.MaxNormal}
	case DrawExponential:
		r = Range{High: rngstreams.MaxExponential}
	}
	return r
}

func floatCorners(a, b Range, lowAddend, highAddend float64, f func(x, y, z float64) float64) Range {
	r := Range{Low: math.Inf(1), High: math.Inf(-1), NaN: a.NaN || b.NaN}
	for _, corner := range [...][2]float64{{a.Low, b.Low}, {a.Low, b.High}, {a.High, b.Low}, {a.High, b.High}} {
		r.Low = min(r.Low, f(corner[0], corner[1], lowAddend))
		r.High = max(r.High, f(corner[0], corner[1], highAddend))
	}
	if math.IsNaN(r.Low) || math.IsNaN(r.High) {
		return anyFloat
	}
	return r
}
