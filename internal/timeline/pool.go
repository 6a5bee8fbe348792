package timeline

import "time"

// Drain returns what a relay has recorded of its pool since the last call, for the node above to
// Graft, and forgets it. The result is nil if there is no news.
func (r *Recorder) Drain(at time.Time) *Log {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := len(r.units) - 1; i >= 0; i-- {
		if u := r.units[i]; u.changed && u.parent != nil {
			u.parent.changed = true
		}
	}
	news := &Log{Now: r.time(at), Units: []*Unit{{}}}
	for _, u := range r.units {
		if !u.changed || u.ID == "" {
			continue
		}
		sent := *u.Unit
		sent.Threads, sent.Steps, sent.Offer = u.offered, u.Steps[len(u.Steps)-min(u.unsent, len(u.Steps)):], nil
		u.Steps, u.Work = Steps{u.Steps[len(u.Steps)-1]}, make([]Track, len(u.Work))
		u.changed, u.unsent = false, 0
		news.Units = append(news.Units, &sent)
	}
	if len(news.Units) == 1 {
		return nil
	}
	return news
}

// Graft records what a relay drained at the given time.
func (r *Recorder) Graft(at time.Time, relay string, news *Log) {
	r.with(relay, func(top *unit) {
		r.makeRoom()
		now := r.time(at)
		shift := func(t time.Duration) time.Duration { return min(max(t+now-news.Now, r.opened), now) }
		placed := map[int]*unit{0: top}
		for _, member := range news.Units[1:] {
			parent := placed[member.Parent]
			if parent == nil || !parent.Present() || parent.depth() >= maxDepth || member.ID == "" {
				continue
			}
			if r.named[key{parent.Number, member.ID}] == nil && (len(r.units) >= maxUnits || len(member.Steps) == 0) {
				continue
			}
			parent.Pool = max(parent.Pool, 1)
			placed[member.Number] = r.find(parent, member.ID)
			r.graft(top, placed[member.Number], member, now, shift)
		}
	})
}

func (r *Recorder) graft(relay, u *unit, news *Unit, now time.Duration, shift func(time.Duration) time.Duration) {
	if len(news.Steps) == 0 && news.Threads != u.offered {
		u.settle(now, r.spans)
	}
	u.Name = news.Name
	r.resize(u, news.Threads, news.Pool)
	for thread, track := range news.Work {
		for _, s := range track {
			u.track(thread).add(Span{shift(s.Start), shift(s.End), relay.credible(s.Effort, now)}, r.spans)
		}
	}
	for _, step := range news.Steps {
		if step.At = shift(step.At); step.Ending == Excluded {
			u.retract()
		}
		r.step(u, step)
	}
	if u.Present() {
		u.run(now, news.Running)
	}
}

// retract takes the work of a liar in a pool off the relays that had reported it.
func (u *unit) retract() {
	lied := u.total(0, forever).Useful
	for above := u.parent; above != nil && lied > 0; above = above.parent {
		kept := 1 - min(lied/max(above.total(0, forever).Useful, 1e-9), 1)
		for _, track := range above.Work {
			for i := range track {
				track[i].Useful, track[i].Samples = kept*track[i].Useful, kept*track[i].Samples
			}
		}
	}
}

func (u *unit) depth() (depth int) {
	for ; u != nil; u = u.parent {
		depth++
	}
	return depth
}
