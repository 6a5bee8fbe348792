package python

import (
	"math"
	"math/big"

	"github.com/montemesh/montemesh/internal/ir"
)

// maxIntBits limits a constant int. Ints that depend on draws have 64 bits.
const maxIntBits = 1 << 14

func isBig(v value) bool {
	_, ok := v.(*big.Int)
	return ok
}

// asBig returns a constant int, or nil.
func asBig(v value) *big.Int {
	switch v := v.(type) {
	case *big.Int:
		return v
	case int64:
		return big.NewInt(v)
	case bool:
		return big.NewInt(int64(bitsOf(v) & 1))
	}
	return nil
}

func fromBig(n *big.Int) value {
	if n.IsInt64() {
		return n.Int64()
	}
	return n
}

// mayNeedBig reports whether x op y involves ints past 64 bits.
func mayNeedBig(op string, x, y value) bool {
	a, aFits := x.(int64)
	b, bFits := y.(int64)
	if aFits && bFits {
		return op == "**" || op == "<<" || int64(int32(a)) != a || int64(int32(b)) != b
	}
	return isBig(x) && (isBig(y) || kindOf(y) != notNumber) || isBig(y) && kindOf(x) != notNumber
}

// bigArithmetic is arithmetic where mayNeedBig.
func (l *lowerer) bigArithmetic(op string, x, y value) value {
	a, b := asBig(x), asBig(y)
	if a != nil && b != nil {
		if result := l.foldInts(op, a, b); result != nil {
			return result
		}
	}
	narrow := func(v value, other value) value {
		if !isBig(v) {
			return v
		}
		if op == "/" || op == "**" && b != nil && b.Sign() < 0 || kindOf(other) == floatKind {
			return l.toFloat(v)
		}
		return l.toInt(v)
	}
	if isInt := isInt(x); kindOf(x) == mixedKind && op != "/" {
		l.check(isInt, overflowMessage)
		x = l.toFloat(x)
	}
	if isInt := isInt(y); kindOf(y) == mixedKind && op != "/" {
		l.check(isInt, overflowMessage)
		y = l.toFloat(y)
	}
	return l.arithmetic(op, narrow(x, y), narrow(y, x))
}

// foldInts returns a op b, or nil if that is an error or a float power.
func (l *lowerer) foldInts(op string, a, b *big.Int) value {
	z := new(big.Int)
	l.spend(a.BitLen() * b.BitLen() >> 16)
	switch op {
	case "+":
		z.Add(a, b)
	case "-":
		z.Sub(a, b)
	case "*":
		z.Mul(a, b)
	case "&":
		z.And(a, b)
	case "|":
		z.Or(a, b)
	case "^":
		z.Xor(a, b)
	case "/", "//", "%":
		l.check(b.Sign() == 0, "ZeroDivisionError: division by zero")
		return l.divideInts(op, a, b)
	case "<<", ">>":
		l.check(b.Sign() < 0, "ValueError: negative shift count")
		count := uint(maxIntBits + 1)
		if b.IsUint64() {
			count = uint(min(b.Uint64(), maxIntBits+1))
		}
		if op == "<<" {
			z.Lsh(a, count)
		} else {
			z.Rsh(a, count)
		}
	case "**":
		if b.Sign() < 0 {
			return nil
		}
		l.checkBits(a.BitLen() > 1 && (b.BitLen() > 20 || int64(a.BitLen()-1)*b.Int64() > maxIntBits))
		z.Exp(a, b, nil)
	default:
		return nil
	}
	l.checkBits(z.BitLen() > maxIntBits)
	return fromBig(z)
}

func (l *lowerer) checkBits(tooMany bool) {
	l.check(tooMany, "OverflowError: a constant integer is too large")
}

func (l *lowerer) divideInts(op string, a, b *big.Int) value {
	if op == "/" {
		x, _ := new(big.Rat).SetFrac(a, b).Float64()
		l.check(math.IsInf(x, 0), "OverflowError: integer division result too large for a float")
		if a.Sign() == 0 {
			return math.Copysign(0, float64(b.Sign()))
		}
		return x
	}
	quotient, remainder := new(big.Int).QuoRem(a, b, new(big.Int))
	if remainder.Sign()*b.Sign() < 0 {
		quotient.Sub(quotient, big.NewInt(1))
		remainder.Add(remainder, b)
	}
	if op == "%" {
		return fromBig(remainder)
	}
	return fromBig(quotient)
}

// compareBig is compareNumbers where an operand is a *big.Int.
func (l *lowerer) compareBig(op string, x, y value) value {
	if a, b := asBig(x), asBig(y); a != nil && b != nil {
		return l.compareInts(op, int64(a.Cmp(b)), int64(0))
	}
	n, other, flipped := asBig(x), y, isBig(y)
	if flipped {
		n, other = asBig(y), x
	}
	// order is the sign of n - other where other is the float nearest to n, or is any int.
	nearest, accuracy := n.Float64()
	order := -int64(accuracy)
	if kindOf(other) <= intKind {
		order = int64(n.Sign())
	}
	var tie, rounded value
	f := l.toFloat(other)
	if flipped {
		tie, rounded = l.compareInts(op, int64(0), order), l.op(ir.FLess, f, nearest)
	} else {
		tie, rounded = l.compareInts(op, order, int64(0)), l.op(ir.FLess, nearest, f)
	}
	return l.pickLeaf(l.op(ir.FEq, f, nearest), tie, l.op(ir.And, op != "==", rounded))
}
