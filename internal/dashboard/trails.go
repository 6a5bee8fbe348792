package dashboard

import (
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/ledger"
)

const (
	// A trail with fewer moves than leastMoves tells too little.
	leastMoves = 10
	// prefixes is how many points a trail by samples has, at most.
	prefixes = 48
)

// A trail is the course of one estimate, at the first point of a sweep.
type trail struct {
	Output string `json:"output"`
	// Points has a time or else a number of samples, a mean, and the ends of its interval.
	Points    [][4]float64 `json:"points"`
	BySamples bool         `json:"bySamples"`
}

// A trace is the course of one output in each of a few chains.
type trace struct {
	Output string       `json:"output"`
	Batch  float64      `json:"batch"`
	Means  [][]*float64 `json:"means"`
}

// trailsOf follows the estimates over time, or over the samples if they were too quick for that.
func trailsOf(j *Job) []trail {
	trails, moves := make([]trail, len(j.Log.Outputs)), 0
	for i, output := range j.Log.Outputs {
		t := &trails[i]
		for _, estimate := range j.Log.Estimates {
			if v := estimate.Values[i]; v != nil {
				t.Output, t.Points = output, append(t.Points, [4]float64{estimate.At.Seconds(), v[0], v[1], v[2]})
			}
		}
		moves = max(moves, len(slices.CompactFunc(slices.Clone(t.Points), func(a, b [4]float64) bool { return a[1] == b[1] })))
	}
	if j.Book != nil && moves < leastMoves && (j.State != "running" || len(j.Book.Job.Series) > 1) {
		trails = trailsBySamples(j)
	}
	return slices.DeleteFunc(trails, func(t trail) bool { return len(t.Points) == 0 })
}

// trailsBySamples has the estimates from the first samples alone, as more and more are taken.
func trailsBySamples(j *Job) []trail {
	traced := event.Traced(j.Outputs)
	trails := make([]trail, len(traced))
	leaves := slices.Collect(j.Book.Ledger.Leaves(j.Book.Range(0)))
	all := j.Book.Tally(0).Samples()
	for run := range slices.Chunk(leaves, len(leaves)/prefixes+1) {
		sum := j.Book.Ledger.Sum(ledger.Range{End: run[len(run)-1].End})
		for i, output := range traced {
			if v := event.Course(sum.Summary(output)); v != nil && sum.Samples() > all/100 {
				trails[i] = trail{j.Outputs[output], append(trails[i].Points, [4]float64{float64(sum.Samples()), v[0], v[1], v[2]}), true}
			}
		}
	}
	return trails
}

func traceOf(chains Chains) trace {
	t := trace{Output: chains.Output, Batch: chains.Batch}
	for _, means := range chains.Means {
		finite := make([]*float64, len(means))
		for i, mean := range means {
			if !math.IsNaN(mean) && !math.IsInf(mean, 0) {
				finite[i] = &mean
			}
		}
		t.Means = append(t.Means, finite)
	}
	return t
}
