package wasm

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/sim"
)

// array gives the numbers of a parameter, of an array from --data, or of the column that "table.column" names.
func (s *sampler) array(stack []uint64) {
	name, column, _ := strings.Cut(s.name(stack), ".")
	var numbers []float64
	switch given, data := s.parameter(name, nil), s.series.Data[name]; {
	case given != nil:
		numbers = flattened(name, nil, given)
	case data != nil:
		set, err := sim.Decode(data)
		if err != nil {
			panic(fault(err.Error()))
		}
		numbers = cells(name, set, column)
	default:
		stack[0] = absent
		return
	}
	s.charge(len(numbers))
	copy(floatsIn(s.memory.at(stack[2], stack[3], 8)), numbers)
	stack[0] = uint64(len(numbers))
}

func flattened(name string, numbers []float64, value any) []float64 {
	if x, ok := asFloat(value); ok {
		return append(numbers, x)
	}
	items, ok := value.([]any)
	if !ok {
		panic(faultf("%s takes numbers", name))
	}
	for _, item := range items {
		numbers = flattened(name, numbers, item)
	}
	return numbers
}

// cells returns a column by its name or number. A set that has only one needs neither.
func cells(name string, set *dataset.Set, title string) []float64 {
	i := slices.IndexFunc(set.Columns, func(c *dataset.Column) bool { return c.Name == title })
	if i < 0 {
		i = slices.IndexFunc(set.Columns, func(c *dataset.Column) bool { return strings.EqualFold(c.Name, title) })
	}
	if n, err := strconv.Atoi(title); !set.Named && err == nil && n < len(set.Columns) {
		i = n
	}
	if title == "" {
		i = 1 - len(set.Columns)
	}
	if i < 0 {
		panic(faultf("%s has no column %q", name, title))
	}
	column := set.Columns[i]
	if column.Remark != "" || column.Unusable {
		panic(faultf("%s cannot be used: %s", name, column.Remark))
	}
	numbers := make([]float64, set.Rows)
	for row, word := range column.Table().Words[:set.Rows] {
		switch column.Type {
		case ir.Float:
			numbers[row] = math.Float64frombits(word)
		case ir.Int:
			numbers[row] = float64(int64(word))
		default:
			numbers[row] = float64(word & 1)
		}
	}
	return numbers
}
