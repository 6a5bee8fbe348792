package python

import (
	"path"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// An openFile is what open returns. To all but the functions here it is one constant, so rows can carry it cheaply.
type openFile struct {
	set    *dataset.Set
	data   value      // in the form that prelude/tables.py takes
	readAt syntax.Pos // where its rows were used up, if they have been
}

// fileOf takes an open file, or the name of one.
func (l *lowerer) fileOf(file value) *openFile {
	if open, ok := file.(*openFile); ok {
		return open
	}
	return l.openFile(file)
}

func (l *lowerer) openFile(name value) *openFile {
	if !l.setup && !l.precomputing {
		panic(l.errorHere(unsupported, "a sample cannot read a file; read it at the top of the model's file, or pass it with --data"))
	}
	set, err := l.source.Files.Data(path.Clean(strings.ReplaceAll(l.constantString(name, "a file's name"), `\`, "/")))
	if err != nil {
		panic(l.errorHere(mistaken, "%v", err))
	}
	return &openFile{set: set, data: l.dataValue(set)}
}

// readToEnd keeps its note outside any cell, since a statement that changes nothing can be precomputed.
func (l *lowerer) readToEnd(file *openFile) {
	if file.readAt != (syntax.Pos{}) && file.readAt != l.pos || !l.setup && !l.precomputing {
		panic(l.errorHere(unsupported, "a file's rows can be read only once, at the top of the model's file; keep them in a list"))
	}
	file.readAt = l.pos
}

func (f *openFile) columnNamed(name value) int64 {
	return int64(slices.IndexFunc(f.set.Columns, func(c *dataset.Column) bool { return c.Name == name }))
}

// dataValue returns the tuple (rows, columns, named, lines, shape) of a set.
func (l *lowerer) dataValue(set *dataset.Set) value {
	ints := func(numbers []int) value {
		items := make([]value, len(numbers))
		for i, n := range numbers {
			items[i] = int64(n)
		}
		return tuple(items...)
	}
	columns := make([]value, len(set.Columns))
	for i, c := range set.Columns {
		labels := make([]value, len(c.Labels))
		for j, label := range c.Labels {
			labels[j] = label
		}
		var cells value = none{}
		if !c.Unusable {
			cells = &packed{elem: kind(c.Type), column: c}
		}
		dtype := l.builtin(typeName(kind(c.Type)))
		columns[i] = tuple(c.Name, cells, dtype, tuple(labels...), c.Remark, c.Gapless)
	}
	return tuple(int64(set.Rows), tuple(columns...), set.Named, ints(set.Lines), ints(set.Shape))
}

func isData(param any) bool {
	_, ok := param.(*dataset.Set)
	return ok
}
