package lanes

import (
	"math"
	"slices"
)

// A unit is a kind of the CPU's execution pipes.
type unit uint8

const (
	multiplier unit = iota // AES too; it is what most kernels wait for
	adder
	shuffler
	anyPipe
	storer
	units
)

// A processor is the scheduler's picture of a CPU. Other CPUs reorder what it gets wrong.
type processor struct {
	pipes      [units]int
	issueWidth int
	// lookAhead is how many actions the scheduler chooses from.
	lookAhead int
	// liveBudget is how many vectors it keeps alive by choice, which leaves registers for constants.
	liveBudget int
}

// timing is the target's, to which a row is a column.
func timing(t target, in *instruction) (unit, int) {
	switch in.form {
	case formLoadRow:
		return anyPipe, 4
	case formStoreRow:
		return t.timing(&instruction{form: formStore})
	}
	return t.timing(in)
}

// loadWait is the further cycles that a load takes whose address has just been computed.
const loadWait = 12

// passLanes returns how many lanes a pass of a kernel's loop takes. A short kernel, or one long
// chain, needs many to hide its instructions' latency. Others have work enough, and too few
// registers for so many.
func passLanes(t target, ahead, rest []*instruction) int {
	done, longest := make(map[*instruction]int, len(rest)), 0
	for _, in := range rest {
		_, latency := timing(t, in)
		if in.form == formGather || in.form == formPairs {
			latency += loadWait
		}
		done[in] = max(done[in.args[0]], done[in.args[1]], done[in.args[2]]) + latency
		longest = max(longest, done[in])
	}
	if size := len(ahead) + len(rest); size < 80 || longest > size*5/4 {
		return maxPassLanes
	}
	return maxPassLanes / 2
}

// A scheduler orders actions as a simple CPU would run them, cycle by cycle. A real one then finds
// them ready as it meets them, and its short queues stay clear.
type scheduler struct {
	processor
	waiting, ordered []*action
	cycle, live      int
	free             [units]int
	issued           int // in this cycle
}

func schedule(p processor, actions []*action) []*action {
	s := &scheduler{processor: p, waiting: actions, ordered: make([]*action, 0, len(actions))}
	for ; len(s.waiting) > 0; s.cycle++ {
		s.free, s.issued = s.pipes, 0
		s.issueReady(multiplier)
		s.issueReady(storer)
	}
	return s.ordered
}

// issueReady issues what it can of the actions for the units up to last, the oldest first.
func (s *scheduler) issueReady(last unit) {
	for i := 0; i < min(len(s.waiting), s.lookAhead) && s.issued < s.issueWidth; i++ {
		a := s.waiting[i]
		if a.unit > last || s.free[a.unit] == 0 || a.after != nil && a.after.readyAt == math.MaxInt ||
			slices.ContainsFunc(a.args, func(v *vector) bool { return v.readyAt > s.cycle }) {
			continue
		}
		growth := a.growth()
		if growth > 0 && s.live >= s.liveBudget && i > 0 {
			continue
		}
		for _, v := range a.args {
			v.readers--
		}
		a.cycle, a.result.readyAt = s.cycle, s.cycle+a.latency
		s.live += growth
		if s.free[a.unit]--; a.unit != storer {
			s.issued++
		}
		s.ordered = append(s.ordered, a)
		copy(s.waiting[1:], s.waiting[:i])
		s.waiting = s.waiting[1:]
		i--
	}
}

func (in *instruction) isAccess() bool {
	return in.form == formGather || in.form == formScatter || in.form == formLoadRow || in.form == formStoreRow
}

func (in *instruction) takesIndices() bool { return formPairs <= in.form && in.form <= formScatter }

// growth returns by how much an action changes the number of computed vectors that are alive.
func (a *action) growth() (growth int) {
	if a.unit != storer {
		growth = 1
	}
	for i, v := range a.args {
		reads := 0
		for _, other := range a.args[i:] {
			if other == v {
				reads++
			}
		}
		if v.readers == reads && !v.inMemory && (i > 0 || !a.takesIndices()) {
			growth--
		}
	}
	return growth
}
