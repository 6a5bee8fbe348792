package python

import (
	"math"
	"math/big"

	"github.com/montemesh/montemesh/internal/ir"
)

const (
	maxInt = int64(math.MaxInt64)
	// Floats hold every int of smaller magnitude than exactInts.
	exactInts = float64(1 << 53)

	overflowMessage = "OverflowError: an integer does not fit in 64 bits; use a float"
)

// op applies an operation to bools, ints and floats.
func (l *lowerer) op(op ir.Op, args ...value) value {
	var words [3]uint64
	for i, arg := range args {
		if _, ok := arg.(*ir.Value); ok {
			return l.emitOp(op, args)
		}
		words[i] = bitsOf(arg)
	}
	return fromBits(op.Type(ir.Type(kindOf(args[len(args)-1]))), ir.Eval(op, words[0], words[1], words[2]))
}

func (l *lowerer) emitOp(op ir.Op, args []value) value {
	var operands [3]*ir.Value
	for i, arg := range args {
		operands[i] = l.operand(arg)
	}
	result := l.b.Op(op, operands[:len(args)]...)
	if !result.IsConst() && !op.IsAlias() && result != operands[0] {
		l.emit()
	}
	return wrap(result)
}

func (l *lowerer) pickLeaf(cond, yes, no value) value { return l.op(ir.Select, cond, yes, no) }

func bitsOf(constant value) uint64 {
	switch c := constant.(type) {
	case int64:
		return uint64(c)
	case float64:
		return math.Float64bits(c)
	}
	if constant.(bool) {
		return math.MaxUint64
	}
	return 0
}

func fromBits(t ir.Type, bits uint64) value {
	switch t {
	case ir.Bool:
		return bits != 0
	case ir.Int:
		return int64(bits)
	}
	return math.Float64frombits(bits)
}

// operand returns a bool, int or float as part of the program.
func (l *lowerer) operand(v value) *ir.Value {
	if x, ok := v.(*ir.Value); ok {
		return x
	}
	return l.b.Const(ir.Type(kindOf(v)), bitsOf(v))
}

func (l *lowerer) operands(values []value) []*ir.Value {
	operands := make([]*ir.Value, len(values))
	for i, v := range values {
		operands[i] = l.operand(v)
	}
	return operands
}

// wrap is the inverse of operand.
func wrap(x *ir.Value) value {
	if x.IsConst() {
		return fromBits(x.Type, x.Bits)
	}
	return x
}

func wrapAll(operands []*ir.Value) []value {
	values := make([]value, len(operands))
	for i, x := range operands {
		values[i] = wrap(x)
	}
	return values
}

// rangeOf bounds an int.
func rangeOf(v value) ir.Range {
	if n, ok := v.(int64); ok {
		return ir.Range{Min: n, Max: n}
	}
	return v.(*ir.Value).Range
}

// isInt returns whether a number is an int or a bool.
func isInt(v value) value {
	if m, ok := v.(mixed); ok {
		return m.isInt
	}
	return kindOf(v) != floatKind
}

// newMixed leaves an int as a mixed, since its float may have been rounded.
func (l *lowerer) newMixed(float, isInt value) value {
	if isInt == false {
		return float
	}
	return mixed{float, isInt}
}

func (l *lowerer) toFloat(v value) value {
	switch v := v.(type) {
	case mixed:
		return v.float
	case *big.Int:
		x, _ := v.Float64()
		l.check(math.IsInf(x, 0), "OverflowError: int too large to convert to float")
		return x
	}
	switch kindOf(v) {
	case boolKind:
		return l.pickLeaf(v, 1.0, 0.0)
	case intKind:
		return l.op(ir.IntToFloat, v)
	case floatKind:
		return v
	}
	panic(l.misuse("TypeError: must be a real number, not %s", typeName(v)))
}

func (l *lowerer) toInt(v value) value {
	switch v := v.(type) {
	case mixed:
		l.check(l.op(ir.Not, v.isInt), "TypeError: 'float' object cannot be interpreted as an integer")
		l.checkExact(true, v.float)
		return l.op(ir.FloatToInt, l.op(ir.Within, v.float, -exactInts, exactInts))
	case *big.Int:
		if v.IsUint64() && !l.frame.module.isUsers() {
			return int64(v.Uint64()) // a mask
		}
		panic(l.raise(overflowMessage))
	}
	switch kindOf(v) {
	case boolKind:
		return l.pickLeaf(v, int64(1), int64(0))
	case intKind:
		return v
	}
	panic(l.misuse("TypeError: '%s' object cannot be interpreted as an integer", typeName(v)))
}

// checkExact fails, where it matters, if x is too large for a float to have held it as an int.
func (l *lowerer) checkExact(matters, x value) {
	l.check(l.op(ir.And, matters, l.op(ir.FLessEq, exactInts, l.op(ir.FAbs, x))),
		"OverflowError: a value that may be an int or a float holds an int past 2**53; keep to one type")
}

var (
	floatOps     = map[string]ir.Op{"+": ir.FAdd, "-": ir.FSub, "*": ir.FMul}
	bitOps       = map[string]ir.Op{"&": ir.And, "|": ir.Or, "^": ir.Xor}
	floatHelpers = map[string]string{"//": "float_floordiv", "%": "float_mod", "**": "float_pow"}
)

// arithmetic returns x op y for two numbers, or nil if there is no such operation.
func (l *lowerer) arithmetic(op string, x, y value) value {
	a, b := kindOf(x), kindOf(y)
	switch {
	case op == "@":
		return nil
	case op == "/":
		divisor := l.toFloat(y)
		l.check(l.op(ir.Not, l.truth(y)), "ZeroDivisionError: division by zero")
		return l.op(ir.FDiv, l.toFloat(x), divisor)
	case a == boolKind && b == boolKind && bitOps[op] != 0:
		return l.op(bitOps[op], x, y)
	case a == floatKind || b == floatKind:
		return l.floatArithmetic(op, l.toFloat(x), l.toFloat(y))
	case max(a, b) == intKind || max(a, b) == boolKind || floatOps[op] == 0 && floatHelpers[op] == "":
		return l.intArithmetic(op, l.toInt(x), l.toInt(y))
	}
	bothInts := l.op(ir.And, isInt(x), isInt(y))
	f, g := l.toFloat(x), l.toFloat(y)
	if floatOps[op] == 0 {
		return l.choose(bothInts,
			func() value { return l.intArithmetic(op, l.toInt(x), l.toInt(y)) },
			func() value { return l.floatArithmetic(op, f, g) })
	}
	// From exact operands, floats give the int's result rounded, but for the sign of a zero.
	l.checkExact(bothInts, l.op(ir.FMax, l.op(ir.FAbs, f), l.op(ir.FAbs, g)))
	result := l.op(floatOps[op], f, g)
	if op == "*" {
		result = l.pickLeaf(bothInts, l.op(ir.FAdd, result, 0.0), result)
	}
	return l.newMixed(result, bothInts)
}

func (l *lowerer) floatArithmetic(op string, x, y value) value {
	if floatOps[op] != 0 {
		return l.op(floatOps[op], x, y)
	}
	if floatHelpers[op] != "" {
		return l.helper(floatHelpers[op], x, y)
	}
	return nil
}

func (l *lowerer) intArithmetic(op string, x, y value) value {
	checked := func(op, overflows ir.Op) value {
		l.check(l.op(overflows, x, y), overflowMessage)
		return l.op(op, x, y)
	}
	switch op {
	case "+":
		return checked(ir.Add, ir.AddOverflows)
	case "-":
		return checked(ir.Sub, ir.SubOverflows)
	case "*":
		return checked(ir.Mul, ir.MulOverflows)
	case "//", "%":
		l.check(l.op(ir.Eq, y, int64(0)), "ZeroDivisionError: integer division or modulo by zero")
		if op == "%" {
			return l.op(ir.FloorMod, x, y)
		}
		l.check(l.op(ir.And, l.op(ir.Eq, x, ^maxInt), l.op(ir.Eq, y, int64(-1))), overflowMessage)
		return l.op(ir.FloorDiv, x, y)
	case "<<", ">>":
		l.check(l.op(ir.Less, y, int64(0)), "ValueError: negative shift count")
		if op == ">>" {
			return l.op(ir.Sar, x, y)
		}
		shifted := l.op(ir.Shl, x, y)
		if r, n := rangeOf(x), rangeOf(y).Max; n < 0 || !r.Inside(^maxInt>>n+1, maxInt>>n) {
			l.check(l.op(ir.Not, l.op(ir.Eq, l.op(ir.Sar, shifted, y), x)), overflowMessage)
		}
		return shifted
	case "**":
		return l.helper("int_pow", x, y)
	}
	return l.op(bitOps[op], x, y)
}

// negate returns -x for a number.
func (l *lowerer) negate(x value) value {
	switch kindOf(x) {
	case floatKind:
		return l.op(ir.FNeg, x)
	case mixedKind:
		f := l.toFloat(x)
		return mixed{l.pickLeaf(isInt(x), l.op(ir.FSub, 0.0, f), l.op(ir.FNeg, f)), isInt(x)}
	}
	return l.binary("-", int64(0), x)
}

// compareNumbers returns x op y, where op is <, <= or ==.
func (l *lowerer) compareNumbers(op string, x, y value) value {
	a, b := kindOf(x), kindOf(y)
	if max(a, b) <= intKind {
		return l.compareInts(op, l.toInt(x), l.toInt(y))
	}
	f, g := l.toFloat(x), l.toFloat(y)
	rounded := l.op(map[string]ir.Op{"<": ir.FLess, "<=": ir.FLessEq, "==": ir.FEq}[op], f, g)
	// Rounding an int to a float can mislead only if the two then come out equal, and large.
	large := func(v value) value { return l.op(ir.FLessEq, exactInts, l.op(ir.FAbs, v)) }
	if a == floatKind && b == floatKind || large(f) == false || large(g) == false {
		return rounded
	}
	tie := l.op(ir.FEq, f, g)
	switch {
	case a == mixedKind || b == mixedKind:
		l.checkExact(l.op(ir.And, tie, l.op(ir.Or, isInt(x), isInt(y))), f)
		return rounded
	case a == floatKind:
		return l.pickLeaf(tie, l.pickLeaf(l.op(ir.FEq, f, 0x1p63), false, l.compareInts(op, l.op(ir.FloatToInt, f), y)), rounded)
	}
	return l.pickLeaf(tie, l.pickLeaf(l.op(ir.FEq, g, 0x1p63), op != "==", l.compareInts(op, x, l.op(ir.FloatToInt, g))), rounded)
}

func (l *lowerer) compareInts(op string, x, y value) value {
	switch op {
	case "<":
		return l.op(ir.Less, x, y)
	case "<=":
		return l.op(ir.Not, l.op(ir.Less, y, x))
	}
	return l.op(ir.Eq, x, y)
}
