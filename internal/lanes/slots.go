package lanes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

type variableSet map[*ir.Value]bool

func (s variableSet) sorted() []*ir.Value {
	return slices.SortedFunc(maps.Keys(s), func(a, b *ir.Value) int { return cmp.Compare(a.ID, b.ID) })
}

// findLiveVariables works out which variables lanes must bring to each region.
func (f *flow) findLiveVariables() {
	entries := make([][]*region, len(f.regions))
	for _, r := range f.regions {
		r.liveIn = variableSet{}
		for _, x := range r.exits {
			entries[x.to.index] = append(entries[x.to.index], r)
			for _, param := range x.to.head.Params {
				if f.placement.Home[param.ID] != nil {
					r.argument(x.edges, param)
				}
			}
		}
	}
	var need func(r *region, v *ir.Value)
	need = func(r *region, v *ir.Value) {
		if r.liveIn[v] {
			return
		}
		r.liveIn[v] = true
		for _, from := range entries[r.index] {
			if !v.IsParamOf(r.head) && !f.computes(from, v) {
				need(from, v)
			}
		}
	}
	for _, r := range f.regions {
		if r.draws || !r.failed.IsFalse() {
			r.value(f.sample)
		}
		if f.seat != nil {
			r.value(f.seat)
		}
		for _, unknown := range r.unknowns {
			if v := r.variable[unknown]; !f.computes(r, v) {
				need(r, v)
			}
		}
	}
}

// computes reports whether r makes v itself. The first region numbers the samples,
// and the machine seats them.
func (f *flow) computes(r *region, v *ir.Value) bool {
	if v == f.sample || v == f.seat {
		return v == f.sample && r.index == 0
	}
	return f.regionOf[f.placement.Home[v.ID].Index] == r && !v.IsParamOf(r.head)
}

// A handover is a variable that lanes take along an exit, with its value in the region's graph.
type handover struct {
	exit            *exit
	variable, value *ir.Value
}

func (r *region) handovers() []handover {
	var all []handover
	for _, x := range r.exits {
		for _, v := range x.to.liveIn.sorted() {
			if v.IsParamOf(x.to.head) {
				all = append(all, handover{x, v, r.argument(x.edges, v)})
			} else {
				all = append(all, handover{x, v, r.value(v)})
			}
		}
	}
	return all
}

// Two slots are never shared, so that the machine can always find a lane's sample and seat.
const sampleSlot, seatSlot = 0, 1

// assignSlots gives each variable a column of the frames. Variables that are never needed at once
// share one, by preference where that saves a store. It returns the slots and their number.
func (f *flow) assignSlots() (map[*ir.Value]int, int) {
	leaves := make([][]handover, len(f.regions))
	leavesWith := map[*ir.Value][]*region{}
	for _, r := range f.regions {
		leaves[r.index] = r.handovers()
		for _, h := range leaves[r.index] {
			leavesWith[h.variable] = append(leavesWith[h.variable], r)
		}
	}
	slots, count := map[*ir.Value]int{f.sample: sampleSlot}, 1
	if f.seat != nil {
		slots[f.seat], count = seatSlot, 2
	}
	reserved := count
	for _, r := range f.regions {
		for _, v := range r.liveIn.sorted() {
			if _, done := slots[v]; done {
				continue
			}
			taken := make([]bool, count+1)
			for slot := range reserved {
				taken[slot] = true
			}
			var liked []int
			for _, from := range leavesWith[v] {
				liked = append(liked, from.constrain(v, leaves[from.index], slots, taken)...)
			}
			liked = append(liked, slices.Index(taken, false))
			slots[v] = liked[slices.IndexFunc(liked, func(slot int) bool { return !taken[slot] })]
			count = max(count, slots[v]+1)
		}
	}
	return slots, count
}

// constrain marks the slots that v cannot have when it leaves r, and returns those that already hold its value.
func (r *region) constrain(v *ir.Value, leaving []handover, slots map[*ir.Value]int, taken []bool) (liked []int) {
	for _, own := range leaving {
		if own.variable != v {
			continue
		}
		if slot, ok := slots[r.variable[own.value]]; ok {
			liked = append(liked, slot)
		}
		for _, other := range leaving {
			switch slot, ok := slots[other.variable]; {
			case !ok:
			case other.exit != own.exit && other.value == own.value:
				liked = append(liked, slot)
			default:
				taken[slot] = true
			}
		}
	}
	return liked
}

// slotWrites returns what r must leave in each slot that it changes, by slot.
func (r *region) slotWrites(slots map[*ir.Value]int, count int) []*ir.Value {
	writes := make([]*ir.Value, count)
	for _, h := range r.handovers() {
		slot := slots[h.variable]
		if writes[slot] == nil {
			writes[slot] = h.value
		}
		writes[slot] = r.graph.Op(ir.Select, h.exit.taken, h.value, writes[slot])
	}
	for slot, v := range writes {
		if variable := r.variable[v]; r.liveIn[variable] && slots[variable] == slot {
			writes[slot] = nil
		}
	}
	return writes
}
