package timeline

import (
	"cmp"
	"slices"
)

// What a log keeps.
const (
	// maxUnits is the number above which the units that have left are forgotten, and the members of
	// pools are no longer added.
	maxUnits = 2048
	// maxTracks is the number above which a node's threads share one track.
	maxTracks = 2048
	// spanBudget is shared between the tracks of work, each of which gets minSpans to maxSpans.
	spanBudget         = 1 << 14
	minSpans, maxSpans = 8, 512
	// maxSteps is for each unit, which keeps its first visit and its latest.
	maxSteps = 64
	maxDepth = 16

	maxNotes     = 100
	maxEstimates = 256
	maxTextBytes = 512
)

// find returns the unit of a peer below a relay, or below the job if that is nil.
func (r *Recorder) find(parent *unit, id string) *unit {
	k := key{id: id}
	if parent != nil {
		k.parent = parent.Number
	}
	if u := r.named[k]; u != nil {
		return u
	}
	u := &Unit{Number: r.serial + 1, Parent: k.parent, ID: id, Work: make([]Track, 1)}
	r.log.Units = append(r.log.Units, u)
	return r.enrol(u, parent)
}

func (r *Recorder) enrol(recorded *Unit, parent *unit) *unit {
	u := &unit{Unit: recorded, parent: parent}
	r.units, r.named[key{u.Parent, u.ID}], r.serial = append(r.units, u), u, u.Number
	if r.addTracks(len(u.Work)); parent != nil {
		parent.members = append(parent.members, u)
	}
	return u
}

// resize gives each of a node's threads a track, if there is room.
func (r *Recorder) resize(u *unit, threads, pool int) {
	u.Threads, u.Pool, u.offered, u.changed = cmp.Or(threads, u.Threads), max(u.Pool, pool), threads, true
	if more := threads - len(u.Work); more > 0 && u.Pool == 0 && r.tracks+more <= maxTracks {
		u.Work = append(u.Work, make([]Track, more)...)
		r.addTracks(more)
	}
}

func (r *Recorder) addTracks(n int) {
	for r.tracks += n; r.spans > minSpans && r.tracks*r.spans > spanBudget; {
		r.spans /= 2
		for _, u := range r.units {
			u.Offer.fit(r.spans)
			for i := range u.Work {
				u.Work[i].fit(r.spans)
			}
		}
	}
}

// addStep forgets the unit's second visit if it has too many steps, or else the middle of its only one.
func (u *Unit) addStep(step Step) {
	if n := len(u.Steps); n > 0 {
		step.At = max(step.At, u.Steps[n-1].At)
	}
	if u.Steps = append(u.Steps, step); len(u.Steps) <= maxSteps {
		return
	}
	isEnd := func(s Step) bool { return s.State == gone }
	first := slices.IndexFunc(u.Steps[:maxSteps/2], isEnd) + 1
	second := slices.IndexFunc(u.Steps[first:maxSteps], isEnd) + 1
	if first == 0 || second == 0 {
		first, second = maxSteps/2, 2
	}
	u.Steps = slices.Delete(u.Steps, first, first+second)
}

// makeRoom forgets the peers that have left, if the log is full. Their time goes to one unit for all.
func (r *Recorder) makeRoom() {
	if len(r.units) < maxUnits {
		return
	}
	others := r.find(nil, "")
	others.Name = "earlier peers"
	r.log.Units = r.log.Units[:1]
	r.units = slices.DeleteFunc(r.units, func(u *unit) bool {
		if u.Present() || u == others {
			u.members = slices.DeleteFunc(u.members, func(member *unit) bool { return !member.Present() })
			r.log.Units = append(r.log.Units, u.Unit)
			return false
		}
		// The relay above a member of a pool has accounted for it.
		if u.parent == nil {
			others.Offer.absorb(u.Offer, r.spans)
			others.Work[0].absorb(slices.Concat(u.Work...), r.spans)
		}
		delete(r.named, key{u.Parent, u.ID})
		r.tracks -= len(u.Work)
		return true
	})
}
