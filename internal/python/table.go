package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// A table holds the leaves of a sequence's items by column, to be picked from at run time.
type table struct {
	items   []value
	shape   shape
	columns [][]value
	packed  []*ir.Table // nil for a column that is not constant
}

// pick returns items[index] for an index known only at run time. If the items do not vary, it
// keeps their table in cache.
func (l *lowerer) pick(items []value, index value, cache **table) value {
	t := *cache
	if t == nil {
		if t = l.newTable(items); !slices.ContainsFunc(items, l.varies) {
			*cache = t
		}
	}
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
	t := &table{items: slices.Clone(items), shape: absent{}}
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
		if len(column) <= 2 || slices.ContainsFunc(column, l.varies) {
			continue
		}
		words := make([]uint64, len(column))
		for i, leaf := range column {
			words[i] = bitsOf(leaf)
		}
		t.packed[j], t.columns[j] = ir.NewTable(ir.Type(kindOf(column[0])), words), nil
	}
	return t
}
