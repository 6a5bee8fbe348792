package sched_test

import (
	"container/heap"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

// The simulator runs the real scheduler, relays, ledger and auditor on imaginary machines, in
// imaginary time. One seed fixes everything.

// A world is a clock and the events that are yet to happen.
type world struct {
	now    time.Duration
	events events
	serial int
	rng    *rand.Rand
}

type event struct {
	at     time.Duration
	serial int
	do     func()
}

type events []event

func (e events) Len() int      { return len(e) }
func (e events) Swap(i, j int) { e[i], e[j] = e[j], e[i] }
func (e events) Less(i, j int) bool {
	return e[i].at < e[j].at || e[i].at == e[j].at && e[i].serial < e[j].serial
}
func (e *events) Push(any) { panic("append and use heap.Fix, which does not allocate") }
func (e *events) Pop() any {
	*e = (*e)[:len(*e)-1]
	return nil
}

func (w *world) after(delay time.Duration, do func()) {
	w.serial++
	w.events = append(w.events, event{w.now + max(delay, 0), w.serial, do})
	heap.Fix(&w.events, len(w.events)-1)
}

func (w *world) step() {
	next := w.events[0]
	heap.Pop(&w.events)
	w.now = next.at
	next.do()
}

func (w *world) upTo(d time.Duration) time.Duration { return time.Duration(w.rng.Int64N(int64(d) + 1)) }
func (w *world) chance(p float64) bool              { return w.rng.Float64() < p }

func oneOf[T any](w *world, choices ...T) T { return choices[w.rng.IntN(len(choices))] }

// A model stands in for a series. Every stride-th sample has a value and the rest are skipped, so a
// job of any size has a tally that is cheap to compute and that shows any sample counted wrongly.
type model struct {
	stride uint64
	value  func(uniform float64) float64
	cost   time.Duration // of one sample
	// stall is the extra time of one sample with a value in 64.
	stall   time.Duration
	failing []uint64 // in ascending order
	seed    uint64
}

var (
	errSample   = errors.New("the sample fails")
	accumulator = tally.NewAccumulator(1)
)

func (m *model) uniform(sample, draw uint64) float64 {
	return (float64(rand.NewPCG(m.seed+draw, sample*0x9e3779b97f4a7c15).Uint64()>>11) + 0.5) / (1 << 53)
}

// run returns the tally of r, with its first value moved by shift, and the time that it takes.
func (m *model) run(r ledger.Range, shift float64) (*tally.Tally, time.Duration) {
	elapsed := time.Duration(r.Len()) * m.cost
	var values []float64
	for i := (r.First + m.stride - 1) / m.stride * m.stride; i < r.End; i += m.stride {
		x := m.uniform(i, 0)
		if m.value != nil {
			x = m.value(x)
		}
		values = append(values, x)
		if m.stall > 0 && m.uniform(i, 1) < 1.0/64 {
			elapsed += m.stall
		}
	}
	if shift != 0 && len(values) == 0 {
		values = append(values, shift)
	} else if shift != 0 {
		values[0] += shift
	}
	accumulator.Add(0, values)
	accumulator.Skip(0, r.Len()-uint64(len(values)))
	return accumulator.Take(), elapsed
}

func witness(span ledger.Range) uint64 { return span.First<<1 ^ span.End }

func (m *model) tally(r ledger.Range) *tally.Tally {
	t, _ := m.run(r, 0)
	return t
}

func (m *model) firstFailure(r ledger.Range) (uint64, bool) {
	for _, sample := range m.failing {
		if r.First <= sample && sample < r.End {
			return sample, true
		}
	}
	return 0, false
}
