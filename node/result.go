package node

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/tally"
)

var statuses = map[store.State]Status{
	store.Finished: Finished, store.Stopped: Interrupted, store.Cancelled: Cancelled, store.Running: Detached,
}

func (n *Node) result(outcome *lead.Outcome, began time.Time) *Result {
	snapshot, figures := outcome.Snapshot, outcome.Figures
	book := snapshot.Book()
	result := &Result{
		Status: statuses[outcome.State], Job: snapshot.Job.ID.String(), Receipt: snapshot.ID.String(),
		Seed: snapshot.Job.Series[0].Seed, Samples: snapshot.Samples, Requested: snapshot.Job.Total(),
		Digest: digest(book).String(), Results: lead.Rows(book, outcome.Points), Resumed: outcome.Resumed, ISA: n.isa,
		Peers: []Peer{}, Excluded: append([]string{}, figures.Excluded...), Warnings: []string{},
		Metrics: Metrics{Occupancy: figures.Occupancy, Packets: figures.Packets, Replayed: figures.Replayed},
	}
	authors := book.Ledger.Authors()
	for _, id := range slices.Sorted(maps.Keys(authors)) {
		result.Peers = append(result.Peers, Peer{ID: id, Samples: authors[id], Pool: figures.Pools[id]})
	}
	result.Warnings = append(result.Warnings, warnings(outcome, func(series int) []string {
		return book.Tally(series).Warnings(outcome.Points[series].Outputs)
	})...)
	result.Seconds = time.Since(began).Seconds()
	return result
}

// digest is that of the job's one tally, or a hash of those of its series.
func digest(book *store.Book) tally.Digest {
	if len(book.Job.Series) == 1 {
		return book.Tally(0).Digest()
	}
	var all []byte
	for series := range book.Job.Series {
		one := book.Tally(series).Digest()
		all = append(all, one[:]...)
	}
	return sha256.Sum256(all)
}

// where opens a message about one point of a sweep with the parameters that set it apart.
func where(outcome *lead.Outcome, series int) string {
	var swept []string
	params := outcome.Points[series].Params
	for _, name := range slices.Sorted(maps.Keys(params)) {
		differs := func(other compute.Point) bool { return !reflect.DeepEqual(other.Params[name], params[name]) }
		if slices.ContainsFunc(outcome.Points, differs) {
			swept = append(swept, fmt.Sprintf("%s=%v", name, params[name]))
		}
	}
	if len(swept) == 0 {
		return ""
	}
	return "at " + strings.Join(swept, ", ") + ": "
}

// warnings gathers those of each point. Of a long sweep's it spells out the first few points'.
func warnings(outcome *lead.Outcome, of func(series int) []string) (texts []string) {
	const mostPoints = 10
	doubtful := 0
	for series := range outcome.Points {
		own := of(series)
		if len(own) == 0 {
			continue
		}
		if doubtful++; doubtful <= mostPoints {
			at := where(outcome, series)
			for _, text := range own {
				texts = append(texts, at+text)
			}
		}
	}
	if doubtful > mostPoints {
		texts = append(texts, fmt.Sprintf("%d more of the %d points have doubtful figures; run one alone to see why", doubtful-mostPoints, len(outcome.Points)))
	}
	return texts
}

// A JobError is the failure of a job that had started. Err is often a *SampleError.
type JobError struct {
	// Job is the CID that Replay takes: the job's, or in a sweep that of the series that failed.
	Job string
	Err error
}

func (e *JobError) Error() string { return e.Err.Error() }
func (e *JobError) Unwrap() error { return e.Err }

func jobError(outcome *lead.Outcome, err error) *JobError {
	j := outcome.Snapshot.Job
	var failed *SampleError
	if !errors.As(err, &failed) || len(j.Series) == 1 {
		return &JobError{Job: j.ID.String(), Err: err}
	}
	series, sample := j.Locate(failed.Sample)
	return &JobError{Job: j.SeriesIDs[series].String(), Err: &SampleError{
		Sample: sample, File: failed.File, Line: failed.Line, Message: where(outcome, series) + failed.Message,
	}}
}
