package python

import "slices"

// A container is a dict, tuple, list or array in what a sample returns.
type container struct {
	typeName string
	labels   []string // the names of its parts
	keys     []value  // of a dict
}

func (l *lowerer) containerOf(v value, labels []string) container {
	c := container{typeName: typeName(v), labels: labels}
	if c.typeName == "dict" && l.source.Call != nil {
		for _, pair := range l.pairs(v) {
			key := l.unpack(pair, 2)[0]
			if !isSettable(key) {
				panic(l.errorHere(unsupported, "the keys of a stage's result must be strings or numbers"))
			}
			c.keys = append(c.keys, key)
		}
	}
	return c
}

// results are a stage's numbers: rows with a column for each output.
type results struct {
	containers map[string]container
	columns    map[string]int
	numbers    []float64
	// rows is the shape of a column: none for means, and one axis for kept samples.
	rows []int64
}

func newResults(model *Model, numbers []float64, kept bool) results {
	r := results{containers: model.containers, columns: map[string]int{}, numbers: numbers}
	for i, name := range model.Outputs {
		r.columns[name] = i
	}
	if kept {
		r.rows = []int64{int64(len(numbers) / len(model.Outputs))}
	}
	return r
}

// rebuild returns a part of the results in the shape that a sample gave it.
func (l *lowerer) rebuild(r results, name string) value {
	c, isContainer := r.containers[name]
	column, isNumber := r.columns[orValue(name)]
	switch {
	case !isContainer && !isNumber:
		return none{}
	case !isContainer && r.rows == nil:
		return r.numbers[column]
	case !isContainer || c.typeName == "ndarray":
		return l.rebuildArray(r, name)
	}
	var items []value
	for i, label := range c.labels {
		if c.keys != nil {
			items = append(items, c.keys[i])
		}
		items = append(items, l.rebuild(r, label))
	}
	return l.collect(c.typeName, items)
}

func (l *lowerer) rebuildArray(r results, name string) value {
	shape, names := slices.Clone(r.rows), []string{name}
	for len(names) > 0 && r.containers[names[0]].typeName != "" {
		shape = append(shape, int64(len(r.containers[names[0]].labels)))
		var inner []string
		for _, name := range names {
			inner = append(inner, r.containers[name].labels...)
		}
		names = inner
	}
	columns := make([]int, len(names))
	for i, name := range names {
		columns[i] = r.columns[orValue(name)]
	}
	var items []value
	for row := range slices.Chunk(r.numbers, len(r.columns)) {
		for _, column := range columns {
			items = append(items, row[column])
		}
	}
	return l.newArray("float", shape, items)
}

// collect makes a tuple, a list, or a dict of keys and values in turn.
func (l *lowerer) collect(typeName string, items []value) value {
	switch typeName {
	case "tuple":
		return tuple(items...)
	case "list":
		return l.list(items)
	}
	var pairs []value
	for pair := range slices.Chunk(items, 2) {
		pairs = append(pairs, tuple(pair...))
	}
	return l.helper("new_dict", tuple(pairs...))
}

// newArray makes an array of constants, which come in row-major order.
func (l *lowerer) newArray(dtype string, shape []int64, items []value) value {
	lengths := make([]value, len(shape))
	for i, length := range shape {
		lengths[i] = length
	}
	array := l.call(l.global(l.prelude("np_array"), "uninitialised"), positional(tuple(lengths...), l.builtin(dtype)))
	data := field(array, "_data")
	for i, item := range items {
		l.store(data, int64(i), item)
	}
	return array
}

// field returns a field of an instance.
func field(instance value, name string) value {
	r := instance.(*record)
	return r.items[slices.Index(r.form.(*class).fields, name)]
}
