package lead

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/timeline"
	"github.com/montemesh/montemesh/protocol"
)

const (
	progressInterval   = 100 * time.Millisecond
	checkpointInterval = 2 * time.Second
	// firstCheckpoint comes sooner, so that a short job too has something to resume from.
	firstCheckpoint = 500 * time.Millisecond
	// lonely is how long a job goes without a thread before its user is told.
	lonely = 2 * time.Second
	// copyTime is the longest that a checkpoint's announcement waits for a copy to be made.
	copyTime = 400 * time.Millisecond
)

// A leading is a run while it leads.
type leading struct {
	*run
	book *store.Book
	crew *crew.Crew
	// copies is nil for a job that stays on this machine, or whose files do.
	copies *followers
	own    uint64 // the samples that it began with, other than by adoption
	// earlier is the figures of the lead that finished the job, if this one only audits it.
	earlier *protocol.Figures

	paused   bool
	clearing bool // the next checkpoint is its last
}

// lead leads the job until it ends or the context does. If it meets a lead that outranks it, the
// state is Running, and the stream leads there.
func (r *run) lead(ctx context.Context) (store.State, *leadStream, error) {
	l, err := r.startLeading()
	if err != nil {
		_ = r.save(store.Failed, true) // it warns
		return store.Failed, nil, err
	}
	defer l.offer()()
	state, rival := l.supervise(ctx)
	if state == store.Finished {
		if err = l.crew.Err(); err != nil {
			state = store.Failed
			l.logFailure(err)
		}
	}
	l.finish(state)
	return state, rival, err
}

func (r *run) startLeading() (*leading, error) {
	if r.Program == nil {
		var err error
		if r.Program, err = compute.NewProgram(r.job, r.Host.Site(r.job, r.Submission, nil)); err != nil {
			return nil, err
		}
	}
	if err := r.Validate(); err != nil {
		return nil, err
	}
	r.openLog()
	r.interim = r.job.Root != nil && (r.interim || !r.awaited)
	l := &leading{run: r, book: store.NewBook(r.job)}
	if r.trusted != nil {
		l.book = r.trusted.Book()
	}
	l.own = l.book.Ledger.Samples()
	var foreign *crew.Foreign
	if r.from != "" {
		foreign = &crew.Foreign{Snapshot: r.latest, From: r.from}
	}
	if foreign != nil && r.latest.Final {
		// Another node's result is not final here until it has passed its audit.
		l.earlier, r.latest = new(r.figures), r.latest.Book().Snapshot(false)
	}
	r.loadCargo()
	l.crew = r.Host.Lead(r.Task, l.book, foreign)
	l.obey(r.journal.Paused())
	l.showBook()
	r.term++
	return l, nil
}

// offer opens the job to the swarm, unless it is local, a guest's to compute alone or has nothing left to do.
func (l *leading) offer() (retract func()) {
	if l.Submission == nil || l.isGuest() || l.latest.Samples == l.job.Total() && l.from == "" || l.latest.Final {
		return func() {}
	}
	progress := func() (p board.Progress) {
		l.crew.Inspect(func(f protocol.Figures) {
			p = board.Progress{Done: l.book.Ledger.Samples(), Rate: f.Rate, Nodes: f.Workers}
		})
		return p
	}
	if l.folder == nil {
		l.copies = l.newFollowers(l.crew.Adopt)
	}
	undo := []func(){
		l.Depot.Share(l.Submission, l.job),
		l.Host.Desk.Open(l.Submission.ID, func() *crew.Crew { return l.crew }),
		l.Board.Post(l.Submission, "", l.term, progress),
	}
	if l.Relay != "" {
		undo = append(undo, l.Board.Post(l.Submission, l.Relay, l.term, progress))
	}
	return func() {
		for _, f := range undo {
			f()
		}
	}
}

// supervise reports progress and saves checkpoints until there is a reason to stop.
func (l *leading) supervise(ctx context.Context) (store.State, *leadStream) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rivals := l.watchRivals(ctx)
	ticker := time.NewTicker(progressInterval)
	defer ticker.Stop()
	saveAt, staffedAt := time.Now().Add(firstCheckpoint), time.Now()
	for {
		select {
		case <-l.crew.Done():
			return store.Finished, nil
		case rival := <-rivals:
			return store.Running, rival
		case <-ctx.Done():
		case <-ticker.C:
		}
		if state := l.interrupted(ctx); state != store.Running {
			return state, nil
		}
		if paused := l.journal.Paused(); paused != l.paused {
			l.obey(paused)
		}
		if !l.report() || l.paused {
			staffedAt = time.Now()
		} else if !staffedAt.IsZero() && time.Since(staffedAt) > lonely {
			staffedAt = time.Time{}
			l.Events(event.Notice{Text: l.whyIdle()})
		}
		if time.Now().After(saveAt) {
			saveAt = time.Now().Add(checkpointInterval)
			l.checkpoint(store.Running)
		}
	}
}

// measured returns this lead's figures, or the earlier lead's if it has merged no samples itself.
func (l *leading) measured(own protocol.Figures) protocol.Figures {
	if l.earlier == nil || own.Rate > 0 || l.book.Ledger.Samples() < l.job.Total() {
		return own
	}
	figures := *l.earlier
	figures.Excluded = slices.Concat(figures.Excluded, own.Excluded)
	return figures
}

// report tells the user how far the job has come, and says whether samples are waiting for a thread.
func (l *leading) report() (needsThreads bool) {
	var progress event.Progress
	l.crew.Inspect(func(figures protocol.Figures) {
		l.logEstimate()
		needsThreads = figures.Threads == 0 && l.book.Ledger.Samples() < l.job.Total()
		if l.figures = l.measured(figures); l.awaited {
			progress = l.progressOf(l.book)
		}
	})
	if l.awaited {
		l.Events(progress)
	}
	return needsThreads
}

func (l *leading) whyIdle() string {
	if l.Submission == nil {
		return "waiting: this machine has no threads to spare"
	}
	if l.isGuest() {
		return "waiting for a member to lead the job: a guest cannot, and this machine has no threads to spare"
	}
	refusals := slices.Sorted(maps.Values(l.crew.Refusals()))
	if shown := min(len(refusals), 3); shown > 0 {
		return fmt.Sprintf("waiting for a volunteer, since none of the %d that came matches the job. %s", len(refusals), strings.Join(refusals[:shown], "; "))
	}
	return fmt.Sprintf("waiting for a volunteer among %d connected members: start `montemesh node` on one, or give this machine --threads", len(l.Link.Mesh.Peers()))
}

// checkpoint saves the book here and on the followers, and tells the user once there is a copy.
func (l *leading) checkpoint(state store.State) {
	if saved, copied := l.record(state); copied() || saved {
		l.emitCheckpoint()
	}
}

// record is checkpoint without the wait for a copy, which it leaves to the caller.
func (l *leading) record(state store.State) (saved bool, copied func() bool) {
	l.crew.Inspect(func(figures protocol.Figures) {
		if state == store.Finished {
			l.book.Trim()
		}
		l.crew.RecordSeals()
		l.logEstimate()
		l.figures, l.latest, l.from = l.measured(figures), l.book.Snapshot(state == store.Finished), l.crew.Unaudited()
		if l.crew.HasRejected() {
			l.resumed = min(l.resumed, l.own)
		}
	})
	if l.latest = l.logged(l.latest, state); l.clearing {
		l.showLatest()
	}
	if l.from == "" {
		l.trusted = l.latest
	}
	// A result is kept for its submitter, but a job that was given up is not.
	collected := l.owned() || l.copies != nil && l.copies.include(l.Submission.By.ID)
	spare := state != store.Running && (state != store.Finished || collected)
	copied = l.copies.send(l.latest, l.figures, spare)
	return l.save(state, spare) == nil, copied
}

// finish sends the volunteers away, and saves the last checkpoint.
func (l *leading) finish(state store.State) {
	// Only the submitter stops a job by going away. Anyone else leaves it to the holders.
	if l.abandoned = state == store.Stopped && l.awaited && l.owned(); state == store.Stopped && !l.abandoned {
		state = store.Running
	}
	l.clearing = true
	l.Log.Enter(time.Now(), timeline.State{Stage: timeline.Clear, Phase: timeline.Active})
	reason := map[store.State]protocol.Reason{
		store.Running: protocol.Leaving, store.Finished: protocol.Finished, store.Failed: protocol.Failed,
		store.Stopped: protocol.Cancelled, store.Cancelled: protocol.Cancelled,
	}[state]
	if state != store.Finished {
		l.crew.Dismiss(reason) // first, for the threads' last parts
		l.checkpoint(state)
		l.copies.dismiss(reason)
		return
	}
	// A result waits for neither its copies nor hundreds of goodbyes. Closing the node does.
	saved, copied := l.record(state)
	if saved {
		l.emitCheckpoint()
	}
	l.running.Go(func() {
		l.crew.Dismiss(reason)
		copied()
		l.copies.dismiss(reason)
	})
}

// watchRivals returns a channel that brings a stream to a lead that outranks this one. A lead gives
// way only to one that answers, and a guest to any that does.
func (l *leading) watchRivals(ctx context.Context) <-chan *leadStream {
	guest := l.isGuest()
	if l.copies == nil && (!guest || l.Submission == nil) {
		return nil
	}
	rivals := make(chan *leadStream)
	own := board.Offer{From: l.Link.Mesh.AddrInfo(), Term: l.term}
	l.Link.Go(func(context.Context) {
		for ctx.Err() == nil {
			changed := l.Board.Changed()
			if leads := l.Board.Leads(l.Submission); len(leads) > 0 && (guest || leads[0].Outranks(own)) {
				if rival := l.watch(ctx, leads[0]); rival != nil {
					select {
					case rivals <- rival:
					case <-ctx.Done():
						l.Link.Hangup(rival.conn)
					}
					return
				}
			}
			select {
			case <-changed:
			case <-ctx.Done():
			}
		}
	})
	return rivals
}
