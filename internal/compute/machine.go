// Package compute runs packets on this machine's threads, and shares the threads between jobs.
//
// Each job has a Queue with a goroutine for each thread, and a goroutine computes only while it
// has one of the Machine's turns. It offers its turn to the others after each part of a packet, and
// pauses in a part that goes on, so a pre-empted job loses nothing and an endless one holds up none.
// Everything here is safe for concurrent use.
package compute

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// credit is the most time, on each thread, that a submitter or a job saves up by being idle.
// It lets a short job get ahead of a long one.
const credit = 250 * time.Millisecond

// A Machine has threads to share. Each submitter gets an equal share, which goes to its jobs of the
// highest priority, equally.
type Machine struct {
	contended atomic.Bool // some turn is waiting
	samples   atomic.Uint64
	busy      atomic.Int64 // nanoseconds

	mu         sync.Mutex
	threads    int
	taken      int
	waiting    []*turn
	submitters map[string]*submitter
	level      time.Duration // the most that a submitter had used when it got a turn
	queues     map[*Queue]bool
}

type submitter struct {
	used  time.Duration
	level time.Duration // the most that one of its jobs had used when it got a turn
}

// A share is one job's claim on the machine.
type share struct {
	used      time.Duration
	submitter *submitter
	priority  int
}

// NewMachine returns a machine with so many threads.
func NewMachine(threads int) *Machine {
	return &Machine{threads: threads, submitters: map[string]*submitter{}, queues: map[*Queue]bool{}}
}

// Threads is the number of threads on offer. With none, queues still have one to check results with.
func (m *Machine) Threads() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.threads
}

// Computed returns the samples that the threads have computed, and the time that they have been busy.
func (m *Machine) Computed() (samples uint64, busy time.Duration) {
	return m.samples.Load(), time.Duration(m.busy.Load())
}

// SetThreads changes the number of threads. Those taken away hand back their packets at once.
func (m *Machine) SetThreads(threads int) {
	m.mu.Lock()
	m.threads = threads
	m.grant()
	queues := slices.Collect(maps.Keys(m.queues))
	m.mu.Unlock()
	for _, q := range queues {
		q.resize()
	}
}

func (m *Machine) add(q *Queue) (_ *share, threads int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.queues[q] = true
	if m.submitters[q.config.Submitter] == nil {
		m.submitters[q.config.Submitter] = &submitter{}
	}
	return &share{submitter: m.submitters[q.config.Submitter], priority: q.config.Priority}, m.threads
}

func (m *Machine) remove(q *Queue) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.queues, q)
}

// grant gives the free turns to those that have had the least.
func (m *Machine) grant() {
	for m.taken < max(m.threads, 1) && len(m.waiting) > 0 {
		owner := slices.MinFunc(m.waiting, func(a, b *turn) int {
			return cmp.Compare(a.share.submitter.used, b.share.submitter.used)
		}).share.submitter
		next := -1
		for i, t := range m.waiting {
			if t.share.submitter == owner && (next < 0 || t.share.before(m.waiting[next].share)) {
				next = i
			}
		}
		t := m.waiting[next]
		m.waiting = slices.Delete(m.waiting, next, next+1)
		m.level, owner.level = max(m.level, owner.used), max(owner.level, t.share.used)
		m.taken++
		t.held = true
		t.granted <- struct{}{}
	}
	m.contended.Store(len(m.waiting) > 0)
}

func (s *share) before(other *share) bool {
	return s.priority > other.priority || s.priority == other.priority && s.used < other.used
}
