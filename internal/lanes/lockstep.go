package lanes

import (
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/rngstreams"
)

// Samples that loop over arrays of a fixed size all use the same addresses at the same time. While a
// whole gang of them is in one frame, in the order of their seats, such an address is a row of the
// arena, which kernels read like a column. What the lanes agree on is computed once, in a prologue.
//
// The compiler only guesses which variables they agree on. The machine checks the guess, and
// otherwise runs the region's general code.

// A lockstep is a region's code for lanes that agree on some of their slots.
type lockstep struct {
	prologue, stages []stage
	assumed, agreed  []int // slots: on entry, and of those that it writes
	// If all lanes take the same exit, each but the last has a uniform among the choices, in place of a flag.
	unanimous bool
	choices   []int
	// gathers says that it is worth waiting for the whole gang, and putting it in order.
	gathers bool
}

// wholeRow, as the Bits of a Load or Store, makes its index that of lane 0 in the scratch area, with
// the other lanes following.
const wholeRow = 1

// findVarying returns the variables that depend on draws or on memory. The others can differ only
// between lanes that have taken different ways.
func (f *flow) findVarying() variableSet {
	varying := variableSet{f.sample: true, f.seat: true}
	leaving := make([][]handover, len(f.regions))
	for _, r := range f.regions {
		leaving[r.index] = r.handovers()
	}
	for before := 0; before < len(varying); {
		before = len(varying)
		for _, r := range f.regions {
			agreed := r.agreedGiven(func(variable *ir.Value) bool { return !varying[variable] })
			for _, h := range leaving[r.index] {
				if !agreed[h.value.ID] {
					varying[h.variable] = true
				}
			}
		}
	}
	return varying
}

// agreedGiven reports, by ID, which of r's values are the same in all lanes if the chosen variables are.
func (r *region) agreedGiven(chosen func(variable *ir.Value) bool) []bool {
	agreed := make([]bool, len(r.graph.Values))
	for _, v := range r.graph.Values {
		if variable := r.variable[v]; variable != nil {
			agreed[v.ID] = chosen(variable)
		} else if !v.Op.IsAccess() && !v.Op.IsDraw() {
			agreed[v.ID] = !slices.ContainsFunc(v.Args, func(arg *ir.Value) bool { return !agreed[arg.ID] })
		}
	}
	return agreed
}

// assumptions returns the variables on which r's lanes should agree, and how many accesses that makes whole rows.
func (r *region) assumptions(varying variableSet) (assumed variableSet, rows int) {
	possible, seen := r.agreedGiven(func(variable *ir.Value) bool { return !varying[variable] }), map[*ir.Value]bool{}
	assumed = variableSet{}
	var assume func(v *ir.Value)
	assume = func(v *ir.Value) {
		if !possible[v.ID] || seen[v] {
			return
		}
		if seen[v] = true; r.variable[v] != nil {
			assumed[r.variable[v]] = true
		}
		for _, arg := range v.Args {
			assume(arg)
		}
	}
	for _, v := range r.graph.Values {
		if v.Op.IsAccess() && possible[v.Args[0].ID] {
			rows++
		}
		if v.Op.IsAccess() || v.Op == ir.Lookup {
			assume(v.Args[0])
		}
	}
	for _, x := range r.exits {
		assume(x.taken)
	}
	return assumed, rows
}

// compileLockstep returns nil if r would gain nothing.
func (p *Program) compileLockstep(c *regionCompiler, varying variableSet, key *rngstreams.Key) *lockstep {
	r := c.region
	assumed, rows := r.assumptions(varying)
	if rows == 0 {
		return nil
	}
	agreed := r.agreedGiven(func(variable *ir.Value) bool { return assumed[variable] })
	prologue, body := c.newExpander(key), c.newExpander(key)
	var hoisted []store    // by the prologue
	var inputs []*ir.Value // by which the body reads them
	body.agreed = agreed
	body.hoist = func(v *ir.Value) *ir.Value {
		to := column{uniform, uniforms + len(hoisted)}
		hoisted, inputs = append(hoisted, store{prologue.expand(v), to}), append(inputs, body.input(v.Type, to))
		return inputs[len(inputs)-1]
	}

	l, exits := &lockstep{}, r.exits[:max(len(r.exits)-1, 0)]
	if !slices.ContainsFunc(exits, func(x *exit) bool { return !agreed[x.taken.ID] }) {
		for _, x := range exits {
			l.choices = append(l.choices, body.inputs[body.hoist(x.taken)].index)
		}
		l.unanimous, exits = true, nil
	}
	l.stages = p.buildRegion(c, body, exits)
	if uniforms+len(hoisted) > maxUniforms {
		return nil
	}
	var stores []store
	for i, input := range inputs {
		if i < len(l.choices) || slices.ContainsFunc(l.stages, func(st stage) bool { return st.spec.inputs[input].area == uniform }) {
			stores = append(stores, hoisted[i])
		}
	}
	l.prologue = p.buildStages(prologue, stores, nil, firstOutputColumn)

	for _, v := range assumed.sorted() {
		l.assumed = append(l.assumed, c.slots[v])
	}
	for slot, v := range c.writes {
		if v != nil && agreed[v.ID] {
			l.agreed = append(l.agreed, slot)
		}
	}
	repeats := slices.ContainsFunc(r.exits, func(x *exit) bool { return x.to == r && agreed[x.taken.ID] })
	l.gathers = r.index > 0 && (repeats || rows > 2*len(r.liveIn))
	return l
}
