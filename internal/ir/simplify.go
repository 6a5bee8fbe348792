package ir

import (
	"math"
	"math/bits"
)

// simplify returns a cheaper value with the bits of op(a, b, c), or nil. Where op commutes, a
// constant comes second.
func (g *Graph) simplify(op Op, a, b, c *Value) *Value {
	switch op {
	case FLess, FLessEq:
		return g.simplifyComparison(op, a, b)
	case FAdd, FSub, FMul, FDiv, FNeg, FAbs, FEq, FFloor, FCeil, FTrunc, FRound:
		return g.simplifyFloat(op, a, b)
	case Add, Sub, Mul, FloorDiv, FloorMod, Shl, Shr, Sar, Less, Eq:
		return g.simplifyInt(op, a, b)
	case And, Or, Xor, Not:
		return g.simplifyLogic(op, a, b)
	case Select:
		return g.simplifySelect(a, b, c)
	case FloatBits, FromBits:
		if a.Op == FloatBits || a.Op == FromBits {
			return a.Args[0]
		}
	case MulOverflows:
		if b.IsConst() && b.Int() > 0 {
			return g.Op(Or, g.Op(Less, a, g.Int(math.MinInt64/b.Int())), g.Op(Less, g.Int(math.MaxInt64/b.Int()), a))
		} else if b.IsConst() && b.Int() == -1 {
			return g.Op(Eq, a, g.Int(math.MinInt64))
		}
	case FloatToInt:
		if a.Op == FTrunc {
			return g.Op(FloatToInt, a.Args[0])
		}
	case Within:
		if narrow(a.Range, b.Range, c.Range) == a.Range {
			return a
		}
	}
	return nil
}

func isConst(v *Value, bits uint64) bool { return v.IsConst() && v.Bits == bits }

// log2 returns n if v is the Int constant 2**n.
func log2(v *Value) (int64, bool) {
	return int64(bits.TrailingZeros64(v.Bits)), v.IsConst() && v.Int() > 0 && v.Bits&(v.Bits-1) == 0
}

func (g *Graph) simplifyFloat(op Op, a, b *Value) *Value {
	switch op {
	case FAdd:
		// Adding 0 turns -0 into 0 and changes nothing else.
		if isConst(b, 0) && (a.Range.Low > 0 || a.Op == DrawUniform || a.Op == DrawExponential) {
			return a
		}
		return g.fuseExactProduct(a, b)
	case FSub:
		if isConst(b, 0) {
			return a
		}
		if b.IsConst() {
			return g.fuseExactProduct(a, g.Op(FNeg, b))
		}
	case FMul:
		if isConst(b, word(1)) {
			return a
		}
	case FDiv:
		if fraction, exponent := math.Frexp(b.Float()); b.IsConst() && math.Abs(fraction) == 0.5 && exponent > -1000 {
			return g.Op(FMul, a, g.Float(1/b.Float()))
		}
	case FNeg:
		if a.Op == FNeg {
			return a.Args[0]
		}
	case FAbs:
		if a.Op == FAbs || a.Range.Low > 0 && !a.Range.NaN {
			return a
		}
	case FEq:
		if a == b && !a.Range.NaN {
			return g.Bool(true)
		}
	default:
		if a.Op == IntToFloat || FFloor <= a.Op && a.Op <= FRound {
			return a
		}
	}
	return nil
}

// fractionOf returns x if v is a uniform in the making: x - 1, for an x from 1 to 2.
func fractionOf(v *Value) *Value {
	if v.Op == FSub && isConst(v.Args[1], word(1)) && v.Args[0].Range.Low >= 1 && v.Args[0].Range.High <= 2 && !v.Args[0].Range.NaN {
		return v.Args[0]
	}
	return nil
}

// fuseExactProduct returns product + addend as one operation, if the product is exact.
func (g *Graph) fuseExactProduct(product, addend *Value) *Value {
	if product.Op != FMul || !product.Args[1].IsConst() || !product.Range.finite() {
		return nil
	}
	x, scale := product.Args[0], product.Args[1]
	if fraction, exponent := math.Frexp(scale.Float()); math.Abs(fraction) != 0.5 || exponent < 1 {
		return nil
	}
	return g.Op(FMA, x, scale, addend)
}

// simplifyComparison compares a uniform's x with the constant moved up by 1, rounded so as to keep the answer.
func (g *Graph) simplifyComparison(op Op, a, b *Value) *Value {
	moved := func(c *Value, round func(float64) float64) *Value {
		return g.Float(1 + float64(round(c.Float()*0x1p52)/0x1p52))
	}
	up, down := math.Ceil, math.Floor
	if op == FLessEq {
		up, down = down, up
	}
	switch {
	case fractionOf(a) != nil && b.IsConst() && b.Range.Below(1):
		return g.Op(op, fractionOf(a), moved(b, up))
	case fractionOf(b) != nil && a.IsConst() && a.Range.Below(1):
		return g.Op(op, moved(a, down), fractionOf(b))
	}
	return nil
}

func (g *Graph) simplifyInt(op Op, a, b *Value) *Value {
	n, isPower := log2(b)
	switch {
	case op == Less || op == Eq:
		if a == b {
			return g.Bool(op == Eq)
		}
	case isConst(b, 0) && (op == Add || op == Shl || op == Shr || op == Sar):
		return a
	case op == Add && b.IsConst() && a.Op == Add && a.Args[1].IsConst():
		return g.Op(Add, a.Args[0], g.Int(a.Args[1].Int()+b.Int()))
	case op == Sub && b.IsConst():
		return g.Op(Add, a, g.Int(-b.Int()))
	case op == Mul && isPower:
		return g.Op(Shl, a, g.Int(n))
	case op == Mul && b.IsConst() && b.Int() == -1:
		return g.Op(Sub, g.Int(0), a)
	case op == FloorDiv && isPower:
		return g.Op(Sar, a, g.Int(n))
	case op == FloorMod && isPower:
		return g.Op(And, a, g.Int(b.Int()-1))
	case op == FloorMod && a.Range.Min >= 0 && a.Range.Max < b.Range.Min:
		return a
	case (op == FloorMod || op == FloorDiv) && b.IsConst() && 0 < b.Int() && b.Int() < 1<<31:
		return g.divideByConstant(op, a, b.Int())
	case op == Sar && a.Range.Min >= 0:
		return g.Op(Shr, a, b)
	}
	return nil
}

// divideByConstant spares the division where a is near the divisor or has at most 31 bits.
func (g *Graph) divideByConstant(op Op, a *Value, divisor int64) *Value {
	switch d := g.Int(divisor); {
	case op == FloorMod && a.Range.Inside(0, 2*divisor-1):
		return g.Op(Within, g.Op(Select, g.Op(Less, a, d), a, g.Op(Sub, a, d)), g.Int(0), g.Int(divisor-1))
	case op == FloorMod && a.Range.Inside(-divisor, divisor-1):
		return g.Op(Within, g.Op(Select, g.Op(Less, a, g.Int(0)), g.Op(Add, a, d), a), g.Int(0), g.Int(divisor-1))
	case !a.Range.Inside(0, 1<<31-1):
		return nil
	case op == FloorMod:
		return g.Op(Within, g.Op(Sub, a, g.Op(Mul, g.Op(FloorDiv, a, d), d)), g.Int(0), g.Int(divisor-1))
	}
	// Granlund and Montgomery, "Division by invariant integers using multiplication" (1994), theorem 4.2.
	shift := 31 + int64(bits.Len64(uint64(divisor)))
	return g.Op(Shr, g.Op(Mul, a, g.Int(1<<shift/divisor+1)), g.Int(shift))
}

func opposite(a, b *Value) bool {
	return a.Op == Not && a.Args[0] == b || b.Op == Not && b.Args[0] == a
}

func (g *Graph) simplifyLogic(op Op, a, b *Value) *Value {
	if op == Not {
		if a.Op == Not {
			return a.Args[0]
		}
		return nil
	}
	if op == Xor {
		switch {
		case isConst(b, 0):
			return a
		case isConst(b, mask(true)):
			return g.Op(Not, a)
		}
		return nil
	}
	absorbing := mask(op == Or)
	switch {
	case a == b || isConst(b, ^absorbing):
		return a
	case isConst(b, absorbing) || opposite(a, b):
		return g.Const(a.Type, absorbing)
	case a.Op == Not && b.Op == Not:
		return g.Op(Not, g.Op(And+Or-op, a.Args[0], b.Args[0]))
	case op == Or && b.Op == And && opposite(a, b.Args[0]):
		return g.Op(Or, a, b.Args[1])
	case op == Or && b.Op == And && opposite(a, b.Args[1]):
		return g.Op(Or, a, b.Args[0])
	}
	return nil
}

// SplitAddend writes an Int as base + addend, with a constant addend.
func SplitAddend(v *Value) (base *Value, addend int64) {
	if v.Op == Add && v.Args[1].IsConst() {
		return v.Args[0], v.Args[1].Int()
	}
	return v, 0
}

// selectAddend returns base plus one of two constants. If cond compares base with a constant, as
// where an index wraps around, each sum covers only its side of the range.
func (g *Graph) selectAddend(cond, base *Value, yes, no int64) *Value {
	sum := g.Op(Add, base, g.Op(Select, cond, g.Int(yes), g.Int(no)))
	if cond.Op != Less || !cond.Args[1].IsConst() {
		return sum
	}
	compared, offset := SplitAddend(cond.Args[0])
	_, exact := corners(base.Range, constRange(Int, uint64(offset)), addExact)
	limit, fits := subExact(cond.Args[1].Int(), offset)
	if compared != base || !exact || !fits || limit <= base.Range.Min || limit > base.Range.Max {
		return sum
	}
	below, above := ints(base.Range.Min, limit-1), ints(limit, base.Range.Max)
	span := addRanges(below, constRange(Int, uint64(yes))).union(addRanges(above, constRange(Int, uint64(no))))
	return g.Op(Within, sum, g.Int(span.Min), g.Int(span.Max))
}

func (g *Graph) simplifySelect(cond, yes, no *Value) *Value {
	yesBase, yesAddend := SplitAddend(yes)
	noBase, noAddend := SplitAddend(no)
	switch {
	case cond.IsTrue() || yes == no:
		return yes
	case cond.IsFalse():
		return no
	case cond.Op == Not:
		return g.Op(Select, cond.Args[0], no, yes)
	case cond.Op == FLess && cond.Args[0] == yes && cond.Args[1] == no:
		return g.Op(FMin, yes, no)
	case cond.Op == FLess && cond.Args[0] == no && cond.Args[1] == yes:
		return g.Op(FMax, yes, no)
	case yesBase == noBase:
		return g.selectAddend(cond, yesBase, yesAddend, noAddend)
	case yes.Type != Bool:
		return nil
	case yes.IsTrue() || yes == cond:
		return g.Op(Or, cond, no)
	case no.IsFalse() || no == cond:
		return g.Op(And, cond, yes)
	case yes.IsFalse():
		return g.Op(And, g.Op(Not, cond), no)
	case no.IsTrue():
		return g.Op(Or, g.Op(Not, cond), yes)
	}
	return nil
}
