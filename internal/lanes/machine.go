package lanes

import (
	"math"
	"math/bits"
	"slices"
	"unsafe"
)

// A Sink takes samples' outputs, in no particular order. It must not keep the slice.
type Sink interface {
	Add(output int, values []float64)
	Skip(output int, n uint64)
}

// A Machine works through a range of samples. It belongs to one goroutine.
type Machine struct {
	program *Program
	sink    Sink
	frames  []frame // by step
	scratch columns
	control []uint64
	mover

	next, end uint64 // the samples not yet begun
	inFlight  int
	failed    bool // then end is the lowest sample known to fail
}

// NewMachine returns a machine that gives its outputs to sink.
func (p *Program) NewMachine(sink Sink) *Machine {
	m := &Machine{
		program: p, sink: sink, frames: make([]frame, len(p.steps)),
		scratch: alignedWords(p.scratch * stride), control: alignedWords(p.control),
	}
	for lane := range Width {
		m.scratch.at(positionColumn)[lane] = uint64(lane)
	}
	return m
}

// Start drops any work in hand and takes on the samples from first up to end.
func (m *Machine) Start(first, end uint64) {
	m.next, m.end, m.inFlight, m.failed = first, end, 0, false
	for i := range m.frames {
		m.frames[i].n = 0
	}
}

// Advance runs up to that many kernels, and reports whether work is left.
func (m *Machine) Advance(kernels int) bool {
	for kernels > 0 {
		index := m.fullest()
		if m.frames[index].n == 0 {
			return false
		}
		m.run(index)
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
		var gone bitmap
		gone.add(lane)
		m.remove(&m.frames[from], &gone, m.program.steps[from].slots)
		m.inFlight--
	}
	return sample, found
}

// fullest returns the step with the most lanes waiting. Free lanes count for the first step.
func (m *Machine) fullest() int {
	best, most := 0, int(min(uint64(Width-m.inFlight), m.end-m.next))
	for i := 1; i < len(m.frames); i++ {
		if m.frames[i].n >= max(most, 1) {
			best, most = i, m.frames[i].n
		}
	}
	if best == 0 {
		fill(m.control[:4], m.next)
		m.frames[0].n = most
		m.next += uint64(most)
		m.inFlight += most
	}
	return best
}

func (m *Machine) run(index int) {
	s, f := &m.program.steps[index], m.frame(index)
	for i := range s.stages {
		st := &s.stages[i]
		st.kernel(f.columns, m.scratch, m.control, f.n)
		for j := range st.patches {
			m.patch(&st.patches[j], m.bitmap(j, f.n), f)
		}
	}
	if s.canFail {
		if failures := m.bitmap(max(len(s.exits)-1, 0), f.n); *failures != (bitmap{}) {
			m.fail(index, failures)
		}
	}
	if len(s.exits) > 0 {
		m.route(index)
	} else {
		if s.ends && !m.failed {
			m.deliver(f.n)
		}
		m.inFlight -= f.n
		f.n = 0
	}
	if m.failed {
		m.dropBeyondFailure()
	}
}

// frame returns a step's frame, which gets its memory when it is first used.
func (m *Machine) frame(index int) *frame {
	f := &m.frames[index]
	if f.columns == nil {
		f.columns = alignedWords(m.program.slots * stride)
	}
	return f
}

// bitmap returns one of the last kernel's bitmaps, cleared from lane n on.
func (m *Machine) bitmap(index, n int) *bitmap {
	b := (*bitmap)(m.control[firstBitmapWord+index*bitmapWords:])
	b.clearFrom(n)
	return b
}

func (m *Machine) lanesOf(c column, f *frame) *lanes {
	if c.area == inScratch {
		return m.scratch.at(c.index)
	}
	return f.columns.at(c.index)
}

func (m *Machine) patch(p *patch, rare *bitmap, f *frame) {
	for word := rare.occupied(); word != 0; word &= word - 1 {
		i := bits.TrailingZeros(word)
		for set := rare[i]; set != 0; set &= set - 1 {
			lane := i*64 + bits.TrailingZeros64(set)
			var args [2]uint64
			for j := range p.args {
				if args[j] = p.args[j].bits; !p.args[j].isConst {
					args[j] = m.lanesOf(p.args[j].column, f)[lane]
				}
			}
			m.scratch.at(p.result.index)[lane] = p.routine.Call(args[0], args[1])
		}
	}
}

func (m *Machine) deliver(n int) {
	for output, skippable := range m.program.skippable {
		values := unsafe.Slice((*float64)(unsafe.Pointer(m.scratch.at(firstOutputColumn+output))), n)
		if skippable {
			values = slices.DeleteFunc(values, math.IsNaN)
			m.sink.Skip(output, uint64(n-len(values)))
		}
		m.sink.Add(output, values)
	}
}

// fail notes the lowest of the failed lanes. No sample is begun after that.
func (m *Machine) fail(index int, failures *bitmap) {
	for _, lane := range failures.list(&m.leaving) {
		sample := m.control[0] + uint64(lane)
		if index > 0 {
			sample = m.frames[index].columns.at(sampleSlot)[lane]
		}
		m.end = min(m.end, sample)
	}
	m.next, m.failed = m.end, true
}

// dropBeyondFailure ends the samples that can no longer be the lowest to fail.
func (m *Machine) dropBeyondFailure() {
	for i := range m.frames {
		f, s := &m.frames[i], &m.program.steps[i]
		var dropped bitmap
		for lane := range f.n {
			if !s.numbered || f.columns.at(sampleSlot)[lane] >= m.end {
				dropped.add(lane)
			}
		}
		if count := dropped.count(); count > 0 {
			m.inFlight -= count
			m.remove(f, &dropped, s.slots)
		}
	}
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
	rest, main, most := fullBitmap(f.n), last, 0
	for i := range last {
		taken := m.bitmap(i, f.n)
		taken.takeFrom(&rest)
		if count := taken.count(); count > most {
			main, most = i, count
		}
	}
	if rest.count() > most {
		main, most = last, rest.count()
	}
	if most == f.n {
		return main
	}
	var gone bitmap
	for i, to := range exits {
		taken := &rest
		if i < last {
			taken = m.bitmap(i, f.n)
		}
		if i != main {
			m.send(f, taken, m.frame(to), m.program.steps[to].slots)
			gone.include(taken)
		}
	}
	m.remove(f, &gone, m.program.steps[exits[main]].slots)
	return main
}
