package timeline

import (
	"slices"
	"strings"
	"sync"
	"time"
)

// gathering is how long after a job's start a new thread counts as having been on offer all along:
// the time taken to find a volunteer is the job's to lose.
const gathering = 5 * time.Second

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

// A unit is a Unit that is being recorded.
type unit struct {
	*Unit
	parent *unit // nil below the job
	// settled is the time up to which Offer is written, and busy when Running last left 0.
	settled, busy time.Duration
	// peak is the most threads that it has offered since it joined, and offered how many it does now.
	peak, offered int
	// changed and unsent, a number of steps, are what Drain has yet to take.
	changed bool
	unsent  int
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
		if u.Present() {
			r.step(u, Step{gone, ofPeers, at})
		}
	}
	if job := r.log.Job(); job.Present() {
		job.addStep(Step{gone, ofJob, at})
	}
}

// An Arrival describes a peer that joins.
type Arrival struct {
	ID, Name      string
	Threads, Pool int
	// Heard is when it learned of the job, and Asked when it asked for work.
	Heard, Asked time.Time
}

// Join records that a peer is taken on, and is being sent the job.
func (r *Recorder) Join(at time.Time, peer Arrival) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.makeRoom()
	u, now := r.find(nil, peer.ID), r.time(at)
	if u.Name = clip(peer.Name); u.Present() {
		r.step(u, Step{gone, Cut, now})
	}
	u.peak = peer.Threads
	r.resize(u, peer.Threads, peer.Pool)
	if now-r.opened < gathering && u.settled <= r.opened {
		r.step(u, Step{State: State{Create, Ready}, At: r.opened})
	}
	r.step(u, Step{State: State{Create, Active}, At: min(max(r.time(peer.Heard), r.opened), now)})
	r.step(u, Step{State: State{Bind, Ready}, At: min(r.time(peer.Asked), now)})
	r.step(u, Step{State: State{Bind, Active}, At: now})
}

// with changes a peer that is present.
func (r *Recorder) with(id string, change func(*unit)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if u := r.named[key{0, id}]; u != nil && u.Present() {
		change(u)
	}
}

// Prepared records that a peer compiled the job between two times.
func (r *Recorder) Prepared(id string, from, to time.Time) {
	r.with(id, func(u *unit) {
		if u.State().Stage == Bind {
			r.step(u, Step{State: State{Prepare, Active}, At: r.time(from)})
			r.step(u, Step{State: State{Execute, Ready}, At: r.time(to)})
		}
	})
}

// Resize records how many threads a peer now offers, and how many nodes are below it.
func (r *Recorder) Resize(at time.Time, id string, threads, pool int) {
	r.with(id, func(u *unit) {
		now := r.time(at)
		if late := float64(threads-u.peak) * (now - r.opened).Seconds(); late > 0 && now-r.opened < gathering {
			u.Offer.add(Span{r.opened, now, Effort{Offered: late, Startup: late}}, r.spans)
		}
		u.settle(now, r.spans)
		u.peak = max(u.peak, threads)
		r.resize(u, threads, pool)
	})
}

// Running records how many packets a peer is computing.
func (r *Recorder) Running(at time.Time, id string, packets int) {
	r.with(id, func(u *unit) { u.run(r.time(at), packets) })
}

func (u *unit) run(now time.Duration, packets int) {
	if u.Running == 0 {
		u.busy = now
	}
	u.Running, u.changed = packets, u.changed || u.Running != packets
}

// Work records an effort of one of a peer's threads, which ended at the given time.
func (r *Recorder) Work(at time.Time, id string, thread int, effort Effort) {
	r.with(id, func(u *unit) {
		// A peer cannot have worked for longer than the job has run, whatever it says.
		end, busy := r.time(at), effort.Busy()
		if most := (end + time.Second).Seconds() * float64(max(u.peak, 1)); busy > most {
			samples := effort.Samples
			effort, busy = Effort{}.plus(effort, most/busy), most
			effort.Samples = samples
		}
		start := end - time.Duration(min(busy/u.width(), end.Seconds())*float64(time.Second))
		u.track(thread).add(Span{max(start, 0), end, effort}, r.spans)
		u.changed = true
	})
}

// width is how many threads share a track.
func (u *Unit) width() float64 {
	if u.HasThreads() {
		return 1
	}
	return float64(max(u.Threads, 1))
}

func (u *Unit) track(thread int) *Track {
	if !u.HasThreads() {
		thread = 0
	}
	return &u.Work[min(max(thread, 0), len(u.Work)-1)]
}

// Leave records that a peer has gone, and its pool with it.
func (r *Recorder) Leave(at time.Time, id string, ending Ending) {
	r.with(id, func(u *unit) { r.step(u, Step{gone, ending, r.time(at)}) })
}

// Discredit records that all of a peer's results are dropped, and whether it is excluded for them.
func (r *Recorder) Discredit(at time.Time, id string, excluded bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if u := r.named[key{0, id}]; u != nil && excluded {
		r.step(u, Step{gone, Excluded, r.time(at)})
	} else if u != nil {
		u.discredit(1)
	}
}

// discredit makes duplicates of a share of the unit's useful work.
func (u *Unit) discredit(share float64) {
	for _, track := range u.Work {
		for i := range track {
			s := &track[i]
			s.Duplicate, s.Useful, s.Samples = s.Duplicate+share*s.Useful, (1-share)*s.Useful, (1-share)*s.Samples
		}
	}
}

// step moves a peer to a state. Time never runs backwards for it.
func (r *Recorder) step(u *unit, step Step) {
	step.At = max(step.At, u.settled)
	u.settle(step.At, r.spans)
	u.addStep(step)
	if u.changed, u.unsent = true, u.unsent+1; step.State != gone {
		return
	}
	if u.Running = 0; step.Ending == Excluded {
		u.discredit(1)
	}
	for i := 0; u.Pool > 0 && i < len(r.units); i++ {
		if member := r.units[i]; member.parent == u && member.Present() {
			r.step(member, Step{gone, min(step.Ending, Cut), step.At})
		}
	}
}

// settle writes the unit's offer up to a time.
func (u *unit) settle(now time.Duration, limit int) {
	if u.Present() && u.offered > 0 && now > u.settled {
		effort := Effort{Offered: float64(u.offered) * (now - u.settled).Seconds()}
		if u.State().Stage < Execute {
			effort.Startup = effort.Offered
		}
		u.Offer.add(Span{u.settled, now, effort}, limit)
	}
	u.settled = max(u.settled, now)
}

// Note adds a remark. The latest are kept.
func (r *Recorder) Note(at time.Time, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	notes := append(r.log.Notes, Note{r.time(at), clip(text)})
	r.log.Notes = notes[max(len(notes)-maxNotes, 0):]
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
	r.log.Answer, r.log.Outputs, r.log.Estimates = answer, outputs, append(all, Estimate{r.time(at), values})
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
		for thread := range min(u.Running, len(u.Work)) {
			if track := copied.track(thread); max(track.end(), u.busy) < log.Now {
				start := max(track.end(), u.busy)
				*track = append(*track, Span{start, log.Now, Effort{Pending: u.width() * (log.Now - start).Seconds()}})
			}
		}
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
