package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// A buffer is a row of mutable slots, from which the prelude builds lists, dicts and arrays.
// Its slots are cells, like variables, so it costs nothing at run time. Where that will not do,
// its site is moved to the sample's memory and the sample is lowered again.
type buffer struct {
	store
	// Where paths meet with different buffers, a new one takes over their contents. That is
	// right only while no other name can see a change to it or to them.
	sources []*buffer // of which this is a copy
	copies  int       // made of this one, or 1 if it is a copy of buffers that live on
	written epoch
	table   *table
}

// Sizes up to which a buffer's slots may hold run-time values, and be chosen between at run time.
const (
	maxSmall    = 32
	maxSelected = 8
)

// contents stands for buffers in shapes and in exported values.
type contents struct {
	kept    *buffer // the one buffer that is meant, if it was there before the paths parted
	sources []*buffer
	items   []value // nil unless it is small
}

func (l *lowerer) newBuffer(items []value) *buffer {
	b := &buffer{store: l.newStore(0)}
	b.values = items
	return b
}

func (l *lowerer) allocate(size value) value {
	n, ok := size.(int64)
	if !ok || n > maxLength {
		panic(l.needsMemory())
	}
	l.spend(int(n / 8))
	return l.newBuffer(slices.Repeat([]value{absent{}}, int(n)))
}

func (l *lowerer) needsMemory() *Error {
	return l.errorHere(notConstant, "the size of a list or dict, and the places where it changes, must not depend on draws")
}

func (l *lowerer) load(from, index value) value {
	b := from.(*buffer)
	if i, ok := index.(int64); ok {
		return l.present(b.values[i])
	}
	if b.born == 0 {
		return l.pick(b.values, index, &b.table)
	}
	return l.pick(b.values, index, new(*table))
}

// present returns v, which is absent only on paths that no sample takes.
func (l *lowerer) present(v value) value {
	if v == (absent{}) {
		panic(l.raise("IndexError: index out of range"))
	}
	return v
}

func (l *lowerer) store(to, index, v value) {
	b := to.(*buffer)
	i, ok := index.(int64)
	if !ok || b.copies > 0 {
		panic(l.needsMemory())
	}
	b.written, b.table = l.epoch, nil
	l.set(cell{&b.store, int(i)}, v)
}

func (l *lowerer) exportBuffer(b *buffer, fork epoch, exportAll func([]value) []value) value {
	c := &contents{sources: []*buffer{b}}
	if b.born < fork {
		c.kept = b
	}
	if len(b.values) <= maxSmall {
		c.items = exportAll(b.values)
	}
	return c
}

func (c *contents) relatedTo(v value) bool {
	_, ok := v.(*contents)
	return ok
}

func (l *lowerer) blendContents(a, b *contents) shape {
	c := &contents{sources: a.sources}
	if a.kept == b.kept {
		c.kept = a.kept
	}
	if a != b {
		c.sources = slices.Concat(a.sources, b.sources)
	}
	if a.items != nil && b.items != nil && len(a.items) == len(b.items) {
		c.items = l.widenAll(a.items, b.items)
	} else if c.kept == nil {
		panic(l.needsMemory())
	}
	return c
}

func (l *lowerer) flattenContents(out []value, s *contents, v value) []value {
	c, ok := v.(*contents)
	switch {
	case s.kept != nil:
		return out
	case !ok:
		return l.flattenAll(out, s.items, nil)
	}
	b := c.sources[0]
	if b.copies++; c.kept != nil {
		b.copies++
	}
	for _, start := range l.loops {
		if b.born < start && start <= b.written {
			panic(l.needsMemory()) // the loop's next pass changes b behind the copy's back
		}
	}
	return l.flattenAll(out, s.items, c.items)
}

func (l *lowerer) fillContents(s *contents, from *leaves) value {
	if s.kept != nil {
		return s.kept
	}
	b := l.newBuffer(l.fillAll(s.items, from))
	b.sources = s.sources
	if slices.ContainsFunc(s.sources, func(source *buffer) bool { return source.copies > 1 }) {
		b.copies = 1
	}
	return b
}

// A table holds the leaves of a sequence's items by column, to be picked from at run time.
type table struct {
	shape   shape
	columns [][]value
	packed  []*ir.Table // nil for a column that is not constant
}

// pick returns items[index] for an index known only at run time. It keeps its work in cache.
func (l *lowerer) pick(items []value, index value, cache **table) value {
	if *cache == nil {
		*cache = l.newTable(items)
	}
	t := *cache
	picked := make(leaves, len(t.columns))
	for i, column := range t.columns {
		if t.packed[i] != nil {
			l.emit()
			picked[i] = wrap(l.b.Lookup(t.packed[i], l.operand(index)))
			continue
		}
		picked[i] = column[0]
		for j, leaf := range column[1:] {
			picked[i] = l.pickLeaf(l.op(ir.Eq, index, int64(j+1)), leaf, picked[i])
		}
	}
	return l.present(l.fill(t.shape, &picked))
}

func (l *lowerer) newTable(items []value) *table {
	t := &table{shape: absent{}}
	exported := make([]value, len(items))
	for i, item := range items {
		exported[i] = l.export(item, l.epoch+1)
		t.shape = l.widen(t.shape, exported[i])
	}
	var row []value
	for i := range exported {
		row = l.flattenAll(row[:0], []shape{t.shape}, exported[i:i+1])
		if i == 0 {
			t.columns = make([][]value, len(row))
		}
		for j, leaf := range row {
			t.columns[j] = append(t.columns[j], leaf)
		}
	}
	t.packed = make([]*ir.Table, len(t.columns))
	for j, column := range t.columns {
		if len(column) <= 2 || slices.ContainsFunc(column, func(v value) bool { return !isConstant(v) }) {
			continue
		}
		words := make([]uint64, len(column))
		for i, leaf := range column {
			words[i] = bitsOf(leaf)
		}
		t.packed[j] = ir.NewTable(ir.Type(kindOf(column[0])), words)
	}
	return t
}
