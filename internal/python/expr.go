package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// eval lowers an expression and returns its value.
func (l *lowerer) eval(x syntax.Expr) value {
	if l.mayFuse(x) {
		return l.formula(x, false)
	}
	return l.evalEagerly(x)
}

func (l *lowerer) evalEagerly(x syntax.Expr) value {
	l.spend(1)
	switch x := x.(type) {
	case *syntax.Literal:
		switch v := x.Value.(type) {
		case nil:
			return none{}
		case complex128:
			return l.call(l.builtin("complex"), positional(real(v), imag(v)))
		}
		return x.Value
	case *syntax.Name:
		l.moveTo(x)
		return l.lookup(x.ID)
	case *syntax.Unary:
		operand := l.eval(x.X)
		l.moveTo(x)
		return l.unary(x.Op, operand)
	case *syntax.Binary:
		left := l.eval(x.X)
		if x.Op == "and" || x.Op == "or" {
			return l.logical(x, left)
		}
		right := l.eval(x.Y)
		l.moveTo(x)
		return l.binary(x.Op, left, right)
	case *syntax.Compare:
		return l.chain(x, 0, l.eval(x.Operands[0]))
	case *syntax.Conditional:
		return l.alive(l.either(l.test(x.Cond),
			func() value { return l.eval(x.Then) }, func() value { return l.eval(x.Else) }))
	case *syntax.Call:
		function := l.eval(x.Func)
		args := l.evalArguments(x.Args)
		l.moveTo(x)
		// In f(a)(b), both calls start at one place.
		l.at.Column += int32(len(x.Args)) << 12
		return l.callByCases(function, args)
	case *syntax.Attribute:
		object := l.eval(x.X)
		l.moveTo(x)
		return l.attribute(object, l.spelling(x.Name))
	case *syntax.Index:
		object, key := l.eval(x.X), l.eval(x.Key)
		l.moveTo(x)
		return l.index(object, key)
	case *syntax.Walrus:
		v := l.eval(x.Value)
		l.assign(x.Target, v)
		return v
	}
	return l.construct(x)
}

// construct lowers the expressions that make objects.
func (l *lowerer) construct(x syntax.Expr) value {
	l.moveTo(x)
	switch x := x.(type) {
	case *syntax.Tuple:
		return tuple(l.evalAll(x.Items)...)
	case *syntax.List:
		items := l.evalAll(x.Items)
		l.moveTo(x)
		return l.list(items)
	case *syntax.Set:
		items := l.evalAll(x.Items)
		l.moveTo(x)
		return l.call(l.builtin("set"), positional(tuple(items...)))
	case *syntax.Dict:
		return l.dict(x)
	case *syntax.Slice:
		return l.call(l.builtin("slice"), positional(l.evalOrNone(x.Start), l.evalOrNone(x.Stop), l.evalOrNone(x.Step)))
	case *syntax.Function:
		return l.function(x)
	case *syntax.Comprehension:
		return l.comprehension(x)
	case *syntax.FString:
		return l.interpolate(x.Parts)
	case *syntax.Yield, *syntax.YieldFrom:
		panic(l.errorHere(unsupported, "'yield' is supported only as a statement"))
	case *syntax.Unsupported:
		panic(l.errorHere(unsupported, "%s are not supported%s", x.What, alternatives[x.What]))
	}
	panic(l.errorHere(mistaken, "syntax error: a starred expression cannot stand here"))
}

// alternatives suggests ways around the syntax that is not supported.
var alternatives = map[string]string{
	"'try' statements":   "; test for the case with 'if'",
	"'match' statements": "; use 'if' and 'elif'",
}

func (l *lowerer) evalOrNone(x syntax.Expr) value {
	if x == nil {
		return none{}
	}
	return l.eval(x)
}

func (l *lowerer) evalAll(xs []syntax.Expr) []value {
	values := make([]value, 0, len(xs))
	for _, x := range xs {
		values = l.appendEval(values, x)
	}
	return values
}

func (l *lowerer) appendEval(values []value, x syntax.Expr) []value {
	star, ok := x.(*syntax.Starred)
	if !ok {
		return append(values, l.eval(x))
	}
	iterable := l.eval(star.X)
	l.moveTo(star)
	values = append(values, l.items(iterable)...)
	l.checkLength(int64(len(values)))
	return values
}

// logical lowers "and" and "or", whose value is one of the operands.
func (l *lowerer) logical(x *syntax.Binary, left value) value {
	l.moveTo(x)
	or := x.Op == "or"
	right := func() value { return l.eval(x.Y) }
	if kindOf(left) == boolKind {
		return l.shortCircuit(left, or, right)
	}
	return l.alive(l.either(l.branch(l.truth(left)).negatedIf(or), right, func() value {
		if u, ok := left.(*union); ok && or {
			return u.without(func(i int) bool { return u.arms[i] == none{} })
		}
		return left
	}))
}

// shortCircuit returns the bool left if it equals decisive, and otherwise the result of right.
// If right turns out only to compute a bool, the branch is taken back.
func (l *lowerer) shortCircuit(left value, decisive bool, right func() value) value {
	if left == decisive {
		return left
	} else if isConstant(left) {
		return right()
	}
	start, effects := l.checkpoint(), l.effects
	var pure value
	result := l.either(l.branch(left).negatedIf(decisive), func() value {
		before := l.effects
		v := right()
		if kindOf(v) == boolKind && l.effects == before && changedSince(start.state, l.now) == nil {
			pure = v
		}
		return v
	}, func() value { return decisive })
	if pure == nil {
		return l.alive(result)
	}
	start.emitted = l.emitted
	l.rollback(start)
	if l.effects = effects; decisive {
		return l.op(ir.Or, left, pure)
	}
	return l.op(ir.And, left, pure)
}

// chain lowers a comparison from its operator i on.
func (l *lowerer) chain(x *syntax.Compare, i int, left value) value {
	right := l.eval(x.Operands[i+1])
	l.moveTo(x)
	l.at.Column += int32(i)
	result := l.compare(x.Ops[i], left, right)
	if i+1 == len(x.Ops) {
		return result
	}
	return l.shortCircuit(l.truth(result), false, func() value { return l.chain(x, i+1, right) })
}

// truth returns bool(v).
func (l *lowerer) truth(v value) value {
	switch k := kindOf(v); k {
	case boolKind:
		return v
	case intKind:
		return l.op(ir.Not, l.op(ir.Eq, v, int64(0)))
	case floatKind, mixedKind:
		return l.op(ir.Not, l.op(ir.FEq, l.toFloat(v), 0.0))
	}
	return l.cases(v, func(v value) value {
		if kindOf(v) != notNumber {
			return l.truth(v)
		}
		for _, name := range [...]string{"__bool__", "__len__"} {
			if result, ok := l.special(v, name); ok {
				if slices.ContainsFunc(alternativesOf(result).items, func(arm value) bool { return !isNumber(arm) }) {
					panic(l.misuse("TypeError: %s should not return a %s", name, typeName(result)))
				}
				return l.truth(result)
			}
		}
		return v != none{}
	})
}

func (l *lowerer) list(items []value) value {
	if len(items) == 0 {
		return l.helper("empty_list")
	}
	slots := l.allocate(int64(len(items)), notNumber, l.here())
	for i, item := range items {
		l.store(slots, int64(i), item)
	}
	return l.helper("new_list", slots, int64(len(items)), int64(len(items)))
}

func (l *lowerer) dict(x *syntax.Dict) value {
	var pairs []value
	for i, key := range x.Keys {
		if key != nil {
			pairs = append(pairs, tuple(l.eval(key), l.eval(x.Values[i])))
		} else {
			pairs = append(pairs, l.pairs(l.eval(x.Values[i]))...)
		}
	}
	l.moveTo(x)
	return l.helper("new_dict", tuple(pairs...))
}

// pairs returns the keys and values of a dict, as tuples.
func (l *lowerer) pairs(dict value) []value {
	return l.items(l.call(l.attribute(dict, "items"), positional()))
}

func (l *lowerer) comprehension(x *syntax.Comprehension) value {
	iterable := l.eval(x.Iterable)
	l.moveTo(x)
	g := l.newGenerator(closure{x.Generator, l.frame}, []value{iterable})
	if x.Into == "" {
		l.frame.captured = true
		return g
	}
	return l.call(l.builtin(x.Into), positional(g))
}
