package sched

import (
	"cmp"
	"math/bits"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
)

const (
	// packetTime is how long a packet takes, until packets shrink at the end of a job. A relay's
	// take longer, to leave room for those of its pool.
	packetTime      = 250 * time.Millisecond
	relayPacketTime = time.Second
	// batchTime is the longest that a packet is stretched to fill a runner's batch.
	batchTime = time.Second
	// Packets stop shrinking where the messages would cost more than a ragged finish.
	shrinkage = 128
	// reportTime is the least gap between reports that shrinking packets may leave a scheduler.
	reportTime = 200 * time.Microsecond

	// A reserve covers reserveTime and two round trips, with at most maxDepth packets a thread.
	reserveTime = 20 * time.Millisecond
	maxDepth    = 512

	// partTime is how long a part of a usual remote packet takes, and so how little an audit can replay.
	partTime = packetTime / 16
)

// offer puts a worker in line for whatever it lacks.
func (s *Scheduler) offer(w *worker) {
	if s.isIdle(w) {
		s.idle.push(w)
	}
	if s.isHungry(w) {
		s.hungry.push(w)
	}
}

func (s *Scheduler) isIdle(w *worker) bool { return w.available(s.now) && len(w.queue) < w.lanes() }

func (s *Scheduler) isHungry(w *worker) bool {
	n, lanes := len(w.queue), w.lanes()
	switch {
	case !w.available(s.now) || w.isFull():
		return false
	case n < s.depth(w)*lanes:
		return true
	}
	reserve := float64(w.held) * float64(n-lanes) / float64(n)
	return reserve*s.costOf(w)/float64(w.Threads) < float64(reserveTime+2*w.trip)
}

// depth is how many packets a worker holds for each that it is computing. A relay must hold all that
// its pool does, and more to hand out next.
func (s *Scheduler) depth(w *worker) int {
	depth := 2
	for below := w.Pool; below > 0; below /= max(s.config.FanIn, 2) {
		depth++
	}
	return depth
}

func (s *Scheduler) costOf(w *worker) float64 { return cmp.Or(w.cost, s.cost) }

// feed hands out free samples: first to idle threads, and then as reserves. Until a speed has been
// measured there is no telling how long a reserve would wait, so none is given.
func (s *Scheduler) feed() {
	if !s.hasFree() {
		return
	}
	share := float64(s.work.free.Len()) / (float64(s.config.Factor) * float64(max(s.threads, 1)))
	for len(s.idle.workers) > 0 && s.hasFree() {
		if w := s.idle.pop(); s.isIdle(w) {
			s.give(w, share)
		}
	}
	for len(s.hungry.workers) > 0 && s.hasFree() && s.cost > 0 {
		if w := s.hungry.pop(); s.isHungry(w) {
			s.give(w, share)
		}
	}
}

func (s *Scheduler) hasFree() bool {
	return len(s.work.free) > 0 && s.work.free[0].First < s.ceiling()
}

// ceiling is the lowest sample that fails or is said to. Nothing from there on is handed out.
func (s *Scheduler) ceiling() uint64 {
	ceiling := uint64(ledger.Limit)
	if s.work.failure != nil {
		ceiling = s.work.failure.Sample
	}
	if s.checks.auditor != nil {
		ceiling = min(ceiling, s.checks.auditor.Doubted())
	}
	return ceiling
}

// give assigns the lowest free samples. share is 1/(F×P) of all that are free.
func (s *Scheduler) give(w *worker, share float64) {
	r := s.work.free[0].Intersect(ledger.Range{End: s.ceiling()})
	if s.config.Rung != nil {
		r.End = min(r.End, s.config.Rung(r.First))
	}
	if s.config.Packets > 0 {
		r = r.Intersect(s.config.packetOf(r.First))
	} else {
		r.End = min(r.End, r.First+s.size(w, share))
	}
	p := s.shape(w, r)
	if s.config.Packets == 0 && p.End < s.work.free[0].End {
		// Ending on a whole grain spares this packet and the next a run of ever shorter parts.
		p.End &^= min(p.Grain, 1<<(bits.Len64(p.Len())-1)) - 1
	}
	s.work.free.Remove(p.Range)
	s.assign(w, p)
}

func usualTime(w *worker) time.Duration {
	if w.isRelay() {
		return relayPacketTime
	}
	return packetTime
}

// size is how many samples a worker's next packet should have.
func (s *Scheduler) size(w *worker, share float64) uint64 {
	width, cost := w.width(), s.costOf(w)
	size := share * width
	if cost > 0 {
		usual := usualTime(w)
		least := max(usual/shrinkage, w.trip/2, reportTime*time.Duration(len(s.order)))
		batch := min(float64(s.config.Batch), float64(batchTime)/cost)
		size = min(share*min(cmp.Or(s.cost, cost)/cost, 2), max(float64(usual)/cost, batch))
		size = max(size, float64(least)/cost) * width
	}
	// Fewer would save little time, except that it leaves some for the other threads.
	narrowest := min(float64(s.fullWidth(w, cost)), max(share*float64(s.config.Factor), 1))
	return uint64(min(max(size, narrowest*width), ledger.Limit))
}

// shape makes a packet of r, with parts as short as auditing needs and as long as speed does.
func (s *Scheduler) shape(w *worker, r ledger.Range) Packet {
	cost := s.costOf(w)
	grain := r.Len()
	if !w.Local {
		grain /= uint64(usualTime(w) / partTime)
	} else if cost == 0 {
		grain /= 2
	}
	if cost > 0 {
		grain = max(grain, uint64(min(float64(s.config.Batch), float64(longPart)/cost)))
	}
	grain = max(grain, s.fullWidth(w, cost))
	if s.relay != nil {
		r, grain = s.relay.fit(r, grain)
	}
	p := Packet{Range: r, Grain: 1 << (bits.Len64(grain) - 1)}
	p.Step = p.Grain
	if cost == 0 {
		p.Step = min(s.config.Width, p.Grain)
	}
	return p
}

// fullWidth is how many long samples should run side by side, which is twice as fast as Width of
// them. That must leave a remote worker enough parts for a replay of one to cost little.
func (s *Scheduler) fullWidth(w *worker, cost float64) uint64 {
	const vectors, auditableParts = 8, 128
	if cost == 0 || s.config.Width == 1 {
		return s.config.Width
	}
	width := min(vectors*s.config.Width, uint64(float64(batchTime)/cost))
	if !w.Local {
		width = min(width, s.config.Samples/auditableParts/uint64(len(s.order)))
	}
	return max(width, s.config.Width)
}

func (s *Scheduler) assign(w *worker, offer Packet) *packet {
	s.lastPacket++
	offer.ID = s.lastPacket
	p := &packet{Packet: offer, worker: w, rest: offer.Range, owed: true, sent: s.now, began: s.now, since: s.now}
	p.whole = s.quorum != nil && !s.quorum.chosen.Contains(p.Range) && p.Range == s.config.packetOf(p.First)
	if len(w.queue) == 0 {
		w.heard = max(w.heard, s.now) // it had no reason to speak until now
	}
	w.open[p.ID], w.queue = p, append(w.queue, p)
	w.held += p.Len()
	s.actions = append(s.actions, Assign{Worker: w.ID, Packet: offer})
	s.offer(w)
	return p
}
