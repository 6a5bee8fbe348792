package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// A context says where the lowering is. Whoever changes it puts it back.
type context struct {
	frame               *frame
	pos                 syntax.Pos // in the model's file
	inner               place      // in a module of the user's that the model's file has called, if any
	at                  syntax.Pos // in the code of frame
	path                site
	calls               int
	breakTo, continueTo *label
	setup               bool // running a module, where all is constant
	inMessage           bool // composing the text of an exception
}

type place struct {
	path string
	syntax.Pos
}

// An edge is a path that has been left for later.
type edge struct {
	*ir.Edge
	state  *change
	result value
}

// A label is a place that later code is reached at. It has a size only so that each has its own address.
type label struct{ _ byte }

// A jump is an edge that waits for its label.
type jump struct {
	edge
	to *label
}

func (l *lowerer) leave(result value) edge { return edge{l.b.Leave(), l.snapshot(), result} }

func (l *lowerer) jump(to *label, result value) { l.jumps = append(l.jumps, jump{l.leave(result), to}) }

// guard runs f, which may come to a dead end.
func (l *lowerer) guard(f func()) {
	saved := l.context
	defer func() {
		l.context = saved
		if r := recover(); r != nil && r != (deadEnd{}) {
			panic(r)
		}
	}()
	f()
}

// reach runs f, and goes on from where it ends or jumps to the label, if it does either.
// It returns the result that those paths bring.
func (l *lowerer) reach(f func(end *label) value) (result value) {
	end, first := new(label), len(l.jumps)
	l.guard(func() { result = f(end) })
	var edges []edge
	others := slices.DeleteFunc(l.jumps[first:], func(j jump) bool {
		if j.to == end {
			edges = append(edges, j.edge)
		}
		return j.to == end
	})
	l.jumps = l.jumps[:first+len(others)]
	if edges == nil {
		return result
	}
	if l.b.Reachable() {
		edges = append(edges, l.leave(result))
	}
	return l.join(edges)
}

// alive returns v, the value of an expression, unless no sample gets to the end of it.
func (l *lowerer) alive(v value) value {
	if !l.b.Reachable() {
		panic(deadEnd{})
	}
	return v
}

// An outcome is where a test leads. If it is known, the lowering is still on the one path.
type outcome struct {
	known, holds bool
	yes, no      []edge
}

func (o outcome) negatedIf(negate bool) outcome {
	if !negate {
		return o
	}
	return outcome{o.known, !o.holds, o.no, o.yes}
}

// branch tests a bool.
func (l *lowerer) branch(cond value) outcome {
	if holds, known := cond.(bool); known {
		return outcome{known: true, holds: holds}
	}
	l.effect()
	yes, no := l.b.Branch(l.operand(cond))
	state := l.snapshot()
	return outcome{yes: []edge{{yes, state, nil}}, no: []edge{{no, state, nil}}}
}

// test lowers a condition. And, or and not become jumps, which keeps apart paths that drew unequally.
func (l *lowerer) test(x syntax.Expr) outcome {
	if not, ok := x.(*syntax.Unary); ok && not.Op == "not" {
		return l.test(not.X).negatedIf(true)
	}
	both, ok := x.(*syntax.Binary)
	if !ok || both.Op != "and" && both.Op != "or" {
		return l.branch(l.truth(l.eval(x)))
	}
	or := both.Op == "or"
	o := l.test(both.X).negatedIf(or)
	switch {
	case o.known && o.holds:
		return l.test(both.Y)
	case !o.known:
		yes := o.yes
		o.yes = nil
		l.follow(yes, func() {
			switch second := l.test(both.Y).negatedIf(or); {
			case !second.known:
				o.yes, o.no = second.yes, append(o.no, second.no...)
			case second.holds:
				o.yes = []edge{l.leave(nil)}
			default:
				o.no = append(o.no, l.leave(nil))
			}
		})
	}
	return o.negatedIf(or)
}

// follow runs f where edges meet, if there are any.
func (l *lowerer) follow(edges []edge, f func()) {
	if edges != nil {
		l.join(edges)
		l.guard(f)
	}
}

// either lowers the arms that a test leads to, and returns the result of the one that is taken.
func (l *lowerer) either(o outcome, yes, no func() value) value {
	switch {
	case o.known && o.holds:
		return yes()
	case o.known:
		return no()
	}
	return l.reach(func(end *label) value {
		arm := func(edges []edge, f func() value) {
			l.follow(edges, func() {
				if result := f(); l.b.Reachable() {
					l.jump(end, result)
				}
			})
		}
		arm(o.yes, yes)
		arm(o.no, no)
		return nil
	})
}

// choose is either for expressions.
func (l *lowerer) choose(cond value, yes, no func() value) value {
	return l.alive(l.either(l.branch(cond), yes, no))
}

// cases lowers f once for each thing that v may be.
func (l *lowerer) cases(v value, f func(value) value) value {
	u, ok := v.(*union)
	if !ok {
		return f(l.usable(v))
	}
	var from func(i int) value
	from = func(i int) value {
		arm := func() value {
			l.typesVary, l.path = true, l.path.then(-i)
			return f(l.usable(u.arms[i]))
		}
		if i == len(u.arms)-1 {
			return arm()
		}
		return l.either(l.branch(u.chosen[i]), arm, func() value { return from(i + 1) })
	}
	return l.alive(l.reach(func(*label) value { return from(0) }))
}

// usable returns v, unless it stands for something that could not be compiled.
func (l *lowerer) usable(v value) value {
	if e, ok := v.(*Error); ok {
		panic(e)
	}
	return v
}

// join goes on from where edges meet, with the cells that differ merged, and returns their merged result.
func (l *lowerer) join(edges []edge) value {
	if len(edges) == 1 {
		l.b.Enter(edges[0].Edge)
		if !l.setup {
			l.restore(edges[0].state)
		}
		return edges[0].result
	}
	fork := edges[0].state
	states, exits := make([]*change, len(edges)), make([]*ir.Edge, len(edges))
	for i, e := range edges {
		fork, states[i], exits[i] = commonAncestor(fork, e.state), e.state, e.Edge
	}
	cells := changedSince(fork, states...)

	// There is a column for each cell, and a last one for the result.
	shapes, rows := make([]shape, len(cells)+1), make([][]value, len(edges))
	for i := range shapes {
		shapes[i] = absent{}
	}
	for i, e := range edges {
		l.restore(e.state)
		for _, c := range cells {
			rows[i] = append(rows[i], l.export(c.get(), fork.epoch))
		}
		rows[i] = append(rows[i], l.export(e.result, fork.epoch))
		for j, c := range cells {
			shapes[j] = l.widenCell(c, shapes[j], rows[i][j])
		}
		shapes[len(cells)] = l.widen(shapes[len(cells)], rows[i][len(cells)])
	}
	passed := make([][]*ir.Value, len(edges))
	for i, row := range rows {
		passed[i] = l.operands(l.flattenAll(nil, shapes, row))
	}
	l.restore(fork)
	received := leaves(wrapAll(l.b.Join(exits, passed)))
	merged := l.fillAll(shapes, &received)
	for j, c := range cells {
		l.set(c, merged[j])
	}
	return merged[len(cells)]
}
