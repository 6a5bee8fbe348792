package timeline

import (
	"cmp"
	"slices"
	"time"
)

// A Stay is the time that a place spent in one state. A state that takes no time has one too.
type Stay struct {
	State
	Start, End time.Duration
	// Effort is set in EXECUTE.ACTIVE, and Ending in CLEAR.DONE.
	Effort
	Ending Ending
}

// History returns the states that a place has passed through, in order.
func (x *Index) History(p Place) []Stay {
	work, state := x.work(p), gone
	stays := make([]Stay, 0, 3*len(p.Unit.Steps)+2*len(work))
	enter := func(state State, at time.Duration) *Stay {
		if n := len(stays); n > 0 {
			at = max(at, stays[n-1].Start)
			stays[n-1].End = at
		}
		stays = append(stays, Stay{State: state, Start: at, End: max(x.Now, at)})
		return &stays[len(stays)-1]
	}
	for i, step := range p.Unit.Steps {
		for _, passed := range between(state, step.State) {
			enter(passed, step.At)
		}
		enter(step.State, step.At).Ending, state = step.Ending, step.State
		if state.Stage != Execute {
			continue
		}
		until := x.Now
		if i+1 < len(p.Unit.Steps) {
			until = p.Unit.Steps[i+1].At
		}
		for ; len(work) > 0 && work[0].Start < until; work = work[1:] {
			if work[0].End <= step.At {
				continue // of a visit that is forgotten
			}
			state = State{Execute, Active}
			enter(state, work[0].Start).Effort = work[0].Effort
			if work[0].End < until && (len(work) == 1 || work[1].Start > work[0].End) {
				state = State{Execute, Ready}
				enter(state, work[0].End)
			}
		}
	}
	for i := range stays {
		if stays[i].State == gone {
			stays[i].End = stays[i].Start
		}
	}
	return stays
}

// between returns the states that go without saying on the way from one to another.
func between(from, to State) (states []State) {
	if from.Stage == to.Stage && from != gone {
		return nil
	}
	if from != gone {
		states = append(states, State{from.Stage, Done})
	}
	for phase := range to.Phase {
		states = append(states, State{to.Stage, phase})
	}
	return states
}

// work returns the spans of a thread, or those in which any thread of a node or a pool was at work.
func (x *Index) work(p Place) (work Track) {
	if p.IsThread() {
		return p.Unit.Work[p.Thread]
	}
	all := slices.Concat(p.Unit.Work...)
	if p.Unit.Pool > 0 && len(x.Members(p.Unit)) > 0 {
		all = nil
		for member := range x.offering(p.Unit) {
			all = append(all, x.work(Whole(member))...)
		}
	}
	slices.SortStableFunc(all, func(a, b Span) int { return cmp.Compare(a.Start, b.Start) })
	work = all[:0]
	for _, s := range all {
		// The moment between two packets does not make a node idle.
		if last := len(work) - 1; last >= 0 && s.Start-work[last].End < time.Millisecond {
			work[last] = work[last].merge(s)
		} else {
			work = append(work, s)
		}
	}
	return work
}
