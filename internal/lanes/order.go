package lanes

import "github.com/montemesh/montemesh/internal/ir"

// origin sees through the operations that only change a value's type.
func origin(v *ir.Value) *ir.Value {
	for v.Op.IsAlias() {
		v = v.Args[0]
	}
	return v
}

func isComputed(v *ir.Value) bool { return len(v.Args) > 0 }

// order returns the stores, and the operations that they and the roots need. It keeps the graph's order, except that an
// operation which ends another value's life comes as early as it can, to free a register.
// Accesses to memory stay in their order, here and in all later steps.
func order(g *ir.Graph, roots []*ir.Value) []*ir.Value {
	type state struct {
		needed, placed bool
		users          []*ir.Value
		waiting        int // arguments not yet placed
		unused         int // users not yet placed
	}
	states := make([]state, len(g.Values))
	for _, root := range roots {
		states[origin(root).ID].needed = true
	}
	for id := len(states) - 1; id >= 0; id-- {
		if states[id].needed = states[id].needed || g.Values[id].Op == ir.Store; !states[id].needed {
			continue
		}
		for arg := range distinctArgs(g.Values[id]) {
			s := &states[arg.ID]
			s.needed, s.users = true, append(s.users, g.Values[id])
			s.unused++
			states[id].waiting++
		}
	}

	var ordered []*ir.Value
	var place func(v *ir.Value)
	hurry := func(v *ir.Value) {
		if s := &states[v.ID]; s.unused == 1 {
			for _, user := range s.users {
				if !states[user.ID].placed && states[user.ID].waiting == 0 && !user.Op.IsAccess() {
					place(user)
				}
			}
		}
	}
	place = func(v *ir.Value) {
		states[v.ID].placed = true
		ordered = append(ordered, v)
		for arg := range distinctArgs(v) {
			states[arg.ID].unused--
		}
		for _, user := range states[v.ID].users {
			states[user.ID].waiting--
		}
		for arg := range distinctArgs(v) {
			hurry(arg)
		}
		for _, user := range states[v.ID].users {
			for arg := range distinctArgs(user) {
				hurry(arg)
			}
		}
	}
	for id, v := range g.Values {
		if states[id].needed && !states[id].placed && isComputed(v) {
			place(v)
		}
	}
	return ordered
}

// distinctArgs yields once each computed value that v reads.
func distinctArgs(v *ir.Value) func(func(*ir.Value) bool) {
	return func(yield func(*ir.Value) bool) {
		for i, arg := range v.Args {
			arg = origin(arg)
			first := isComputed(arg)
			for _, earlier := range v.Args[:i] {
				first = first && origin(earlier) != arg
			}
			if first && !yield(arg) {
				return
			}
		}
	}
}
