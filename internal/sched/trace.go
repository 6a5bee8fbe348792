package sched

import (
	"slices"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
)

// Trace looks for the member of the pool that is to blame for a wrong result, by replaying what
// each of them contributed to it. The outcome appears in Accounts.
func (r *Relay) Trace(wrong ledger.Range) {
	r.tracing = []*audit.Replay{}
	r.accused = wrong
	for leaf := range r.history.Leaves(wrong) {
		author := leaf.Shares[0].Author
		if len(leaf.Shares) == 1 && r.checks.auditor != nil && (r.local == nil || author != r.local.ID) {
			r.tracing = append(r.tracing, r.checks.auditor.Demand(audit.Claim{Part: leaf.Part, Author: author}))
		}
	}
}

// retract notes that results which have gone above are not to be believed.
func (r *Relay) retract(samples ledger.Set) {
	r.account.Retracted = append(r.account.Retracted, samples...)
	for _, span := range samples {
		r.retracted.Add(span)
	}
}

// Accounts returns what to tell the node above about past results, if there is anything. Send it
// before the next Reports.
func (r *Relay) Accounts() (account Account, ok bool) {
	if r.tracing != nil && !slices.ContainsFunc(r.tracing, func(replay *audit.Replay) bool { return !replay.Settled() }) {
		r.tracing = nil
		r.account.Traced, r.account.Found = true, len(r.retracted.Inside(r.accused)) > 0
	}
	account, r.account = r.account, Account{}
	return account, account.Traced || len(account.Retracted)+len(account.Caught) > 0
}

// cleared returns what of rest precedes the work of any member that has an unreported part in replay.
// The job could end before a lie that had gone above was retracted.
func (r *Relay) cleared(rest ledger.Range) ledger.Range {
	if r.checks.settled() {
		return rest
	}
	doubted := map[string]bool{}
	for claim := range r.checks.auditor.Open() {
		doubted[claim.Author] = doubted[claim.Author] || r.work.book.Covers(claim.Range)
	}
	for leaf := range r.work.book.Leaves(rest) {
		if doubted[leaf.Shares[0].Author] {
			return ledger.Range{First: rest.First, End: max(leaf.First, rest.First)}
		}
	}
	return rest
}

// remember records who computed a part that is going above. If the samples have gone there before,
// it is because the earlier result did not count.
func (r *Relay) remember(span ledger.Range) {
	if r.checks.auditor == nil {
		return
	}
	r.history.Remove(span, func(leaf ledger.Leaf) bool { return span.Contains(leaf.Range) })
	for leaf := range r.work.book.Leaves(span) {
		_, _ = r.history.Add(leaf) // it was checked on its way into the book
	}
}
