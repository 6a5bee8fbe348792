package python

import (
	"math"
	"math/big"
	"slices"
)

// A shape describes the values that can arrive at a place. It is a value with holes: a kind
// stands for any number of that kind, a *union lists alternatives, and *contents stands for a
// buffer. The numbers that fill the holes are a value's leaves.
type shape = any

// absent is the shape of no value at all, and the content of a slot that was never written.
type absent struct{}

// A lapsed is what a variable holds where it may be unbound, for as long as nothing is known to
// read it there. That keeps a loop's temporary arrays from being carried to its next pass.
type lapsed struct{}

// maxAlternatives limits a union.
const maxAlternatives = 256

// export prepares v to leave a path that parted from others at the start of the epoch fork.
func (l *lowerer) export(v value, fork epoch) value { return l.exportAt(v, fork, 0) }

func (l *lowerer) exportAt(v value, fork epoch, depth int) value {
	all := func(values []value) []value {
		if l.spend(len(values)); depth > maxNesting {
			panic(l.errorHere(notConstant, "a value is nested more than %d deep", maxNesting))
		}
		exported := make([]value, len(values))
		for i, item := range values {
			exported[i] = l.exportAt(item, fork, depth+1)
		}
		return exported
	}
	switch v := v.(type) {
	case *record:
		if c, ok := v.form.(closure); ok && c.outer.born >= fork {
			return l.errorHere(unsupported, "a closure cannot outlive a branch or loop that holds the call that made it")
		}
		if c, ok := v.form.(*class); ok && c.module.isUsers() {
			l.exporting = append(l.exporting, c)
			defer func() { l.exporting = l.exporting[:len(l.exporting)-1] }()
		}
		return &record{form: v.form, items: all(v.items)}
	case *union:
		return &union{all(v.arms), v.chosen}
	case *generator:
		if v.started.born >= fork {
			return l.errorHere(unsupported, "a generator cannot outlive the branch or loop that made it; make a list of it")
		}
	case *buffer:
		return l.exportBuffer(v, fork, all)
	}
	return v
}

// widenCell is widen for the content of a cell.
func (l *lowerer) widenCell(c cell, s shape, v value) shape {
	if s == (lapsed{}) || v == (lapsed{}) {
		return lapsed{}
	}
	if (s == nil && isCompound(v) || v == nil && isCompound(s)) && !l.outlives[c.site.then(c.index)] {
		return lapsed{}
	}
	return l.widen(s, v)
}

func isCompound(v value) bool { return v != nil && v != absent{} && kindOf(v) == notNumber }

// widen returns the narrowest shape that covers both s and the exported value v.
func (l *lowerer) widen(s shape, v value) shape {
	l.spend(1)
	if u, ok := v.(*union); ok {
		for _, arm := range u.arms {
			s = l.widen(s, arm)
		}
		return s
	}
	u, isUnion := s.(*union)
	switch {
	case v == absent{}:
		return s
	case s == absent{}:
		return l.blend(v, v)
	case related(s, v):
		return l.blend(s, v)
	case !isUnion:
		return &union{arms: []shape{s, l.blend(v, v)}}
	}
	arms := slices.Clone(u.arms)
	l.spend(len(arms))
	if i := slices.IndexFunc(arms, func(arm shape) bool { return related(arm, v) }); i >= 0 {
		arms[i] = l.blend(arms[i], v)
	} else if arms = append(arms, l.blend(v, v)); len(arms) > maxAlternatives {
		panic(l.errorHere(notConstant, "a value may be any of more than %d strings, functions or kinds of tuple", maxAlternatives))
	}
	return &union{arms: arms}
}

// related reports whether a and b fit one shape that is not a union.
func related(a, b value) bool {
	if isStorage(a) {
		return relatedStorage(a, b)
	}
	switch a := a.(type) {
	case *record:
		b, ok := b.(*record)
		return ok && a.form == b.form && len(a.items) == len(b.items)
	case *big.Int:
		b, ok := b.(*big.Int)
		return ok && a.Cmp(b) == 0
	case *Error:
		_, ok := b.(*Error)
		return ok
	}
	return a == b || kindOf(a) != notNumber && kindOf(b) != notNumber
}

// blend is widen for related values, either of which may already be a shape.
func (l *lowerer) blend(a, b value) shape {
	if isStorage(a) {
		return l.blendStorage(a, b)
	}
	if a, ok := a.(*record); ok {
		return &record{form: a.form, items: l.widenAll(a.items, b.(*record).items)}
	}
	switch x, y := kindOf(a), kindOf(b); {
	case x == notNumber, isConstant(a) && same(a, b):
		return a
	case x == y, max(x, y) == intKind:
		return max(x, y)
	}
	return mixedKind
}

func (l *lowerer) widenAll(a, b []value) []shape {
	shapes := make([]shape, len(a))
	for i := range a {
		if shapes[i] = l.widen(absent{}, a[i]); &a[i] != &b[i] {
			shapes[i] = l.widen(shapes[i], b[i])
		}
	}
	return shapes
}

// same reports whether two shapes, or two exported values, are equal.
func same(a, b value) bool {
	switch a := a.(type) {
	case float64:
		b, ok := b.(float64)
		return ok && math.Float64bits(a) == math.Float64bits(b)
	case *record:
		b, ok := b.(*record)
		return ok && related(a, b) && slices.EqualFunc(a.items, b.items, same)
	case *union:
		b, ok := b.(*union)
		return ok && slices.EqualFunc(a.arms, b.arms, same) && slices.Equal(a.chosen, b.chosen)
	case *contents:
		b, ok := b.(*contents)
		return ok && a.kept == b.kept && (a.kept != nil || slices.EqualFunc(a.items, b.items, same))
	case *big.Int, *Error:
		return related(a, b)
	}
	return a == b
}

// flatten appends the leaves of the exported value v, which s covers. Those of absent are zeros.
func (l *lowerer) flatten(out []value, s shape, v value) []value {
	switch s := s.(type) {
	case kind:
		if v == (absent{}) {
			v = false
		}
		switch s {
		case boolKind:
			return append(out, v)
		case intKind:
			return append(out, l.toInt(v))
		case floatKind:
			return append(out, l.toFloat(v))
		}
		return append(out, l.toFloat(v), isInt(v))
	case *record:
		if r, ok := v.(*record); ok {
			return l.flattenAll(out, s.items, r.items)
		}
		return l.flattenAll(out, s.items, nil)
	case *contents:
		return l.flattenContents(out, s, v)
	case *union:
		u, ok := v.(*union)
		if !ok {
			u = &union{[]value{v}, []value{true}}
		}
		for _, arm := range s.arms {
			out = l.flattenArm(out, arm, u)
		}
	}
	return out
}

// flattenArm appends whether u is of one arm of a shape, and its leaves if it is.
func (l *lowerer) flattenArm(out []value, arm shape, u *union) []value {
	var row []value
	for i, v := range u.arms {
		if !related(arm, v) {
			continue
		}
		next := l.flatten([]value{u.chosen[i]}, arm, v)
		for j := range row {
			next[j] = l.pickLeaf(u.chosen[i], next[j], row[j])
		}
		row = next
	}
	if row == nil {
		row = l.flatten([]value{false}, arm, absent{})
	}
	return append(out, row...)
}

// flattenAll takes nil for values that are all absent.
func (l *lowerer) flattenAll(out []value, shapes []shape, values []value) []value {
	for i, s := range shapes {
		var v value = absent{}
		if values != nil {
			v = values[i]
		}
		if u, ok := v.(*union); ok && !isUnion(s) && s != (lapsed{}) {
			out = append(out, l.flattenArm(nil, s, u)[1:]...)
		} else {
			out = l.flatten(out, s, v)
		}
	}
	return out
}

func isUnion(v value) bool {
	_, ok := v.(*union)
	return ok
}

// leaves is a queue of them.
type leaves []value

func (q *leaves) next() value {
	v := (*q)[0]
	*q = (*q)[1:]
	return v
}

// fill is the inverse of flatten.
func (l *lowerer) fill(s shape, from *leaves) value {
	switch s := s.(type) {
	case kind:
		if s == mixedKind {
			return l.newMixed(from.next(), from.next())
		}
		return from.next()
	case *record:
		return &record{form: s.form, items: l.fillAll(s.items, from)}
	case *contents:
		return l.fillContents(s, from)
	case *union:
		u := &union{}
		for _, arm := range s.arms {
			u.chosen, u.arms = append(u.chosen, from.next()), append(u.arms, l.fill(arm, from))
		}
		return u.without(func(i int) bool { return u.chosen[i] == false })
	}
	return s
}

func (l *lowerer) fillAll(shapes []shape, from *leaves) []value {
	values := make([]value, len(shapes))
	for i, s := range shapes {
		values[i] = l.fill(s, from)
	}
	return values
}

// without returns what u is, given that it is none of the arms that drop names.
func (u *union) without(drop func(i int) bool) value {
	rest := &union{}
	for i, arm := range u.arms {
		if !drop(i) {
			rest.arms, rest.chosen = append(rest.arms, arm), append(rest.chosen, u.chosen[i])
		}
	}
	switch len(rest.arms) {
	case 0:
		return absent{}
	case 1:
		return rest.arms[0]
	}
	return rest
}
