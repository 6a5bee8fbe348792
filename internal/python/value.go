package python

import (
	"math/big"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// A value is what the compiler knows of a Python object. It is one of:
//
//	bool, int64, float64, *big.Int, string, none   a constant
//	*ir.Value, mixed                               a number known only at run time
//	*record                                        a tuple, a function or an instance
//	*union                                         one of several values, chosen at run time
//	*buffer                                        mutable slots
//	*generator, *class, *module, *intrinsic
//	*Error                                         a value that cannot be compiled, and why
//
// An unbound variable holds nil.
type value = any

type none struct{}

// A mixed is an int in some samples and a float in others. An int is held rounded to a float.
type mixed struct{ float, isInt value }

// A record is an immutable sequence of values. Its form says what they stand for: a tupleForm,
// a closure, the *class of an instance, the *layout of a block of memory, and so on.
type record struct {
	form  any
	items []value
	table *table // built when first indexed at run time
}

type (
	tupleForm  struct{ named *class } // nil for a plain tuple
	methodForm struct{}               // items are a function and its first argument
	superForm  struct{ above *class } // the one item is an instance
	gridForm   struct{}               // the tuples of ints below the items, in order
	countForm  struct{ seldom bool }  // the ints from 0 up to the one item
)

// A closure is the form of a function, whose items are the defaults of its parameters.
type closure struct {
	*syntax.Function
	outer *frame
}

// A union is arms[i] in the samples where the bool chosen[i] is true.
type union struct{ arms, chosen []value }

func tuple(items ...value) *record { return &record{form: tupleForm{}, items: items} }

// as returns v if it is a record whose form has the type Form, and otherwise nil.
func as[Form any](v value) *record {
	if r, ok := v.(*record); ok {
		if _, ok := r.form.(Form); ok {
			return r
		}
	}
	return nil
}

// A kind is the type of a number.
type kind uint8

const (
	boolKind  = kind(ir.Bool)
	intKind   = kind(ir.Int)
	floatKind = kind(ir.Float)
	mixedKind = floatKind + 1
	notNumber = mixedKind + 1
)

// kindOf does not count a *big.Int as a number, since it cannot exist at run time.
func kindOf(v value) kind {
	switch v := v.(type) {
	case bool:
		return boolKind
	case int64:
		return intKind
	case float64:
		return floatKind
	case *ir.Value:
		return kind(v.Type)
	case mixed:
		return mixedKind
	case kind:
		return v
	}
	return notNumber
}

// isConstant reports whether v is the same in every sample.
func isConstant(v value) bool {
	switch v.(type) {
	case *ir.Value, mixed, *union:
		return false
	}
	return true
}

// typeName returns the name of v's Python type.
func typeName(v value) string {
	if k := kindOf(v); k != notNumber {
		return [...]string{"bool", "int", "float", "float"}[k]
	}
	switch v := v.(type) {
	case *big.Int:
		return "int"
	case string:
		return "str"
	case none:
		return "NoneType"
	case *class:
		return "type"
	case *module:
		return "module"
	case *generator:
		return "generator"
	case *intrinsic:
		return "function"
	case *record:
		switch form := v.form.(type) {
		case *class:
			return form.name
		case tupleForm:
			return "tuple"
		case closure, methodForm:
			return "function"
		}
	}
	return "object"
}

// alternativesOf returns the tuple of all that v may be.
func alternativesOf(v value) *record {
	if u, ok := v.(*union); ok {
		return tuple(u.arms...)
	}
	return tuple(v)
}
