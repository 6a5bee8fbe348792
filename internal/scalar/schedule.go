package scalar

import "github.com/montemesh/montemesh/internal/ir"

// An item is an operation or a check at its place in the code.
type item struct {
	value    *ir.Value
	check    *ir.Site
	position int
}

// A schedule lays a program out in a line.
type schedule struct {
	program   *ir.Program
	placement *ir.Placement
	items     [][]item // by block index
	// A block's parameters are defined at its start, and its exits are taken at its end.
	start, end []int
	// fused marks, by ID, the conditions and addresses that are computed wherever they are used.
	fused []bool
}

func newSchedule(p *ir.Program) *schedule {
	n := len(p.Blocks)
	s := &schedule{program: p, placement: ir.Place(p), items: make([][]item, n), start: make([]int, n), end: make([]int, n)}
	s.fused = findFused(s)
	position := 0
	next := func() int { position++; return position }
	for i, block := range p.Blocks {
		s.start[i] = next()
		s.placement.Walk(block, func(v *ir.Value) {
			if origin(v) == v && !s.fused[v.ID] {
				s.items[i] = append(s.items[i], item{value: v, position: next()})
			}
		}, func(check ir.Effect) bool {
			s.items[i] = append(s.items[i], item{check.Value, &check.Site, next()})
			return true
		})
		s.end[i] = next()
	}
	return s
}

// origin sees through the operations that need no instruction.
func origin(v *ir.Value) *ir.Value {
	for v.Op == ir.Within || v.Op == ir.BoolBits {
		v = v.Args[0]
	}
	return v
}

// handedOn returns the values that block leaves for others, or as outputs.
func (s *schedule) handedOn(block *ir.Block) []*ir.Value {
	if block == s.program.Last {
		return s.program.Outputs
	}
	var values []*ir.Value
	for _, exit := range block.Exits {
		for _, m := range s.passed(exit) {
			values = append(values, m.arg)
		}
	}
	return values
}

type binding struct{ param, arg *ir.Value }

func (s *schedule) passed(exit *ir.Exit) []binding {
	var bindings []binding
	for i, param := range exit.To.Params {
		if s.placement.Home[param.ID] != nil {
			bindings = append(bindings, binding{param, origin(exit.Args[i])})
		}
	}
	return bindings
}
