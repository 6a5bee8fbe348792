package scalar

import "github.com/montemesh/montemesh/internal/ir"

// A role is what a value is read for. Each is a bit.
type role uint8

const (
	asValue   role = 1 << iota
	asJump         // the condition of a branch or a check
	asChoice       // the condition of a Select or a Patch
	asAddress      // of a word in memory, a table or the draws
)

// findFused chooses the values that are better computed at each use than kept: conditions, which then
// live only in the CPU's flags, and sums with a constant that serve as addresses.
func findFused(s *schedule) []bool {
	type readers struct {
		roles     role
		count     int
		elsewhere bool // some are in another block
	}
	p, home := s.program, s.placement.Home
	read := make([]readers, len(p.Values))
	note := func(v *ir.Value, in *ir.Block, by readers) {
		r := &read[v.ID]
		*r = readers{r.roles | by.roles, r.count + by.count, r.elsewhere || by.elsewhere || home[v.ID] != in}
	}
	for _, block := range p.Blocks {
		for _, effect := range block.Effects {
			note(effect.Value, block, readers{roles: asJump, count: 1})
		}
		if block.Cond != nil {
			note(block.Cond, block, readers{roles: asJump, count: 1})
		}
		for _, v := range s.handedOn(block) {
			note(v, block, readers{roles: asValue, count: 1})
		}
	}

	fused := make([]bool, len(p.Values))
	for id := len(p.Values) - 1; id >= 0; id-- {
		v, r := p.Values[id], read[id]
		if home[id] == nil {
			continue
		}
		once := r.count == 1 && !r.elsewhere
		switch {
		case r.roles == asAddress && v.Op == ir.Add:
			_, fused[id] = immediate(v.Args[1])
		case r.roles&^(asJump|asChoice) != 0:
		case v.Op == ir.And || v.Op == ir.Or:
			fused[id] = once && r.roles == asJump
		default:
			fused[id] = v.Op == ir.Less || v.Op == ir.Eq || v.Op == ir.Not || once && setsFlags(v)
		}
		for i, arg := range v.Args {
			by := readers{roles: roleOf(v, i), count: 1}
			if fused[id] && (v.Op == ir.Not || v.Op == ir.And || v.Op == ir.Or) {
				by = r
			}
			note(arg, home[id], by)
		}
	}
	return fused
}

func roleOf(reader *ir.Value, position int) role {
	if position == 0 {
		switch reader.Op {
		case ir.Select, ir.Patch:
			return asChoice
		case ir.Load, ir.Store, ir.Lookup, ir.DrawBits:
			return asAddress
		}
	}
	return asValue
}

func setsFlags(v *ir.Value) bool {
	return ir.FLess <= v.Op && v.Op <= ir.FEq || ir.AddOverflows <= v.Op && v.Op <= ir.MulOverflows || v.Op == ir.Less || v.Op == ir.Eq
}
