package crew

import (
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/store"
)

// A ladder tells a lead's scheduler which samples its job wants. Under a stopping rule it asks for
// one rung at a time, so that no packet crosses a rung and no sample past the stop is ever run.
type ladder struct {
	book      *store.Book
	scheduler *sched.Scheduler
	goals     []uint64 // by series
	climbing  []int    // the series that had not stopped when last looked at
}

func newLadder(book *store.Book, scheduler *sched.Scheduler) *ladder {
	l := &ladder{book: book, scheduler: scheduler, goals: make([]uint64, len(book.Job.Series))}
	l.survey(book)
	return l
}

// survey asks for what a book of the job calls for, looking at every rung of every series.
func (l *ladder) survey(book *store.Book) {
	l.climbing = l.climbing[:0]
	for series := range l.goals {
		if l.want(series, book.Goal(series, 0)) {
			l.climbing = append(l.climbing, series)
		}
	}
}

// want reports whether the series lacks any of that many samples.
func (l *ladder) want(series int, goal uint64) (lacking bool) {
	prefix := l.book.Prefix(series, goal)
	if goal > l.goals[series] {
		rung := prefix
		rung.First += l.goals[series]
		l.scheduler.Want(rung)
		l.goals[series] = goal
	}
	return !l.book.Ledger.Covers(prefix)
}

// climb is for when all that was asked for is merged and checked. It reports whether it asked for more.
func (l *ladder) climb() bool {
	if l == nil || !l.book.Job.Stop.Stepwise || l.scheduler.Failure() != nil {
		return false
	}
	still := l.climbing[:0]
	for _, series := range l.climbing {
		if l.want(series, l.book.Goal(series, l.goals[series])) {
			still = append(still, series)
		}
	}
	if l.climbing = still; len(still) == 0 {
		l.survey(l.book) // a series may have stopped on work that was then found false
	}
	return len(l.climbing) > 0
}
