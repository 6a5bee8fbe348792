package lead

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/timeline"
)

// A Survey is how a job stands, as far as this node can tell without doing any of it.
type Survey struct {
	// Outcome is that of the job or of its latest stage. It has no Points unless a user here waits for it.
	*Outcome
	// Job is the one that the user asked for, and not a stage of it.
	Job *job.Named
	Log *timeline.Log
	// Journal is nil unless this node leads or follows the job.
	Journal *Journal
}

// Survey looks for the job that a CID stands for, as Find does.
func (s *Service) Survey(ctx context.Context, id cid.Cid) (*Survey, error) {
	if survey := s.surveyHere(id); survey != nil {
		return survey, nil
	}
	found, err := s.Find(ctx, id, false)
	if err != nil {
		return nil, err
	}
	if survey := s.surveyHere(cmp.Or(found.Job.Root, found.Job).ID); survey != nil {
		return survey, nil
	} else if found.Snapshot == nil {
		return nil, errors.New("no checkpoint of the job is whole")
	}
	survey := surveyOf(found.Snapshot)
	if survey.Terms = found.Terms; survey.State != store.Finished && (found.led || s.Store.Led(survey.Job.ID)) {
		survey.State = store.Running
	}
	return survey, nil
}

// surveyHere returns nil unless this node attends the job, or the home's last run of it was elsewhere.
func (s *Service) surveyHere(id cid.Cid) *Survey {
	if journal := s.Journal(id); journal != nil {
		if outcome := journal.Look(); outcome != nil {
			j := outcome.Snapshot.Job
			return &Survey{Outcome: outcome, Job: cmp.Or(j.Root, j), Log: journal.Log(), Journal: journal}
		}
	}
	if snapshot := s.Store.Elsewhere(id); snapshot != nil {
		return surveyOf(snapshot)
	}
	return nil
}

func surveyOf(snapshot *store.Snapshot) *Survey {
	log, err := timeline.Decode(snapshot.Log.Data)
	if err != nil {
		log = timeline.NewRecorder(time.UnixMilli(0)).Log(time.UnixMilli(0))
	}
	j := snapshot.Job
	outcome := &Outcome{State: store.Stopped, Snapshot: snapshot, Interim: j.Root != nil && log.Answer != j.ID.String()}
	switch ending := log.Job().Ending(); {
	case snapshot.Final && (!outcome.Interim || j.Root.Plan.Steps > 0):
		outcome.State = store.Finished
	case ending == timeline.Cancelled:
		outcome.State = store.Cancelled
	case ending == timeline.Failed:
		outcome.State = store.Failed
	}
	return &Survey{Outcome: outcome, Job: cmp.Or(j.Root, j), Log: log}
}
