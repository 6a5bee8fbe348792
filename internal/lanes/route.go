package lanes

import "math"

// choose returns the step to run next and the lanes that wait there. Free lanes count for the first step.
//
// Always taking the fullest would halve a party at every branch and uneven loop, until each step had
// a few lanes. So within loops the first step that has more than stragglers goes on, and its lanes
// catch up with those ahead. The steps outside loops pass lanes on once they have enough.
func (m *Machine) choose() (index, n int) {
	if m.gang.inOrder {
		return m.gang.at, m.gang.size
	}
	n = m.room()
	most := 0 // in a loop's step
	for i := range m.frames {
		if waiting := m.ready(i); m.program.steps[i].looped {
			most = max(most, waiting)
		} else if waiting >= max(n, 1) {
			index, n = i, waiting
		}
	}
	if n >= max(min(m.seats/4, most), 1) {
		return index, n
	}
	for i := range m.frames {
		// With none ready, all wait for the rest of their gang.
		if n := m.frames[i].n; n > 0 && (most == 0 || m.program.steps[i].looped && m.ready(i)*stragglerShare >= most) {
			return i, n
		}
	}
	return 0, 0
}

// A party is stragglers if the largest is over this many times its size.
const stragglerShare = 32

// undecided stands for an exit if the bitmaps say which each lane takes.
const undecided = -1

// route sends the lanes that have run a step along their exits.
func (m *Machine) route(index, main int) {
	exits, from := m.program.steps[index].exits, m.frames[index]
	m.frames[index] = frame{columns: m.spare}
	if len(exits) == 1 {
		main = 0
	} else if main == undecided {
		main = m.sendOthers(&from, exits)
	}
	m.gang.at = exits[main]
	to := m.frame(exits[main])
	if to.n < from.n {
		*to, from = from, *to
	}
	to.append(&from, m.program.steps[exits[main]].slots)
	m.spare = from.columns
}

// sendOthers takes from f the lanes of all exits but the most popular, which it returns.
func (m *Machine) sendOthers(f *frame, exits []int) int {
	last := len(exits) - 1
	rest := bitmap(m.rest[:])
	fill(rest, math.MaxUint64)
	rest = rest.trim(f.n)
	parties := m.parties[:0]
	main, left := 0, f.n
	for i := range last {
		taken := m.bitmap(i, f.n)
		for j := range rest {
			taken[j] &= rest[j]
			rest[j] &^= taken[j]
		}
		parties = append(parties, party{taken, taken.count()})
		left -= parties[i].count
	}
	parties = append(parties, party{rest, left})
	m.parties = parties
	for i, p := range m.parties {
		if p.count > m.parties[main].count {
			main = i
		}
	}

	var gone []uint16
	stay := m.parties[main]
	for i, p := range m.parties {
		if i != main && p.count > 0 {
			gone = p.lanes.list(&m.list, p.count)
			m.frame(exits[i]).appendChosen(f, gone, m.program.steps[exits[i]].slots)
		}
	}
	if len(gone) < f.n-stay.count { // several parties have left
		for j := range stay.lanes {
			stay.lanes[j] = ^stay.lanes[j]
		}
		gone = stay.lanes.trim(f.n).list(&m.list, f.n-stay.count)
	}
	if len(gone) > 0 {
		m.gang.inOrder = false
		f.remove(gone, m.program.steps[exits[main]].slots)
	}
	return main
}

// A party is the lanes that take one exit.
type party struct {
	lanes bitmap
	count int
}
