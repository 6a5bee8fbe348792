package sched

import (
	"cmp"
	"slices"
	"time"
)

const (
	// A worker is quiet after so long without a message, beyond its round trip. Its packets then go
	// to others, sooner if anyone is waiting for them.
	quietAfter        = 1500 * time.Millisecond
	quietAfterStarved = 5 * Pulse / 2

	sweepEvery        = 100 * time.Millisecond
	sweepEveryStarved = 20 * time.Millisecond

	// worthMoving is the least gain, beyond a round trip, for which work changes hands.
	worthMoving = 25 * time.Millisecond
	// unmeasuredTime is the guess at how long a packet takes before any speed is known.
	unmeasuredTime = time.Second
	maxCopies      = 30
)

// Wake is when the driver should next call Tick.
func (s *Scheduler) Wake() time.Duration {
	if s.starved() {
		return s.swept + sweepEveryStarved
	}
	return s.swept + sweepEvery
}

// starved reports whether a thread may be waiting for work when none is free.
func (s *Scheduler) starved() bool { return len(s.idle.workers) > 0 && !s.hasFree() }

// Tick lets time pass. It is the only call whose cost grows with the number of workers, and it does
// nothing before Wake.
func (s *Scheduler) Tick(now time.Duration) {
	s.now = now
	if now < s.Wake() {
		return
	}
	// If this node was asleep, the silence was its own.
	slept := now-s.swept > sweepEvery+Pulse
	patience := quietAfter
	if s.starved() || s.relay != nil {
		patience = quietAfterStarved
	}
	s.swept = now
	for _, w := range s.order {
		if slept {
			w.heard = now
		}
		if !w.Local && !w.quiet && len(w.queue) > 0 && now-w.heard > patience+w.trip {
			s.giveUpOn(w)
		}
		for _, p := range slices.Clone(w.running()) {
			if !s.isMoot(p) {
				continue
			}
			// One that is alive but starved of processor time would otherwise be raced again at once.
			if !w.Local && !w.quiet && !w.isRelay() && p.busy == 0 && s.wasOvertaken(p) {
				w.leaveAlone(now, overtakenPause)
			}
			s.cancel(p)
		}
		s.offer(w)
	}
	if s.quorum != nil {
		s.offerPackets()
	}
	if !s.hasFree() {
		s.rebalance()
	}
}

// isMoot reports whether a packet's result is no longer needed.
func (s *Scheduler) isMoot(p *packet) bool {
	if p.check != nil {
		return p.check.Settled()
	}
	return s.work.book.Covers(p.due()) || len(s.work.wanted.Inside(p.due())) == 0
}

// wasOvertaken reports whether others did the packet's samples because it took too long.
func (s *Scheduler) wasOvertaken(p *packet) bool {
	return !p.owed && float64(s.now-p.since-p.worker.trip-worthMoving) > 2*s.forecast(p)
}

// giveUpOn hands a quiet worker's packets to others. It keeps those that it has begun: if it was
// only cut off, it may yet finish them first.
func (s *Scheduler) giveUpOn(w *worker) {
	w.quiet = true
	for i, p := range slices.Clone(w.queue) {
		if i < w.lanes() && p.check == nil {
			s.disown(p)
		} else {
			s.cancel(p)
		}
	}
}

// A straggler is a packet and a forecast for it.
type straggler struct {
	*packet
	left    float64 // nanoseconds until it is finished
	running bool
	overdue bool
}

// rebalance has idle threads take over from the packets that will finish last.
func (s *Scheduler) rebalance() {
	var takers []*worker
	for _, w := range s.order {
		if s.isIdle(w) {
			takers = append(takers, w)
		}
	}
	if len(takers) == 0 {
		return
	}
	slices.SortStableFunc(takers, func(a, b *worker) int {
		return cmp.Compare(s.costOf(a)/a.width(), s.costOf(b)/b.width())
	})
	spare := float64(takers[0].lanes() - len(takers[0].queue))
	for _, slow := range s.stragglers() {
		taker := takers[0]
		if taker == slow.worker && !slow.running {
			continue
		}
		if taker == slow.worker && len(takers) > 1 {
			taker = takers[1]
		}
		moved := cmp.Or(s.timeFor(taker, slow.due()), float64(unmeasuredTime))
		if !s.takeOver(slow, taker) {
			continue
		}
		// A thread is taken once it has enough to last until the next sweep.
		if spare -= min(moved/float64(sweepEveryStarved), 1); spare <= 0 {
			if takers = takers[1:]; len(takers) == 0 {
				return
			}
			spare = float64(takers[0].lanes() - len(takers[0].queue))
		}
	}
}

// stragglers returns the owed packets, latest first. One that is overdue is expected to need as
// long again as it is late.
func (s *Scheduler) stragglers() []straggler {
	var all []straggler
	for _, w := range s.order {
		lanes := w.lanes()
		finish := make([]float64, len(w.queue))
		for i, p := range w.queue {
			slow := straggler{packet: p, left: s.forecast(p), running: i < lanes}
			if slow.running {
				slow.left -= float64(max(s.now-p.since-w.trip, 0))
				slow.overdue = slow.left < 0
				slow.left = max(slow.left, -slow.left)
			} else {
				slow.left += finish[i-lanes]
			}
			finish[i] = slow.left
			if p.owed && slow.left > float64(worthMoving) {
				all = append(all, slow)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b straggler) int { return cmp.Compare(b.left, a.left) })
	return all
}

// forecast is how many nanoseconds a packet should need after its last report. If it has come on
// more slowly than its worker's speed suggests, the worker has other things to do.
func (s *Scheduler) forecast(p *packet) float64 {
	forecast := s.timeFor(p.worker, p.rest)
	if done := p.rest.First - p.First; done > 0 && float64(done) >= p.worker.width() {
		forecast = max(forecast, float64(p.since-p.began-p.worker.trip)*float64(p.rest.Len())/float64(done))
	}
	return forecast
}

// takeOver moves all or part of a packet towards an idle worker, if that should end the job sooner.
// Samples that are freed go to the idle in the next Actions.
func (s *Scheduler) takeOver(slow straggler, taker *worker) bool {
	p, w := slow.packet, slow.worker
	delay := float64(worthMoving + taker.trip)
	alone := s.timeFor(taker, p.due())
	if !slow.running {
		if slow.left <= alone+delay {
			return false
		}
		s.cancel(p)
		return true
	}

	if !p.whole && slow.left > 2*delay {
		// Leave the worker what it has probably done, and its fair part of the remainder.
		keep := 0.0
		if own := s.forecast(p); !slow.overdue {
			undone := slow.left / own
			keep = (1 - undone + undone*(alone+delay)/(alone+delay+own)) * float64(p.rest.Len())
		}
		if end := p.cutAfter(uint64(keep)); end < p.rest.End {
			s.trim(p, end)
			return true
		}
	}

	// What is left cannot be split, so race for it. The sample itself may be what is slow, so each
	// further copy waits twice as long.
	if s.cost == 0 {
		alone = float64(unmeasuredTime)
	}
	if taker == w || slow.left <= 2*(alone+delay)*float64(int(1)<<p.copies) {
		return false
	}
	if p.check != nil {
		if !w.Local {
			s.cancel(p)
		}
		return !w.Local
	}
	p.owed = false
	s.assign(taker, Packet{Range: p.due(), Grain: p.Grain, Step: p.Step}).copies = min(p.copies+1, maxCopies)
	return true
}
