package python

import (
	"fmt"

	"github.com/montemesh/montemesh/internal/ir"
)

// A block is a buffer in the sample's memory: a record of its address and its number of slots, whose
// form is a *layout. Blocks are taken from the top of the memory. When a loop goes round again, all
// that its passes took is given back, but for the blocks that its variables still hold.

// A layout says what the slots of blocks hold. Each slot has a word for each leaf of its shape.
// Layouts last from pass to pass, and those of blocks that meet in a variable become one.
type layout struct {
	elem   kind
	shape  shape
	merged *layout
}

// The cells of the allocator.
const (
	topOfMemory = iota
	// pinned is the end of the memory that cannot be given back, since a block may point into it.
	pinned
	// objectsMade counts the instances of users' classes, which gives each its identity.
	objectsMade
	// operationsDone is what a precomputed expression has cost so far.
	operationsDone
)

// intoMemory is the fork for exporting a value to a block: only what the module made is older.
const intoMemory epoch = 1

func newAllocator() *store {
	return &store{values: []value{int64(0), int64(0), int64(0), int64(0)}, born: -1}
}

func (t *layout) root() *layout {
	for t.merged != nil {
		t = t.merged
	}
	return t
}

func (l *lowerer) layoutAt(at site, elem kind) *layout {
	if elem != notNumber {
		return &layout{elem: elem, shape: elem}
	}
	if l.layouts[at] == nil {
		l.layouts[at] = &layout{elem: elem, shape: absent{}}
	}
	return l.layouts[at]
}

func (l *lowerer) unify(a, b *layout) {
	if a, b = a.root(), b.root(); a != b && a.elem == notNumber {
		b.merged, l.stale = a, true
		l.widenLayout(a, b.shape)
	}
}

// admit makes sure that a layout can hold v, and returns v exported.
func (l *lowerer) admit(t *layout, v value) value {
	if t.elem != notNumber {
		return v
	}
	v = l.export(v, intoMemory)
	l.widenLayout(t, v)
	return v
}

func (l *lowerer) widenLayout(t *layout, v value) {
	narrow := t.root().shape
	wide := l.widen(narrow, v)
	if same(narrow, wide) {
		return
	}
	// Widening may have merged t with another layout.
	if t, l.stale = t.root(), true; !same(t.shape, narrow) {
		wide = l.widen(t.shape, wide)
	}
	t.shape = wide
}

// slot returns a zero of the type of each word of a slot.
func (l *lowerer) slot(t *layout) []value { return l.flatten(nil, t.root().shape, absent{}) }

func (l *lowerer) newBlock(size value, t *layout) value {
	message := fmt.Sprintf("MemoryError: a sample's lists and arrays cannot take more than %d MiB", ir.MaxMemory>>17)
	l.check(l.op(ir.Less, int64(ir.MaxMemory), size), message)
	words := l.op(ir.Mul, l.inMemoryRange(size), int64(len(l.slot(t))))
	if l.precomputing {
		l.meter(l.op(ir.Mul, words, int64(wordCost)))
	}
	l.allocations++
	top := cell{l.allocator, topOfMemory}
	address := l.inMemoryRange(top.get())
	l.set(top, l.op(ir.Add, address, words))
	l.effect()
	l.b.Reserve(l.operand(top.get()), l.failureSite(message))
	return l.alive(&record{form: t, items: []value{address, l.inMemoryRange(size)}})
}

func (l *lowerer) inMemoryRange(n value) value {
	return l.op(ir.Within, n, int64(0), int64(ir.MaxMemory))
}

// address returns that of one word of a slot.
func (l *lowerer) address(block *record, index value, word, width int) *ir.Value {
	l.effect()
	start := l.op(ir.Add, block.items[0], l.op(ir.Mul, index, int64(width)))
	return l.operand(l.op(ir.Add, start, int64(word)))
}

func (l *lowerer) loadBlock(block *record, index value) value {
	t := block.form.(*layout).root()
	words := leaves(l.slot(t))
	for i, zero := range words {
		words[i] = l.b.Load(ir.Type(kindOf(zero)), l.address(block, index, i, len(words)))
	}
	return l.present(l.fill(t.shape, &words))
}

func (l *lowerer) storeBlock(block *record, index, v value) {
	t := block.form.(*layout)
	v = l.admit(t, v)
	words := l.flattenAll(nil, []shape{t.root().shape}, []value{v})
	for i, word := range words {
		l.b.Store(l.address(block, index, i, len(words)), l.operand(word))
	}
	replaceBlocks(v, func(inner *record) value {
		l.set(cell{l.allocator, pinned}, l.allocator.values[topOfMemory])
		return inner
	})
}

// replaceBlocks returns an exported value with f applied to each block in it.
func replaceBlocks(v value, f func(*record) value) value {
	all := func(values []value) []value {
		replaced := make([]value, len(values))
		for i, item := range values {
			replaced[i] = replaceBlocks(item, f)
		}
		return replaced
	}
	switch v := v.(type) {
	case *record:
		if as[*layout](v) != nil {
			return f(v)
		}
		return &record{form: v.form, items: all(v.items)}
	case *union:
		return &union{all(v.arms), v.chosen}
	case *contents:
		if v.items != nil {
			return &contents{v.kept, v.sources, all(v.items)}
		}
	}
	return v
}

// release gives back the memory above start, as a loop goes round again after a pass that began with the
// top at before. The blocks in the exported values live on, and it returns the values with those blocks' new addresses.
func (l *lowerer) release(start, before value, live *record) *record {
	top := cell{l.allocator, topOfMemory}
	floor := l.allocator.values[pinned]
	if floor != int64(0) {
		start = l.pickLeaf(l.op(ir.Less, start, floor), floor, start)
	}
	var blocks []value
	replaceBlocks(live, func(block *record) value {
		words := l.op(ir.Mul, block.items[1], int64(len(l.slot(block.form.(*layout)))))
		blocks = append(blocks, tuple(block.items[0], words))
		return block
	})
	if blocks == nil {
		l.set(top, start)
		return live
	}
	memory := &record{form: l.layoutAt(0, intKind), items: []value{int64(0), int64(0)}}
	compacted := leaves(l.items(l.helper("compact", memory, start, before, top.get(), tuple(blocks...))))
	l.set(top, compacted.next())
	return replaceBlocks(live, func(block *record) value {
		return &record{form: block.form, items: []value{compacted.next(), block.items[1]}}
	}).(*record)
}
