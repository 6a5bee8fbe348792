package lead

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/montemesh/montemesh/internal/collect"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/estimate"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

// A run is one node's part in one job. One goroutine owns it.
type run struct {
	*Service
	// Task's events go to whoever waits for the run, or else to the node's log.
	crew.Task
	job    *job.Named
	points []compute.Point // set if awaited
	// awaited says that a user waits for the run; submitted, that the user's request began it.
	awaited, submitted bool
	// holder says that other members count on this one to take over, after rank others.
	holder bool
	rank   int
	term   uint64

	// latest is this node's best checkpoint. Unless from is empty, it has work of that home's which
	// this node has yet to audit.
	latest  *store.Snapshot
	from    string
	trusted *store.Snapshot // the last that this node made itself, or nil
	figures protocol.Figures
	resumed uint64
	began   time.Time

	journal *Journal
	// compiled is when the program was ready, until the run first leads or follows.
	compiled time.Time
	interim  bool // as in Request

	// folder is nil unless the job collects files. Parked has the states that are on disk.
	folder *collect.Folder
	parked map[uint64]*crew.State
	fresh  bool

	// abandoned says that the submitter stopped the job while it led.
	abandoned  bool
	saveFailed bool
	followers  atomic.Pointer[followers] // set while it leads
	displace   context.CancelFunc
	released   chan struct{}
}

// learn keeps another node's checkpoint if it is ahead of this one's.
func (r *run) learn(foreign crew.Foreign) {
	if s := foreign.Snapshot; s != nil && (r.latest == nil || ahead(s.Checkpoint, r.latest.Checkpoint)) {
		r.latest, r.from = s, foreign.From
	}
}

func ahead(a, b job.Checkpoint) bool {
	return !b.Final && (a.Final || a.Samples > b.Samples)
}

// attend leads or follows, whichever is called for, until the job ends or the context does. It
// follows first if it is given a stream to a lead.
func (r *run) attend(ctx context.Context, lead *leadStream) (state store.State, err error) {
	for state = store.Running; state == store.Running; {
		if lead == nil {
			state, lead, err = r.lead(ctx)
			continue
		}
		var handedOver bool
		state, handedOver = r.follow(ctx, lead)
		if lead = nil; state == store.Failed && r.awaited {
			state = store.Running // leading finds the error, and this node's own word for it
		} else if state == store.Finished && r.awaited && r.Terms.Audit != job.NoAudit {
			state = store.Running // leading audits the result
		} else if state == store.Running {
			patience := turn * time.Duration(r.rank)
			if !handedOver {
				patience += grace
			}
			state, lead = r.seek(ctx, patience)
		}
	}
	return state, err
}

// interrupted is the state of a job whose run must stop, or Running.
func (r *run) interrupted(ctx context.Context) store.State {
	switch {
	case r.journal.cancelled.Load() || r.Submission != nil && r.Board.Ended(r.Submission):
		return store.Cancelled
	case ctx.Err() != nil:
		return store.Stopped
	}
	return store.Running
}

// owned reports whether this home submitted the job.
func (r *run) owned() bool { return r.Submission == nil || r.Submission.By.ID == r.Self.ID() }

// save records the latest checkpoint. A failure is a warning, since the job can finish without.
func (r *run) save(state store.State, spare bool) error {
	status := store.Status{State: state, Terms: r.Terms, Term: r.term, Spare: spare, From: r.from}
	if r.Submission != nil {
		status.Submission = r.Submission.Signed
	}
	if !r.awaited && !r.owned() {
		status.For = r.Submission.By.ID.String()
	}
	err := errors.Join(r.Store.Save(r.latest, status), r.saveParked(state))
	if err != nil && !r.saveFailed {
		r.Events(event.Warning{Text: fmt.Sprintf("cannot save a checkpoint of job %s on this machine: %v", r.job.ID, err)})
	}
	r.saveFailed = err != nil
	return err
}

func (r *run) emitCheckpoint() {
	if r.awaited {
		r.Events(event.Checkpoint{Job: r.job.ID.String(), Checkpoint: r.latest.ID.String(), Samples: r.latest.Samples})
	}
}

// progressOf describes a book. The job stands still meanwhile, so it leaves out the rows of a long
// sweep or a wide model.
func (r *run) progressOf(book *store.Book) event.Progress {
	const mostRows = 512
	progress := event.Progress{
		Job: r.job.ID.String(), Done: book.Ledger.Samples(), Samples: r.job.Total(), Elapsed: time.Since(r.began),
		Rate: r.figures.Rate, Peers: r.figures.Workers, Threads: r.figures.Threads,
	}
	if len(r.points) > 0 && len(r.points)*len(r.points[0].Outputs) <= mostRows {
		for series, point := range r.points {
			for output, s := range (estimate.Point{Outputs: point.Outputs, Tally: book.Tally(series)}).Summaries() {
				progress.Rows = append(progress.Rows, event.NewRow(point.Params, point.Outputs[output], s))
			}
		}
	}
	return progress
}
