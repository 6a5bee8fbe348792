package sched

import (
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
)

// A worker is what the scheduler knows of one that has joined.
type worker struct {
	Worker
	// open holds every packet that the worker may still report on. queue holds those that it is
	// computing or will compute, in that order, and held counts the samples left in them.
	open  map[uint64]*packet
	queue []*packet
	held  uint64

	cost float64       // nanoseconds a sample on one thread, or 0 until measured
	trip time.Duration // the quickest round trip seen, or 0

	heard       time.Duration
	quiet, gone bool
	pause       time.Duration // how long it was left alone when it last failed to deliver
	pausedUntil time.Duration
	waiting     [2]bool // whether it is in the idle and the hungry queue
	placed      int     // how many nodes are below it, counting those on their way

	doubt *audit.Replay // the latest that a wrong witness has led to

	// A relay is suspended from a conviction until it has traced the result that it is accused of.
	suspended bool
	accusedOf ledger.Range
	// forgetful says that it relayed before it last left, and cannot trace what it reported then.
	forgetful bool
}

func (w *worker) isRelay() bool { return w.Pool > 0 }
func (w *worker) below() int    { return max(w.placed, w.Pool) }

// lanes is how many packets the worker can compute at once. A relay takes up as many as give each
// of its threads a sample, which is one unless samples are few.
func (w *worker) lanes() int {
	if !w.isRelay() {
		return max(w.Threads, 1)
	}
	lanes, samples := 1, uint64(0)
	for _, p := range w.queue[:min(len(w.queue), maxDepth)] {
		if samples += p.rest.Len(); samples >= uint64(w.Threads) {
			break
		}
		lanes++
	}
	return lanes
}

// width is how many threads compute one packet.
func (w *worker) width() float64 {
	if w.isRelay() {
		return float64(max(w.Threads, 1))
	}
	return 1
}

func (w *worker) isFull() bool { return len(w.queue) >= maxDepth*w.lanes() }

func (w *worker) running() []*packet { return w.queue[:min(len(w.queue), w.lanes())] }

func (w *worker) available(now time.Duration) bool {
	return w.Threads > 0 && !w.gone && !w.quiet && !w.suspended && now >= w.pausedUntil
}

// leaveAlone gives no packets for a while to a worker that has not delivered, twice as long each time.
func (w *worker) leaveAlone(now, least time.Duration) {
	if now >= w.pausedUntil {
		w.pause = min(max(2*w.pause, least), longestPause)
		w.pausedUntil = now + w.pause
	}
}

// A packet is the scheduler's side of a Packet.
type packet struct {
	Packet
	worker *worker
	// rest runs from the last report to the end that the worker was last told.
	rest ledger.Range
	// owed is false once the scheduler has stopped counting on the packet. Its results still count.
	owed bool
	// copies is how many other workers were already stuck on these samples.
	copies int
	// When it was assigned, when a thread took it up, and when it was last heard of.
	sent, began, since time.Duration
	busy               time.Duration

	// A whole packet counts for nothing until it is finished, so its parts wait here. It is one of
	// N-out-of-M, or replays some of a check.
	whole bool
	parts []ledger.Part
	check *check
	// settled says that Spent has accounted for its time.
	settled bool
}

// due is what has to be computed elsewhere if the packet is lost.
func (p *packet) due() ledger.Range {
	if p.whole {
		return p.Range
	}
	return p.rest
}

// disown stops counting on a packet, and has its samples computed elsewhere.
func (s *Scheduler) disown(p *packet) {
	if !p.owed {
		return
	}
	p.owed = false
	if p.check != nil {
		s.checks.requeue(p.check, p.Range)
		return
	}
	if p.whole {
		s.quorum.lost++
	}
	s.work.release(p.due())
}

// cancel tells the worker to drop a packet.
func (s *Scheduler) cancel(p *packet) {
	s.disown(p)
	s.dequeue(p)
	s.actions = append(s.actions, Trim{Worker: p.worker.ID, Packet: p.ID})
}

// trim takes back a packet's samples from end onwards.
func (s *Scheduler) trim(p *packet, end uint64) {
	switch {
	case end >= p.rest.End:
	case end <= p.rest.First || p.whole:
		s.cancel(p)
	default:
		tail := ledger.Range{First: end, End: p.rest.End}
		p.rest.End = end
		p.worker.held -= tail.Len()
		if p.owed {
			s.work.release(tail)
		}
		s.actions = append(s.actions, Trim{Worker: p.worker.ID, Packet: p.ID, End: end})
	}
}

// dequeue notes that a packet will take no more of its worker's time.
func (s *Scheduler) dequeue(p *packet) {
	w := p.worker
	i, wereRunning := slices.Index(w.queue, p), len(w.running())
	if i < 0 {
		return
	}
	// Packets end near the front, so close the gap from there.
	copy(w.queue[1:], w.queue[:i])
	w.queue[0], w.queue = nil, w.queue[1:]
	w.held -= p.rest.Len()
	if p.check != nil && w.Local {
		s.checks.backlog -= p.Len()
	}
	p.rest.End = 0
	if running := w.running(); i < wereRunning {
		for _, next := range running[min(wereRunning-1, len(running)):] {
			next.began, next.since = s.now, s.now
		}
	}
	s.offer(w)
}

// A queue is workers waiting their turn, each at most once.
type queue struct {
	workers []*worker
	slot    int // its index in worker.waiting
}

func (q *queue) push(w *worker) {
	if !w.waiting[q.slot] {
		w.waiting[q.slot], q.workers = true, append(q.workers, w)
	}
}

func (q *queue) pop() *worker {
	w := q.workers[0]
	w.waiting[q.slot], q.workers = false, q.workers[1:]
	return w
}
