package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// A generator is a call of a function that yields. It is inlined where it is iterated, with the
// body of that loop in the place of each yield.
type generator struct {
	function closure
	args     []value
	started  store // one bool
}

// iterate lowers body for each item of an iterable, and goes on from the end of the items.
func (l *lowerer) iterate(iterable value, body func(item value)) {
	switch v := l.usable(iterable).(type) {
	case *union:
		l.cases(v, func(arm value) value { l.iterate(arm, body); return nil })
		return
	case *class:
		if members := l.classMember(v, "_members"); members != nil {
			l.iterate(members, body)
			return
		}
	case *generator:
		l.resume(v, body)
		return
	case *record:
		switch form := v.form.(type) {
		case countForm:
			l.repeat(loop{count: v.items[0], body: body, seldom: form.seldom})
			return
		case gridForm:
			l.iterateGrid(v.items, nil, body)
			return
		case tupleForm:
			l.iterateTuple(v, body)
			return
		}
	}
	iterator, ok := l.special(iterable, "__iter__")
	if !ok {
		panic(l.misuse("TypeError: '%s' object is not iterable", typeName(iterable)))
	}
	for _, arm := range alternativesOf(iterator).items {
		if c := l.classOf(arm); c != nil && c.module.isUsers() {
			panic(l.errorHere(unsupported, "an iterator with __next__ is not supported; let __iter__ yield the items"))
		}
	}
	l.iterate(iterator, body)
}

func (l *lowerer) iterateGrid(counts, index []value, body func(item value)) {
	if len(index) == len(counts) {
		body(tuple(index...))
		return
	}
	l.repeat(loop{count: counts[len(index)], body: func(i value) {
		l.iterateGrid(counts, append(slices.Clip(index), i), body)
	}})
}

func (l *lowerer) iterateTuple(t *record, body func(item value)) {
	lp := loop{count: int64(len(t.items)), body: func(i value) { body(l.item(t, i)) }, site: l.here()}
	if len(t.items) > maxUnrolledPasses {
		l.repeat(lp)
		return
	}
	l.guard(func() { l.unroll(lp, func(int64) bool { return true }) })
}

// positions returns the ints below n, for a loop over a buffer. If it holds a few names, they come as a tuple.
// That unrolls the loop, so that the names stay constants, as the keys of a result must.
func positions(of, n value) value {
	b, inCells := current(of).(*buffer)
	length, known := n.(int64)
	if !inCells || !known || length == 0 || length > min(maxUnrolledPasses, int64(len(b.values))) || !isNamed(b.values[0]) {
		return &record{form: countForm{}, items: []value{n}}
	}
	items := make([]value, length)
	for i := range items {
		items[i] = int64(i)
	}
	return tuple(items...)
}

func isNamed(v value) bool {
	if t := as[tupleForm](v); t != nil {
		return len(t.items) > 0 && typeName(t.items[0]) == "str"
	}
	return typeName(v) == "str" || as[closure](v) != nil
}

// item returns an item of a tuple, at an index known to be inside it.
func (l *lowerer) item(t *record, index value) value {
	if i, ok := index.(int64); ok {
		return t.items[i]
	}
	return l.pick(t.items, index, &t.table)
}

func (l *lowerer) resume(g *generator, body func(item value)) {
	started := cell{&g.started, 0}
	if started.get() != false {
		panic(l.errorHere(unsupported, "a generator can be iterated only once; make a list of it"))
	}
	l.set(started, true)
	consumer := l.context
	f := l.newFrame(g.function, g.args)
	f.yield = func(item value) {
		producer := l.context
		l.context = consumer
		l.path, l.calls = producer.path.then(int(producer.at.Line)), producer.calls
		body(item)
		l.context = producer
	}
	l.run(f)
}

// items returns the items of an iterable, whose length must be constant.
func (l *lowerer) items(iterable value) []value {
	if t := as[tupleForm](iterable); t != nil {
		return t.items
	}
	sequence := l.helper("sequence", iterable)
	n, ok := l.helper("len", sequence).(int64)
	if !ok {
		panic(l.errorHere(notConstant, "the length of this %s must not depend on draws", typeName(iterable)))
	}
	return l.firstItems(sequence, n)
}

func (l *lowerer) firstItems(sequence value, n int64) []value {
	l.checkLength(n)
	items := make([]value, n)
	for i := range items {
		items[i] = l.index(sequence, int64(i))
	}
	return items
}

// unpack returns the n items of an iterable.
func (l *lowerer) unpack(iterable value, n int) []value {
	if t := as[tupleForm](iterable); t != nil && len(t.items) == n {
		return t.items
	}
	return l.cases(iterable, func(v value) value {
		sequence := l.helper("sequence", v)
		length := l.helper("len", sequence)
		l.check(l.op(ir.Less, length, int64(n)), "ValueError: not enough values to unpack")
		l.check(l.op(ir.Less, int64(n), length), "ValueError: too many values to unpack")
		return tuple(l.firstItems(sequence, int64(n))...)
	}).(*record).items
}

func (l *lowerer) checkLength(n int64) {
	if n > maxLength {
		panic(l.errorHere(tooLarge, "a tuple or string cannot have more than %d items", maxLength))
	}
	l.spend(int(n / 8))
}
