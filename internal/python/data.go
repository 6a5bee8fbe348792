package python

import (
	"path"
	"strings"

	"github.com/montemesh/montemesh/internal/dataset"
)

// readData returns a file that the top of a module names, in the form that prelude/tables.py takes.
func (l *lowerer) readData(name value) value {
	if !l.setup && !l.precomputing {
		panic(l.errorHere(unsupported, "a sample cannot read a file; read it at the top of the model's file, or pass it with --data"))
	}
	set, err := l.source.Files.Data(path.Clean(strings.ReplaceAll(l.constantString(name, "a file's name"), `\`, "/")))
	if err != nil {
		panic(l.errorHere(mistaken, "%v", err))
	}
	return l.dataValue(set)
}

// readToEnd keeps its note outside the file's buffer, since a statement that changes nothing can be precomputed.
func (l *lowerer) readToEnd(file value) {
	if at, read := l.filesRead[file]; read && at != l.pos || !l.setup && !l.precomputing {
		panic(l.errorHere(unsupported, "a file's rows can be read only once, at the top of the model's file; keep them in a list"))
	}
	l.filesRead[file] = l.pos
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
