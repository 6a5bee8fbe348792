package scalar

import (
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/jit"
)

// jumpIf emits jumps, of which one is taken if cond has that truth.
func (g *generator) jumpIf(cond *ir.Value, truth bool) []jit.Jump {
	var when jit.Condition
	switch either := (cond.Op == ir.Or) == truth; {
	case g.fused[cond.ID] && cond.Op == ir.Not:
		return g.jumpIf(cond.Args[0], !truth)
	case !g.fused[cond.ID] || cond.Op != ir.And && cond.Op != ir.Or:
		when = g.test(cond)
	case g.compareWithBounds(cond):
		when = map[ir.Op]jit.Condition{ir.And: jit.Below, ir.Or: jit.AboveEqual}[cond.Op]
	case either:
		return append(g.jumpIf(cond.Args[0], truth), g.jumpIf(cond.Args[1], truth)...)
	default:
		past := g.jumpIf(cond.Args[0], !truth)
		jumps := g.jumpIf(cond.Args[1], truth)
		g.land(past...)
		return jumps
	}
	if !truth {
		when = when.Not()
	}
	return []jit.Jump{g.Jump(when)}
}

// compareWithBounds reports whether cond is "0 <= x and x < n" or its opposite, with an n that is not
// negative. If so it compares x with n, whose unsigned order then decides.
func (g *generator) compareWithBounds(cond *ir.Value) bool {
	less := func(v *ir.Value, negated bool) *ir.Value {
		if negated && v.Op == ir.Not && g.fused[v.ID] {
			v, negated = v.Args[0], false
		}
		if negated || v.Op != ir.Less || !g.fused[v.ID] {
			return nil
		}
		return v
	}
	for i, arg := range cond.Args {
		low, high := less(arg, cond.Op == ir.And), less(cond.Args[1-i], cond.Op == ir.Or)
		if low != nil && high != nil && low.Args[0] == high.Args[0] && low.Args[1].IsFalse() && high.Args[1].Range.Min >= 0 {
			g.compareInts(high.Args[0], high.Args[1])
			return true
		}
	}
	return false
}

// test sets the flags, and returns the condition under which cond is true.
func (g *generator) test(cond *ir.Value) jit.Condition {
	switch {
	case !g.fused[cond.ID]:
		g.CompareConstant(g.place(cond), 0)
		return jit.NotEqual
	case cond.Op == ir.Not:
		return g.test(cond.Args[0]).Not()
	default:
		return g.compare(cond)
	}
}

// compare is test for a comparison or a test of overflow, which it computes.
func (g *generator) compare(v *ir.Value) jit.Condition {
	a, b := v.Args[0], v.Args[1]
	switch {
	case v.Op == ir.Eq:
		g.compareInts(a, b)
		return jit.Equal
	case v.Op == ir.Less && a.IsConst():
		g.compareInts(b, a)
		return jit.Greater
	case v.Op == ir.Less:
		g.compareInts(a, b)
		return jit.Less
	default:
		return g.target.compare(v)
	}
}

func (g *generator) compareInts(a, b *ir.Value) {
	if n, ok := immediate(b); ok {
		g.CompareConstant(g.place(a), n)
	} else {
		g.Compare(g.inRegister(a, intTemp), g.place(b))
	}
}
