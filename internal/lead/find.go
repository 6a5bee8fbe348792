package lead

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/store"
)

// Found is what this home and the swarm know of a job.
type Found struct {
	Job *job.Named
	// Foreign is the best checkpoint, if any is whole. Its From is empty if it is this home's own.
	crew.Foreign
	// Terms are those under which the job last ran.
	Terms job.Terms
	// ByRoot says that the job is merely some stage of the one that was named.
	ByRoot bool

	submission *board.Submission
	term       uint64
	running    bool // the submission has not ended
	led        bool // and is on the board
}

// Find looks for the job that a CID stands for, in this home and then, unless that has its result or
// kept it to itself, in the swarm. If exact is set, a checkpoint's CID asks for that checkpoint.
func (s *Service) Find(ctx context.Context, id cid.Cid, exact bool) (*Found, error) {
	found, err := s.findHere(id, exact)
	settled := found != nil && found.Snapshot != nil && (found.Snapshot.Final || exact)
	if s.Link == nil || settled || found != nil && found.Terms.Local {
		return found, explain(id, err, "this home")
	}
	if found != nil && !exact {
		id = found.Job.ID
	}
	theirs, why := s.findInSwarm(ctx, id, exact)
	switch {
	case theirs.Snapshot == nil && found == nil && errors.Is(err, home.ErrNotFound):
		return nil, explain(id, why, "this home or on the members that it can reach")
	case theirs.Snapshot == nil && found == nil:
		return nil, err
	case theirs.Snapshot != nil:
		found = merge(found, theirs)
	}
	found.running = found.running && !s.Board.Ended(found.submission)
	for _, offer := range s.Board.Offers() {
		if offer.Pool == "" && found.mayRunUnder(offer.Submission, theirs.submission) {
			found.submission, found.running, found.led = offer.Submission, true, true
			break
		}
	}
	return found, nil
}

// mayRunUnder reports whether the job may go on under a submission that is on the board. Every member
// sees a job's CID and can submit that. So a job that is not for all goes on only under a submission
// that this home knows, or that came with the job's blocks.
func (f *Found) mayRunUnder(offered, recalled *board.Submission) bool {
	isOffered := func(s *board.Submission) bool { return s != nil && s.ID == offered.ID }
	forAll := len(f.Terms.Orgs) == 0 && f.Terms.Require == "" && f.Job.DataBytes() == f.Job.CodeBytes()
	return offered.Job.Cid == f.Job.ID && (forAll || isOffered(f.submission) || isOffered(recalled))
}

func explain(id cid.Cid, err error, where string) error {
	if errors.Is(err, home.ErrNotFound) {
		return fmt.Errorf("%s is no job or checkpoint in %s", id, where)
	}
	return err
}

func merge(found *Found, theirs recalled) *Found {
	if found == nil {
		found = &Found{Job: theirs.Snapshot.Job, Terms: theirs.submission.Terms}
	}
	if found.Snapshot == nil || ahead(theirs.Snapshot.Checkpoint, found.Snapshot.Checkpoint) {
		found.Foreign = theirs.Foreign
	}
	// This home's own last word on a submission, such as that it stopped it, stands.
	if found.submission == nil || found.submission.ID != theirs.submission.ID && !theirs.over {
		found.submission, found.running = theirs.submission, true
	}
	found.running = found.running && !theirs.ended(found.submission)
	found.term = max(found.term, theirs.term)
	return found
}

// findHere returns a job that this home has, even if none of its checkpoints is whole.
func (s *Service) findHere(id cid.Cid, exact bool) (*Found, error) {
	jobID, err := s.Store.JobOf(id)
	if err != nil {
		return nil, err
	}
	found := &Found{}
	if found.Job, err = job.Load(s.Store.Get, jobID); err != nil {
		return nil, err
	}
	for i, record := range s.Store.Records(jobID) {
		_, snapshot, _ := s.Store.Latest(record, found.Job) // the run warns of damage
		better := snapshot != nil && (found.Snapshot == nil || ahead(snapshot.Checkpoint, found.Snapshot.Checkpoint))
		if better {
			found.Foreign = crew.Foreign{Snapshot: snapshot, From: cmp.Or(record.From, record.For)}
		}
		if i == 0 {
			found.Terms, found.term = record.Terms, record.Term
			if s.Board != nil {
				found.submission, _ = s.Board.Check(record.Submission) // a local job has none
				found.running = found.submission != nil && record.State == store.Running
			}
		}
	}
	if id == jobID || id == found.Job.RootID().Cid {
		return found, nil
	}
	switch _, named, err := store.Load(s.Store.Get, id, found.Job); {
	case exact && err != nil:
		return nil, err
	case exact:
		found.Snapshot = named
	case err == nil && (found.Snapshot == nil || ahead(named.Checkpoint, found.Snapshot.Checkpoint)):
		found.Foreign = crew.Foreign{Snapshot: named, From: store.Imported} // no record vouches for it
	}
	return found, nil
}

// findInSwarm asks the neighbours, and then every member.
func (s *Service) findInSwarm(ctx context.Context, id cid.Cid, exact bool) (recalled, error) {
	if err := s.Link.Mesh.Settle(ctx); err != nil {
		return recalled{}, fmt.Errorf("%s is not in this home, and %w", id, err)
	}
	defer s.Board.Refresh(ctx)
	theirs, err := s.recall(ctx, id, exact)
	if theirs.Snapshot == nil && s.Link.Mesh.Explore(ctx) == nil {
		theirs, err = s.recall(ctx, id, exact)
	}
	return theirs, err
}

// AwaitOthers waits while another process of this home runs a job on this machine alone, and
// reports its progress. A job in the swarm is followed there.
func (s *Service) AwaitOthers(ctx context.Context, id cid.Cid, events event.Sink) {
	jobID, err := s.Store.JobOf(id)
	for first := true; err == nil && s.Store.Led(jobID); first = false {
		records := s.Store.Records(jobID)
		if len(records) == 0 || records[0].Submission != nil && s.Link != nil {
			return
		}
		if first {
			events(event.Notice{Text: "another process on this machine is running the job: waiting for it"})
		}
		events(event.Progress{Job: jobID.String(), Done: records[0].Done, Samples: records[0].Total})
		if !sleep(ctx, progressInterval) {
			return
		}
	}
}
