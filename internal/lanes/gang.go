package lanes

import "slices"

// A gang is the samples in flight, if they were admitted together into an empty machine and none has ended.
type gang struct {
	size int // or 0 if there is none
	// inOrder says that all are in the frame of step at, each in the lane of its seat.
	inOrder bool
	at      int
	agreed  []bool // by slot: those known to be the same in all lanes, while they are in order
	// A step with credit waits for the whole gang, and loses some whenever that was in vain. While
	// any has credit, samples are admitted only to an empty machine.
	credit  []int
	waiting int // steps with credit
	judged  int // the last step, so that a loop counts once
}

const fullCredit = 4

func newGang(p *Program) gang {
	g := gang{agreed: make([]bool, p.slots), credit: make([]int, len(p.steps))}
	for i, s := range p.steps {
		if s.lockstep != nil && s.lockstep.gathers {
			g.credit[i] = fullCredit
			g.waiting++
		}
	}
	return g
}

func (g *gang) form(size int) {
	g.size, g.inOrder, g.at = size, g.waiting > 0, 0
	g.judged = 0
	clear(g.agreed)
}

func (g *gang) disband() { g.size, g.inOrder = 0, false }

func (g *gang) note(slots []int, agreed bool) {
	if g.inOrder {
		for _, slot := range slots {
			g.agreed[slot] = agreed
		}
	}
}

func (g *gang) judge(step int, paid bool) {
	switch {
	case g.credit[step] == 0:
	case paid:
		g.credit[step] = min(g.credit[step]+1, fullCredit)
	default:
		if g.credit[step]--; g.credit[step] == 0 {
			g.waiting--
		}
	}
}

// room returns how many samples may be admitted now. Gangs get equal shares of the range.
func (m *Machine) room() int {
	left := m.end - m.next
	if m.gang.waiting == 0 || left == 0 {
		return int(min(uint64(m.seats-m.inFlight), left))
	}
	if m.inFlight > 0 {
		return 0
	}
	gangs := (left-1)/uint64(m.seats) + 1
	return int(min(((left-1)/gangs+maxPassLanes)&^(maxPassLanes-1), left))
}

// ready returns how many lanes wait at a step that need not wait for others.
func (m *Machine) ready(step int) int {
	if n := m.frames[step].n; m.gang.credit[step] == 0 || n == m.inFlight || m.gang.size == 0 {
		return n
	}
	return 0
}

// inLockstep reports whether a step's lanes are as its lockstep code needs them, after putting them in order if that pays.
func (m *Machine) inLockstep(index int) bool {
	g, s, f := &m.gang, &m.program.steps[index], &m.frames[index]
	if !g.inOrder && g.credit[index] > 0 && f.n == g.size {
		m.putInOrder(f, s.slots)
		g.inOrder = true
		clear(g.agreed)
	}
	agreed := g.inOrder
	for _, slot := range s.lockstep.assumed {
		if agreed && !g.agreed[slot] {
			words := f.columns.at(slot)[:f.n]
			g.agreed[slot] = slices.Equal(words[1:], words[:f.n-1])
			agreed = g.agreed[slot]
		}
	}
	if g.judged != index {
		g.judged = index
		g.judge(index, agreed)
	}
	return agreed
}

func (m *Machine) putInOrder(f *frame, slots []int) {
	if m.spare == nil {
		m.spare = m.newColumns()
	}
	lanes := m.list[:f.n]
	for lane, seat := range f.columns.at(seatSlot)[:f.n] {
		lanes[seat] = uint16(lane)
	}
	ordered := frame{columns: m.spare}
	ordered.appendChosen(f, lanes, slots)
	m.spare, *f = f.columns, ordered
	m.seatPadding(f)
}

// runLockstep returns the exit that all lanes take, or undecided.
func (m *Machine) runLockstep(s *step, f *frame) int {
	l := s.lockstep
	for _, slot := range l.assumed { // the prologue runs on a whole pass, and any lane may have the last word
		if words := f.columns.at(slot); f.n < maxPassLanes {
			fill(words[f.n:maxPassLanes], words[0])
		}
	}
	m.runStages(l.prologue, f, maxPassLanes)
	m.runStages(l.stages, f, f.n)
	m.gang.note(s.written, false)
	m.gang.note(l.agreed, true)
	if !l.unanimous {
		return undecided
	}
	for exit, choice := range l.choices {
		if m.control[choice*uniformWords] != 0 {
			return exit
		}
	}
	return len(l.choices)
}
