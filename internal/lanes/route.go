package lanes

import "math"

// choose returns the step to run next and the lanes that wait there. Free lanes count for the first step.
//
// Always taking the fullest would halve a party at the end of each uneven loop, until every step
// had a few lanes. So an innermost loop keeps its turn until few lanes are left in it. Meanwhile
// the steps outside such loops pass lanes on, which may well fill it again.
func (m *Machine) choose() (index, n int) {
	type candidate struct{ index, n int }
	outside := candidate{0, int(min(uint64(m.seats-m.inFlight), m.end-m.next))}
	var current, other candidate
	for i := range m.frames {
		n := m.frames[i].n
		if n == 0 {
			continue
		}
		best := &other
		switch m.program.steps[i].loop {
		case 0:
			best = &outside
		case m.loop:
			best = &current
		}
		if n >= best.n {
			*best = candidate{i, n}
		}
	}
	switch {
	case outside.n >= m.seats/4 || outside.n >= max(current.n, other.n):
		return outside.index, outside.n
	case current.n >= other.n/8 && current.n > 0:
		return current.index, current.n
	}
	m.loop = m.program.steps[other.index].loop
	return other.index, other.n
}

// route sends the lanes that have run a step along their exits.
func (m *Machine) route(index int) {
	exits, from := m.program.steps[index].exits, m.frames[index]
	m.frames[index] = frame{columns: m.spare}
	main := len(exits) - 1
	if main > 0 {
		main = m.sendOthers(&from, exits)
	}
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
		f.remove(gone, m.program.steps[exits[main]].slots)
	}
	return main
}

// A party is the lanes that take one exit.
type party struct {
	lanes bitmap
	count int
}
