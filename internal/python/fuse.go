package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/python/syntax"
)

// In a * b + c, nothing but the sum ever sees the array a * b. So it stays a formula, an ndarray
// that computes each item when it is read, and the whole expression becomes one loop with no
// temporary arrays. A formula never reaches a variable or a user's function, and is not kept while
// anything runs that could change the arrays that it reads.

// reductions read each item of an array once or twice, and only through its _get.
var reductions = []string{"sum", "mean", "max", "min", "any", "all", "prod"}

func (l *lowerer) mayFuse(x syntax.Expr) bool {
	switch x.(type) {
	case *syntax.Unary, *syntax.Binary, *syntax.Compare, *syntax.Call:
		return !l.setup && l.frame.module.isUsers()
	}
	return false
}

// formula is eval for a user's expression whose value may be a formula. wanted says that it had better be.
func (l *lowerer) formula(x syntax.Expr, wanted bool) value {
	switch x := x.(type) {
	case *syntax.Unary:
		if x.Op != "not" {
			return l.itemwise(x, wanted, []syntax.Expr{x.X}, func(v []value) value { return l.unary(x.Op, v[0]) })
		}
	case *syntax.Binary:
		if operatorNames[x.Op] != "" && x.Op != "@" {
			return l.itemwise(x, wanted, []syntax.Expr{x.X, x.Y}, func(v []value) value { return l.binary(x.Op, v[0], v[1]) })
		}
	case *syntax.Compare:
		if len(x.Ops) == 1 && mirrored[x.Ops[0]] != "" {
			return l.itemwise(x, wanted, x.Operands, func(v []value) value { return l.compare(x.Ops[0], v[0], v[1]) })
		}
	case *syntax.Index:
		object, key := l.eval(x.X), l.eval(x.Key)
		l.moveTo(x)
		return l.deferringIf(wanted && l.isArray(object) && l.isArray(key), func() value { return l.index(object, key) })
	case *syntax.Call:
		return l.fusedCall(x, wanted)
	}
	return l.evalEagerly(x)
}

func (l *lowerer) fusedCall(x *syntax.Call, wanted bool) value {
	if method, ok := x.Func.(*syntax.Attribute); ok && len(x.Args) == 0 && slices.Contains(reductions, method.Name) {
		receiver := l.formula(method.X, true)
		l.moveTo(method)
		function := l.attribute(receiver, method.Name)
		l.moveTo(x)
		return l.call(function, positional())
	}
	var args []syntax.Expr
	for _, arg := range x.Args {
		if _, starred := arg.Value.(*syntax.Starred); starred || arg.Name != "" {
			return l.evalEagerly(x)
		}
		args = append(args, arg.Value)
	}
	from, name, function := l.peekCallee(x.Func)
	reduces := from == "numpy" && len(args) == 1 && slices.Contains(reductions, name)
	if !reduces && !l.isItemwise(from, name, function, len(args)) {
		return l.evalEagerly(x)
	}
	return l.itemwise(x, wanted && !reduces, args, func(v []value) value {
		l.at.Column += int32(len(args)) << 12
		return l.callByCases(function, positional(v...))
	})
}

func (l *lowerer) isItemwise(from, name string, function value, args int) bool {
	return l.isInstanceOf(function, "np_ufuncs", "ufunc") || from == "numpy" && args == 3 && (name == "where" || name == "clip")
}

// itemwise evaluates operands and applies an operation that, given numbers and arrays, is one call of the prelude's elementwise.
func (l *lowerer) itemwise(x syntax.Expr, wanted bool, operands []syntax.Expr, apply func([]value) value) value {
	l.spend(1)
	values, plain := make([]value, len(operands)), true
	for i, operand := range operands {
		values[i] = l.formula(operand, !slices.ContainsFunc(operands[i+1:], l.mayChangeArrays))
		plain = plain && l.isNumeric(values[i])
	}
	for i, v := range values {
		if l.moveTo(operands[i]); !plain && l.isArray(v) {
			values[i] = l.call(l.global(l.prelude("np_array"), "stored"), positional(v))
		} else if !plain && l.isComplex(v) {
			values[i], _ = l.special(v, "_stored")
		}
	}
	l.moveTo(x)
	return l.deferringIf(wanted && plain, func() value { return apply(values) })
}

// deferringIf lets the first array that f makes be a formula. The prelude asks through the intrinsic may_defer.
func (l *lowerer) deferringIf(allowed bool, f func() value) value {
	l.deferring = allowed
	defer func() { l.deferring = false }()
	return f()
}

func (l *lowerer) isArray(v value) bool { return l.isInstanceOf(v, "np_array", "ndarray") }

func (l *lowerer) isNumeric(v value) bool {
	return kindOf(v) != notNumber || l.isArray(v) || l.isComplex(v)
}

func (l *lowerer) isInstanceOf(v value, file, name string) bool {
	instance := as[*class](v)
	return instance != nil && instance.form.(*class).name == name && instance.form.(*class).module.file == file
}

// peek returns what a name stands for, or nil, without any effect.
func (l *lowerer) peek(x syntax.Expr) value {
	name, ok := x.(*syntax.Name)
	if !ok {
		return nil
	}
	if c, isVariable := l.variable(name.ID); isVariable {
		return c.get()
	}
	if l.frame.class != nil {
		return nil
	}
	return l.frame.module.globals[name.ID]
}

// peekCallee is peek for a function, which may be in one of the prelude's modules.
func (l *lowerer) peekCallee(x syntax.Expr) (file, name string, function value) {
	if attribute, ok := x.(*syntax.Attribute); ok {
		if m, ok := l.peek(attribute.X).(*module); ok && !m.isUsers() {
			return m.file, attribute.Name, l.global(m, attribute.Name)
		}
	}
	return "", "", l.peek(x)
}

// mayChangeArrays is false only for arithmetic, indexing and draws on numbers and arrays.
func (l *lowerer) mayChangeArrays(x syntax.Expr) bool {
	anyMay := func(parts ...syntax.Expr) bool { return slices.ContainsFunc(parts, l.mayChangeArrays) }
	l.spend(1)
	switch x := x.(type) {
	case nil, *syntax.Literal:
		return false
	case *syntax.Name:
		return !l.isNumeric(l.peek(x))
	case *syntax.Attribute:
		from, _, _ := l.peekCallee(x)
		return from == ""
	case *syntax.Unary:
		return anyMay(x.X)
	case *syntax.Binary:
		return anyMay(x.X, x.Y)
	case *syntax.Compare:
		return anyMay(x.Operands...)
	case *syntax.Index:
		return anyMay(x.X, x.Key)
	case *syntax.Slice:
		return anyMay(x.Start, x.Stop, x.Step)
	case *syntax.Tuple:
		return anyMay(x.Items...)
	case *syntax.Call:
		from, name, function := l.peekCallee(x.Func)
		harmless := from == "math" || from == "generator" && name != "shuffle" || l.isItemwise(from, name, function, len(x.Args))
		return !harmless || slices.ContainsFunc(x.Args, func(arg syntax.Arg) bool {
			return arg.Name != "" && arg.Name != "size" || anyMay(arg.Value)
		})
	}
	return true
}

// updateMasked lowers array[mask] += number, or the like, without gathering and scattering the
// chosen items. It reports whether the statement has that form.
func (l *lowerer) updateMasked(s *syntax.Update) bool {
	target, ok := s.Target.(*syntax.Index)
	if !ok || l.setup || !l.frame.module.isUsers() || !slices.Contains([]string{"+", "-", "*", "/"}, s.Op) {
		return false
	}
	array, mask := l.peek(target.X), l.peek(target.Key)
	_, isLiteral := s.Value.(*syntax.Literal)
	if !l.isArray(array) || !l.isArray(mask) || !isLiteral && kindOf(l.peek(s.Value)) == notNumber {
		return false
	}
	l.moveTo(s)
	return l.call(l.global(l.prelude("np_indexing"), "update_masked"), positional(array, mask, s.Op, l.eval(s.Value))) == true
}
