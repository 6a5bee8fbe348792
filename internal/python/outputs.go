package python

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/tally"
)

// outputs gathers what the model's function returns. Each output has a cell, which holds NaN,
// for skipped, until a return statement sets it.
type outputs struct {
	names []string
	cells map[string]cell
	// structure says what each name that has been returned stands for, so that all returns agree.
	structure  map[string]string
	containers map[string]container
}

// finish lowers the call of the model's function and completes the program.
func (l *lowerer) finish(function *record, args []value) *Model {
	out := &outputs{cells: map[string]cell{}, structure: map[string]string{}, containers: map[string]container{}}
	f := l.newFrame(function.form.(closure), args)
	f.onReturn = func(result value) { l.output(out, "", result, 0) }
	if l.run(f); out.names == nil {
		if l.failure != nil {
			panic(l.failure)
		}
		panic(l.errorHere(mistaken, "%s never returns a number", function.form.(closure).Name))
	}
	values := make([]*ir.Value, len(out.names))
	for i, name := range out.names {
		values[i] = l.operand(out.cells[name].get())
	}
	return &Model{Program: l.b.Finish(values), Outputs: out.names, containers: out.containers}
}

// output sets the outputs that v holds. The whole result has the name "".
func (l *lowerer) output(out *outputs, name string, v value, depth int) {
	if depth > maxNesting {
		panic(l.errorHere(mistaken, "the result is nested more than %d deep", maxNesting))
	}
	l.cases(v, func(v value) value {
		if v == (none{}) {
			return nil
		}
		if typeName(v) == "int" || kindOf(v) != notNumber {
			l.agree(out, name, "a number")
			l.outputNumber(out, orValue(name), v)
			return nil
		}
		labels, parts := l.parts(name, v)
		l.agree(out, name, "("+strings.Join(slices.Sorted(slices.Values(labels)), ", ")+")")
		out.containers[name] = l.containerOf(v, labels)
		for i, part := range parts {
			l.output(out, labels[i], part, depth+1)
		}
		return nil
	})
}

func orValue(name string) string {
	if name == "" {
		return "value"
	}
	return name
}

// parts returns the items of a dict or sequence, and their names as outputs.
func (l *lowerer) parts(name string, v value) (labels []string, parts []value) {
	switch typeName(v) {
	case "dict":
		for _, pair := range l.pairs(v) {
			item := l.unpack(pair, 2)
			label := l.text(item[0], false)
			if name != "" || label == "" {
				label = orValue(name) + "[" + label + "]"
			}
			labels, parts = append(labels, label), append(parts, item[1])
		}
	case "tuple", "list", "ndarray":
		parts = l.outputItems(v)
		for i := range parts {
			labels = append(labels, orValue(name)+"["+strconv.Itoa(i)+"]")
		}
	default:
		panic(l.errorHere(mistaken, "the output %s is a %s; return numbers, or tuples, lists or dicts of them", orValue(name), typeName(v)))
	}
	if len(slices.Compact(slices.Sorted(slices.Values(labels)))) < len(labels) {
		panic(l.errorHere(mistaken, "two keys of the result give one name to their outputs"))
	}
	return labels, parts
}

// outputItems is items, but quick to refuse too many, and to take thousands from an array.
func (l *lowerer) outputItems(sequence value) []value {
	n, known := l.helper("len", sequence).(int64)
	isArray := typeName(sequence) == "ndarray"
	size := n
	if isArray {
		size, _ = l.attribute(sequence, "size").(int64)
	}
	if size > tally.MaxOutputs {
		panic(l.tooManyOutputs())
	}
	if !known || !isArray || l.attribute(sequence, "ndim") != int64(1) {
		return l.items(sequence)
	}
	items := make([]value, n)
	for i := range items {
		items[i], _ = l.special(sequence, "_get", tuple(int64(i)))
	}
	return items
}

func (l *lowerer) tooManyOutputs() *Error {
	return l.errorHere(tooLarge, "a model cannot have more than %d outputs", tally.MaxOutputs)
}

func (l *lowerer) agree(out *outputs, name, structure string) {
	if earlier, ok := out.structure[name]; ok && earlier != structure {
		panic(l.errorHere(mistaken, "every sample must return the same outputs, but here are %.200s and elsewhere %.200s; "+
			"None stands for a missing value", structure, earlier))
	}
	out.structure[name] = structure
}

func (l *lowerer) outputNumber(out *outputs, name string, v value) {
	c, ok := out.cells[name]
	if !ok {
		if len(out.names) == tally.MaxOutputs {
			panic(l.tooManyOutputs())
		}
		// It counts as born before the first branch.
		c = cell{store: &store{values: []value{math.NaN()}, born: -1}}
		out.names, out.cells[name] = append(out.names, name), c
	}
	x := l.toFloat(v)
	finite := l.op(ir.FLess, l.op(ir.FAbs, x), math.Inf(1))
	l.check(l.op(ir.Not, finite), "the output "+name+" is infinite or NaN")
	l.set(c, l.op(ir.Within, x, -math.MaxFloat64, math.MaxFloat64))
}
