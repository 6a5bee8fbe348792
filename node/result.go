package node

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/estimate"
	"github.com/montemesh/montemesh/internal/job"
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
		Digest: digest(book).String(), book: book, Resumed: outcome.Resumed, ISA: n.isa,
		Peers: []Peer{}, Excluded: append([]string{}, figures.Excluded...), Warnings: []string{},
		Metrics: Metrics{Packets: figures.Packets, Replayed: figures.Replayed},
	}
	authors := book.Ledger.Authors()
	for _, id := range slices.Sorted(maps.Keys(authors)) {
		peer := Peer{ID: id, Samples: authors[id], Pool: figures.Pools[id]}
		if credit, signed := outcome.Credits[id]; signed {
			peer.Member, peer.Signed = credit.Home.String(), credit.Samples
		}
		result.Peers = append(result.Peers, peer)
	}
	result.Native = snapshot.Job.Series[0].Model.IsNative()
	result.addRows(outcome.Points)
	result.Seconds = time.Since(began).Seconds()
	return result
}

// addRows gives a result its rows and their warnings, and notes whether it is as precise as its job asks.
func (r *Result) addRows(points []compute.Point) {
	j, ended := r.book.Job, r.Status == Finished
	byPoint := make([][]string, len(points))
	for series, p := range points {
		point := estimate.Point{Params: p.Params, Outputs: p.Outputs, Tallied: j.Series[series].Tallied, Tally: r.book.Tally(series)}
		rows, warnings := estimate.Rows(j.Report, point)
		if missed := shortfalls(j.Stop, point); ended && len(missed) > 0 {
			r.Status, r.Further, warnings = Imprecise, 4*j.Samples, append(missed, warnings...)
		}
		if j.SkipErrors && rows[0].Skipped > 0 {
			warnings = append(warnings, "the samples that failed are left out as skipped, so the figures hold only for those that do not fail")
		}
		if r.Native && neverVaries(point) {
			warnings = append(warnings, "every sample gave the same outputs: if the model seeds a generator with a constant, remove that")
		}
		r.Results, byPoint[series] = append(r.Results, rows...), warnings
	}
	r.Warnings = append(r.Warnings, warnings(points, byPoint)...)
}

func neverVaries(point estimate.Point) bool {
	const telling = 10 // samples
	summaries := point.Summaries()
	return len(summaries) > 0 && !slices.ContainsFunc(summaries, func(s tally.Summary) bool { return s.N < telling || s.Min != s.Max })
}

// shortfalls says which outputs of a point are not as precise as the job asks.
func shortfalls(stop job.Stop, point estimate.Point) (texts []string) {
	if len(stop.Targets) == 0 {
		return nil
	}
	for output, s := range point.Summaries() {
		if target, missed := store.Missed(stop, output, s); missed {
			texts = append(texts, shortfall(point.Outputs[output], target, s))
		}
	}
	return texts
}

func shortfall(output string, target job.Target, s tally.Summary) string {
	text := fmt.Sprintf("%s: the precision was not reached in %d samples", output, s.N+s.Skipped)
	half, unit := s.HalfWidth(), ""
	if target.Relative {
		half, target.HalfWidth, unit = 100*half/math.Abs(s.Mean), 100*target.HalfWidth, "% of the mean"
	}
	switch ratio := half / target.HalfWidth; {
	case s.Doubt != "":
		text += ", since its error bar is in doubt"
	case target.Relative && half >= 100:
		text += ", and the mean may be 0: ask for a half-width without %"
	case ratio > 1:
		text += fmt.Sprintf(": the half-width is %.3g%s, and %.3g would take about %.2g samples",
			half, unit, target.HalfWidth, ratio*ratio*float64(s.N+s.Skipped))
	}
	return text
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

// sweptNames lists the parameters that differ between points.
func sweptNames(points []compute.Point) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(points[0].Params)), func(name string) bool {
		first := points[0].Params[name]
		return !slices.ContainsFunc(points[1:], func(other compute.Point) bool { return !reflect.DeepEqual(other.Params[name], first) })
	})
}

// where opens a message about one point of a sweep with the parameters that set it apart.
func where(swept []string, point compute.Point) string {
	if len(swept) == 0 {
		return ""
	}
	var settings []string
	for _, name := range swept {
		settings = append(settings, fmt.Sprintf("%s=%v", name, point.Params[name]))
	}
	return "at " + strings.Join(settings, ", ") + ": "
}

// warnings gathers those of each point. Of a long sweep's it spells out the first few points'.
func warnings(points []compute.Point, byPoint [][]string) (texts []string) {
	const mostPoints = 10
	doubtful, swept := 0, sweptNames(points)
	for series, own := range byPoint {
		if len(own) == 0 {
			continue
		}
		if doubtful++; doubtful <= mostPoints {
			at := where(swept, points[series])
			for _, text := range own {
				texts = append(texts, at+text)
			}
		}
	}
	if doubtful > mostPoints {
		texts = append(texts, fmt.Sprintf("%d more of the %d points have doubtful figures; run one alone to see why", doubtful-mostPoints, len(points)))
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
		Sample: sample, File: failed.File, Line: failed.Line, Message: where(sweptNames(outcome.Points), outcome.Points[series]) + failed.Message,
	}}
}
