package python

import (
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/ir"
)

// operatorNames gives the middle of each operator's special method.
var operatorNames = map[string]string{
	"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul",
	"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift",
	"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne",
}

var mirrored = map[string]string{"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}

func isNumber(v value) bool { return kindOf(v) != notNumber || isBig(v) }

// pairCases is cases for two values.
func (l *lowerer) pairCases(x, y value, f func(x, y value) value) value {
	return l.cases(x, func(x value) value { return l.cases(y, func(y value) value { return f(x, y) }) })
}

func (l *lowerer) unary(op string, x value) value {
	if op == "not" {
		return l.op(ir.Not, l.truth(x))
	}
	return l.cases(x, func(x value) value {
		switch {
		case op == "~" && kindOf(x) == boolKind:
			panic(l.errorHere(unsupported, "~ on a bool means one thing in Python and another in NumPy; use 'not'"))
		case op == "~" && kindOf(x) == intKind:
			return l.op(ir.Not, x)
		case op == "~" && isNumber(x):
			return l.binary("^", x, int64(-1))
		case op == "-" && isNumber(x):
			return l.negate(x)
		case kindOf(x) == boolKind:
			return l.toInt(x)
		case isNumber(x):
			return x
		}
		result, ok := l.special(x, map[string]string{"-": "__neg__", "+": "__pos__", "~": "__invert__"}[op])
		if !ok {
			panic(l.misuse("TypeError: bad operand type for unary %s: '%s'", op, typeName(x)))
		}
		return result
	})
}

func (l *lowerer) binary(op string, x, y value) value {
	var result value
	switch {
	case mayNeedBig(op, x, y):
		result = l.bigArithmetic(op, x, y)
	case isNumber(x) && isNumber(y):
		result = l.arithmetic(op, x, y)
	case isUnion(x) || isUnion(y):
		return l.pairCases(x, y, func(x, y value) value { return l.binary(op, x, y) })
	default:
		if result = l.concatenate(op, x, y); result == nil {
			result = l.overloaded(x, "__"+operatorNames[op]+"__", y, "__r"+operatorNames[op]+"__")
		}
	}
	if result == nil {
		panic(l.misuse("TypeError: unsupported operand type(s) for %s: '%s' and '%s'", op, typeName(x), typeName(y)))
	}
	return result
}

// concatenate returns the sum of two tuples or strings, or nil.
func (l *lowerer) concatenate(op string, x, y value) value {
	if op != "+" {
		return nil
	}
	if a, b := as[tupleForm](x), as[tupleForm](y); a != nil && b != nil && l.classMember(a.form.(tupleForm).named, "__add__") == nil {
		l.checkLength(int64(len(a.items) + len(b.items)))
		return tuple(slices.Concat(a.items, b.items)...)
	}
	a, aIsText := x.(string)
	if b, bIsText := y.(string); aIsText && bIsText {
		l.checkLength(int64(len(a) + len(b)))
		return a + b
	}
	return nil
}

// overloaded tries a special method of x and then the reflected one of y. It returns nil if neither applies.
func (l *lowerer) overloaded(x value, method string, y value, reflected string) value {
	notImplemented := l.builtin("NotImplemented")
	if result, ok := l.special(x, method, y); ok && result != notImplemented {
		return result
	}
	if result, ok := l.special(y, reflected, x); ok && result != notImplemented {
		return result
	}
	return nil
}

func (l *lowerer) compare(op string, x, y value) value {
	switch op {
	case "is":
		return l.pairCases(x, y, l.identical)
	case "in":
		return l.truth(l.helper("contains", y, x))
	case "is not":
		return l.op(ir.Not, l.compare("is", x, y))
	case "not in":
		return l.op(ir.Not, l.compare("in", x, y))
	}
	if isUnion(x) || isUnion(y) {
		return l.pairCases(x, y, func(x, y value) value { return l.compare(op, x, y) })
	}
	if a, ok := x.(string); ok {
		if b, ok := y.(string); ok {
			x, y = int64(strings.Compare(a, b)), int64(0)
		}
	}
	switch {
	case !isNumber(x) || !isNumber(y):
		return l.compareObjects(op, x, y)
	case op == "!=":
		return l.op(ir.Not, l.compare("==", x, y))
	case op[0] == '>':
		return l.compare(mirrored[op], y, x)
	case isBig(x) || isBig(y):
		return l.compareBig(op, x, y)
	}
	return l.compareNumbers(op, x, y)
}

func (l *lowerer) compareObjects(op string, x, y value) value {
	if result := l.overloaded(x, "__"+operatorNames[op]+"__", y, "__"+operatorNames[mirrored[op]]+"__"); result != nil {
		return result
	}
	switch op {
	case "!=":
		return l.unary("not", l.compareObjects("==", x, y))
	case "==":
		if isNumber(x) || isNumber(y) {
			return false
		}
		return l.identical(x, y)
	}
	panic(l.misuse("TypeError: '%s' not supported between instances of '%s' and '%s'", op, typeName(x), typeName(y)))
}

// identical returns x is y, where Python itself promises an answer.
func (l *lowerer) identical(x, y value) value {
	switch a, b := kindOf(x), kindOf(y); {
	case a == boolKind && b == boolKind:
		return l.op(ir.Eq, x, y)
	case isNumber(x) && isNumber(y) && (min(a, b) != boolKind || !isConstant(x) && a != boolKind || !isConstant(y) && b != boolKind):
	case typeName(x) != typeName(y):
		return false
	default:
		if _, isRecord := x.(*record); x == y || !isRecord && typeName(x) != "str" {
			return x == y
		}
		if result, ok := l.special(x, "_is", y); ok {
			return result
		}
		if as[closure](x) != nil && as[closure](x).form.(closure).outer.born == 0 {
			return related(x, y)
		}
	}
	panic(l.errorHere(unsupported, "'is' is not supported between values of type %s; use '=='", typeName(x)))
}

func (l *lowerer) index(x, key value) value {
	if t := as[tupleForm](x); t != nil && kindOf(key) != notNumber {
		n := int64(len(t.items))
		return l.item(t, l.position(key, n, "IndexError: tuple index out of range"))
	}
	if t := as[tupleForm](x); t != nil && typeName(key) == "slice" {
		if part := plainSlice(t.items, key.(*record).items); part != nil {
			return part
		}
	}
	return l.pairCases(x, key, func(x, key value) value {
		if as[tupleForm](x) != nil && kindOf(key) != notNumber {
			return l.index(x, key)
		}
		if c, isClass := x.(*class); isClass {
			if member := l.classMember(c, "_named"); member != nil {
				return l.call(member, positional(c, key))
			}
			return x // as in the alias Pair = tuple[float, float]
		}
		result, ok := l.special(x, "__getitem__", key)
		if !ok {
			panic(l.misuse("TypeError: '%s' object is not subscriptable", typeName(x)))
		}
		return result
	})
}

// plainSlice is a short cut for the prelude's most common operation on shapes. It returns
// items[start:stop], or nil if the bounds are anything more.
func plainSlice(items, bounds []value) *record {
	n := int64(len(items))
	ends := [2]int64{0, n}
	for i, bound := range bounds {
		if at, ok := bound.(int64); ok && i < len(ends) {
			if at < 0 {
				at += n
			}
			ends[i] = min(max(at, 0), n)
		} else if bound != (none{}) {
			return nil
		}
	}
	return tuple(items[ends[0]:max(ends[0], ends[1])]...)
}

// position checks an index, which may count from the end, and returns it counted from the start.
func (l *lowerer) position(index, length value, message string) value {
	i := l.toInt(index)
	if negative := l.op(ir.Less, i, int64(0)); negative != false {
		i = l.pickLeaf(negative, l.op(ir.Add, i, length), i)
		l.check(l.op(ir.Less, i, int64(0)), message)
	}
	l.check(l.op(ir.Not, l.op(ir.Less, i, length)), message)
	return l.op(ir.Within, i, int64(0), max(rangeOf(length).Max-1, 0))
}

// changeItem calls the special method of x that changes its item args[0].
func (l *lowerer) changeItem(x value, method, purpose string, args ...value) {
	l.pairCases(x, args[0], func(x, key value) value {
		if _, ok := l.special(x, method, slices.Concat([]value{key}, args[1:])...); !ok {
			panic(l.misuse("TypeError: '%s' object does not support %s", typeName(x), purpose))
		}
		return nil
	})
}
