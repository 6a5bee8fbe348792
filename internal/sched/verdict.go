package sched

import (
	"maps"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
)

const (
	// spareStrikes is how many convictions a relay survives beyond one for each member of its pool.
	spareStrikes = 2
	// maxHearsay is the most members that one relay may name as caught.
	maxHearsay = 256
)

// convict drops all the work of an author whose result for r was wrong.
func (s *Scheduler) convict(author string, r ledger.Range) {
	if s.rejectCheckpoint(author, r) {
		return
	}
	s.dropWork(author)
	w, pool := s.workers[author], s.meter.pools[author]
	switch s.checks.strikes[author]++; {
	case pool == 0:
		s.exclude(Convict{Worker: author, Range: r})
	case s.checks.strikes[author] > pool+spareStrikes:
		s.exclude(Convict{Worker: author, Range: r, Relay: true})
	case w != nil && !w.forgetful:
		s.suspend(w, r)
	}
}

func (s *Scheduler) dropWork(author string) {
	s.checks.auditor.Convict(author)
	s.meter.discredit(author)
	s.work.redo(s.work.book.RemoveAuthor(author))
	if s.relay != nil {
		s.relay.retract(s.relay.history.RemoveAuthor(author))
	}
}

// Exclude removes a worker and all its results, because it answers for one that was convicted.
func (s *Scheduler) Exclude(now time.Duration, id string) {
	s.now = now
	s.dropWork(id)
	s.shutOut(id)
}

// shutOut reports whether the worker was not excluded already.
func (s *Scheduler) shutOut(id string) bool {
	if slices.Contains(s.checks.excluded, id) {
		return false
	}
	s.Leave(s.now, id)
	s.checks.excluded = append(s.checks.excluded, id)
	delete(s.checks.hearsay, id)
	s.passOn(id)
	return true
}

// passOn tells the node above a relay who was caught in its pool.
func (s *Scheduler) passOn(caught ...string) {
	if s.relay != nil {
		s.relay.account.Caught = append(s.relay.account.Caught, caught...)
	}
}

// caught lists the workers that were excluded here, and those that relays in good standing have excluded.
func (s *Scheduler) caught() []string {
	caught := slices.Clone(s.checks.excluded)
	for _, names := range s.checks.hearsay {
		caught = append(caught, names...)
	}
	slices.Sort(caught)
	return slices.Compact(caught)
}

func (s *Scheduler) exclude(verdict Convict) {
	if verdict.Excluded = true; s.shutOut(verdict.Worker) {
		s.actions = append(s.actions, verdict)
	}
}

// suspend takes a relay off the job until it has accounted for a wrong result.
func (s *Scheduler) suspend(w *worker, r ledger.Range) {
	w.suspended, w.accusedOf = true, r
	for _, p := range slices.Clone(w.queue) {
		s.cancel(p)
	}
	clear(w.open)
	s.actions = append(s.actions, Convict{Worker: w.ID, Range: r, Relay: true})
}

// dropUnmerged forgets a worker's whole packets that hold any of the samples back from the ledger.
func (s *Scheduler) dropUnmerged(w *worker, samples ledger.Set) {
	for _, id := range slices.Sorted(maps.Keys(w.open)) {
		if p := w.open[id]; p.whole && len(samples.Inside(ledger.Range{First: p.First, End: p.rest.First})) > 0 {
			s.cancel(p)
			delete(w.open, id)
		}
	}
}

// Account takes in what a relay has found out about its own results.
func (s *Scheduler) Account(now time.Duration, id string, account Account) {
	s.Alive(now, id)
	w := s.workers[id]
	if w == nil || s.checks.auditor == nil {
		return
	}
	// A relay cannot have caught more nodes than it has had.
	room := max(min(s.meter.pools[id], maxHearsay)-len(s.checks.hearsay[id]), 0)
	named := account.Caught[:min(len(account.Caught), room)]
	s.checks.hearsay[id] = append(s.checks.hearsay[id], named...)
	s.passOn(named...)

	var retracted ledger.Set
	for _, r := range account.Retracted {
		retracted.Add(r)
	}
	byRelay := func(leaf ledger.Leaf) bool { return leaf.HasAuthor(id) && len(retracted.Inside(leaf.Range)) > 0 }
	if len(retracted) > 0 {
		s.checks.auditor.Withdraw(id, retracted)
		s.dropUnmerged(w, retracted)
		s.work.redo(s.work.book.Remove(ledger.All, byRelay))
		if s.relay != nil {
			s.relay.retract(s.relay.history.Remove(ledger.All, byRelay))
		}
	}
	switch {
	case !w.suspended || !account.Traced:
	case account.Found:
		w.suspended = false
		s.offer(w)
	default:
		s.exclude(Convict{Worker: id, Range: w.accusedOf, Relay: true})
	}
}
