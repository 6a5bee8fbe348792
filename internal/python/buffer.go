package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// A buffer is a row of mutable slots, from which the prelude builds lists, dicts and arrays.
// Its slots are cells, like variables, so it costs nothing at run time. Where that will not do,
// its site is moved to the sample's memory, and the next pass makes a block there in its place.
type buffer struct {
	store
	elem   kind    // notNumber if slots may hold anything
	shared bool    // made by the module, or a copy of such: read-only to a sample
	moved  *record // the block that stands in for it for the rest of a stale pass
	table  *table

	// Where paths meet with different buffers, a new one takes over their contents. That is
	// right only while no other name could see a change to it or to them.
	sources []*buffer // of which this is a copy
	copies  int       // made of this one; 1 from the start if its sources have other names
	written epoch
}

// Limits on the length of a buffer that stays in cells.
const (
	maxShared   = 1 << 22 // made by the module
	maxInCells  = 1024    // made by a sample
	maxCopied   = 32      // where paths meet
	maxSelected = 8       // indexed at run time, unless its contents are constant

	maxSelectedStores = 5 // slots that one store may change
)

// contents stands for buffers in shapes and in exported values.
type contents struct {
	kept    *buffer // the one buffer that is meant, if it was there before the paths parted
	sources []*buffer
	items   []value // nil if there are too many to copy
}

// allocate returns a buffer or a block of size slots, which hold nothing yet.
func (l *lowerer) allocate(size value, elem kind, at site) value {
	n, known := size.(int64)
	if l.setup && elem != notNumber && n > maxCopied {
		l.spend(int(min(n/4, maxWork+1)))
		return &packed{elem: elem, words: make([]uint64, n), statement: l.statement}
	}
	if l.setup && n > maxShared {
		panic(l.errorHere(tooLarge, "a list outside the model's function cannot have more than %d items", maxShared))
	}
	if !l.setup && (!known || n > maxInCells || l.inMemory[at]) {
		return l.newBlock(size, l.layoutAt(at, elem))
	}
	b := &buffer{store: l.newStore(int(n)), elem: elem, shared: l.setup}
	b.site = at
	for i := range b.values {
		b.values[i] = absent{}
	}
	return b
}

// allocateLike makes room for what old holds. The two share their fate.
func (l *lowerer) allocateLike(old, size value) value {
	if p, ok := old.(*packed); ok {
		return l.allocate(size, p.elem, l.here())
	}
	if b, ok := current(old).(*buffer); ok {
		if b.shared && !l.setup {
			panic(l.sharedState())
		}
		return l.allocate(size, b.elem, b.site)
	}
	return l.newBlock(size, current(old).(*record).form.(*layout))
}

// enlarge is allocateLike for a size that is at least twice the last. All that it leaves behind takes
// no more than what is in use, so a loop need not give it back.
func (l *lowerer) enlarge(old, size value) value {
	defer func(allocations int) { l.allocations = allocations }(l.allocations)
	return l.allocateLike(old, size)
}

// current returns the block that has replaced a buffer, or else its argument.
func current(v value) value {
	if b, ok := v.(*buffer); ok && b.moved != nil {
		return b.moved
	}
	return v
}

// move gives up holding b in cells, and returns its stand-in.
func (l *lowerer) move(b *buffer) *record {
	if b.moved != nil {
		return b.moved
	}
	l.inMemory[b.site], l.stale = true, true
	unknown := l.b.Unknown(ir.Int, ir.FullRange(ir.Int))
	into := l.layoutAt(b.site, b.elem)
	b.moved = &record{form: into, items: []value{unknown, unknown}}
	for _, source := range b.sources {
		l.unify(into, l.move(source).form.(*layout))
	}
	for _, v := range b.values {
		l.admit(into, v)
	}
	return b.moved
}

func (l *lowerer) load(from, index value) value {
	if p, ok := from.(*packed); ok {
		return l.loadPacked(p, index)
	}
	b, inCells := current(from).(*buffer)
	if !inCells {
		return l.loadBlock(current(from).(*record), index)
	}
	if i, ok := index.(int64); ok {
		if i < 0 || i >= int64(len(b.values)) {
			return l.present(absent{})
		}
		l.noteNesting(b.values[i])
		return l.present(b.values[i])
	}
	if b.table != nil && b.born != 0 && !slices.EqualFunc(b.table.items, b.values, l.sameConstant) {
		b.table = nil
	}
	if b.table == nil && !b.shared && len(b.values) > maxSelected && slices.ContainsFunc(b.values, l.varies) {
		return l.loadBlock(l.move(b), index)
	}
	l.spend(len(b.values) / 64)
	return l.pick(b.values, index, &b.table)
}

func (l *lowerer) sameConstant(a, b value) bool { return !l.varies(a) && same(a, b) }

// varies reports whether v holds anything that may differ between samples or be changed by one.
func (l *lowerer) varies(v value) bool {
	switch v := v.(type) {
	case *record:
		l.spend(1 + len(v.items)/8)
		l.descend()
		defer l.ascend()
		return slices.ContainsFunc(v.items, l.varies)
	case *buffer:
		return v.born != 0
	}
	return !isConstant(v)
}

// present returns v, which is absent only on paths that no sample takes.
func (l *lowerer) present(v value) value {
	if v == (absent{}) {
		panic(l.raise("IndexError: index out of range"))
	}
	return v
}

func (l *lowerer) store(to, index, v value) {
	if p, ok := to.(*packed); ok {
		l.storePacked(p, index, v)
		return
	}
	b, inCells := current(to).(*buffer)
	i, known := index.(int64)
	switch {
	case !inCells:
		l.storeBlock(current(to).(*record), index, v)
	case b.shared && !l.setup:
		panic(l.sharedState())
	case b.copies > 0 || !known && !l.canSelect(b, index, v):
		l.storeBlock(l.move(b), index, v)
	case !known:
		first, slots := b.reach(index)
		if len(slots) < len(b.values) {
			l.spared++ // an append
		}
		for i, old := range slots {
			if old == (absent{}) {
				old = v
			}
			l.store(b, first+int64(i), l.selectValue(l.op(ir.Eq, index, first+int64(i)), v, old))
		}
	case i < 0 || i >= int64(len(b.values)):
		l.present(absent{})
	default:
		l.noteNesting(v)
		if b.written = l.epoch; b.born == 0 {
			b.table = nil
		}
		l.set(cell{&b.store, int(i)}, v)
	}
}

// reach returns the slots that an index may name, and the position of the first.
func (b *buffer) reach(index value) (first int64, slots []value) {
	r, n := rangeOf(index), int64(len(b.values))
	first = min(max(r.Min, 0), n)
	return first, b.values[first:max(min(r.Max, n-1)+1, first)]
}

// canSelect reports whether v is best stored at an index known only at run time by a select for each slot.
func (l *lowerer) canSelect(b *buffer, index, v value) bool {
	_, slots := b.reach(index)
	return len(b.values) <= maxSelected && len(slots) <= maxSelectedStores &&
		!slices.ContainsFunc(slots, func(old value) bool { return old != absent{} && !l.alike(old, v) }) && l.alike(v, v)
}

// alike reports whether a and b are both numbers, or tuples whose items are alike.
func (l *lowerer) alike(a, b value) bool {
	if x, y := as[tupleForm](a), as[tupleForm](b); x != nil && y != nil {
		l.spend(1)
		l.descend()
		defer l.ascend()
		return x.form == y.form && len(x.items) <= maxSelected && slices.EqualFunc(x.items, y.items, l.alike)
	}
	return kindOf(a) != notNumber && kindOf(b) != notNumber
}

// noteNesting counts the lists, arrays and changeable objects that pass through the cells of a buffer.
func (l *lowerer) noteNesting(v value) {
	isOwn := func(field value) bool { b, ok := current(field).(*buffer); return ok && b.born != 0 }
	if instance := as[*class](v); instance != nil && slices.ContainsFunc(instance.items, isOwn) {
		l.spared++
	}
}

// fillBuffer stores v in each of the size slots of a new buffer or block.
func (l *lowerer) fillBuffer(to, size, v value) {
	if as[*layout](current(to)) != nil {
		l.repeat(loop{count: size, body: func(i value) { l.store(to, i, v) }})
		return
	}
	for i := range size.(int64) {
		l.store(to, i, v)
	}
}

// sameBuffer returns whether two buffers or blocks are one.
func (l *lowerer) sameBuffer(a, b value) value {
	x, y := as[*layout](current(a)), as[*layout](current(b))
	if x == nil || y == nil {
		return a == b
	}
	return l.op(ir.Eq, x.items[0], y.items[0])
}

// isBuffer is sameBuffer for Python's "is". A buffer that took over where paths met may stand for
// the other on some of them, which only an address can tell.
func (l *lowerer) isBuffer(a, b value) value {
	for _, v := range []value{a, b} {
		switch merged, inCells := current(v).(*buffer); {
		case !inCells || a == b:
		case merged.shared && merged.born != 0:
			panic(l.errorHere(unsupported, "'is' is not supported for a list that draws have chosen among the module's; use '=='"))
		case merged.sources != nil:
			l.move(merged)
			return l.unknown(boolKind) // the pass is stale
		}
	}
	return l.sameBuffer(a, b)
}

// find returns the index of a constant among the first n slots, -1, or None if that takes a real search.
func (l *lowerer) find(in, n, key value) value {
	isPlain := func(v value) bool { return typeName(v) == "str" || kindOf(v) == intKind && isConstant(v) }
	b, inCells := current(in).(*buffer)
	length, known := n.(int64)
	if !inCells || !known || !isPlain(key) {
		return none{}
	}
	l.spend(int(length / 8))
	for i, v := range b.values[:length] {
		if v == key {
			return int64(i)
		} else if !isPlain(v) {
			return none{}
		}
	}
	return int64(-1)
}

func (l *lowerer) exportBuffer(b *buffer, fork epoch, exportAll func([]value) []value) value {
	// Objects that hold others of their class may form any graph, which only memory can describe.
	n := len(l.exporting)
	linked := n > 1 && slices.Contains(l.exporting[:n-1], l.exporting[n-1])
	if b.moved != nil || (fork == intoMemory || linked) && !b.shared {
		return l.move(b)
	}
	c := &contents{sources: []*buffer{b}}
	if b.born < fork {
		c.kept = b
	}
	if len(b.values) <= maxCopied && !linked {
		c.items = exportAll(b.values)
	}
	return c
}

func isStorage(v value) bool {
	_, ok := v.(*contents)
	return ok || as[*layout](v) != nil
}

// storageKind returns what the slots hold, if v is a block or the contents of a sample's own buffers.
func storageKind(v value) (kind, bool) {
	if block := as[*layout](v); block != nil {
		return block.form.(*layout).elem, true
	}
	if c, ok := v.(*contents); ok && !c.sources[0].shared {
		return c.sources[0].elem, true
	}
	return 0, false
}

// relatedStorage is related for contents and blocks. Shared buffers cannot move to memory.
func relatedStorage(a, b value) bool {
	x, xOwn := storageKind(a)
	if y, yOwn := storageKind(b); xOwn || yOwn {
		return xOwn && yOwn && x == y
	}
	c, d := a.(*contents), new(contents)
	if other, ok := b.(*contents); ok {
		d = other
	}
	return c.kept != nil && c.kept == d.kept || c.canCopy(d) && c.sources[0].elem == d.sources[0].elem
}

func (c *contents) canCopy(d *contents) bool {
	return c.items != nil && d.items != nil && len(c.items) == len(d.items)
}

func (l *lowerer) blendStorage(a, b value) shape {
	c, _ := a.(*contents)
	d, _ := b.(*contents)
	if c == nil || d == nil || !c.canCopy(d) && (c.kept == nil || c.kept != d.kept) {
		x, y := l.asBlock(a), l.asBlock(b)
		l.unify(x.form.(*layout), y.form.(*layout))
		return &record{form: x.form, items: l.widenAll(x.items, y.items)}
	}
	both := &contents{sources: c.sources}
	if c.kept == d.kept {
		both.kept = c.kept
	}
	if both.kept == nil && c != d && !c.sources[0].shared {
		both.sources = slices.Concat(c.sources, d.sources)
	}
	if c.items != nil {
		both.items = l.widenAll(c.items, d.items)
	}
	return both
}

func (l *lowerer) asBlock(v value) *record {
	c, ok := v.(*contents)
	if !ok {
		return v.(*record)
	}
	block := l.move(c.sources[0])
	for _, b := range c.sources[1:] {
		l.unify(block.form.(*layout), l.move(b).form.(*layout))
	}
	return block
}

func (l *lowerer) flattenContents(out []value, s *contents, v value) []value {
	c, ok := v.(*contents)
	switch {
	case s.kept != nil:
		return out
	case !ok:
		return l.flattenAll(out, s.items, nil)
	}
	if b := c.sources[0]; !b.shared {
		if b.copies++; c.kept != nil {
			b.copies++
		}
		if slices.ContainsFunc(l.loops, func(start epoch) bool { return b.born < start && start <= b.written }) {
			l.move(b) // the loop's next pass would change b behind the copy's back
		}
	}
	return l.flattenAll(out, s.items, c.items)
}

func (l *lowerer) fillContents(s *contents, from *leaves) value {
	if s.kept != nil {
		return s.kept
	}
	first := s.sources[0]
	b := &buffer{store: l.newStore(0), elem: first.elem, shared: first.shared}
	b.values, b.site = l.fillAll(s.items, from), first.site
	if !b.shared {
		b.sources = s.sources
	}
	if slices.ContainsFunc(b.sources, func(source *buffer) bool { return source.copies > 1 }) {
		b.copies = 1
	}
	return b
}
