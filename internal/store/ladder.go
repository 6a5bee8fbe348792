package store

import (
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

// Prefix is the positions of the first so many samples of a series.
func (b *Book) Prefix(series int, samples uint64) ledger.Range {
	origin := b.Job.Origin(series)
	return ledger.Range{First: origin, End: origin + samples}
}

// Goal returns how many samples of a series the job wants, given what is done. If all of those are
// done, the series is finished. Rungs below from are taken to have been passed.
func (b *Book) Goal(series int, from uint64) uint64 {
	if !b.Job.Stop.Stepwise {
		return b.Job.End()
	}
	rung := b.Job.Rung(max(from, 1) - 1)
	for rung < b.Job.Samples && b.Ledger.Covers(b.Prefix(series, rung)) && !b.stopsAt(series, rung) {
		rung = b.Job.Rung(rung)
	}
	return rung
}

// NextRung returns the position of the first rung above one of the job's positions.
func (b *Book) NextRung(position uint64) uint64 {
	series, sample := b.Job.Locate(position)
	return b.Prefix(series, b.Job.Rung(sample)).End
}

func (b *Book) stopsAt(series int, rung uint64) bool {
	if len(b.Job.Stop.Targets) == 0 {
		return false
	}
	// A rung that lies inside a leaf was passed before the ledger was coarsened.
	prefix := b.Ledger.Sum(b.Prefix(series, rung))
	if prefix.Samples() != rung {
		return false
	}
	for output, summary := range prefix.Summaries() {
		if _, missed := Missed(b.Job.Stop, output, summary); missed {
			return false
		}
	}
	return true
}

// Missed returns a target that an output has yet to reach. An error bar that is in doubt reaches none.
func Missed(stop job.Stop, output int, s tally.Summary) (job.Target, bool) {
	for _, target := range stop.Targets {
		allowed := target.HalfWidth
		if target.Relative {
			allowed *= math.Abs(s.Mean)
		}
		if target.First <= output && output < target.End && (s.Doubt != "" || !(s.HalfWidth() <= allowed)) {
			return target, true
		}
	}
	return job.Target{}, false
}

// Trim drops what was computed past each series' stop, as it may be when a liar's work hid the stop.
func (b *Book) Trim() {
	if len(b.Job.Stop.Targets) == 0 {
		return
	}
	for series := range b.Job.Series {
		past := ledger.Range{First: b.Prefix(series, b.Goal(series, 0)).End, End: b.Range(series).End}
		if !past.Empty() {
			b.Ledger.Remove(past, func(ledger.Leaf) bool { return true })
		}
	}
}

// finished reports whether the book holds just the samples that its job calls for.
func (b *Book) finished() bool {
	if !b.Job.Stop.Stepwise {
		return b.Ledger.Samples() == b.Job.Total()
	}
	for series := range b.Job.Series {
		done := b.Ledger.Count(b.Range(series))
		if b.Goal(series, done) != done || !b.Ledger.Covers(b.Prefix(series, done)) {
			return false
		}
	}
	return true
}

// Reached returns the longest prefix that every unfinished series has without a gap.
func (b *Book) Reached() uint64 {
	reached := b.Job.Samples
	for series := range b.Job.Series {
		if gaps := b.Ledger.Missing(b.Prefix(series, b.Goal(series, 0))); len(gaps) > 0 {
			reached = min(reached, gaps[0].First-b.Job.Origin(series))
		}
	}
	return reached
}

// canUse reports whether the work of another job may count towards this one. A rule must see each
// rung, so it builds only on work that the same rule has watched.
func (b *Book) canUse(other *job.Named) bool {
	targets := b.Job.Stop.Targets
	return (b.Job.SkipErrors || !other.SkipErrors) && (len(targets) == 0 || slices.Equal(targets, other.Stop.Targets))
}
