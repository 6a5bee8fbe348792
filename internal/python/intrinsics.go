package python

import (
	"math"
	"math/big"
	"slices"
	"strings"
	"sync"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// An intrinsic is a function that prelude/intrinsics.pyi declares.
type intrinsic struct {
	// signature has a letter for each argument: b, i and f convert it to a bool, int or float,
	// v lowers the call once for each arm of a union, and . passes it as it is. * takes any more.
	signature string
	lower     func(l *lowerer, args []value) value
}

func (l *lowerer) callIntrinsic(f *intrinsic, args arguments) value {
	fixed := strings.TrimSuffix(f.signature, "*")
	if args.names != nil || len(args.values) < len(fixed) || len(args.values) > len(fixed) && fixed == f.signature {
		panic(l.misuse("TypeError: this function takes %d positional arguments", len(fixed)))
	}
	values := slices.Clone(args.values)
	for i, letter := range fixed {
		if letter != '.' && isUnion(values[i]) {
			return l.cases(values[i], func(arm value) value {
				values[i] = arm
				return l.callIntrinsic(f, positional(values...))
			})
		}
		switch letter {
		case 'b':
			values[i] = l.truth(values[i])
		case 'i':
			values[i] = l.toInt(values[i])
		case 'f':
			values[i] = l.toFloat(values[i])
		}
	}
	return f.lower(l, values)
}

var (
	intrinsicsOnce  sync.Once
	intrinsicsTable map[string]*intrinsic
)

// intrinsics builds its table on first use, since the table refers to all of the compiler.
func intrinsics() map[string]*intrinsic {
	intrinsicsOnce.Do(func() { intrinsicsTable = newIntrinsics() })
	return intrinsicsTable
}

func newIntrinsics() map[string]*intrinsic {
	op := func(signature string, op ir.Op) *intrinsic {
		return &intrinsic{signature, func(l *lowerer, args []value) value { return l.op(op, args...) }}
	}
	draw := func(op ir.Op) *intrinsic {
		return &intrinsic{"", func(l *lowerer, _ []value) value {
			if l.source.Classic {
				return l.call(l.global(l.prelude("classic"), op.String()), positional())
			}
			return l.draw(op)
		}}
	}
	text := func(f func(string) string) *intrinsic {
		return &intrinsic{"v", func(_ *lowerer, a []value) value { return f(a[0].(string)) }}
	}
	return map[string]*intrinsic{
		"fma": op("fff", ir.FMA), "divide": op("ff", ir.FDiv), "sqrt": op("f", ir.FSqrt), "fabs": op("f", ir.FAbs),
		"floor": op("f", ir.FFloor), "ceil": op("f", ir.FCeil), "trunc": op("f", ir.FTrunc), "round_even": op("f", ir.FRound),
		"fmin": op("ff", ir.FMin), "fmax": op("ff", ir.FMax),
		"to_bits": op("f", ir.FloatBits), "from_bits": op("i", ir.FromBits), "to_int": op("f", ir.FloatToInt),
		"wrapping_add": op("ii", ir.Add), "wrapping_sub": op("ii", ir.Sub), "wrapping_mul": op("ii", ir.Mul),
		"mul32": op("ii", ir.Mul32), "shift_left": op("ii", ir.Shl), "shift_right": op("ii", ir.Shr),

		"draw_bits": draw(ir.DrawBits), "draw_uniform": draw(ir.DrawUniform),
		"draw_normal": draw(ir.DrawNormal), "draw_exponential": draw(ir.DrawExponential),
		"draw_classic": {"", func(l *lowerer, _ []value) value { return l.op(ir.FromBits, l.draw(ir.DrawBits)) }},

		"select": {"b..", func(l *lowerer, a []value) value { return l.selectValue(a[0], a[1], a[2]) }},
		"proven": {"b", func(_ *lowerer, a []value) value { return a[0] == true }},
		"may_defer": {"", func(l *lowerer, _ []value) value {
			allowed := l.deferring
			l.deferring = false
			return allowed
		}},
		"is_constant": {".", func(_ *lowerer, a []value) value { return isConstant(a[0]) }},
		"within":      {"vvv", func(l *lowerer, a []value) value { return l.within(a[0], a[1], a[2]) }},
		"rarely":      {"b.vvv", func(l *lowerer, a []value) value { return l.rarely(a[0], a[1], a[2], a[3], a[4]) }},

		"as_float":    {"v", func(l *lowerer, a []value) value { return l.asFloat(a[0]) }},
		"as_int":      {"v", func(l *lowerer, a []value) value { return l.asInt(a[0]) }},
		"as_real":     {"f", func(_ *lowerer, a []value) value { return a[0] }},
		"as_index":    {"i", func(_ *lowerer, a []value) value { return a[0] }},
		"as_tuple":    {"v", func(l *lowerer, a []value) value { return tuple(l.items(a[0])...) }},
		"as_text":     {"vb", func(l *lowerer, a []value) value { return l.text(a[0], a[1] == true) }},
		"format_text": {"vv", func(l *lowerer, a []value) value { return l.format(a[0], l.constantString(a[1], "a format")) }},
		"from_hex":    {"v", func(l *lowerer, a []value) value { return l.parseFloat(l.constantString(a[0], "a number"), true) }},
		"lower":       text(strings.ToLower), "upper": text(strings.ToUpper),
		"characters": {"v", func(l *lowerer, a []value) value {
			var items []value
			for _, r := range a[0].(string) {
				items = append(items, string(r))
			}
			l.spend(len(items))
			return tuple(items...)
		}},

		"type_name":      {"v", func(_ *lowerer, a []value) value { return typeName(a[0]) }},
		"is_instance":    {"vv", func(l *lowerer, a []value) value { return l.isInstance(a[0], a[1]) }},
		"has_method":     {"v.", func(l *lowerer, a []value) value { return l.classMember(l.classOf(a[0]), a[1].(string)) != nil }},
		"new":            {".*", func(_ *lowerer, a []value) value { return &record{form: a[0], items: a[1:]} }},
		"tuple_size":     {"v", func(_ *lowerer, a []value) value { return int64(len(a[0].(*record).items)) }},
		"counted":        {"i", func(_ *lowerer, a []value) value { return &record{form: countForm{}, items: a} }},
		"seldom_counted": {"i", func(_ *lowerer, a []value) value { return &record{form: countForm{seldom: true}, items: a} }},
		"positions":      {"vi", func(l *lowerer, a []value) value { return positions(a[0], a[1]) }},
		"position":       {"vi.", func(l *lowerer, a []value) value { return l.position(a[0], a[1], a[2].(string)) }},

		"super":         {"", func(l *lowerer, _ []value) value { return l.super() }},
		"get_attribute": {"vv*", (*lowerer).getAttribute},
		"has_attribute": {"vv", (*lowerer).hasAttribute},
		"set_field":     {"vv.", func(l *lowerer, a []value) value { l.setField(a[0], l.usersSpelling(a[1]), a[2]); return none{} }},
		"set_member":    {"vv.", func(l *lowerer, a []value) value { l.setMember(a[0].(*class), a[1], a[2]); return none{} }},
		"set_private":   {"vv.", func(_ *lowerer, a []value) value { a[0].(*class).members[a[1].(string)] = a[2]; return none{} }},
		"defines":       {"vv", func(l *lowerer, a []value) value { return a[0].(*class).members[l.usersSpelling(a[1])] != nil }},
		"declared":      {"vb", func(l *lowerer, a []value) value { return l.declared(a[0], a[1] == true) }},
		"subclass":      {"vvv", func(l *lowerer, a []value) value { return l.subclass(a[0].(*class), a[1], a[2].(*record).items) }},
		"named_tuple": {"vv", func(_ *lowerer, a []value) value {
			return &record{form: tupleForm{a[0].(*class)}, items: a[1].(*record).items}
		}},
		"alternatives": {".", func(_ *lowerer, a []value) value { return alternativesOf(a[0]) }},

		"allocate":      {"iv", func(l *lowerer, a []value) value { return l.allocate(a[0], kindNamed(a[1]), l.here()) }},
		"allocate_like": {"vi", func(l *lowerer, a []value) value { return l.allocateLike(a[0], a[1]) }},
		"enlarge":       {"vi", func(l *lowerer, a []value) value { return l.enlarge(a[0], a[1]) }},
		"load":          {"vi", func(l *lowerer, a []value) value { return l.load(a[0], a[1]) }},
		"store":         {"vi.", func(l *lowerer, a []value) value { l.store(a[0], a[1], a[2]); return none{} }},
		"fill":          {"vi.", func(l *lowerer, a []value) value { l.fillBuffer(a[0], a[1], a[2]); return l.alive(none{}) }},
		"find":          {"vi.", func(l *lowerer, a []value) value { return l.find(a[0], a[1], a[2]) }},
		"guide":         {"vii", func(l *lowerer, a []value) value { return l.guide(a[0], a[1], a[2]) }},
		"is_buffer":     {"vv", func(l *lowerer, a []value) value { return l.isBuffer(a[0], a[1]) }},
		"same_buffer":   {"vv", func(l *lowerer, a []value) value { return l.sameBuffer(a[0], a[1]) }},
		"indices":       {"v", func(_ *lowerer, a []value) value { return &record{form: gridForm{}, items: a[0].(*record).items} }},
		"offset":        {"ivv", func(l *lowerer, a []value) value { return l.offset(a[0], a[1].(*record).items, a[2].(*record).items) }},

		"read_to_end":  {"v", func(l *lowerer, a []value) value { l.readToEnd(a[0].(*openFile)); return none{} }},
		"open_file":    {"v", func(l *lowerer, a []value) value { return l.openFile(a[0]) }},
		"guess_in":     {"v", func(l *lowerer, a []value) value { return l.fileOf(a[0]).set.Guess }},
		"column_named": {"vv", func(_ *lowerer, a []value) value { return a[0].(*openFile).columnNamed(a[1]) }},
		"read_data":    {"v", func(l *lowerer, a []value) value { return l.fileOf(a[0]).data }},

		"unknown":    {"v", func(l *lowerer, a []value) value { return l.unknown(kindNamed(a[0])) }},
		"trial":      {".", func(l *lowerer, a []value) value { return l.trial(a[0]) }},
		"if_reached": {".", func(l *lowerer, a []value) value { return l.ifReached(a[0]) }},
		"type_of":    {"v", func(l *lowerer, a []value) value { return l.typeOf(a[0]) }},
	}
}

func (l *lowerer) draw(op ir.Op) value {
	if l.setup || l.precomputing {
		panic(l.errorHere(unsupported, "only a sample can draw random numbers; move this into the model's function"))
	}
	l.effect()
	return l.b.Draw(op, int(l.pos.Line))
}

// selectValue returns yes if cond else no, without a branch if they are numbers or tuples of them.
func (l *lowerer) selectValue(cond, yes, no value) value {
	if isConstant(cond) || !l.alike(yes, no) {
		return l.choose(cond, func() value { return yes }, func() value { return no })
	}
	s := l.blend(yes, no)
	picked := leaves(l.flatten(nil, s, yes))
	for i, leaf := range l.flatten(nil, s, no) {
		picked[i] = l.pickLeaf(cond, picked[i], leaf)
	}
	return l.fill(s, &picked)
}

// within drops a promise whose bounds are floats known only at run time.
func (l *lowerer) within(x, low, high value) value {
	switch {
	case kindOf(x) == intKind:
		least, most := rangeOf(l.toInt(low)).Min, rangeOf(l.toInt(high)).Max
		return l.op(ir.Within, x, least, max(least, most))
	case kindOf(x) == floatKind && isConstant(low) && isConstant(high):
		return l.op(ir.Within, x, l.toFloat(low), l.toFloat(high))
	}
	return x
}

func (l *lowerer) asFloat(v value) value {
	if s, ok := v.(string); ok {
		return l.parseFloat(s, false)
	}
	if as[*class](v) != nil {
		if result, ok := l.special(v, "__float__"); ok {
			return result
		}
	}
	return l.toFloat(v)
}

func (l *lowerer) asInt(v value) value {
	if s, ok := v.(string); ok {
		return l.parseInt(s)
	}
	if isBig(v) {
		return v
	}
	if as[*class](v) != nil {
		if result, ok := l.special(v, "__int__"); ok {
			return result
		}
	}
	if kindOf(v) <= intKind {
		return l.toInt(v)
	}
	x := l.asFloat(v)
	l.check(l.op(ir.Not, l.op(ir.FEq, x, x)), "ValueError: cannot convert float NaN to integer")
	l.checkExact(l.op(ir.And, kindOf(v) == mixedKind, isInt(v)), x)
	if constant, ok := x.(float64); ok && !math.IsInf(constant, 0) {
		n, _ := big.NewFloat(constant).Int(nil)
		return fromBig(n)
	}
	l.check(l.op(ir.Or, l.op(ir.FLess, x, -0x1p63), l.op(ir.FLessEq, 0x1p63, x)),
		"OverflowError: a float is infinite or too large for a 64-bit integer")
	return l.op(ir.FloatToInt, x)
}

// kindNamed returns the kind of the class bool, int or float, and notNumber for anything else.
func kindNamed(v value) kind {
	if c, ok := v.(*class); ok {
		if i := slices.Index([]string{"bool", "int", "float"}, c.name); i >= 0 {
			return kind(i)
		}
	}
	return notNumber
}

func (l *lowerer) unknown(k kind) value { return l.b.Unknown(ir.Type(k), ir.FullRange(ir.Type(k))) }

// trial calls a function and takes back all that it did. It returns the result, which must be a
// constant, or None if the call cannot end well.
func (l *lowerer) trial(function value) value {
	var result value = none{}
	saved, outer := l.context, l.pass
	if l.setup {
		l.pass, l.setup = newPass(ir.NewBuilder(l.source.MaxSteps)), false
	}
	start := l.checkpoint()
	l.guard(func() { result = l.call(function, positional()) })
	l.rollback(start)
	if l.context, l.effects, l.rolled, l.failure = saved, outer.effects, outer.rolled, outer.failure; l.setup {
		l.pass = outer
	}
	return result
}

// ifReached calls a function that may misuse its values, which is then an error only for a sample that gets there.
func (l *lowerer) ifReached(function value) value {
	defer func(vary bool) { l.typesVary = vary }(l.typesVary)
	l.typesVary = true
	return l.call(function, positional())
}

// offset returns start plus the products of the strides and the last as many of the indices.
func (l *lowerer) offset(start value, indices, strides []value) value {
	for i, stride := range strides {
		start = l.op(ir.Add, start, l.op(ir.Mul, indices[len(indices)-len(strides)+i], stride))
	}
	return start
}

// routines caches the prelude's rare paths for the life of the process.
var routines sync.Map

// rarely returns function(a, b) if cond else usual, as a call made only for the samples that need it.
func (l *lowerer) rarely(cond, usual, function, a, b value) value {
	switch cond {
	case false:
		return usual
	case true:
		return l.call(function, positional(a, b))
	}
	type key struct {
		function *syntax.Function
		a, b     kind
	}
	k := key{function.(*record).form.(closure).Function, kindOf(a), kindOf(b)}
	routine, ok := routines.Load(k)
	if !ok {
		// A compiler of its own, so that this one's result does not depend on what is cached.
		inner := newLowerer(l.source)
		c := function.(*record).form.(closure)
		function := inner.global(inner.prelude(c.outer.module.file), c.Name)
		routine, _ = routines.LoadOrStore(k, ir.NewRoutine(ir.Type(k.a), ir.Type(k.b), func(body *ir.Builder, a, b *ir.Value) *ir.Value {
			inner.pass, inner.context = newPass(body), context{}
			return inner.operand(inner.call(function, positional(a, b)))
		}))
	}
	if l.emit(); l.precomputing {
		l.meter(l.pickLeaf(cond, int64(routineCost), int64(0)))
	}
	return wrap(l.b.Patch(l.operand(cond), l.operand(usual), routine.(*ir.Routine), l.operand(a), l.operand(b)))
}
