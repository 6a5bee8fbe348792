package timeline

import "time"

// gathering is how long after a job's start a new thread counts as having been on offer all along:
// the time taken to find a volunteer is the job's to lose.
const gathering = 5 * time.Second

// A unit is a Unit that is being recorded.
type unit struct {
	*Unit
	parent  *unit // nil below the job
	members []*unit
	// settled is the time up to which Offer is written, and busy when Running last left 0.
	settled, busy time.Duration
	// peak is the most threads that it has offered since it joined, and offered how many it does now.
	peak, offered int
	// changed and unsent, a number of steps, are what Drain has yet to take.
	changed bool
	unsent  int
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

// addUnreported gives each running thread's time since its last report to one use, at a second a second.
func (u *unit) addUnreported(now time.Duration, use Effort, limit int) {
	for thread := range min(u.Running, len(u.Work)) {
		track := u.track(thread)
		if start := max(track.end(), u.busy); start < now {
			*track = append(*track, Span{start, now, Effort{}.plus(use, u.width()*(now-start).Seconds())})
			track.fit(limit)
		}
	}
}

// Work records an effort of one of a peer's threads, which ended at the given time.
func (r *Recorder) Work(at time.Time, id string, thread int, effort Effort) {
	r.with(id, func(u *unit) {
		end := r.time(at)
		effort = u.credible(effort, end)
		start := end - time.Duration(min(effort.Busy()/u.width(), end.Seconds())*float64(time.Second))
		u.track(thread).add(Span{max(start, 0), end, effort}, r.spans)
		u.changed = true
	})
}

// credible cuts the work that a peer claims to what its threads could have done since the job began.
func (u *unit) credible(claim Effort, now time.Duration) Effort {
	most := (now + time.Second).Seconds() * float64(max(u.peak, 1))
	return Effort{Useful: min(claim.Useful, most), Duplicate: min(claim.Duplicate, most), Audit: min(claim.Audit, most), Samples: min(claim.Samples, 1<<62)}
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
	for _, member := range u.members {
		if member.Present() {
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
