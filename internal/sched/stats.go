package sched

import (
	"iter"
	"maps"
	"time"
)

// Stats describes a job so far.
type Stats struct {
	// Threads and Workers are those at work now, pools included.
	Threads, Workers int
	// Rate is the samples merged each second, on average since the start.
	Rate float64
	// Pools holds the largest pool that each relay has had.
	Pools map[string]int
	// Excluded lists the workers that were caught here or by a relay, and Replayed counts the samples of all replays.
	Excluded []string
	Replayed uint64
}

// Stats returns the figures up to now.
func (s *Scheduler) Stats(now time.Duration) Stats {
	m := &s.meter
	stats := Stats{
		Threads:  s.threads,
		Pools:    maps.Clone(m.pools),
		Excluded: s.caught(),
		Replayed: s.checks.replayed,
	}
	for _, w := range s.order {
		if w.Threads > 0 {
			stats.Workers += 1 + w.Pool
		}
	}
	if now > m.start {
		stats.Rate = m.total.samples / (now - m.start).Seconds()
	}
	return stats
}

// Spent says what became of some thread time.
type Spent struct {
	// Useful brought the Samples that were merged, and Duplicate those that did not count.
	Useful, Duplicate, Audit time.Duration
	Samples                  uint64
	// Spare says that the worker now has a thread with no packet, and Running how many packets it has then.
	Spare   bool
	Running int
}

// Spent returns what the last Report settled. A packet of N-out-of-M is settled when it ends.
func (s *Scheduler) Spent() Spent { return s.spent }

// Running yields each worker, and how many packets it is thought to be computing.
func (s *Scheduler) Running() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for _, w := range s.order {
			packets := len(w.running())
			if w.quiet {
				packets = 0
			}
			if !yield(w.ID, packets) {
				return
			}
		}
	}
}

// A meter adds up thread time, in nanoseconds.
type meter struct {
	start    time.Duration
	total    effort
	byWorker map[string]*effort
	pools    map[string]int
}

// effort is samples that were merged and the time that they took.
type effort struct{ samples, busy float64 }

func (m *meter) credit(id string, samples uint64, busy float64) {
	if m.byWorker[id] == nil {
		m.byWorker[id] = new(effort)
	}
	for _, e := range []*effort{m.byWorker[id], &m.total} {
		e.samples += float64(samples)
		e.busy += busy
	}
}

// discredit forgets the effort of a worker whose results were dropped.
func (m *meter) discredit(id string) {
	if e := m.byWorker[id]; e != nil {
		m.total = effort{m.total.samples - e.samples, m.total.busy - e.busy}
		delete(m.byWorker, id)
	}
}

func (m *meter) notePool(w Worker) {
	if w.Pool > m.pools[w.ID] {
		m.pools[w.ID] = w.Pool
	}
}
