package sched

import (
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
)

// relayFactor is a relay's F. It is lower than a lead's because a relay never holds much work.
const relayFactor = 2

// A Relay is a worker that leads the packets it takes in a pool of its own, and reports merged parts.
type Relay struct {
	*Scheduler
	taken []*taken
	// reported is the effort that reports have so far accounted for.
	reported effort
	// history holds what the pool computed after it has been reported, to trace a wrong result.
	history *ledger.Ledger
	reports []Report
	account Account
	// tracing holds the replays that answer a conviction, and is nil when there is none to answer.
	tracing   []*audit.Replay
	accused   ledger.Range
	retracted ledger.Set
}

// taken is a packet from above.
type taken struct {
	Packet
	rest     ledger.Range
	reported time.Duration
}

// NewRelay returns a relay with no workers. Of the config it uses what describes the model and
// itself; how the job is cut into packets is the lead's business.
func NewRelay(config Config, now time.Duration) *Relay {
	config.Factor = relayFactor
	config.Packets, config.MaxPackets = 0, 0
	r := &Relay{Scheduler: New(config, ledger.NewUnbounded(), now), history: ledger.New()}
	r.relay = r
	// The lead's coin already covers the pool's samples. A relay checks newcomers and outliers.
	r.checks = newChecks(config, 0)
	return r
}

// Capacity is what the relay offers to the node above it.
func (r *Relay) Capacity() (threads, pool int) {
	for _, w := range r.order {
		if !w.Local {
			pool += 1 + w.Pool
		}
	}
	return min(r.threads, MaxThreads), min(pool, MaxThreads)
}

// Take accepts a packet from above.
func (r *Relay) Take(p Packet) {
	p.Range, p.Grain = p.Intersect(ledger.All), max(p.Grain, 1)
	r.taken = append(r.taken, &taken{Packet: p, rest: p.Range, reported: r.now})
	r.Want(p.Range)
}

// Trim carries out the action of that name from above.
func (r *Relay) Trim(packet, end uint64) {
	for _, t := range r.taken {
		if t.ID == packet && end < t.rest.End {
			tail := ledger.Range{First: max(end, t.rest.First), End: t.rest.End}
			t.rest.End = end
			r.retire(tail)
		}
	}
}

// fit shortens a packet for the pool, and its grain, so that its parts suit the packets from above.
func (r *Relay) fit(offer ledger.Range, grain uint64) (ledger.Range, uint64) {
	for _, t := range r.taken {
		switch {
		case !t.rest.Overlaps(offer):
		case t.rest.First > offer.First:
			offer.End = t.rest.First
		default:
			offer.End, grain = min(offer.End, t.rest.End), min(grain, t.Grain)
		}
	}
	return offer, grain
}

// Reports returns what to send above. Call it before Actions, since it may free or cancel work.
// The slice is valid until the next call.
func (r *Relay) Reports(now time.Duration) []Report {
	r.now, r.reports = now, r.reports[:0]
	var sent ledger.Set
	r.taken = slices.DeleteFunc(r.taken, func(t *taken) bool {
		before := t.rest
		last := r.report(t)
		if !last {
			before.End = t.rest.First
		}
		sent.Add(before)
		return last
	})
	for _, done := range sent {
		r.retire(done)
	}
	return r.reports
}

// report sends the finished beginning of a packet, if it is time to, and says if that was the last.
func (r *Relay) report(t *taken) (last bool) {
	rest := t.rest
	var failure *Failure
	if f := r.work.failure; f != nil && f.Sample < rest.End {
		rest.End = f.Sample
		if f.Sample >= rest.First {
			failure = f
		}
	}
	due := r.now-t.reported >= packetTime
	if !due && !r.work.book.Covers(rest) {
		return false
	}
	ready := r.cleared(rest)
	if !due && ready != rest {
		return false
	}
	for {
		report := Report{Packet: t.ID}
		for !report.full() && rest.First < ready.End {
			part, ok := r.merged(rest.Intersect(ready), t.Grain)
			if !ok {
				break
			}
			r.remember(part.Range)
			report.Parts, rest.First = append(report.Parts, part), part.End
		}
		report.Busy, report.Witness = r.spend(rest.First-t.rest.First), r.witness(report.Parts)
		t.rest.First, t.reported = rest.First, r.now
		if rest.Empty() {
			report.Last, report.Failure = true, failure
		}
		if report.Last || len(report.Parts) > 0 {
			r.reports = append(r.reports, report)
		}
		if report.Last || !report.full() {
			return report.Last
		}
	}
}

// merged returns the longest finished part with which rest begins.
func (r *Relay) merged(rest ledger.Range, grain uint64) (ledger.Part, bool) {
	book := r.work.book
	span := rest.LeadingSpan(grain)
	for !book.Covers(span) {
		if span.Len() == 1 {
			return ledger.Part{}, false
		}
		span.End -= span.Len() / 2
	}
	sum := book.Sum(span)
	if sum == nil {
		// One leaf reaches beyond the span: the packet was trimmed, or overlaps an earlier one.
		r.work.redo(book.Remove(span, everyLeaf))
		return ledger.Part{}, false
	}
	return ledger.Part{Range: span, Tally: sum}, true
}

func everyLeaf(ledger.Leaf) bool { return true }

// spend returns the thread time of samples that are being reported, at the average of those that
// have been merged and not yet reported.
func (r *Relay) spend(samples uint64) time.Duration {
	total := r.meter.total
	n, unreported := float64(samples), total.samples-r.reported.samples
	busy := n * r.cost
	if n <= unreported && n > 0 {
		busy = max(total.busy-r.reported.busy, 0) * n / unreported
		r.reported = effort{r.reported.samples + n, r.reported.busy + busy}
	}
	return time.Duration(busy)
}

// retire forgets samples that have been reported or taken back, unless another packet needs them.
func (r *Relay) retire(done ledger.Range) {
	var unwanted ledger.Set
	unwanted.Add(done)
	for _, t := range r.taken {
		unwanted.Remove(t.rest)
	}
	if r.work.book.Covers(done) {
		// Nothing is owed, so spare the search. The next sweep stops any copy that is still running.
		for _, span := range unwanted {
			r.work.wanted.Remove(span)
		}
	} else {
		r.withdraw(unwanted)
	}
	for _, span := range unwanted {
		r.work.redo(r.work.book.Remove(span, everyLeaf))
	}
}
