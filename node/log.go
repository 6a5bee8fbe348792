package node

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/montemesh/montemesh/internal/timeline"
)

// A Log is the event log of a job, or of one of its relays, nodes or threads.
type Log struct {
	job   string
	index *timeline.Index
	place timeline.Place
	state string
}

// A LogEvent is the entry of a job, relay, node or thread into a state, or else a note on the job.
type LogEvent struct {
	// Seconds counts from the job's start, on the lead's clock.
	Seconds float64 `json:"seconds"`
	// Path is like JOB/relay[2]/node[5]/EXECUTE.ACTIVE, with the job's CID for JOB.
	Path string `json:"path"`
	Peer string `json:"peer,omitempty"`
	Name string `json:"name,omitempty"`
	// Ending says how it left, in CLEAR.DONE.
	Ending string `json:"ending,omitempty"`
	Note   string `json:"note,omitempty"`
	// In EXECUTE.ACTIVE, these are the samples merged and the seconds of thread time spent.
	Samples    float64 `json:"samples,omitempty"`
	Useful     float64 `json:"useful,omitempty"`
	Duplicates float64 `json:"duplicates,omitempty"`
	Audits     float64 `json:"audits,omitempty"`
}

// Log returns the log at a path: the CID of a job or checkpoint, and perhaps more, as in
// CID/relay[2]/node[5] or CID/EXECUTE.ACTIVE.
func (n *Node) Log(ctx context.Context, path string) (*Log, error) {
	id, rest, _ := strings.Cut(path, "/")
	survey, err := n.survey(ctx, id)
	if err != nil {
		return nil, err
	}
	log := &Log{job: survey.Job.ID.String(), index: survey.Log.Index()}
	if len(survey.Log.Job().Steps) == 0 {
		return nil, fmt.Errorf("job %s has no log here: it came from a file, or has only just begun", log.job)
	}
	log.place, log.state, err = log.index.Locate(rest)
	return log, err
}

// Duration is how long the job has run.
func (l *Log) Duration() time.Duration { return l.index.Now }

// Events returns those of the place and all below it from one time to another, in order.
func (l *Log) Events(from, to time.Duration) (events []LogEvent) {
	for place := range l.index.Places(l.place) {
		path := l.job + l.index.Path(place) + "/"
		for _, stay := range l.index.History(place) {
			if state := stay.String(); stay.Start >= from && stay.Start <= to && strings.HasPrefix(state, l.state) {
				events = append(events, LogEvent{
					Seconds: stay.Start.Seconds(), Path: path + state, Peer: place.Unit.ID, Name: place.Unit.Name, Ending: stay.Ending.String(),
					Samples: stay.Samples, Useful: stay.Useful, Duplicates: stay.Duplicate, Audits: stay.Audit,
				})
			}
		}
	}
	for _, note := range l.index.Notes {
		if l.place.Unit == l.index.Job() && l.state == "" && note.At >= from && note.At <= to {
			events = append(events, LogEvent{Seconds: note.At.Seconds(), Path: l.job, Note: note.Text})
		}
	}
	slices.SortStableFunc(events, func(a, b LogEvent) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return events
}

// Measures returns those of the place from one time to another.
func (l *Log) Measures(from, to time.Duration) Measures {
	measures, _ := l.index.Measure(l.place, from, to)
	return measures
}

// Trace returns the whole history of the place and all below it, in the JSON that Perfetto opens.
func (l *Log) Trace() ([]byte, error) { return l.index.Trace(l.place) }
