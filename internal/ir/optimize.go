package ir

import (
	"math"
	"slices"
)

// Optimize returns a program with the outputs and failures of p, without notes, unused variables,
// or checks and branches that earlier ones or the ranges of loop variables decide.
func Optimize(p *Program) *Program {
	// The second pass profits from the first one's ranges, and drops what only notes used.
	p = Rewrite(p, nil)
	tighten(p)
	return Rewrite(p, tabulator())
}

// Unlimited is Optimize without the count of steps. A sample is sure to be within its limit until
// it has gone back to the top of a loop as often as the second result says, and may be run only so far.
func Unlimited(p *Program) (*Program, int64) {
	optimized := Optimize(p)
	for _, block := range optimized.Blocks {
		block.Effects = slices.DeleteFunc(block.Effects, func(e Effect) bool { return e.Kind == Limit && !e.Value.IsTrue() })
	}
	if p.charges == 0 {
		return optimized, math.MaxInt64
	}
	// Between two such returns, no charge is met twice.
	return optimized, p.MaxSteps/(2*StepsPerPass*p.charges) - 1
}

// A rebuilder copies a program through a new Builder, which folds what has become known.
type rebuilder struct {
	*Builder
	placement *Placement
	facts     facts
	copies    []*Value
	arrivals  map[*Block]*arrivals
	loops     map[*Block]rebuiltLoop
	contents  []contents // by old block; nil unless loads are to be saved
	excused   *arrivals  // nil unless checks are to skip the sample
}

// arrivals are the edges that reach a block, with the values of its used parameters.
type arrivals struct {
	edges  []*Edge
	values [][]*Value
}

type rebuiltLoop struct {
	header  *Block
	varying []*Value // the old parameters that it keeps
}

// Rewrite is one pass of Optimize. If replace is not nil, it may return a value of the new graph
// to stand for the old program's v, whose arguments have become args.
func Rewrite(p *Program, replace func(g *Graph, v *Value, args []*Value) *Value) *Program {
	r := newRebuilder(p)
	return r.Finish(r.rebuild(p, replace))
}

// RewriteSavingLoads is Rewrite, and also reuses what nearby code has loaded or stored. That suits an
// engine for which a value costs nothing to keep across a branch.
func RewriteSavingLoads(p *Program, replace func(g *Graph, v *Value, args []*Value) *Value) *Program {
	r := newRebuilder(p)
	r.contents = make([]contents, len(p.Blocks))
	return r.Finish(r.rebuild(p, replace))
}

func newRebuilder(p *Program) *rebuilder {
	r := &rebuilder{
		Builder: NewBuilder(uint64(p.MaxSteps)), placement: Place(p), copies: make([]*Value, len(p.Values)),
		arrivals: map[*Block]*arrivals{}, loops: map[*Block]rebuiltLoop{},
	}
	r.facts = newFacts(r.placement.Dominator)
	r.known = make(map[identity]*Value, len(p.Values)/2)
	return r
}

// rebuild ends in the copy of p's last block, and returns the outputs.
func (r *rebuilder) rebuild(p *Program, replace func(g *Graph, v *Value, args []*Value) *Value) []*Value {
	var last *Block
	var outputs []*Value
	for _, block := range p.Blocks {
		if r.facts.here = block; block.Index > 0 && !r.enter(block) {
			continue
		}
		if r.contents != nil {
			r.contents[block.Index] = contentsAt(block, r.contents)
		}
		r.placement.Walk(block, func(v *Value) { r.copies[v.ID] = r.compute(v, replace) }, r.affect)
		switch {
		case !r.Reachable():
		case block == p.Last:
			last, outputs = r.current, r.copyAll(p.Outputs)
		default:
			r.leave(block)
		}
	}
	r.current = last
	return outputs
}

func (r *rebuilder) compute(v *Value, replace func(*Graph, *Value, []*Value) *Value) *Value {
	args := r.copyAll(v.Args)
	for i, arg := range args {
		args[i] = r.facts.decide(&r.Graph, arg)
	}
	if replace != nil {
		if other := replace(&r.Graph, v, args); other != nil {
			return other
		}
	}
	if !v.Op.IsAccess() {
		return r.Like(v, args)
	}
	if r.contents != nil && v.Op == Load {
		if known := r.contents[v.Block.Index].find(args[0], v.Type); known != nil {
			return known
		}
	}
	copied := r.access(v.Op, v.Type, args...)
	if copied.Range = v.Range; r.contents != nil {
		r.contents[v.Block.Index] = r.contents[v.Block.Index].after(copied)
	}
	return copied
}

func (r *rebuilder) affect(effect Effect) bool {
	if effect.Kind <= Limit {
		r.fail(effect.Kind, r.copy(effect.Value), effect.Site)
	}
	return r.Reachable()
}

func (r *rebuilder) fail(kind EffectKind, failed *Value, site Site) {
	if failed = r.facts.decide(&r.Graph, failed); kind == Check { // a Limit teaches nothing, since Unlimited drops it
		r.facts.learn(failed, false)
	}
	if kind == Check && r.excused != nil {
		r.excuse(failed)
	} else {
		r.check(kind, failed, site)
	}
}

func (r *rebuilder) copy(v *Value) *Value {
	if v.IsConst() {
		return r.Like(v, nil)
	}
	return r.copies[v.ID]
}

func (r *rebuilder) copyAll(values []*Value) []*Value {
	copies := make([]*Value, len(values))
	for i, v := range values {
		copies[i] = r.copy(v)
	}
	return copies
}

func (r *rebuilder) usedParams(block *Block) []*Value {
	return slices.DeleteFunc(slices.Clone(block.Params), func(param *Value) bool { return r.placement.Home[param.ID] == nil })
}

// argsFor returns copies of what exit passes to params.
func (r *rebuilder) argsFor(exit *Exit, params []*Value) []*Value {
	args := make([]*Value, len(params))
	for i, param := range params {
		args[i] = r.copy(exit.Args[param.Bits])
	}
	return args
}

// enter starts the copy of block, and reports whether anything still reaches it.
func (r *rebuilder) enter(block *Block) bool {
	in := r.arrivals[block]
	if in == nil {
		return false
	}
	if entry := block.Entries[0]; len(block.Entries) == 1 && entry.From.Cond != nil {
		r.facts.learn(r.copy(entry.From.Cond), entry == entry.From.Exits[0])
	}
	params := r.usedParams(block)
	for i, v := range r.Join(in.edges, in.values) {
		r.copies[params[i].ID] = v
	}
	if !block.IsLoop() {
		return true
	}
	var varying, initial []*Value
	var spans []Range
	for _, param := range params {
		start := r.copies[param.ID]
		if span, varies := loopRange(param, start, r.maxSteps); varies {
			varying, initial, spans = append(varying, param), append(initial, start), append(spans, span)
		}
	}
	header := r.startLoop(initial, spans)
	for i, param := range varying {
		r.copies[param.ID] = header.Params[i]
	}
	r.loops[block] = rebuiltLoop{header, varying}
	return true
}

func (r *rebuilder) leave(block *Block) {
	if block.Cond == nil {
		r.follow(block.Exits[0])
		return
	}
	cond := r.facts.decide(&r.Graph, r.copy(block.Cond))
	for i, taken := range []*Value{cond, r.Op(Not, cond)} {
		if site, fails := certainFailure(block.Exits[i].To); fails {
			if r.fail(Check, taken, site); r.Reachable() {
				r.follow(block.Exits[1-i])
			}
			return
		}
	}
	yes, no := r.Branch(cond)
	for i, edge := range []*Edge{yes, no} {
		if edge != nil {
			r.arrive(block.Exits[i], edge)
		}
	}
}

func (r *rebuilder) follow(exit *Exit) {
	if !exit.IsBack() {
		r.arrive(exit, r.Leave())
		return
	}
	loop := r.loops[exit.To]
	r.repeat(loop.header, r.argsFor(exit, loop.varying))
}

func (r *rebuilder) arrive(exit *Exit, edge *Edge) {
	in := r.arrivals[exit.To]
	if in == nil {
		in = &arrivals{}
		r.arrivals[exit.To] = in
	}
	in.edges = append(in.edges, edge)
	in.values = append(in.values, r.argsFor(exit, r.usedParams(exit.To)))
}

// certainFailure reports whether all that block does is to fail, and where.
func certainFailure(block *Block) (Site, bool) {
	for len(block.Effects) == 0 && len(block.Exits) == 1 && !block.Exits[0].IsBack() {
		block = block.Exits[0].To
	}
	if len(block.Effects) == 1 && block.Effects[0].Kind == Check && block.Effects[0].Value.IsTrue() {
		return block.Effects[0].Site, true
	}
	return Site{}, false
}
