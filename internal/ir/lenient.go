package ir

import (
	"math"
	"slices"
)

// Lenient returns a program in which a sample that would fail a check skips all its outputs
// instead. One that passes its limit of steps still fails.
func Lenient(p *Program) *Program {
	r := newRebuilder(p)
	r.excused = &arrivals{}
	outputs := r.rebuild(p, nil)
	ends := r.excused
	for i := range ends.edges {
		ends.values[i] = slices.Repeat([]*Value{r.Float(math.NaN())}, len(p.Outputs))
	}
	if r.Reachable() {
		ends.edges, ends.values = append(ends.edges, r.Leave()), append(ends.values, outputs)
	}
	if len(ends.edges) > 0 {
		outputs = r.Join(ends.edges, ends.values)
	}
	lenient := r.Finish(outputs)
	lenient.charges = p.charges
	return lenient
}

// excuse leaves for the end of the sample if failed is true.
func (r *rebuilder) excuse(failed *Value) {
	yes, no := r.Branch(failed)
	if yes != nil {
		r.excused.edges, r.excused.values = append(r.excused.edges, yes), append(r.excused.values, nil)
	}
	if no != nil {
		r.Enter(no)
	}
}
