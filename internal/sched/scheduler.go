package sched

import (
	"cmp"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
)

const (
	defaultFactor = 4
	defaultFanIn  = 64
	// maxLanes is the most threads that one remote machine is believed to have. Each gets packets of its own.
	maxLanes = 2048

	// How long a worker is first left alone, after it hands a packet back or is overtaken.
	refusalPause   = 250 * time.Millisecond
	overtakenPause = 2 * time.Second
	longestPause   = 8 * time.Second
)

// A Scheduler hands out samples until all that is wanted has been merged.
//
// Each wanted sample is at all times done, free, or owed by a packet.
type Scheduler struct {
	config Config
	now    time.Duration
	work   work
	quorum *quorum // nil unless the job is N-out-of-M
	checks checks
	relay  *Relay // nil in a lead

	workers map[string]*worker
	order   []*worker // as they joined, so that map order never decides anything
	local   *worker
	threads int
	// idle workers have a thread with no packet; hungry ones have too little in reserve.
	idle, hungry queue
	// cost is the typical time of one sample on one thread, in nanoseconds, or 0 until measured.
	cost float64

	lastPacket uint64
	swept      time.Duration
	meter      meter
	spent      Spent
	actions    []Action
}

// New returns a scheduler that records results in book, which it then owns. The config must be valid.
func New(config Config, book *ledger.Ledger, now time.Duration) *Scheduler {
	config.Factor = cmp.Or(config.Factor, defaultFactor)
	config.FanIn = cmp.Or(config.FanIn, defaultFanIn)
	config.Width = max(config.Width, 1)
	config.Batch = max(config.Batch, config.Width)
	s := &Scheduler{
		config:  config,
		now:     now,
		work:    work{book: book, dropped: config.Dropped},
		checks:  newChecks(config, config.Audit),
		workers: map[string]*worker{},
		hungry:  queue{slot: 1},
		swept:   now,
		meter:   meter{start: now, byWorker: map[string]*effort{}, pools: map[string]int{}},
	}
	if config.MaxPackets > config.Packets {
		s.startQuorum()
	}
	return s
}

// Want asks for the samples of r, unless the ledger has them. The lowest are handed out first.
func (s *Scheduler) Want(r ledger.Range) {
	s.work.asked += r.Len() - s.work.wanted.Inside(r).Len()
	s.work.wanted.Add(r)
	s.work.release(r)
}

// withdraw stops wanting some samples, and stops the packets that are computing them.
func (s *Scheduler) withdraw(unwanted ledger.Set) {
	for _, r := range unwanted {
		s.work.wanted.Remove(r)
		s.work.free.Remove(r)
	}
	for _, w := range s.order {
		for _, p := range slices.Clone(w.queue) {
			if inside := unwanted.Inside(p.rest); p.check == nil && len(inside) > 0 {
				s.trim(p, inside[0].First)
			}
		}
	}
}

// Join adds a worker, or updates one that has joined. An excluded worker stays out.
func (s *Scheduler) Join(now time.Duration, info Worker) {
	s.now = now
	if slices.Contains(s.checks.excluded, info.ID) {
		return
	}
	info.Threads = min(max(info.Threads, 0), MaxThreads)
	info.Pool = min(max(info.Pool, 0), MaxThreads)
	if !info.Local && info.Pool == 0 {
		info.Threads = min(info.Threads, maxLanes)
	}
	w := s.workers[info.ID]
	if w == nil {
		w = &worker{open: map[uint64]*packet{}, heard: now, pausedUntil: now, forgetful: s.meter.pools[info.ID] > 0}
		s.workers[info.ID], s.order = w, append(s.order, w)
	}
	if info.Pool > 0 && !w.isRelay() {
		// What it took as a plain worker will not reach its pool.
		for _, p := range slices.Clone(w.queue) {
			if !p.whole {
				s.trim(p, p.cutAfter(0))
			}
		}
	}
	s.threads += info.Threads - w.Threads
	w.Worker = info
	if info.Local {
		s.local = w
	}
	s.meter.notePool(info)
	s.offer(w)
}

// Leave removes a worker. What it reported stays, and the rest of its packets go to others.
func (s *Scheduler) Leave(now time.Duration, id string) {
	s.now = now
	w := s.workers[id]
	if w == nil {
		return
	}
	for _, p := range w.queue {
		s.disown(p)
	}
	w.gone = true
	delete(s.workers, id)
	s.order = slices.DeleteFunc(s.order, func(other *worker) bool { return other == w })
	s.threads -= w.Threads
	if s.local == w {
		s.local = nil
	}
}

// Alive notes a message from a worker that carried no report.
func (s *Scheduler) Alive(now time.Duration, id string) {
	s.now = now
	if w := s.workers[id]; w != nil {
		w.heard, w.quiet = now, false
		s.offer(w)
	}
}

// Computes reports whether a worker may still report on a sample, other than as a replay.
func (s *Scheduler) Computes(id string, sample uint64) bool {
	if w := s.workers[id]; w != nil {
		for _, p := range w.open {
			if p.check == nil && p.First <= sample && sample < p.End {
				return true
			}
		}
	}
	return false
}

// Actions hands out what it can and returns all that the driver has to do, in order. The slice is
// valid until the scheduler is next called.
func (s *Scheduler) Actions(now time.Duration) []Action {
	s.now = now
	s.assignReplays()
	s.feed()
	actions := s.actions
	s.actions = s.actions[:0]
	return actions
}

// Done reports whether every wanted sample is merged and checked, or every one below a Failure.
// Ask after Actions.
func (s *Scheduler) Done() bool { return s.computed() && s.checks.settled() }

func (s *Scheduler) computed() bool {
	if s.quorum != nil && s.work.failure == nil && s.quorum.missing > 0 {
		return false
	}
	return s.work.complete()
}

// Failure returns the lowest sample known to fail, or nil. Once Done, no lower one exists.
func (s *Scheduler) Failure() *Failure { return s.work.failure }

// Overlook forgets the Failure. The samples from it on stay unwanted until they are asked for again.
func (s *Scheduler) Overlook() { s.work.failure = nil }

// fail records a failure that is beyond doubt. Only samples below it still matter.
func (s *Scheduler) fail(f *Failure) {
	if s.work.failure != nil && s.work.failure.Sample <= f.Sample {
		return
	}
	s.work.failure = f
	s.withdraw(ledger.Set{{First: f.Sample, End: ledger.Limit}})
}

// Place says where a new remote worker should go, so that the scheduler's load stays bounded: "" to
// join here, or the ID of the worker that should relay for it. Pools fill evenly, and each relay
// does the same in turn, so a large mesh becomes a balanced tree.
func (s *Scheduler) Place(now time.Duration) (via string) {
	s.now = now
	var best *worker
	remote := 0
	for _, w := range s.order {
		if w.Local {
			continue
		}
		remote++
		if w.CanRelay && !w.quiet && (best == nil || w.below() < best.below()) {
			best = w
		}
	}
	if remote < s.config.FanIn || best == nil {
		return ""
	}
	best.placed = best.below() + 1
	return best.ID
}
