package crew

import (
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/store"
)

// A ladder tells a lead's scheduler which samples its job wants. Under a stopping rule it asks for
// one rung at a time, so that no packet crosses a rung and no sample past the stop is ever run.
// A nil *ladder asks for nothing.
//
// The rule cannot look at a rung that lies inside a leaf. So a leaf may span only rungs that were
// passed with the very work that is now below them.
type ladder struct {
	book      *store.Book
	scheduler *sched.Scheduler
	asked     []uint64 // by series
	goals     []uint64 // by series; the rungs below have been passed
	climbing  []int    // the series that had not stopped when last looked at
}

// newLadder adds to the config what the scheduler must know of the rungs.
func newLadder(book *store.Book, config *sched.Config) *ladder {
	l := &ladder{book: book, asked: make([]uint64, len(book.Job.Series)), goals: make([]uint64, len(book.Job.Series))}
	if len(book.Job.Stop.Targets) > 0 {
		// Work that was found false is computed again many rungs at once.
		config.Rung, config.Dropped, book.Ledger.KeepApart = book.NextRung, l.reopen, l.hidesRung
	}
	return l
}

func (l *ladder) start(scheduler *sched.Scheduler) {
	if l != nil {
		l.scheduler = scheduler
		l.survey()
	}
}

// makeRoomFor asks for what another book of the job calls for, so that its work can be adopted.
func (l *ladder) makeRoomFor(other *store.Book) {
	if l == nil {
		return
	}
	for series := range l.asked {
		l.ask(series, other.Goal(series, 0))
	}
}

func (l *ladder) ask(series int, samples uint64) {
	if samples > l.asked[series] {
		more := l.book.Prefix(series, samples)
		more.First += l.asked[series]
		l.scheduler.Want(more)
		l.asked[series] = samples
	}
}

// advance asks for a series' next goal, and reports whether it lacks any of that.
func (l *ladder) advance(series int) (lacking bool) {
	goal := l.book.Goal(series, l.goals[series])
	l.goals[series] = goal
	l.ask(series, goal)
	return !l.book.Ledger.Covers(l.book.Prefix(series, goal))
}

// survey advances every series.
func (l *ladder) survey() {
	l.climbing = l.climbing[:0]
	for series := range l.goals {
		if l.advance(series) {
			l.climbing = append(l.climbing, series)
		}
	}
}

// climb is for when all that was asked for is merged and checked. It reports whether it asked for more.
func (l *ladder) climb() bool {
	if l == nil || !l.book.Job.Stop.Stepwise || l.fails() {
		return false
	}
	still := l.climbing[:0]
	for _, series := range l.climbing {
		if l.advance(series) {
			still = append(still, series)
		}
	}
	if l.climbing = still; len(still) == 0 {
		l.survey() // a series may have stopped on work that was then found false
	}
	return len(l.climbing) > 0
}

// fails reports whether a sample that counts has failed. One past the stop, which a lie had hidden, does not.
func (l *ladder) fails() bool {
	failure := l.scheduler.Failure()
	if failure == nil {
		return false
	}
	series, sample := l.book.Job.Locate(failure.Sample)
	if sample < l.book.Goal(series, l.goals[series]) {
		return true
	}
	l.scheduler.Overlook()
	clear(l.asked[series:])
	l.survey()
	return false
}

// hidesRung reports whether a span has a rung inside it that has yet to be passed.
func (l *ladder) hidesRung(span ledger.Range) bool {
	series, _ := l.book.Job.Locate(span.First)
	return span.End > max(l.book.NextRung(span.First), l.book.Prefix(series, l.goals[series]).End)
}

// reopen goes back to the rungs above work that was dropped, and drops the leaves that hide them.
func (l *ladder) reopen(dropped ledger.Set) (more ledger.Set) {
	last := -1
	for _, r := range dropped {
		series, sample := l.book.Job.Locate(r.First)
		if series == last {
			continue
		}
		last, l.goals[series] = series, min(l.goals[series], l.book.Job.Rung(sample))
		for _, hiding := range l.book.Ledger.Remove(l.book.Range(series), func(leaf ledger.Leaf) bool { return l.hidesRung(leaf.Range) }) {
			more.Add(hiding)
		}
	}
	return more
}
