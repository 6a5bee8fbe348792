package timeline

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// A Recorder writes a Log. Every method takes the time on this machine's clock. Peers are named by
// their IDs, and news of one that has not joined is ignored.
type Recorder struct {
	mu     sync.Mutex
	origin time.Time
	log    Log
	// units are those of the log but for the job, in the same order.
	units []*unit
	named map[key]*unit
	// opened is when the job last began to look for threads.
	opened time.Duration
	// serial is the highest number of a unit, tracks counts those of Work, and spans is the limit of each.
	serial, tracks, spans int
	// pace is the least time between two estimates.
	pace time.Duration
}

type key struct {
	parent int
	id     string
}

// NewRecorder returns the recorder of a job that starts at the given time.
func NewRecorder(start time.Time) *Recorder {
	r := &Recorder{}
	r.reset(start, Log{Began: start.UnixMilli(), Units: []*Unit{{}}})
	return r
}

func (r *Recorder) reset(origin time.Time, log Log) {
	r.origin, r.log, r.units, r.named = origin, log, nil, map[key]*unit{}
	r.opened, r.serial, r.tracks, r.spans, r.pace = log.Now, 0, 0, maxSpans, log.Now/maxEstimates
}

// Continue replaces all that was recorded by a copy of another lead's log, as it stood at the given time.
func (r *Recorder) Continue(at time.Time, log *Log) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reset(at.Add(-log.Now), *log.clone())
	numbered := map[int]*unit{}
	for _, u := range r.log.Units[1:] {
		numbered[u.Number] = r.enrol(u, numbered[u.Parent])
		numbered[u.Number].settled = log.Now
	}
	r.end(log.Now, Lost, Cut)
}

func (r *Recorder) time(at time.Time) time.Duration { return max(at.Sub(r.origin), 0) }

// Age is how long the job has run by the given time.
func (r *Recorder) Age(at time.Time) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.time(at)
}

// Enter records a step of the job itself. CREATE begins another pass, as each stage of a study does.
func (r *Recorder) Enter(at time.Time, state State) {
	r.mu.Lock()
	defer r.mu.Unlock()
	job := r.log.Job()
	if job.addStep(Step{State: state, At: r.time(at)}); state.Stage == Create {
		r.opened = job.Steps[len(job.Steps)-1].At
	}
}

// End records that the job is over, or is another lead's now, and that every peer has left it.
func (r *Recorder) End(at time.Time, ending Ending) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.end(r.time(at), ending, min(ending, Cut))
}

func (r *Recorder) end(at time.Duration, ofJob, ofPeers Ending) {
	for _, u := range r.units {
		// What a node still computes when the job is finished will never count.
		if ofJob == Finished && u.Pool == 0 {
			u.addUnreported(at, Effort{Duplicate: 1}, r.spans)
		}
		if u.Present() {
			r.step(u, Step{gone, ofPeers, at})
		}
	}
	if job := r.log.Job(); job.Present() {
		job.addStep(Step{gone, ofJob, at})
	}
}

// Note adds a remark. The latest are kept.
func (r *Recorder) Note(at time.Time, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.log.Notes = append(r.log.Notes, Note{r.time(at), clip(text)})
	r.log.Notes = r.log.Notes[max(len(r.log.Notes)-maxNotes, 0):]
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "") }

// Estimate records where the outputs stand. The job's latest estimate is always kept, and fewer of
// the earlier ones as it goes on.
func (r *Recorder) Estimate(at time.Time, answer string, outputs []string, values []*[3]float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := r.log.Estimates
	if !slices.Equal(outputs, r.log.Outputs) {
		all = nil
	}
	if n := len(all); n >= 2 && all[n-1].At-all[n-2].At < r.pace {
		all = all[:n-1]
	}
	if len(all) >= maxEstimates {
		for i := range len(all) / 2 {
			all[i] = all[2*i]
		}
		all, r.pace = all[:len(all)/2], 2*r.time(at)/maxEstimates
	}
	all = append(all, Estimate{r.time(at), values})
	r.log.Answer, r.log.Outputs, r.log.Estimates = answer, outputs, all
}

// Log returns the log as it stands at the given time.
func (r *Recorder) Log(at time.Time) *Log {
	r.mu.Lock()
	defer r.mu.Unlock()
	log := r.log.clone()
	if job := log.Job(); job.Present() {
		log.Now = r.time(at)
	} else if len(job.Steps) > 0 {
		log.Now = job.Steps[len(job.Steps)-1].At
	}
	for i, u := range r.units {
		copied := *u
		copied.Unit = log.Units[i+1]
		copied.settle(log.Now, maxSpans)
		copied.addUnreported(log.Now, Effort{Pending: 1}, maxSpans+1)
	}
	return log
}

func (l *Log) clone() *Log {
	log := *l
	log.Notes, log.Estimates, log.Units = slices.Clone(l.Notes), slices.Clone(l.Estimates), nil
	for _, u := range l.Units {
		copied := *u
		copied.Steps, copied.Offer, copied.Work = slices.Clone(u.Steps), slices.Clone(u.Offer), nil
		for _, track := range u.Work {
			copied.Work = append(copied.Work, slices.Clone(track))
		}
		log.Units = append(log.Units, &copied)
	}
	return &log
}
