package sched

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
)

const (
	// smoothing is the weight of the newest measure of speed.
	smoothing = 0.3
	// leastCost, in nanoseconds, is below any real sample's.
	leastCost = 0.01
	// longestTrip keeps a worker that answers slowly on purpose from being waited for.
	longestTrip = time.Second
)

// Report merges a worker's results. Late and repeated ones are welcome, and count once. An error
// means that no honest worker could have sent the report; it was ignored, and the worker should go.
func (s *Scheduler) Report(now time.Duration, id string, report Report) error {
	s.Alive(now, id)
	s.spent = Spent{}
	w := s.workers[id]
	if w == nil || w.open[report.Packet] == nil {
		return nil
	}
	p := w.open[report.Packet]
	if n := len(report.Parts); n > 0 && report.Parts[n-1].End <= p.rest.First {
		report.Parts = nil // a repeat
	}
	if err := s.vet(p, report); err != nil {
		return fmt.Errorf("packet %d: %w", p.ID, err)
	}
	if len(report.Parts) > 0 {
		s.checkWitness(w, report)
		s.advance(p, report)
	}
	if report.Failure != nil {
		s.reportFailure(p, report.Failure)
	}
	switch {
	case w.gone: // convicted by its own report
	case report.Last || report.Failure != nil:
		s.close(p, report.Failure == nil)
	case p.rest.Empty():
		s.dequeue(p)
	case s.config.Packets == 0 && !p.whole && p.rest.Len()/2 > s.size(w, ledger.Limit):
		s.trim(p, p.cutAfter(s.size(w, ledger.Limit)))
	}
	s.spent.Spare, s.spent.Running = len(w.queue) < max(w.Threads, 1) && !w.isRelay(), len(w.queue)
	return nil
}

// vet checks that the parts carry on where the packet stood and stay within what was asked.
func (s *Scheduler) vet(p *packet, report Report) error {
	if len(report.Parts) > MaxParts {
		return fmt.Errorf("a report has %d parts, and the limit is %d", len(report.Parts), MaxParts)
	}
	next, outputs := p.rest.First, cmp.Or(s.config.Outputs, s.work.book.Outputs())
	for _, part := range report.Parts {
		if err := part.Check(outputs); err != nil {
			return err
		}
		if part.First != next || part.End > p.End || part.Len() > p.Grain {
			return fmt.Errorf("samples %v were not asked for next", part.Range)
		}
		next, outputs = part.End, part.Tally.Outputs()
	}
	if f := report.Failure; f != nil && (f.Sample < next || f.Sample >= p.End) {
		return fmt.Errorf("sample %d, said to fail, was not asked for", f.Sample)
	}
	return nil
}

// advance moves a packet past the parts of a report.
func (s *Scheduler) advance(p *packet, report Report) {
	w := p.worker
	done := ledger.Range{First: p.rest.First, End: report.Parts[len(report.Parts)-1].End}
	busy := max(report.Busy, 0)
	w.held -= done.Intersect(p.rest).Len()
	p.rest.First, p.since = done.End, s.now
	p.busy += busy
	s.measure(p, done.Len(), busy)

	switch {
	case p.check != nil:
		s.spent.Audit = busy
	case !p.whole:
		s.spent.Duplicate = busy
	case done.End == p.End || report.Last:
		s.spent.Duplicate, p.settled = p.busy, true
	}
	if !p.whole {
		s.record(w, report.Parts, busy)
		return
	}
	p.parts = append(p.parts, report.Parts...)
	switch {
	case done.End < p.End:
	case p.check == nil:
		s.countPacket(p)
	case p.owed:
		p.owed = false
		s.replayed(p)
	}
}

func (s *Scheduler) measure(p *packet, samples uint64, busy time.Duration) {
	w := p.worker
	elapsed := s.now - p.sent
	cost := max(min(float64(busy), float64(elapsed+time.Millisecond)*w.width())/float64(samples), leastCost)
	w.cost += smoothing * (cost - w.cost)
	if w.trip == 0 {
		w.cost, w.trip = cost, longestTrip
	}
	w.trip = min(w.trip, max(elapsed-time.Duration(float64(p.busy)/w.width()), 1))
	// A worker that only replays says nothing about the speed of those that compute.
	if w.Threads > 0 {
		s.cost = cmp.Or(s.cost, cost)
		s.cost += smoothing * (cost - s.cost)
	}
}

// record merges a worker's parts, which took it busy.
func (s *Scheduler) record(w *worker, parts []ledger.Part, busy time.Duration) {
	samples := parts[len(parts)-1].End - parts[0].First
	for _, part := range parts {
		added := s.work.record(part.By(w.ID))
		if added == 0 {
			continue
		}
		useful := float64(busy) * float64(added) / float64(samples)
		s.meter.credit(w.ID, added, useful)
		s.spent.Samples += added
		s.spent.Useful += time.Duration(useful)
		s.spent.Duplicate -= time.Duration(useful)
		if !w.Local {
			s.audit(w, part)
		}
	}
}

// close forgets a packet that its worker has dropped.
func (s *Scheduler) close(p *packet, voluntary bool) {
	w := p.worker
	switch {
	case p.rest.Empty() && p.busy > 0 && s.now >= w.pausedUntil:
		w.pause = 0
	case !p.rest.Empty() && voluntary:
		w.leaveAlone(s.now, refusalPause)
	}
	if p.whole && p.check == nil && !p.settled {
		s.spent.Duplicate = p.busy
	}
	s.disown(p)
	s.dequeue(p)
	delete(w.open, p.ID)
}

// timeFor is how many nanoseconds a worker should take over r.
func (s *Scheduler) timeFor(w *worker, r ledger.Range) float64 {
	return math.Ceil(float64(r.Len())/w.width()) * s.costOf(w)
}

// cutAfter returns a place to end the packet that leaves it about n samples, and at least the part
// that it is computing.
func (p *packet) cutAfter(n uint64) uint64 {
	step := p.Step
	if p.rest.First > p.First {
		step = min(p.Grain, max(step, p.rest.First-p.First))
	}
	end := p.rest.LeadingSpan(step).End
	if n > 0 {
		// Round to a grain, or to less where the grain was chosen before the speed was known.
		unit := ledger.All.LeadingSpan(min(p.Grain, n)).Len()
		end = max(end, (p.rest.First+min(n, p.rest.Len()))&^(unit-1))
	}
	return end
}
