package sched

import (
	"cmp"
	"strings"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
)

const (
	// checkpointOf sets a node's checkpoints apart from its own work, as an author of claims. An
	// honest lead may have merged a lie that it had yet to catch.
	checkpointOf = "checkpoint of "
	// checkpointShare is the most of a checkpoint that its extra checks replay.
	checkpointShare = 0.02
)

// Adopt merges a checkpoint of the same job that another node signed. It is audited like a
// worker's results, and the job does not end before it has been. An N-out-of-M job adopts nothing
// once it has chosen a packet, since two leads choose differently.
func (s *Scheduler) Adopt(now time.Duration, from string, other *ledger.Ledger) {
	s.now = now
	source := checkpointOf + from
	brought, known := s.checks.adopted[source]
	if known && brought == nil || s.quorum != nil && len(s.quorum.chosen) > 0 {
		return
	}
	brought = cmp.Or(brought, new(ledger.Set))
	s.checks.adopted[source] = brought
	if s.quorum != nil {
		s.chooseFrom(other)
	}
	var added []ledger.Part
	var total, seen float64
	for leaf := range other.Leaves(ledger.All) {
		if leaf.Check(s.config.Outputs) == nil && s.work.record(leaf) > 0 {
			brought.Add(leaf.Range)
			added, total = append(added, leaf.Part), total+float64(leaf.Len())
		}
	}
	if s.checks.auditor != nil {
		for _, part := range added {
			outlook := audit.Outlook{Done: seen / total, Probation: probation, Allowance: total * checkpointShare}
			s.checks.auditor.Observe(audit.Claim{Part: part, Author: source}, outlook)
			seen += float64(part.Len())
		}
		s.checks.auditor.Conclude(source)
	}
}

// Unaudited names a node whose checkpoint is in the ledger and has yet to pass its audit, or is "".
func (s *Scheduler) Unaudited() (from string) {
	if s.checks.auditor != nil {
		for claim := range s.checks.auditor.Open() {
			if from, ok := strings.CutPrefix(claim.Author, checkpointOf); ok {
				return from
			}
		}
	}
	return ""
}

// rejectCheckpoint drops all that came from a source of checkpoints, if author is one.
func (s *Scheduler) rejectCheckpoint(author string, r ledger.Range) bool {
	brought, ok := s.checks.adopted[author]
	if brought != nil {
		s.checks.auditor.Convict(author)
		s.checks.adopted[author] = nil
		s.work.redo(s.work.book.Remove(ledger.All, func(leaf ledger.Leaf) bool { return len(brought.Inside(leaf.Range)) > 0 }))
		s.actions = append(s.actions, Reject{From: author[len(checkpointOf):], Range: r})
	}
	return ok
}
