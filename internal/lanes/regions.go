package lanes

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// speculationLimit is the most work, in simple instructions, that lanes do for a block which they
// may not need. Near it, the work costs as much as sorting the lanes by an even branch.
const speculationLimit = 64

// Sorting costs more where lanes bring more than the usual number of variables.
const usualInputs, moveCost = 16, 8

// A region is a set of blocks turned into straight-line code: branches inside it have become
// selects. It has a graph of its own, whose unknowns stand for the variables that lanes bring.
// A variable is a value of the program that crosses from one region to another.
type region struct {
	index int
	head  *ir.Block
	graph ir.Graph
	// local gives the program's values in this graph, and variable is its inverse for the unknowns.
	local    map[*ir.Value]*ir.Value
	variable map[*ir.Value]*ir.Value
	unknowns []*ir.Value
	uniforms [uniforms]*ir.Value

	contents map[*ir.Value]*ir.Value // of the rows that have been read or written since the last store
	failed   *ir.Value
	outputs  []*ir.Value // in the region that ends a sample
	edges    []edge      // that lead out of the blocks taken so far
	exits    []*exit
	draws    bool
	liveIn   variableSet
}

// An edge is an exit of a block, with the mask of the lanes that take it.
type edge struct {
	*ir.Exit
	taken *ir.Value
}

// An exit merges a region's edges to another region.
type exit struct {
	to    *region
	edges []edge
	taken *ir.Value
}

// A flow is a program divided into regions.
type flow struct {
	program   *ir.Program
	placement *ir.Placement
	regions   []*region
	regionOf  []*region   // by block index
	active    []*ir.Value // by block index: the lanes of its region that run it
	sample    *ir.Value   // the variable that holds the sample's number
	seat      *ir.Value   // and the one that holds its seat, if it has a memory
}

func divide(p *ir.Program) *flow {
	f := &flow{
		program: p, placement: ir.Place(p),
		regionOf: make([]*region, len(p.Blocks)), active: make([]*ir.Value, len(p.Blocks)),
		sample: &ir.Value{ID: len(p.Values), Op: ir.Param, Type: ir.Int, Range: ir.FullRange(ir.Int)},
	}
	if p.UsesMemory() {
		f.seat = &ir.Value{ID: len(p.Values) + 1, Op: ir.Param, Type: ir.Int, Range: ir.FullRange(ir.Int)}
	}
	for _, block := range p.Blocks {
		if !f.absorb(block) {
			f.startRegion(block)
		}
		f.translate(block)
	}
	for _, r := range f.regions {
		f.mergeEdges(r)
	}
	return f
}

func (f *flow) startRegion(head *ir.Block) {
	r := &region{
		index: len(f.regions), head: head,
		local: map[*ir.Value]*ir.Value{}, variable: map[*ir.Value]*ir.Value{}, contents: map[*ir.Value]*ir.Value{},
	}
	r.failed = r.graph.Bool(false)
	f.regions = append(f.regions, r)
	f.regionOf[head.Index], f.active[head.Index] = r, r.graph.Bool(true)
}

// absorb adds block to the region of its predecessors, if they have one and it pays.
func (f *flow) absorb(block *ir.Block) bool {
	if block.Index == 0 || block.IsLoop() {
		return false
	}
	r := f.regionOf[block.Entries[0].From.Index]
	if slices.ContainsFunc(block.Entries, func(e *ir.Exit) bool { return f.regionOf[e.From.Index] != r }) {
		return false
	}
	// When branches meet again, the lanes are those from before they parted.
	dominator := f.placement.Dominator[block.Index]
	rejoins := f.allPathsLead(dominator, block)
	if certain := rejoins && f.active[dominator.Index].IsTrue(); !certain && !f.worthSpeculating(block, r) {
		return false
	}

	entering := r.takeEdges(block)
	f.regionOf[block.Index], f.active[block.Index] = r, f.active[dominator.Index]
	if !rejoins {
		f.active[block.Index] = r.anyTaken(entering)
	}
	for _, param := range block.Params {
		if f.placement.Home[param.ID] != nil {
			r.local[param] = r.argument(entering, param)
		}
	}
	return true
}

// allPathsLead reports whether every lane that runs from, which dominates to, gets there within from's region.
func (f *flow) allPathsLead(from, to *ir.Block) bool {
	seen, pending := map[*ir.Block]bool{to: true}, []*ir.Block{from}
	for ; len(pending) > 0; pending = pending[1:] {
		for _, e := range pending[0].Exits {
			if seen[e.To] {
				continue
			}
			if e.IsBack() || f.regionOf[e.To.Index] != f.regionOf[from.Index] {
				return false
			}
			seen[e.To], pending = true, append(pending, e.To)
		}
	}
	return true
}

func (f *flow) worthSpeculating(block *ir.Block, r *region) bool {
	limit := speculationLimit
	if f.placement.Loop[block.Index] != f.placement.Loop[r.head.Index] {
		limit = 2 // it would be done on every pass and needed on the last
	}
	cost, inputs := len(block.Effects), map[*ir.Value]bool{}
	for _, v := range f.placement.Values[block.Index] {
		cost += v.Op.Cost()
		for _, arg := range v.Args {
			if !arg.IsConst() && f.placement.Home[arg.ID] != block {
				inputs[arg] = true
			}
		}
	}
	if limit == speculationLimit {
		limit += max(len(inputs)-usualInputs, 0) * moveCost
	}
	return block != f.program.Last && cost <= limit
}

func (f *flow) translate(block *ir.Block) {
	r, active := f.regionOf[block.Index], f.active[block.Index]
	g := &r.graph
	for _, v := range f.placement.Values[block.Index] {
		if v.Op.IsAccess() {
			r.local[v] = f.access(r, v, active)
			continue
		}
		r.local[v] = g.Like(v, r.values(v.Args))
		r.draws = r.draws || v.Op.IsDraw()
	}
	for _, check := range block.Effects {
		if check.Kind != ir.Write {
			r.failed = g.Op(ir.Or, r.failed, g.Op(ir.And, active, r.value(check.Value)))
		}
	}
	if block == f.program.Last {
		r.outputs = r.values(f.program.Outputs)
	}
	cond := g.Bool(true)
	if block.Cond != nil {
		cond = r.value(block.Cond)
	}
	for _, e := range block.Exits {
		r.edges = append(r.edges, edge{e, g.Op(ir.And, active, cond)})
		cond = g.Op(ir.Not, cond)
	}
}

func (f *flow) mergeEdges(r *region) {
	for len(r.edges) > 0 {
		to := r.edges[0].To
		edges := r.takeEdges(to)
		r.exits = append(r.exits, &exit{f.regionOf[to.Index], edges, r.anyTaken(edges)})
	}
	// The last exit needs no mask, so it should be the one with the most intricate.
	slices.SortStableFunc(r.exits, func(a, b *exit) int { return len(a.edges) - len(b.edges) })
}

// value returns a value of the program in r's graph. What r does not compute, lanes bring.
func (r *region) value(v *ir.Value) *ir.Value {
	if v.IsConst() {
		return r.graph.Like(v, nil)
	}
	if r.local[v] == nil {
		unknown := r.graph.Unknown(v.Type, v.Range)
		r.local[v], r.variable[unknown] = unknown, v
		r.unknowns = append(r.unknowns, unknown)
	}
	return r.local[v]
}

func (r *region) uniform(index int) *ir.Value {
	if r.uniforms[index] == nil {
		r.uniforms[index] = r.graph.Unknown(ir.Int, ir.FullRange(ir.Int))
	}
	return r.uniforms[index]
}

func (r *region) values(list []*ir.Value) []*ir.Value {
	values := make([]*ir.Value, len(list))
	for i, v := range list {
		values[i] = r.value(v)
	}
	return values
}

func (r *region) takeEdges(to *ir.Block) []edge {
	var taken []edge
	r.edges = slices.DeleteFunc(r.edges, func(e edge) bool {
		if e.To == to {
			taken = append(taken, e)
		}
		return e.To == to
	})
	return taken
}

func (r *region) anyTaken(edges []edge) *ir.Value {
	taken := r.graph.Bool(false)
	for _, e := range edges {
		taken = r.graph.Op(ir.Or, taken, e.taken)
	}
	return taken
}

// argument returns what the lanes that take any of the edges pass to param.
func (r *region) argument(edges []edge, param *ir.Value) *ir.Value {
	v := r.value(edges[len(edges)-1].Args[param.Bits])
	for _, e := range slices.Backward(edges[:len(edges)-1]) {
		v = r.graph.Op(ir.Select, r.distinguish(e, edges), r.value(e.Args[param.Bits]), v)
	}
	return v
}

// distinguish returns a mask that tells e's lanes from those of the other edges. For the two
// arms of a nested branch that is the branch's own condition.
func (r *region) distinguish(e edge, edges []edge) *ir.Value {
	if len(edges) == 2 && e.taken.Op == ir.And && edges[1].taken.Op == ir.And {
		for _, cond := range e.taken.Args {
			if slices.Contains(edges[1].taken.Args, r.graph.Op(ir.Not, cond)) {
				return cond
			}
		}
	}
	return e.taken
}
