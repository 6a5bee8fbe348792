package lanes

import (
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// An expander rewrites a region's values with the few operations that every vector unit has.
// It chooses by the ranges of the values that it reads.
type expander struct {
	ir.Graph
	key          *rngstreams.Key
	sample, seat *ir.Value
	done         map[*ir.Value]*ir.Value
	inputs       map[*ir.Value]column
	// In lockstep, hoist gives the values that are agreed, by ID, from the prologue.
	agreed []bool
	hoist  func(v *ir.Value) *ir.Value
}

func (e *expander) input(t ir.Type, from column) *ir.Value {
	v := e.Unknown(t, ir.FullRange(t))
	e.inputs[v] = from
	return v
}

func (e *expander) isAgreed(v *ir.Value) bool { return e.agreed != nil && e.agreed[v.ID] }

// Adding magic to a number below smallLimit leaves the nearest integer in the sum's low bits.
const (
	magic      = 0x1.8p52
	smallLimit = 1 << 51
	lowHalf    = 1<<32 - 1
)

func isSmall(r ir.Range) bool { return r.Inside(-smallLimit+1, smallLimit-1) }

func (e *expander) expand(v *ir.Value) *ir.Value {
	switch {
	case e.done[v] != nil:
	case e.isAgreed(v) && !v.IsConst():
		e.done[v] = e.hoist(v)
	default:
		var args [4]*ir.Value
		for i, arg := range v.Args {
			args[i] = e.expand(arg)
		}
		e.done[v] = e.rewrite(v, args[:len(v.Args)], args[0], args[1])
	}
	return e.done[v]
}

func (e *expander) rewrite(v *ir.Value, args []*ir.Value, a, b *ir.Value) *ir.Value {
	switch v.Op {
	case ir.Within:
		return a
	case ir.IntToFloat:
		return e.toFloat(a, v.Args[0].Range)
	case ir.FloatToInt:
		return e.toInt(a, v.Args[0].Range)
	case ir.Mul:
		return e.multiply(a, b, v.Args[0].Range, v.Args[1].Range)
	case ir.FloorDiv, ir.FloorMod:
		return e.divide(v.Op, a, b, v.Args[0].Range, v.Args[1].Range)
	case ir.Sar:
		sign := e.Op(ir.BoolBits, e.negative(a))
		return e.Op(ir.Xor, e.Op(ir.Shr, e.Op(ir.Xor, a, sign), b), sign)
	case ir.AddOverflows:
		return e.sumOverflows(a, b)
	case ir.SubOverflows:
		return e.negative(e.Op(ir.And, e.Op(ir.Xor, a, b), e.Op(ir.Xor, e.Op(ir.Sub, a, b), a)))
	case ir.MulOverflows:
		product := e.Op(ir.FMul, e.toFloat(a, v.Args[0].Range), e.toFloat(b, v.Args[1].Range))
		near := e.Op(ir.FLess, e.Float(0x1.fffp62), e.Op(ir.FAbs, product))
		return e.Patch(near, e.Bool(false), ir.RoutineFor(v.Op), a, b)
	case ir.DrawBits, ir.DrawUniform, ir.DrawNormal, ir.DrawExponential:
		return e.Shape(e.key, v.Op, e.drawBits(v.Args[0]), e.sample, a)
	case ir.Load, ir.Store:
		return e.access(v, slices.Clone(args))
	default:
		return e.Like(v, args)
	}
}

func (e *expander) negative(a *ir.Value) *ir.Value { return e.Op(ir.Less, a, e.Int(0)) }

func (e *expander) sumOverflows(a, b *ir.Value) *ir.Value {
	switch {
	case b.IsConst() && b.Int() >= 0:
		return e.Op(ir.Less, e.Int(math.MaxInt64-b.Int()), a)
	case b.IsConst():
		return e.Op(ir.Less, a, e.Int(math.MinInt64-b.Int()))
	}
	sum := e.Op(ir.Add, a, b)
	return e.negative(e.Op(ir.And, e.Op(ir.Xor, sum, a), e.Op(ir.Xor, sum, b)))
}

func (e *expander) bitsOf(f float64) *ir.Value { return e.Const(ir.Int, math.Float64bits(f)) }

func (e *expander) toFloat(a *ir.Value, r ir.Range) *ir.Value {
	if isSmall(r) {
		return e.smallToFloat(a)
	}
	// Each half becomes the fraction of a float, and only the last sum rounds.
	high := e.Op(ir.FromBits, e.Op(ir.Xor, e.Op(ir.Shr, a, e.Int(32)), e.bitsOf(0x1p84+0x1p63)))
	low := e.Op(ir.FromBits, e.Op(ir.Or, e.Op(ir.And, a, e.Int(lowHalf)), e.bitsOf(0x1p52)))
	return e.Op(ir.FAdd, e.Op(ir.FSub, high, e.Float(0x1p84+0x1p63+0x1p52)), low)
}

func (e *expander) smallToFloat(a *ir.Value) *ir.Value {
	return e.Op(ir.FSub, e.Op(ir.FromBits, e.Op(ir.Add, a, e.bitsOf(magic))), e.Float(magic))
}

func (e *expander) smallToInt(whole *ir.Value) *ir.Value {
	return e.Op(ir.Sub, e.Op(ir.FloatBits, e.Op(ir.FAdd, whole, e.Float(magic))), e.bitsOf(magic))
}

func (e *expander) toInt(a *ir.Value, r ir.Range) *ir.Value {
	whole := e.Op(ir.FTrunc, a)
	if r.Below(smallLimit) {
		return e.smallToInt(whole)
	}
	high := e.Op(ir.FFloor, e.Op(ir.FMul, whole, e.Float(0x1p-32)))
	low := e.Op(ir.FMA, high, e.Float(-0x1p32), whole)
	sum := e.Op(ir.Add, e.Op(ir.Shl, e.smallToInt(high), e.Int(32)), e.smallToInt(low))
	if r.Below(0x1p63) {
		return sum
	}
	return e.Op(ir.Select, e.Op(ir.FLess, e.Op(ir.FAbs, a), e.Float(0x1p63)), sum, e.Int(math.MinInt64))
}

func (e *expander) multiply(a, b *ir.Value, aRange, bRange ir.Range) *ir.Value {
	cross := e.Int(0)
	if !aRange.Inside(0, lowHalf) {
		cross = e.Op(ir.Mul32, e.Op(ir.Shr, a, e.Int(32)), b)
	}
	if !bRange.Inside(0, lowHalf) {
		cross = e.Op(ir.Add, cross, e.Op(ir.Mul32, a, e.Op(ir.Shr, b, e.Int(32))))
	}
	return e.Op(ir.Add, e.Op(ir.Mul32, a, b), e.Op(ir.Shl, cross, e.Int(32)))
}

// divide works in floats, whose quotient has the right floor while both integers are small.
// A large dividend is first brought down by an estimated quotient.
func (e *expander) divide(op ir.Op, a, b *ir.Value, aRange, bRange ir.Range) *ir.Value {
	const divisorLimit = smallLimit / 2
	divisor, estimate, rest := e.smallToFloat(b), e.Int(0), a
	if !isSmall(aRange) {
		estimate = e.toInt(e.Op(ir.FDiv, e.toFloat(a, aRange), divisor), ir.FullRange(ir.Float))
		rest = e.Op(ir.Sub, a, e.multiply(estimate, b, ir.FullRange(ir.Int), bRange))
	}
	dividend := e.smallToFloat(rest)
	quotient := e.Op(ir.FFloor, e.Op(ir.FDiv, dividend, divisor))
	result := e.Op(ir.Add, estimate, e.smallToInt(quotient))
	if op == ir.FloorMod {
		result = e.smallToInt(e.Op(ir.FMA, e.Op(ir.FNeg, quotient), divisor, dividend))
	}
	if bRange.Min <= 0 && bRange.Max >= 0 {
		result = e.Op(ir.Select, e.Op(ir.Eq, b, e.Int(0)), e.Int(0), result)
	}
	if bRange.Inside(-divisorLimit, divisorLimit) {
		return result
	}
	large := e.Op(ir.Or, e.Op(ir.Less, e.Int(divisorLimit), b), e.Op(ir.Less, b, e.Int(-divisorLimit)))
	return e.Patch(large, result, ir.RoutineFor(op), a, b)
}
