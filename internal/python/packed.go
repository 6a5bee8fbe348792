package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/ir"
)

// A packed is a long buffer of numbers that a module made or read. It holds them as the words
// that a program looks up.
type packed struct {
	elem  kind
	words []uint64
	table *ir.Table // nil if words have changed since it was made
	// column, until it is written to, is the job's data that it stands for. Other compilations share it.
	column    *dataset.Column
	statement int
}

// cells reads a column only once it is used.
func (p *packed) cells() []uint64 {
	if p.words == nil && p.column != nil {
		p.table = p.column.Table()
		p.words = p.table.Words[:len(p.column.Words)/8]
	}
	return p.words
}

func (l *lowerer) loadPacked(p *packed, index value) value {
	p.cells()
	l.usesArrays = true
	if i, ok := index.(int64); ok {
		if i < 0 || i >= int64(len(p.words)) {
			return l.present(absent{})
		}
		return fromBits(ir.Type(p.elem), p.words[i])
	}
	if p.table == nil {
		l.spend(len(p.words) / 16)
		p.table = ir.NewTable(ir.Type(p.elem), p.words)
	}
	l.emit()
	return wrap(l.b.Lookup(p.table, l.operand(index)))
}

func (l *lowerer) storePacked(p *packed, index, v value) {
	if !l.setup {
		panic(l.sharedState())
	}
	if p.column != nil {
		p.words, p.column = slices.Clone(p.cells()), nil
	}
	l.noteChange(p.statement)
	l.usesArrays = true
	p.words[index.(int64)], p.table = bitsOf(v), nil
}
