package sched

import (
	"maps"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

const (
	// ownBacklog is how much replaying may wait for the local worker before others are asked.
	ownBacklog = 100 * time.Millisecond
	// newcomerTime is how much of each of a newcomer's threads its extra checks may repeat.
	newcomerTime = 100 * time.Millisecond
	// A relay cannot tell how long the job will last, so it gets to know its pool sooner.
	probation      = 30 * time.Second
	relayProbation = 5 * time.Second
)

// A check is a replay in progress.
type check struct {
	*audit.Replay
	missing uint64 // samples that are yet to come back
	sum     *tally.Tally
	helpers []audit.Claim
}

// A piece is some of a check, waiting for a worker.
type piece struct {
	of *check
	ledger.Range
}

// checks is the scheduler's side of auditing: the auditor says what to replay and judges the
// outcome, and the scheduler finds the threads.
type checks struct {
	auditor *audit.Auditor // nil if audits are off
	waiting []piece
	// backlog is the samples in the local worker's replay packets.
	backlog  uint64
	replayed uint64
	excluded []string
	strikes  map[string]int // each relay's convictions
	// hearsay holds whom each relay says it has excluded.
	hearsay map[string][]string
	// adopted holds the samples that each checkpoint source brought, and nil for one that lied.
	adopted map[string]*ledger.Set
}

func newChecks(config Config, share float64) checks {
	c := checks{strikes: map[string]int{}, hearsay: map[string][]string{}, adopted: map[string]*ledger.Set{}}
	if config.Audit > 0 {
		c.auditor = audit.New(share, config.Secret)
	}
	if c.auditor != nil && config.Agree != nil {
		c.auditor.Agree = config.Agree
	}
	return c
}

// StopChecking takes every worker's word from now on, because the local one cannot replay.
func (s *Scheduler) StopChecking() {
	for _, w := range s.order {
		for _, id := range slices.Sorted(maps.Keys(w.open)) {
			if p := w.open[id]; p.check != nil {
				s.cancel(p)
				delete(w.open, id)
			}
		}
	}
	s.checks.auditor, s.checks.waiting = nil, nil
}

func (c *checks) settled() bool { return c.auditor == nil || c.auditor.Settled() }

func (c *checks) requeue(of *check, r ledger.Range) { c.waiting = append(c.waiting, piece{of, r}) }

// audit shows the auditor a remote worker's part.
func (s *Scheduler) audit(w *worker, part ledger.Part) {
	if s.checks.auditor == nil {
		return
	}
	// A relay gets to know its own pool, so it is allowed for as one node.
	outlook := audit.Outlook{Endless: s.relay != nil, Age: s.now, Probation: relayProbation, Allowance: s.allowance(w.Threads) / float64(1+w.Pool)}
	if s.relay == nil {
		size := s.config.Samples
		if s.quorum == nil {
			size = s.work.asked
		}
		outlook.Done, outlook.Probation = float64(s.work.book.Samples())/float64(size), probation
	}
	s.checks.auditor.Observe(audit.Claim{Part: part, Author: w.ID}, outlook)
}

// checkWitness has the local worker replay a report that seems to come from the wrong random numbers.
// One such replay of a worker at a time is enough.
func (s *Scheduler) checkWitness(w *worker, report Report) {
	if w.Local || s.checks.auditor == nil || w.doubt != nil && !w.doubt.Settled() {
		return
	}
	if report.Witness != s.witness(report.Parts) {
		w.doubt = s.checks.auditor.Demand(audit.Claim{Part: report.Parts[s.checks.auditor.Pick(len(report.Parts))], Author: w.ID})
	}
}

// witness is what the Witness of a report with these parts should be.
func (s *Scheduler) witness(parts []ledger.Part) (witness uint64) {
	if s.config.Witness != nil {
		for _, part := range parts {
			witness ^= s.config.Witness(part.Range)
		}
	}
	return witness
}

// allowance is how many samples may be replayed to get to know so many threads. The local speed is
// used where it is known, because no worker can misstate it.
func (s *Scheduler) allowance(threads int) float64 {
	cost := s.cost
	if s.local != nil {
		cost = s.costOf(s.local)
	}
	if cost == 0 {
		return 0
	}
	return float64(newcomerTime) * float64(threads) / cost
}

// assignReplays queues replays on workers at once, ahead of any samples that are still free.
func (s *Scheduler) assignReplays() {
	if s.checks.auditor == nil {
		return
	}
	if s.relay == nil && s.computed() {
		s.checks.auditor.Finish()
	}
	for _, replay := range s.checks.auditor.Take() {
		s.checks.requeue(&check{Replay: replay, missing: replay.Len()}, replay.Range)
	}
	for len(s.checks.waiting) > 0 && s.local != nil {
		next := &s.checks.waiting[0]
		if !next.of.Settled() {
			w := s.helper(next.of)
			if w == nil {
				return
			}
			next.First = s.assignReplay(w, *next)
		}
		if next.of.Settled() || next.Empty() {
			s.checks.waiting = s.checks.waiting[1:]
		}
	}
}

// helper picks who replays the next piece of a check, or nil if it has to wait.
func (s *Scheduler) helper(c *check) *worker {
	local := s.local
	backlog := float64(s.checks.backlog) * s.costOf(local) / float64(local.lanes())
	if s.costOf(local) == 0 && s.checks.backlog > 0 {
		return nil
	}
	if backlog < float64(ownBacklog) && s.now >= local.pausedUntil && !local.isFull() {
		return local
	}
	for tries := 0; tries < 8 && !c.Own; tries++ {
		w := s.order[s.checks.auditor.Pick(len(s.order))]
		if !w.Local && w.ID != c.Author && s.hasRoom(w) {
			return w
		}
	}
	return nil
}

// hasRoom reports whether a replay would wait behind little more than the worker's reserve.
func (s *Scheduler) hasRoom(w *worker) bool {
	if !w.available(s.now) || w.isFull() {
		return false
	}
	wait := float64(w.held) * s.costOf(w) / float64(w.Threads)
	return len(w.queue) <= 2*w.lanes() || wait < float64(time.Duration(s.depth(w)+1)*usualTime(w))
}

// assignReplay gives a worker the beginning of a piece, and returns where the rest begins. To the
// worker it is a packet like any other.
func (s *Scheduler) assignReplay(w *worker, next piece) uint64 {
	size := s.config.Batch
	if s.costOf(w) > 0 {
		size = s.size(w, ledger.Limit)
	}
	span := next.LeadingSpan(size)
	p := s.assign(w, Packet{Range: span, Grain: span.Len(), Step: span.Len()})
	p.whole, p.check = true, next.of
	if w.Local {
		s.checks.backlog += span.Len()
	}
	return span.End
}

// replayed takes in a finished replay packet.
func (s *Scheduler) replayed(p *packet) {
	c := p.check
	s.checks.replayed += p.Len()
	var sum *tally.Tally
	for _, part := range p.parts {
		sum = merge(sum, part.Tally)
	}
	if !p.worker.Local {
		c.helpers = append(c.helpers, audit.Claim{Part: ledger.Part{Range: p.Range, Tally: sum}, Author: p.worker.ID})
	}
	c.sum = merge(c.sum, sum)
	if c.missing -= p.Len(); c.missing == 0 {
		s.judge(c, c.sum, c.helpers)
	}
}

// merge returns nil for tallies of different shapes, which then matches no claim.
func merge(a, b *tally.Tally) *tally.Tally {
	sum, _ := tally.Merge(a, b)
	return sum
}

// reportFailure believes the local worker, and has it try what any other says.
func (s *Scheduler) reportFailure(p *packet, f *Failure) {
	w, auditor := p.worker, s.checks.auditor
	wanted := s.work.wanted.Contains(ledger.Range{First: f.Sample, End: f.Sample + 1})
	if wanted && s.quorum != nil {
		// A packet that fails has ended too. Passing over it would hide the failure.
		s.choose(s.config.packetOf(f.Sample))
	}
	switch {
	case !wanted && s.relay == nil:
	case w.Local || auditor == nil:
		s.fail(f)
	case f.Sample < s.ceiling():
		auditor.Doubt(w.ID, f.Sample)
	}
	if p.check == nil || p.check.Settled() {
		return
	}
	p.owed = false
	if w.Local {
		s.judge(p.check, nil, nil)
	} else {
		s.judge(p.check, nil, []audit.Claim{{Author: w.ID}})
	}
}

func (s *Scheduler) judge(c *check, result *tally.Tally, helpers []audit.Claim) {
	if s.checks.auditor.Judge(c.Replay, result, helpers) {
		s.convict(c.Author, c.Range)
	}
}
