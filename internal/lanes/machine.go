package lanes

import (
	"math"
	"slices"
	"unsafe"
)

// A Sink takes samples' outputs, in no particular order. It must not keep the slice.
type Sink interface {
	Add(output int, values []float64)
	Skip(output int, n uint64)
}

// AddOrSkip gives values to sink, with each NaN counted as skipped. It overwrites the slice.
func AddOrSkip(sink Sink, output int, values []float64) {
	kept := slices.DeleteFunc(values, math.IsNaN)
	sink.Skip(output, uint64(len(values)-len(kept)))
	sink.Add(output, kept)
}

// A Machine works through a range of samples. It belongs to one goroutine.
type Machine struct {
	// Watch, if set, sees outputs before the sink does: side by side, with NaN for any that is skipped.
	Watch func(values func(output int) []float64)

	program *Program
	sink    Sink
	frames  []frame // by step
	workspace
	spare   columns // a frame's memory that is not in use
	list    laneList
	rest    [bitmapWords]uint64
	parties []party

	seats     int // the most samples in flight
	freeSeats []uint64
	gang      gang

	next, end uint64 // the samples not yet begun
	inFlight  int
	failed    bool // then end is the lowest sample known to fail
}

// NewMachine returns a machine that gives its outputs to sink.
func (p *Program) NewMachine(sink Sink) *Machine {
	m := &Machine{
		program: p, sink: sink, seats: Width, frames: make([]frame, len(p.steps)),
		workspace: workspace{control: alignedWords(p.control)}, gang: newGang(p),
	}
	m.makeScratch(0)
	return m
}

func (m *Machine) makeScratch(arenaWords int) {
	m.scratch = alignedWords(m.program.scratch*stride + arenaWords)
	for lane := range Width {
		m.scratch.at(positionColumn)[lane] = uint64(lane)
	}
}

// Start drops any work in hand and takes on the samples from first up to end.
func (m *Machine) Start(first, end uint64) {
	m.next, m.end, m.inFlight, m.failed = first, end, 0, false
	for i := range m.frames {
		m.frames[i].n = 0
	}
	m.gang.disband()
}

// Advance runs up to that many kernels, and reports whether work is left.
func (m *Machine) Advance(kernels int) bool {
	for kernels > 0 {
		index, n := m.choose()
		if n == 0 {
			return false
		}
		if index == 0 {
			m.begin(n)
		} else {
			m.run(index)
		}
		kernels -= len(m.program.steps[index].stages)
	}
	return true
}

// Failure returns the lowest sample known to fail. Once no work is left, none below it does.
func (m *Machine) Failure() (sample uint64, failed bool) { return m.end, m.failed }

// Left returns how many samples have yet to end.
func (m *Machine) Left() uint64 { return uint64(m.inFlight) + m.end - m.next }

// Evict gives up the lowest sample in flight that may yet fail, if there is one.
func (m *Machine) Evict() (sample uint64, found bool) {
	var from, lane int
	for i, f := range m.frames {
		if f.n == 0 || !m.program.steps[i].numbered {
			continue
		}
		samples := f.columns.at(sampleSlot)[:f.n]
		if lowest := slices.Min(samples); !found || lowest < sample {
			sample, found, from, lane = lowest, true, i, slices.Index(samples, lowest)
		}
	}
	if found {
		if m.program.seated {
			m.freeSeats = append(m.freeSeats, m.frames[from].columns.at(seatSlot)[lane])
		}
		m.frames[from].remove([]uint16{uint16(lane)}, m.program.steps[from].slots)
		m.inFlight--
		m.gang.disband()
	}
	return sample, found
}

// begin takes the next n samples through the first step.
func (m *Machine) begin(n int) {
	m.setUniform(firstSample, m.next)
	m.next, m.inFlight = m.next+uint64(n), m.inFlight+n
	if s := &m.program.steps[0]; len(s.exits) == 1 && !s.canFail && !m.program.seated {
		// They can start where they are going, and need not move.
		to := m.frame(s.exits[0])
		m.runStages(s.stages, &frame{to.columns[to.n:], n}, n)
		to.n += n
		return
	}
	f := m.frame(0)
	if f.n = n; m.program.seated {
		m.seatNewLanes(f)
	}
	m.run(0)
}

func (m *Machine) run(index int) {
	s, f := &m.program.steps[index], m.frame(index)
	if m.program.seated {
		m.seatPadding(f)
	}
	exit, flags := undecided, max(len(s.exits)-1, 0)
	if s.lockstep != nil && m.inLockstep(index) {
		if exit = m.runLockstep(s, f); exit != undecided {
			flags = 0
		}
	} else {
		m.runStages(s.stages, f, f.n)
		m.gang.note(s.written, false)
	}
	if s.canFail {
		if failures := m.flagged(flags, f.n); len(failures) > 0 {
			m.fail(index, failures)
		}
	}
	if len(s.exits) > 0 {
		m.route(index, exit)
	} else {
		m.gang.disband()
		if s.ends && !m.failed {
			m.deliver(f.n)
		}
		if m.program.seated {
			m.freeSeats = append(m.freeSeats, f.columns.at(seatSlot)[:f.n]...)
		}
		m.inFlight -= f.n
		f.n = 0
	}
	if m.failed {
		m.dropBeyondFailure()
	}
}

func (m *Machine) runStages(stages []stage, f *frame, n int) {
	for i := range stages {
		st := &stages[i]
		st.kernel(f.columns, &m.workspace, n)
		for j := range st.patches {
			m.patch(&st.patches[j], m.flagged(j, n), f)
		}
	}
}

// frame returns a step's frame, which gets its memory when it is first used.
func (m *Machine) frame(index int) *frame {
	f := &m.frames[index]
	if f.columns == nil {
		f.columns = m.newColumns()
	}
	return f
}

// newColumns leaves room at the end, so that a frame can be viewed from any of its lanes on.
func (m *Machine) newColumns() columns { return alignedWords(m.program.slots*stride + Width) }

// bitmap returns one of the last kernel's bitmaps for n lanes.
func (m *Machine) bitmap(index, n int) bitmap {
	return bitmap(m.control[firstBitmapWord+index*bitmapWords:]).trim(n)
}

// flagged lists the lanes of one of the last kernel's bitmaps, until the next list is made.
func (m *Machine) flagged(index, n int) []uint16 {
	b := m.bitmap(index, n)
	return b.list(&m.list, b.count())
}

func (m *Machine) patch(p *patch, rare []uint16, f *frame) {
	result := m.scratch.at(p.result.index)
	for _, lane := range rare {
		result[lane] = p.routine.Call(m.read(&p.args[0], f, lane), m.read(&p.args[1], f, lane))
	}
}

func (m *Machine) read(o *operand, f *frame, lane uint16) uint64 {
	switch {
	case o.isConst:
		return o.bits
	case o.area == uniform:
		return m.control[o.index*uniformWords]
	case o.area == inScratch:
		return m.scratch[o.index*stride+int(lane)]
	default:
		return f.columns[o.index*stride+int(lane)]
	}
}

func (m *Machine) output(output, n int) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(m.scratch.at(firstOutputColumn+output))), n)
}

func (m *Machine) deliver(n int) {
	if m.Watch != nil {
		m.Watch(func(output int) []float64 { return m.output(output, n) })
	}
	for output, skippable := range m.program.skippable {
		values := m.output(output, n)
		if skippable {
			AddOrSkip(m.sink, output, values)
		} else {
			m.sink.Add(output, values)
		}
	}
}

// fail notes the lowest of the failed lanes. No sample is begun after that.
func (m *Machine) fail(index int, failures []uint16) {
	for _, lane := range failures {
		sample := m.control[firstSample*uniformWords] + uint64(lane)
		if index > 0 {
			sample = m.frames[index].columns.at(sampleSlot)[lane]
		}
		m.end = min(m.end, sample)
	}
	m.next, m.failed = m.end, true
}

// dropBeyondFailure ends the samples that can no longer be the lowest to fail.
func (m *Machine) dropBeyondFailure() {
	m.gang.disband()
	for i := range m.frames {
		f, s := &m.frames[i], &m.program.steps[i]
		dropped := m.list[:0]
		for lane := range f.n {
			if !s.numbered || f.columns.at(sampleSlot)[lane] >= m.end {
				dropped = append(dropped, uint16(lane))
			}
		}
		if len(dropped) > 0 {
			m.inFlight -= len(dropped)
			f.remove(dropped, s.slots)
		}
	}
}
