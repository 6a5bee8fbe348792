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
	// fused marks, by ID, the conditions that only ever live in the CPU's flags. They are computed
	// where they are used.
	fused []bool
}

func newSchedule(p *ir.Program) *schedule {
	n := len(p.Blocks)
	s := &schedule{program: p, placement: ir.Place(p), items: make([][]item, n), start: make([]int, n), end: make([]int, n)}
	s.findFused()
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

func setsFlags(v *ir.Value) bool {
	return v.Type == ir.Bool && (ir.FLess <= v.Op && v.Op <= ir.FEq || ir.AddOverflows <= v.Op && v.Op <= ir.MulOverflows ||
		v.Op == ir.Less || v.Op == ir.Eq || v.Op == ir.Not)
}

func (s *schedule) findFused() {
	p := s.program
	uses := make([]int, len(p.Values))
	s.eachRead(func(v *ir.Value, _ *ir.Block) { uses[v.ID]++ })
	s.fused = make([]bool, len(p.Values))
	var fuse func(cond *ir.Value, block *ir.Block, inCheck bool)
	fuse = func(cond *ir.Value, block *ir.Block, inCheck bool) {
		alternatives := inCheck && cond.Op == ir.Or
		if uses[cond.ID] != 1 || s.placement.Home[cond.ID] != block || !setsFlags(cond) && !alternatives {
			return
		}
		s.fused[cond.ID] = true
		if alternatives || cond.Op == ir.Not {
			for _, arg := range cond.Args {
				fuse(arg, block, alternatives)
			}
		}
	}
	for _, block := range p.Blocks {
		for _, v := range s.placement.Values[block.Index] {
			if v.Op == ir.Select || v.Op == ir.Patch {
				fuse(v.Args[0], block, false)
			}
		}
		for _, effect := range block.Effects {
			fuse(effect.Value, block, true)
		}
		if block.Cond != nil {
			fuse(block.Cond, block, false)
		}
	}
}

// eachRead visits every use of a value.
func (s *schedule) eachRead(visit func(*ir.Value, *ir.Block)) {
	for _, block := range s.program.Blocks {
		for _, v := range s.placement.Values[block.Index] {
			for _, arg := range v.Args {
				visit(arg, block)
			}
		}
		for _, effect := range block.Effects {
			visit(effect.Value, block)
		}
		for _, v := range s.readAtEnd(block) {
			visit(v, block)
		}
	}
}

// readAtEnd returns the values that block needs in order to leave.
func (s *schedule) readAtEnd(block *ir.Block) []*ir.Value {
	if block == s.program.Last {
		return s.program.Outputs
	}
	var values []*ir.Value
	if block.Cond != nil {
		values = append(values, block.Cond)
	}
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
