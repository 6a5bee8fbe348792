package lead

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// answerTime is how long a lead has to answer before it is taken for gone.
	answerTime = 1500 * time.Millisecond
	// grace is how long the first in line waits for a lead that vanished. Each after it waits a turn
	// more, up to lastRank.
	grace    = 500 * time.Millisecond
	turn     = 1500 * time.Millisecond
	lastRank = 4
	// warmUp is how long a node that has just started listens for the leads of the jobs that it holds.
	warmUp = 3 * time.Second
)

// A leadStream is a feed from a lead, whose first message may have been read already.
type leadStream struct {
	*feed
	peer  mesh.Peer
	first *protocol.Saved
}

// watch opens a stream to the lead of an offer, or drops the offer.
func (r *run) watch(ctx context.Context, offer board.Offer) *leadStream {
	limited, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	peer, conn, err := r.Link.Dial(limited, offer.From, protocol.Watch, protocol.Pulse)
	if err == nil {
		conn.Send(&protocol.Follow{Submission: dagcbor.Link{Cid: r.Submission.ID}, Holder: r.holder})
		keep := context.AfterFunc(limited, conn.Abort)
		err = conn.Await()
		if keep() && err == nil && peer.Member.Role.CanSubmit() && r.Submission.Allows(peer) == nil {
			lead := &leadStream{feed: r.newFeed(conn), peer: peer}
			if lead.first, err = protocol.As[*protocol.Saved](lead.next()); err == nil {
				return lead
			}
		}
		r.Link.Hangup(conn)
	}
	r.Board.Drop(offer)
	return nil
}

// follow stores a lead's checkpoints until the job ends, the context does or the lead is lost.
func (r *run) follow(ctx context.Context, lead *leadStream) (_ store.State, handedOver bool) {
	defer r.Link.Hangup(lead.conn)
	following, leave := context.WithCancel(ctx)
	defer leave()
	defer context.AfterFunc(ctx, lead.conn.Abort)()
	r.Link.Go(func(context.Context) {
		// A lead that hears of the cancel sends its last checkpoint; one that does not is left.
		if r.awaitInterruption(following); sleep(following, answerTime) {
			lead.conn.Abort()
		}
	})
	if r.awaited {
		defer r.Help(r.Submission)()
	}
	if r.trusted != nil && r.trusted.Samples > 0 && !r.isGuest() {
		lead.send(r.trusted, protocol.Saved{})
	}
	var err error
	if r.job == nil {
		err = r.Depot.Fetch(ctx, r.Submission, lead.received, lead.peer.ID)
	}
	if err == nil {
		err = r.keep(lead, lead.first)
	}
	for err == nil && !r.latest.Final {
		var saved *protocol.Saved
		if saved, err = protocol.As[*protocol.Saved](lead.next()); err == nil {
			err = r.keep(lead, saved)
		}
	}
	if r.latest == nil {
		return store.Stopped, false
	}
	bye := &protocol.Bye{}
	if errors.As(err, &bye) || r.latest.Final {
		r.Board.DropAll(r.Submission, lead.peer.ID)
	}
	switch {
	case r.latest.Final:
		return store.Finished, false
	case bye.Reason == protocol.Refused:
		return store.Stopped, false
	case bye.Reason == protocol.Cancelled:
		return store.Cancelled, false
	case bye.Reason == protocol.Failed:
		return store.Failed, false
	}
	return r.interrupted(ctx), bye.Reason == protocol.Leaving
}

func (r *run) awaitInterruption(ctx context.Context) {
	for changed := r.Board.Changed(); r.interrupted(ctx) == store.Running; changed = r.Board.Changed() {
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}

// keep stores one checkpoint. A node with no room refuses a job at the start, and never later.
func (r *run) keep(lead *leadStream, saved *protocol.Saved) error {
	book, foreign, err := lead.open(saved, r.Submission.Job.Cid, r.job)
	if err != nil {
		return err
	}
	snapshot, first := foreign.Snapshot, r.latest == nil
	if first {
		r.job = snapshot.Job
	}
	r.latest, r.from, r.compiled = snapshot, foreign.From, time.Time{}
	r.journal.follow(snapshot, time.Now(), true)
	r.term, r.rank, r.figures = max(r.term, saved.Term), min(max(saved.Rank, 0), lastRank), saved.Figures
	r.showLatest()
	state := store.Running
	if snapshot.Final {
		state = store.Finished
	}
	if err := r.save(state, saved.Spare); err == nil {
		lead.conn.Send(&protocol.Held{Checkpoint: saved.Checkpoint})
		r.emitCheckpoint()
	} else if first {
		lead.conn.End(protocol.Refusal(err))
		return protocol.Refusal(err)
	}
	if r.awaited {
		r.Events(r.progressOf(book))
	}
	return nil
}

// seek looks for a lead to follow until it is this node's turn to lead, which a nil stream means.
func (r *run) seek(ctx context.Context, patience time.Duration) (store.State, *leadStream) {
	deadline := time.After(patience)
	for waited, recalled := false, false; ; {
		changed := r.Board.Changed()
		if state := r.interrupted(ctx); state != store.Running {
			return state, nil
		}
		if leads := r.Board.Leads(r.Submission); len(leads) > 0 {
			r.term = max(r.term, leads[0].Term)
			if lead := r.watch(ctx, leads[0]); lead != nil {
				return store.Running, lead
			}
			continue
		}
		switch {
		case recalled && r.isGuest():
			r.Events(event.Notice{Text: fmt.Sprintf("a guest cannot lead job %s: computing it on this machine alone until a member does", r.job.ID)})
			return store.Running, nil
		case recalled:
			r.Events(event.Notice{Text: fmt.Sprintf("leading job %s from %d of %d samples", r.job.ID, r.latest.Samples, r.job.Total())})
			return store.Running, nil
		case waited:
			// Others may have a later checkpoint, or know that the job has ended.
			found, _ := r.recall(ctx, r.job.ID, false) // this node's own checkpoint will do
			r.learn(found.Foreign)
			if recalled = true; !r.awaited && r.latest.Final {
				_ = r.save(store.Finished, true) // it warns, and whoever sent the result keeps it too
				return store.Finished, nil
			} else if !r.awaited && found.ended(r.Submission) {
				return store.Stopped, nil
			}
			continue
		}
		select {
		case <-changed:
		case <-ctx.Done():
		case <-deadline:
			waited = true
		}
	}
}

// serveHold holds a job for the lead that asks, until the job ends.
func (s *Service) serveHold(from mesh.Peer, conn *protocol.Conn) {
	lead := &leadStream{feed: s.newFeed(conn), peer: from}
	var err error
	if !s.Holder || !from.Member.Role.CanSubmit() {
		err = errors.New("this node holds no jobs for that member")
	} else if lead.first, err = protocol.As[*protocol.Saved](lead.next()); err == nil {
		var submission *board.Submission
		if submission, err = s.Board.Check(lead.first.Submission); err == nil {
			err = cmp.Or(s.Accepts(submission), s.checkUnfinished(submission))
		}
		if err == nil && submission.By.ID == from.Member.ID {
			s.Link.Go(func(ctx context.Context) { s.releaseCollected(ctx, from) })
		}
		if err == nil && s.hold(s.held(submission), lead) {
			return
		}
	}
	if err != nil {
		lead.conn.End(protocol.Refusal(err))
	}
	s.Link.Hangup(lead.conn, &protocol.Bye{Reason: protocol.Absent})
}

// checkUnfinished refuses a job that this home has submitted and has the result of. Its receipts are
// kept for good and under no quota, so any member could otherwise send one after another.
func (s *Service) checkUnfinished(submission *board.Submission) error {
	finished := func(r store.Record) bool { return r.For == "" && r.State == store.Finished }
	if submission.By.ID == s.Self.ID() && slices.ContainsFunc(s.Store.Records(submission.Job.Cid), finished) {
		return errors.New("this node has the result already")
	}
	return nil
}

func (s *Service) held(submission *board.Submission) *run {
	journal := NewJournal()
	task := crew.Task{Terms: submission.Terms, Submission: submission, Events: journal.noting(s.Events), Log: journal.recorder}
	return &run{Service: s, holder: true, journal: journal, Task: task}
}

// hold attends a job that no user here waits for. It reports whether it has begun to.
func (s *Service) hold(r *run, lead *leadStream) bool {
	ctx, release, ok := s.claim(s.ctx, r)
	if !ok {
		return false
	}
	ok = s.spawn(func() {
		defer release()
		defer s.Publish(r.Submission.Job.Cid, r.journal)()
		state := store.Running
		if lead == nil {
			// The job may have ended long ago, which only its last holders would know.
			_ = s.Link.Mesh.Explore(ctx) // alone, this node leads it
			state, lead = r.seek(ctx, warmUp+turn*time.Duration(rand.IntN(lastRank)))
		}
		if state == store.Running {
			state, _ = r.attend(ctx, lead) // whoever resumes a failed job meets its error again
		}
		// A job that this node merely stopped attending is held again when the node next starts.
		if r.latest != nil && !r.latest.Final && ctx.Err() == nil && !r.saveFailed {
			_ = r.save(state, true) // it warns
		}
	})
	if !ok {
		release()
	}
	return ok
}

// holdAgain goes back to the jobs that were running when this home's last node stopped.
func (s *Service) holdAgain() {
	for _, record := range append(s.Store.Copies(), s.Store.Own()...) {
		if record.State != store.Running || record.Spare || record.Submission == nil {
			continue
		}
		_, snapshot, _ := s.Store.Latest(record, nil) // a damaged copy is as good as none
		submission, err := s.Board.Check(record.Submission)
		// A job that this home only followed is for its holders to see through.
		if snapshot != nil && !snapshot.Final && !snapshot.Job.Collects() && err == nil && (record.For != "" || submission.By.ID == s.Self.ID()) {
			r := s.held(submission)
			r.job, r.latest, r.from, r.term = snapshot.Job, snapshot, cmp.Or(record.From, s.Self.ID().String()), record.Term
			s.hold(r, nil)
		}
	}
}
