package lead

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/store"
)

// A Listing describes a job that the swarm is running or that this home has run.
type Listing struct {
	Job       string `json:"job"`
	Name      string `json:"name"`
	Model     string `json:"model"`
	State     string `json:"state"` // running, stopped, finished, failed or cancelled
	Submitter string `json:"submitter"`
	Lead      string `json:"lead,omitempty"`
	Done      uint64 `json:"done"`
	Samples   uint64 `json:"samples"`
	// SecondsLeft is 0 unless the job is running and its rate is known.
	SecondsLeft float64 `json:"seconds_left,omitempty"`
}

// Jobs lists the swarm's running jobs, and then this home's others.
func (s *Service) Jobs(ctx context.Context) []Listing {
	var jobs []Listing
	listed := map[cid.Cid]bool{}
	for _, o := range s.offers(ctx) {
		sub := o.Submission
		if o.Pool != "" || listed[sub.ID] {
			continue
		}
		listed[sub.ID], listed[sub.Job.Cid] = true, true
		listing := Listing{
			Job: sub.Job.String(), Name: sub.Terms.Name, Model: sub.Model, State: string(store.Running),
			Submitter: sub.By.Name, Lead: o.From.ID.String(), Done: min(o.Done, sub.Samples), Samples: sub.Samples,
		}
		if records := s.Store.Records(sub.Job.Cid); len(records) > 0 && records[0].Root.Defined() {
			listing.Job, listed[records[0].Root.Cid] = records[0].Root.String(), true
		}
		if o.Rate > 1e-9 {
			listing.SecondsLeft = float64(listing.Samples-listing.Done) / o.Rate
		}
		jobs = append(jobs, listing)
	}
	for _, record := range s.Store.Own() {
		if !listed[record.Job.Cid] && !listed[record.Root.Cid] {
			jobs = append(jobs, s.listRoot(record, s.listRecord(ctx, record)))
		}
		listed[record.Root.Cid] = record.Root.Defined() // the latest stage stands for them all
	}
	return jobs
}

// listRecord describes a job that is not on the board. One that was left running has either
// finished in the swarm or lost its lead.
func (s *Service) listRecord(ctx context.Context, record store.Record) Listing {
	listing := Listing{
		Job: record.Job.String(), Name: record.Terms.Name, Model: record.Model, State: string(record.State),
		Submitter: s.Self.Member().Name, Done: record.Done, Samples: record.Total,
	}
	if record.State != store.Running || s.Store.Led(record.Job.Cid) {
		return listing
	}
	listing.State = string(store.Stopped)
	if s.Link == nil {
		return listing
	}
	if submission, err := s.Board.Check(record.Submission); err == nil {
		found, _ := s.recall(ctx, record.Job.Cid, false) // the record says enough
		if found.Snapshot != nil {
			listing.Done = max(listing.Done, found.Snapshot.Samples)
		}
		if found.Snapshot != nil && found.Snapshot.Final {
			listing.State = string(store.Finished)
		} else if s.Board.Ended(submission) {
			listing.State = string(store.Cancelled)
		}
	}
	return listing
}

// listRoot turns the listing of a job that is a stage into that of its root.
func (s *Service) listRoot(stage store.Record, listing Listing) Listing {
	if !stage.Root.Defined() {
		return listing
	}
	listing.Job = stage.Root.String()
	if state := s.Store.WalkState(stage.Root.Cid); s.Store.Led(stage.Root.Cid) {
		listing.State = string(store.Running)
	} else if state != store.Running {
		listing.State = string(state)
	} else if listing.State == string(store.Finished) {
		listing.State = string(store.Stopped)
	}
	return listing
}

// Walk marks a job with stages as run by this process, so that the home's other processes can list and
// cancel it even between two stages. The caller says how it ended.
func (s *Service) Walk(root cid.Cid, journal *Journal) (end func(store.State)) {
	// A home that cannot be written warns when a checkpoint is saved.
	_ = s.Store.SetWalkState(root, store.Running)
	release, _ := s.Store.Lead(root)
	ctx, stop := context.WithCancel(context.Background())
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for sleep(ctx, progressInterval) {
			if s.Store.WalkState(root) == store.Cancelled {
				journal.cancelled.Store(true)
			}
		}
	})
	return func(state store.State) {
		stop()
		watcher.Wait()
		_ = s.Store.SetWalkState(root, state)
		release()
	}
}

func (s *Service) offers(ctx context.Context) []board.Offer {
	if s.Link == nil {
		return nil
	}
	if s.Link.Mesh.Settle(ctx) == nil {
		s.Board.Refresh(ctx)
	}
	return s.Board.Offers()
}

// Cancel ends the running submissions of the job that a CID stands for, as far as this home may.
func (s *Service) Cancel(ctx context.Context, id cid.Cid) error {
	if journal := s.Journal(id); journal != nil {
		// A job that is not on the board, or is there only a stage at a time, ends by its submitter's word.
		if outcome := journal.Look(); outcome != nil && (outcome.local || outcome.Snapshot.Job.ID != id && journal.Leading()) {
			journal.cancelled.Store(true)
			return nil
		}
	}
	if data, err := s.Store.Get(id); err == nil && job.IsRoot(data) && s.Store.Led(id) {
		return s.Store.SetWalkState(id, store.Cancelled)
	}
	running := map[cid.Cid]*board.Submission{}
	for _, o := range s.offers(ctx) {
		if o.Submission.Job.Cid == id {
			running[o.Submission.ID] = o.Submission
		}
	}
	if len(running) == 0 {
		found, err := s.Find(ctx, id, false)
		switch {
		case err != nil:
			return err
		case found.running && (found.Snapshot == nil || !found.Snapshot.Final):
			running[found.submission.ID] = found.submission
		case s.Store.Led(found.Job.ID):
			return fmt.Errorf("job %s is running on this machine alone: press Ctrl-C where it was started", found.Job.ID)
		default:
			return fmt.Errorf("job %s is not running", found.Job.ID)
		}
	}
	// A submitter who shares a job with another means its own submission, even if it is an admin.
	var own, others []*board.Submission
	for _, submission := range running {
		if submission.By.ID == s.Self.ID() {
			own = append(own, submission)
		} else {
			others = append(others, submission)
		}
	}
	if len(own) == 0 {
		own = others
	}
	for _, submission := range own {
		if heard, err := s.Board.Cancel(ctx, submission); err != nil {
			return err
		} else if !heard && !s.Holder {
			return errors.New("no member of the swarm heard the cancel: run it again when one can be reached")
		}
	}
	return nil
}
