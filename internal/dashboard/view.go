package dashboard

import (
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/timeline"
)

// rateWindows is how many windows the job's time is cut into, for the chart of throughput.
const rateWindows = 48

// A view is a job as the page's scripts take it. Times are in seconds from the job's start.
type view struct {
	*Job
	Files []file  `json:"files"`
	Began int64   `json:"began"`
	Now   float64 `json:"now"`
	// Offered is all the thread time on offer, and OwnChecks that of replays on threads that were not.
	Offered   figure `json:"offered"`
	OwnChecks figure `json:"ownChecks"`
	// Rates has the throughput in each of equal windows of the job's time.
	Rates  []figure `json:"rates"`
	Lanes  []lane   `json:"lanes"`
	Notes  []note   `json:"notes"`
	Trails []trail  `json:"trails"`
	Traces []trace  `json:"traces"`
}

type file struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

type note struct {
	At   figure `json:"at"`
	Text string `json:"text"`
}

// A figure is a number of which the eye needs only a few digits.
type figure float64

func (f figure) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(f), 'g', 5, 64), nil
}

func seconds(d time.Duration) figure { return figure(d.Seconds()) }

func newView(j *Job) *view {
	x := j.Log.Index()
	_, effort := x.Measure(timeline.Whole(x.Job()), 0, x.Now)
	v := &view{
		Job: j, Files: filesOf(j.Model), Began: x.Began, Now: x.Now.Seconds(), Offered: figure(effort.Offered),
		Rates: ratesOf(x), Lanes: lanesOf(x), Trails: trailsOf(j),
	}
	for _, u := range x.Units[1:] {
		if len(u.Offer) == 0 {
			_, own := x.Measure(timeline.Whole(u), 0, x.Now)
			v.OwnChecks += figure(own.Audit)
		}
	}
	for _, n := range x.Notes {
		v.Notes = append(v.Notes, note{seconds(n.At), n.Text})
	}
	for _, chains := range j.Chains {
		v.Traces = append(v.Traces, traceOf(chains))
	}
	return v
}

func filesOf(model job.Model) []file {
	files := []file{{model.File, model.Source}}
	for _, name := range slices.Sorted(maps.Keys(model.Modules)) {
		files = append(files, file{name, model.Modules[name]})
	}
	return files
}

// ratesOf leaves out the windows that are not yet fully reported.
func ratesOf(x *timeline.Index) []figure {
	windows := make([]timeline.Effort, rateWindows)
	addEfforts(x, windows, timeline.Whole(x.Job()))
	rates := []figure{}
	for _, e := range windows {
		if x.Now <= 0 || e.Pending > e.Useful {
			break
		}
		// What is pending will bring samples as the rest did.
		scale := 1 + e.Pending/max(e.Useful, 1e-12)
		rates = append(rates, figure(scale*e.Samples*rateWindows/x.Now.Seconds()))
	}
	return rates
}
