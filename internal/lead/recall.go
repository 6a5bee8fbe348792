package lead

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

// straggle is how long the other members are waited for, once one has answered.
const straggle = 250 * time.Millisecond

// recalled is the best that other members have of a job. The zero value is nothing.
type recalled struct {
	crew.Foreign
	submission *board.Submission
	term       uint64
	over       bool // the submission is no longer running
}

func (r recalled) ended(s *board.Submission) bool {
	return r.submission != nil && r.submission.ID == s.ID && r.over
}

// A witness is a member that has a checkpoint to give.
type witness struct {
	*feed
	peer mesh.Peer
	has  job.Checkpoint
}

// recall asks the connected members for the job that a CID stands for, and fetches the best
// checkpoint that any of them has. If exact is set, the CID of a checkpoint asks for that one.
func (s *Service) recall(ctx context.Context, id cid.Cid, exact bool) (recalled, error) {
	witnesses, err := s.canvass(ctx, &protocol.Ask{ID: dagcbor.Link{Cid: id}, Exact: exact})
	defer func() {
		for _, w := range witnesses {
			s.Link.Hangup(w.conn)
		}
	}()
	for _, w := range witnesses {
		var found recalled
		if found, err = s.fetch(ctx, w); err != nil {
			continue
		}
		if snapshot := found.Snapshot; exact && snapshot.ID != id && snapshot.Job.ID != id {
			err = fmt.Errorf("%s sent another checkpoint than %s", board.NameOf(w.peer), id)
			continue
		}
		s.collect(found, witnesses)
		return found, nil
	}
	return recalled{}, err
}

// collect stores a finished job of this home's, and lets the members that kept it for us evict it.
func (s *Service) collect(found recalled, witnesses []*witness) {
	if !found.Snapshot.Final || found.submission.By.ID != s.Self.ID() {
		return
	}
	status := store.Status{State: store.Finished, Terms: found.submission.Terms, Submission: found.submission.Signed, From: found.From}
	if s.Store.Save(found.Snapshot, status) == nil {
		for _, w := range witnesses {
			w.conn.Send(&protocol.Held{})
		}
	}
}

// releaseCollected asks a submitter's process about the results that are kept for it here. It may
// have had them from another holder, and they would then fill its quota for good.
func (s *Service) releaseCollected(ctx context.Context, submitter mesh.Peer) {
	const mostAtOnce = 16
	kept := slices.DeleteFunc(s.Store.Copies(), func(r store.Record) bool {
		return r.Spare || r.State != store.Finished || r.For != submitter.Member.ID.String()
	})
	rand.Shuffle(len(kept), func(i, j int) { kept[i], kept[j] = kept[j], kept[i] })
	var asking sync.WaitGroup
	for _, record := range kept[:min(len(kept), mostAtOnce)] {
		asking.Go(func() {
			w, err := s.ask(ctx, submitter, &protocol.Ask{ID: record.Job})
			if err != nil {
				return
			}
			s.Link.Hangup(w.conn)
			if w.has.Final {
				_ = s.Store.Spare(record) // the copy just stays a while longer
			}
		})
	}
	asking.Wait()
}

// releaseExpelled lets go of what is kept for submitters that can no longer collect it.
func (s *Service) releaseExpelled() (err error) {
	for _, record := range s.Store.Copies() {
		if record.Spare {
			continue
		}
		_, why := s.Board.Check(record.Submission)
		if errors.Is(why, member.ErrRevoked) || errors.Is(why, member.ErrWithdrawn) || errors.Is(why, member.ErrOutsider) {
			err = errors.Join(err, s.Store.Spare(record))
		}
	}
	return err
}

// canvass returns the members that have something, the best first.
func (s *Service) canvass(ctx context.Context, ask *protocol.Ask) ([]*witness, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	hurry := sync.OnceFunc(func() { time.AfterFunc(straggle, cancel) })
	var (
		asking    sync.WaitGroup
		mu        sync.Mutex
		witnesses []*witness
		why       = home.ErrNotFound
	)
	for _, peer := range s.Link.Mesh.Peers() {
		if !peer.Member.Role.CanSubmit() {
			continue // a guest's word that a job has ended would stop its holders
		}
		asking.Go(func() {
			w, err := s.ask(ctx, peer, ask)
			mu.Lock()
			defer mu.Unlock()
			if bye := (*protocol.Bye)(nil); err == nil {
				witnesses = append(witnesses, w)
				hurry()
			} else if errors.As(err, &bye) && bye.Reason == protocol.Refused {
				why = fmt.Errorf("%s has the job, but not for this node: %w", board.NameOf(peer), bye)
			}
		})
	}
	asking.Wait()
	slices.SortFunc(witnesses, func(a, b *witness) int {
		switch {
		case ahead(a.has, b.has):
			return -1
		case ahead(b.has, a.has):
			return 1
		}
		return 0
	})
	return witnesses, why
}

func (s *Service) ask(ctx context.Context, peer mesh.Peer, ask *protocol.Ask) (*witness, error) {
	_, conn, err := s.Link.Dial(ctx, peer.AddrInfo(), protocol.Recall, protocol.Pulse)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, conn.Abort)()
	conn.Send(ask)
	have, err := protocol.As[*protocol.Have](conn.Next())
	if err != nil {
		s.Link.Hangup(conn)
		return nil, err
	}
	return &witness{s.newFeed(conn), peer, job.Checkpoint{Samples: have.Samples, Final: have.Final}}, nil
}

func (s *Service) fetch(ctx context.Context, w *witness) (recalled, error) {
	defer context.AfterFunc(ctx, w.conn.Abort)()
	w.conn.Send(&protocol.Want{})
	saved, err := protocol.As[*protocol.Saved](w.next())
	if err != nil {
		return recalled{}, err
	}
	submission, err := s.Board.Check(saved.Submission)
	if err != nil {
		return recalled{}, err
	}
	if err := s.Depot.Fetch(ctx, submission, w.received, w.peer.ID); err != nil {
		return recalled{}, err
	}
	_, foreign, err := w.open(saved, submission.Job.Cid, nil)
	if err != nil {
		return recalled{}, err
	}
	return recalled{foreign, submission, saved.Term, saved.Spare || foreign.Snapshot.Final}, nil
}

// serveRecall gives a member what this home has of a job, if a submission of it allows that member.
func (s *Service) serveRecall(_ context.Context, from mesh.Peer, conn *protocol.Conn) {
	ask, err := protocol.As[*protocol.Ask](conn.Next())
	if err != nil {
		return
	}
	record, snapshot, bye := s.lookUp(ask, from)
	if bye != nil {
		conn.End(bye)
		return
	}
	conn.Send(&protocol.Have{Samples: snapshot.Samples, Final: snapshot.Final})
	m, _ := conn.Next() // a member that has a better offer hangs up
	if _, wanted := m.(*protocol.Want); wanted {
		if submission, err := s.Board.Check(record.Submission); err == nil {
			defer s.Depot.Share(submission, snapshot.Job)()
		}
		s.newFeed(conn).send(snapshot, protocol.Saved{Submission: record.Submission, Term: record.Term, Spare: record.State != store.Running})
		m, _ = conn.Next()
	}
	if _, collected := m.(*protocol.Held); collected && snapshot.Final && record.For == from.Member.ID.String() {
		_ = s.Store.Spare(record) // the copy just stays a while longer
	}
}

func (s *Service) lookUp(ask *protocol.Ask, asker mesh.Peer) (best store.Record, snapshot *store.Snapshot, _ *protocol.Bye) {
	bye := &protocol.Bye{Reason: protocol.Absent}
	id, err := s.Store.JobOf(ask.ID.Cid)
	if err != nil {
		return best, nil, bye
	}
	for _, record := range s.Store.Records(id) {
		submission, err := s.Board.Check(record.Submission)
		if err != nil {
			continue
		}
		if err := submission.Allows(asker); err != nil {
			bye = protocol.Refusal(err)
			continue
		}
		var candidate *store.Snapshot
		if ask.Exact && id != ask.ID.Cid {
			_, candidate, _ = store.Load(s.Store.Get, ask.ID.Cid, nil) // a damaged copy is as good as none
		} else {
			_, candidate, _ = s.Store.Latest(record, nil)
		}
		if candidate != nil && (snapshot == nil || ahead(candidate.Checkpoint, snapshot.Checkpoint)) {
			best, snapshot = record, candidate
		}
	}
	if snapshot == nil {
		return best, nil, bye
	}
	return best, snapshot, nil
}
