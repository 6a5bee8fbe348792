package python

import (
	"maps"
	"slices"

	"github.com/fxamacker/cbor/v2"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python/syntax"
	"github.com/montemesh/montemesh/internal/tally"
)

// A datum is a value that a study passes to a stage, in a form that can travel.
type datum struct {
	_ struct{} `cbor:",toarray"`
	// Type is Python's name for it, or "name" for an object that Text names.
	Type string
	// Text is a string, a name or an array's dtype.
	Text  string
	Shape []int64
	Words []uint64 // the bits of a number, or of an array's
	Items []datum  // a dict has its keys and values in turn
}

const (
	maxCallBytes = 2 * tally.MaxRecordBytes
	maxAxes      = 32
)

// A scope has the objects that a study and its stages both start from, and so can pass by name:
// the modules', and the study's parameters.
type scope struct {
	objects map[string]value
	names   map[value]string
}

func (l *lowerer) newScope(study *record, args []value) scope {
	s := scope{maps.Clone(l.main.globals), map[value]string{}}
	for path, m := range l.usersModules {
		for name, object := range m.globals {
			s.objects[path+":"+name] = object
		}
	}
	for i, param := range study.form.(closure).Params[1:] {
		s.objects["="+param.Name] = args[i+1]
	}
	for _, name := range slices.Sorted(maps.Keys(s.objects)) {
		if object, ok := s.objects[name].(*record); ok {
			s.names[object] = name
		}
	}
	return s
}

func (l *lowerer) encodeCall(s scope, function, params value) []byte {
	if as[closure](function) == nil {
		panic(l.errorHere(mistaken, "run needs a function to run, not a %s", typeName(function)))
	}
	call, err := cbor.Marshal(l.describe(s, tuple(function, params), 0))
	if err != nil || len(call) > maxCallBytes {
		panic(l.errorHere(tooLarge, "the arguments of a stage cannot take more than %d MiB", maxCallBytes>>20))
	}
	return call
}

// decodeCall returns the function of a stage and its arguments. The call may come from anyone.
func (l *lowerer) decodeCall(s scope, call []byte) (function *record, args []value) {
	l.pos = syntax.Pos{} // the study knows the place
	var d datum
	decoder, err := cbor.DecOptions{MaxNestedLevels: 2*maxNesting + 4, MaxArrayElements: maxShared}.DecMode()
	l.requireWellFormed(err == nil && len(call) <= maxCallBytes && decoder.Unmarshal(call, &d) == nil && len(d.Items) == 2)
	function = as[closure](l.revive(s, d.Items[0]))
	l.requireWellFormed(function != nil && function.form.(closure).outer.module.isUsers() && d.Items[1].Type == "dict")
	f := function.form.(closure)
	if f.Yields {
		panic(l.errorHere(unsupported, "%s must return its result, not yield it", f.Name))
	}
	given := positional(l.prelude("generator"))
	for _, pair := range l.pairs(l.revive(s, d.Items[1])) {
		item := l.unpack(pair, 2)
		given.names, given.values = append(given.names, l.constantString(item[0], "a keyword")), append(given.values, item[1])
	}
	return function, l.match(f.Function, function.items, given)
}

func (l *lowerer) requireWellFormed(ok bool) {
	if !ok {
		panic(l.errorHere(mistaken, "the stage does not call one of the model's own functions"))
	}
}

func (l *lowerer) describe(s scope, v value, depth int) datum {
	if l.spend(1); depth > maxNesting {
		panic(l.errorHere(tooLarge, "a stage's argument is nested more than %d deep", maxNesting))
	}
	d := datum{Type: typeName(v)}
	var items []value
	switch {
	case s.names[v] != "":
		return datum{Type: "name", Text: s.names[v]}
	case kindOf(v) != notNumber:
		d.Words = []uint64{bitsOf(v)}
	case d.Type == "str":
		d.Text = v.(string)
	case d.Type == "ndarray":
		l.describeArray(&d, v)
	case d.Type == "tuple" || d.Type == "list":
		items = l.items(v)
	case d.Type == "dict":
		for _, pair := range l.pairs(v) {
			items = append(items, l.unpack(pair, 2)...)
		}
	case d.Type == "function":
		panic(l.errorHere(unsupported, "a stage can use only functions that are defined at the top level of the model's file; "+
			"move this one there, and pass what it needs as in run(function, samples, name=value)"))
	case v != none{}:
		panic(l.errorHere(unsupported, "a stage cannot be given this %s; pass numbers, strings, arrays, "+
			"or tuples, lists and dicts of them", d.Type))
	}
	for _, item := range items {
		d.Items = append(d.Items, l.describe(s, item, depth+1))
	}
	return d
}

func (l *lowerer) describeArray(d *datum, array value) {
	d.Text = field(array, "dtype").(*class).name
	offsets := []int64{field(array, "_start").(int64)}
	strides := l.items(field(array, "_strides"))
	for axis, length := range l.items(field(array, "shape")) {
		d.Shape = append(d.Shape, length.(int64))
		l.checkLength(int64(len(offsets)) * min(length.(int64), maxLength+1))
		var inner []int64
		for _, offset := range offsets {
			for i := range length.(int64) {
				inner = append(inner, offset+i*strides[axis].(int64))
			}
		}
		offsets = inner
	}
	data := field(array, "_data")
	for _, offset := range offsets {
		d.Words = append(d.Words, bitsOf(l.load(data, offset)))
	}
}

func (l *lowerer) revive(s scope, d datum) value {
	var items []value
	for _, item := range d.Items {
		items = append(items, l.revive(s, item))
	}
	switch d.Type {
	case "name":
		l.requireWellFormed(s.names[s.objects[d.Text]] != "")
		return s.objects[d.Text]
	case "NoneType":
		return none{}
	case "str":
		return d.Text
	case "tuple", "list", "dict":
		return l.collect(d.Type, items)
	case "ndarray":
		size := int64(1)
		for _, length := range d.Shape {
			size *= length
			l.requireWellFormed(0 <= length && length <= maxShared && size <= maxShared && len(d.Shape) <= maxAxes)
		}
		return l.newArray(d.Text, d.Shape, l.numbers(d.Text, d.Words, size))
	}
	return l.numbers(d.Type, d.Words, 1)[0]
}

// numbers reads count words as values of a type.
func (l *lowerer) numbers(typeName string, words []uint64, count int64) []value {
	t, known := map[string]ir.Type{"bool": ir.Bool, "int": ir.Int, "float": ir.Float}[typeName]
	l.requireWellFormed(known && int64(len(words)) == count)
	values := make([]value, len(words))
	for i, word := range words {
		values[i] = fromBits(t, word)
	}
	return values
}
