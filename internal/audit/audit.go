// Package audit decides which results to replay, and what the replays prove.
//
// A worker commits to its parts by sending them. Only then is a part chosen for replay, in one of
// three ways: by a coin that the worker cannot foresee, as one of a newcomer's extra checks, or
// because it is an outlier. Anyone may do a replay, but only the lead's own can convict.
//
// The package has no socket, disk, clock or goroutine. Goroutines must not share an Auditor.
package audit

import (
	"iter"
	"math/rand/v2"
	"slices"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

// DefaultShare is the share of parts that the coin picks unless the user says otherwise. The
// newcomers' checks bring a job of half a minute to about 2%.
const DefaultShare = 0.015

// rememberedVouches is how many of a worker's latest replays are done again if it is caught.
const rememberedVouches = 256

// A Claim is what a worker says of some samples: their tally or, if that is nil, that the one
// sample fails.
type Claim struct {
	ledger.Part
	Author string
}

// A Replay is a claim to compute again.
type Replay struct {
	Claim
	// Own says that the lead must do it itself.
	Own bool

	settled bool
	suspect *observation // set if the claim is an outlier
}

// Settled reports whether the replay has been judged, or is no longer needed.
func (r *Replay) Settled() bool { return r.settled }

// An Auditor watches the results of one job.
type Auditor struct {
	// Agree says whether a replay bears out a claim. Unless it is changed, only the same bits do.
	Agree func(claim, replay *tally.Tally) bool

	share   float64
	rng     *rand.Rand
	authors map[string]*author
	order   []*author // as they came, so that map order never decides anything
	screen  screen
	// open holds the replays that are not settled, and fresh those that Take has yet to return.
	open, fresh []*Replay
	// doubted holds the samples that are said to fail.
	doubted []uint64
}

// New returns an auditor that replays the given share of parts, and more where it has reason to.
// Workers must not learn the secret.
func New(share float64, secret [32]byte) *Auditor {
	return &Auditor{
		Agree:   (*tally.Tally).Equal,
		share:   share,
		rng:     rand.New(rand.NewChaCha8(secret)), //nolint:gosec // ChaCha8 is cryptographically strong
		authors: map[string]*author{},
	}
}

// Observe takes note of a part that has been merged.
func (a *Auditor) Observe(claim Claim, outlook Outlook) {
	by := a.author(claim.Author)
	by.samples += float64(claim.Len())
	by.allowance = outlook.Allowance
	picked := a.rng.Float64() < a.share || outlook.Endless && !by.checked
	if picked {
		a.check(claim)
	} else {
		by.consider(claim, a.rng)
	}
	a.checkNewcomer(by, by.stage(outlook))
	if a.share < 1 {
		a.screen.add(claim, picked)
		a.checkSuspects()
	}
}

// Doubt takes note of a worker's claim that a sample fails.
func (a *Auditor) Doubt(author string, sample uint64) {
	a.doubted = append(a.doubted, sample)
	a.Demand(Claim{ledger.Part{Range: ledger.Range{First: sample, End: sample + 1}}, author})
}

// Doubted is the lowest sample that is said to fail and has not been tried, or ledger.Limit.
func (a *Auditor) Doubted() uint64 {
	if len(a.doubted) == 0 {
		return ledger.Limit
	}
	return slices.Min(a.doubted)
}

// Demand has the lead replay a claim itself.
func (a *Auditor) Demand(claim Claim) *Replay { return a.ask(&Replay{Claim: claim, Own: true}) }

// Finish makes the checks that were waiting for more results, because none will come.
func (a *Auditor) Finish() {
	for _, by := range a.order {
		a.checkNewcomer(by, 1)
	}
	a.screen.finish()
	a.checkSuspects()
}

// Conclude is Finish for one author.
func (a *Auditor) Conclude(name string) { a.checkNewcomer(a.author(name), 1) }

// Open yields the claims whose replays are outstanding.
func (a *Auditor) Open() iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		for _, r := range a.open {
			if !yield(r.Claim) {
				return
			}
		}
	}
}

// Take returns the replays that have been asked for since it was last called.
func (a *Auditor) Take() []*Replay {
	fresh := a.fresh
	a.fresh = nil
	return fresh
}

// Settled reports whether no replay is outstanding.
func (a *Auditor) Settled() bool { return len(a.open) == 0 }

// Pick returns a number below n that no worker can foresee, to choose who does a replay.
func (a *Auditor) Pick(n int) int { return a.rng.IntN(n) }

// Judge settles a replay, and reports whether its author is proved wrong. The result is nil if a
// sample failed. Helpers are the pieces of it that others computed, so none if the lead did it all.
func (a *Auditor) Judge(r *Replay, result *tally.Tally, helpers []Claim) (guilty bool) {
	if r.settled {
		return false
	}
	agree := (r.Tally == nil) == (result == nil) && a.Agree(r.Tally, result)
	tainted := slices.ContainsFunc(helpers, func(h Claim) bool { return a.author(h.Author).caught })
	if len(helpers) > 0 && (!agree || tainted) {
		// One side is wrong. The lead finds out which, and an accuser has as much at stake.
		a.ask(&Replay{Claim: r.Claim, Own: true, suspect: r.suspect})
		r.suspect = nil
		for _, helper := range helpers {
			if helper.Tally != nil && !a.author(helper.Author).caught {
				a.Demand(helper)
			}
		}
		a.settle(r)
		return false
	}
	if agree && r.suspect != nil {
		a.screen.widen(r.suspect)
	}
	for _, helper := range helpers {
		by := a.author(helper.Author)
		if by.samples == 0 && !by.checked {
			// A worker that has only confirmed others is a contributor too, and none goes unchecked.
			by.checked = true
			a.Demand(helper)
		}
		by.vouched = append(by.vouched[max(0, len(by.vouched)+1-rememberedVouches):], r.Claim)
	}
	a.settle(r)
	a.checkSuspects()
	return !agree
}

// Convict forgets all that an author has claimed, since it has been dropped, and has the lead
// replay what the author vouched for. If the author goes on working, it is as a newcomer.
func (a *Auditor) Convict(name string) {
	by := a.author(name)
	*by = author{caught: true, vouched: by.vouched}
	a.Withdraw(name, ledger.Set{ledger.All})
}

// Withdraw forgets an author's claims on some samples, and distrusts its replays so far.
func (a *Auditor) Withdraw(name string, samples ledger.Set) {
	void := func(c Claim) bool { return c.Author == name && len(samples.Inside(c.Range)) > 0 }
	for _, r := range slices.Clone(a.open) {
		if void(r.Claim) {
			a.settle(r)
		}
	}
	a.screen.forget(void)
	for _, other := range a.order {
		other.vouched = slices.DeleteFunc(other.vouched, void)
	}
	by := a.author(name)
	by.forget(void)
	for _, claim := range by.vouched {
		a.Demand(claim)
	}
	by.vouched = nil
	a.checkSuspects()
}

// check asks for a replay. When everything is replayed, a liar's friend must not be the one to do it.
func (a *Auditor) check(claim Claim) *Replay {
	a.author(claim.Author).checked = true
	return a.ask(&Replay{Claim: claim, Own: a.share >= 1})
}

func (a *Auditor) checkSuspects() {
	for o := a.screen.next(); o != nil; o = a.screen.next() {
		a.check(o.Claim).suspect = o
	}
}

func (a *Auditor) ask(r *Replay) *Replay {
	a.open, a.fresh = append(a.open, r), append(a.fresh, r)
	return r
}

func (a *Auditor) settle(r *Replay) {
	r.settled = true
	// Replays end roughly in order, so close the gap from the front.
	i := slices.Index(a.open, r)
	copy(a.open[1:], a.open[:i])
	a.open = a.open[1:]
	if r.suspect != nil {
		a.screen.trying--
	}
	if r.Tally == nil {
		i := slices.Index(a.doubted, r.First)
		a.doubted = slices.Delete(a.doubted, i, i+1)
	}
}
