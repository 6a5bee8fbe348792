package lanes

import (
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/x86"
)

// A unit is a kind of the CPU's execution pipes.
type unit uint8

const (
	multiplier unit = iota // AES too; it is what most kernels wait for
	adder
	shuffler
	anyPipe
	storer
)

// The scheduler's picture of a CPU, after AMD's Zen 3. Other CPUs reorder what it gets wrong.
const (
	issueWidth = 4
	// lookAhead is how many actions it chooses from.
	lookAhead = 96
	// liveBudget is how many vectors it keeps alive by choice, which leaves registers for constants.
	liveBudget = 14
)

var pipes = [...]int{multiplier: 2, adder: 2, shuffler: 2, anyPipe: 4, storer: 1}

// timing returns where the instruction runs and after how many cycles its result is there.
func (in *instruction) timing() (unit, int) {
	switch in.form {
	case formStore, formFlag, formIndex, formScatter:
		return storer, 10
	case formGather:
		return anyPipe, 4
	case formFMA:
		return multiplier, 4
	case formBlend:
		return multiplier, 1
	case formShift, formHighHalf:
		return shuffler, 1
	}
	switch in.opcode {
	case x86.VAESENC, x86.VAESENCLAST:
		return multiplier, 4
	case x86.VMULPD, x86.VPMULUDQ:
		return multiplier, 3
	case x86.VDIVPD, x86.VSQRTPD:
		return multiplier, 15
	case x86.VADDPD, x86.VSUBPD, x86.VROUNDPD:
		return adder, 3
	case x86.VMINPD, x86.VMAXPD, x86.VCMPPD:
		return adder, 1
	case x86.VPUNPCKLQDQ, x86.VPUNPCKHQDQ, x86.VPSLLVQ, x86.VPSRLVQ:
		return shuffler, 1
	}
	return anyPipe, 1
}

// copiesFor returns how many vectors a pass of a kernel's loop takes. A short kernel, or one long
// chain, needs four to hide its instructions' latency. Others have work enough, and too few
// registers for four.
func copiesFor(ahead, rest []*instruction) int {
	done, longest := make(map[*instruction]int, len(rest)), 0
	for _, in := range rest {
		_, latency := in.timing()
		done[in] = max(done[in.args[0]], done[in.args[1]], done[in.args[2]]) + latency
		longest = max(longest, done[in])
	}
	if size := len(ahead) + len(rest); size < 80 || longest > size*5/4 {
		return 4
	}
	return 2
}

// A scheduler orders actions as a simple CPU would run them, cycle by cycle. A real one then finds
// them ready as it meets them, and its short queues stay clear.
type scheduler struct {
	waiting, ordered []*action
	cycle, live      int
	free             [len(pipes)]int
	issued           int // in this cycle
}

func schedule(actions []*action) []*action {
	s := &scheduler{waiting: actions, ordered: make([]*action, 0, len(actions))}
	for ; len(s.waiting) > 0; s.cycle++ {
		s.free, s.issued = pipes, 0
		s.issueReady(multiplier)
		s.issueReady(storer)
	}
	return s.ordered
}

// issueReady issues what it can of the actions for the units up to last, the oldest first.
func (s *scheduler) issueReady(last unit) {
	for i := 0; i < min(len(s.waiting), lookAhead) && s.issued < issueWidth; i++ {
		a := s.waiting[i]
		if a.unit > last || s.free[a.unit] == 0 || a.after != nil && a.after.readyAt == math.MaxInt ||
			slices.ContainsFunc(a.args, func(v *vector) bool { return v.readyAt > s.cycle }) {
			continue
		}
		growth := a.growth()
		if growth > 0 && s.live >= liveBudget && i > 0 {
			continue
		}
		for _, v := range a.args {
			v.readers--
		}
		a.result.readyAt = s.cycle + a.latency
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
