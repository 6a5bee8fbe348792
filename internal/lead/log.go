package lead

import (
	"cmp"
	"errors"
	"time"

	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/timeline"
	"github.com/montemesh/montemesh/protocol"
)

// showLatest lets the journal's readers see the run's latest checkpoint.
func (r *run) showLatest() {
	outcome := r.outcome(store.Running)
	r.journal.show(func() *Outcome { return outcome })
}

// showBook lets them see the book itself, which is ahead of any checkpoint.
func (l *leading) showBook() {
	begun := *l.outcome(store.Running)
	l.journal.show(func() *Outcome {
		outcome := begun
		l.crew.Inspect(func(figures protocol.Figures) { outcome.Figures, outcome.Snapshot = figures, l.book.Snapshot(false) })
		return &outcome
	})
}

// openLog records how the run came to lead.
func (r *run) openLog() {
	now := time.Now()
	r.journal.follow(r.latest, now, false)
	r.journal.lead(cmp.Or(r.Self.Member().Name, "this machine"))
	created, bound := time.Time{}, r.compiled // from the end of the last stage, or the very start
	if r.compiled = (time.Time{}); bound.IsZero() {
		created, bound = now, now
	}
	for stage, at := range []time.Time{timeline.Create: created, timeline.Bind: bound, timeline.Prepare: now} {
		r.Log.Enter(at, timeline.State{Stage: timeline.Stage(stage), Phase: timeline.Active})
	}
}

// obey carries out the user's pause, and records that the job executes.
func (l *leading) obey(paused bool) {
	state := timeline.State{Stage: timeline.Execute, Phase: timeline.Active}
	if paused {
		state.Phase = timeline.Ready
	}
	if l.Log.Enter(time.Now(), state); paused != l.paused {
		l.paused = paused
		l.crew.SetPaused(paused)
	}
}

// logEstimate records the first point's estimates. Call it within Inspect.
func (l *leading) logEstimate() {
	model, err := l.Program.Model(0)
	if err != nil || l.interim {
		return
	}
	tally := l.book.Tally(0)
	var names []string
	var values []*[3]float64
	for _, output := range event.Traced(model.Outputs()) {
		names, values = append(names, model.Outputs()[output]), append(values, event.Course(tally.Summary(output)))
	}
	l.Log.Estimate(time.Now(), l.job.ID.String(), names, values)
}

var endings = map[store.State]timeline.Ending{
	store.Running: timeline.Left, store.Finished: timeline.Finished, store.Failed: timeline.Failed,
	store.Stopped: timeline.Stopped, store.Cancelled: timeline.Cancelled,
}

// logged returns a checkpoint of the book with the log, which is closed if it is the lead's last.
func (l *leading) logged(snapshot *store.Snapshot, state store.State) *store.Snapshot {
	if l.clearing {
		l.Log.End(time.Now(), endings[state])
	}
	// A study's early stages may be many and short.
	return l.journal.attach(snapshot, l.clearing && (state != store.Finished || !l.interim || l.job.Root.Plan.Steps > 0))
}

// logFailure makes the job's error its last note, with the sample's number in place of its position.
func (l *leading) logFailure(err error) {
	if failed, ok := errors.AsType[*sim.SampleError](err); ok {
		numbered := *failed
		_, numbered.Sample = l.job.Locate(failed.Sample)
		err = &numbered
	}
	l.journal.Note(err.Error())
}
