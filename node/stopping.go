package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/montemesh/montemesh/internal/estimate"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/lead"
)

// Statistics is what a request asks for beyond each output's mean and spread.
type Statistics = estimate.Statistics

// The ceilings of a request that gives no Samples.
const (
	precisionCeiling = 1e10 // so that a run that cannot converge ends and says why
	timeCeiling      = 1e13
)

// addStatistics writes the request's statistics and limits into its job.
func (r Request) addStatistics(j *job.Job) error {
	if j.HasStages() {
		j.Asked, j.Stop.Stepwise = job.Statistics(r.Statistics), len(r.Precision) > 0
	} else if err := r.Plan(j); err != nil {
		return err
	}
	j.SkipErrors = r.SkipErrors
	if r.MaxTime > 0 {
		j.Samples = cmp.Or(j.Samples, timeCeiling)
		j.Stop.Stepwise = j.Stop.Stepwise || len(j.Series) > 1 // or the first point would get all the time
	} else if j.Stop.Stepwise {
		j.Samples = cmp.Or(j.Samples, precisionCeiling)
	}
	if r.Packets > 0 && (j.Stop.Stepwise || r.MaxTime > 0) {
		return errors.New("--packets cuts a known number of samples, so it cannot go with --precision or --max-time")
	}
	return nil
}

// runFor runs a job for at most Options.MaxTime. Whatever finished first would favour quick samples,
// so what counts then is the longest prefix without a gap. The result is that of the job of just
// that many samples, which makes it as repeatable as any other.
func (n *Node) runFor(ctx context.Context, j job.Job, options Options, found *lead.Found) (*Result, error) {
	if err := checkChains(j, options); err != nil {
		return nil, err
	}
	if options.journal = lead.NewJournal(); options.Note != "" {
		options.journal.Note(options.Note)
	}
	if options.MaxTime <= 0 {
		return n.run(ctx, j, options, found)
	}
	if options.Detach || j.HasQuorum() {
		return nil, errors.New("--max-time cannot go with --detach or --max-packets")
	}
	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, options.MaxTime)
	defer cancel()
	bare := options
	bare.Keep, bare.Extremes = nil, false
	first, err := n.run(limited, j, bare, found)
	if err != nil || ctx.Err() != nil || first.Status == Cancelled {
		return first, err
	}

	if first.Status == Interrupted {
		if j.Samples = first.book.Reached(); j.Samples == 0 {
			return nil, fmt.Errorf("the first sample did not finish in %v: allow more with --max-time", options.MaxTime)
		}
	}
	options.Fresh, options.Events = false, nil
	result, err := n.run(ctx, j, options, found)
	if err != nil {
		return nil, err
	}
	result.Resumed, result.Metrics, result.Excluded = min(first.Resumed, result.Samples), first.Metrics, first.Excluded
	result.Seconds = time.Since(began).Seconds()
	askedForMore := first.book.Job.Samples != timeCeiling
	if first.Status == Interrupted && result.Status == Finished && askedForMore && len(j.Stop.Targets) == 0 {
		result.Status, result.Requested, result.Further = OutOfTime, first.Requested, first.book.Job.Samples
	}
	return result, nil
}
