package timeline

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// A Place is the job, a peer, or one thread of a node.
type Place struct {
	Unit *Unit
	// Thread is an index of Unit.Work, or -1.
	Thread int
}

// Whole returns the place of a unit with all its threads.
func Whole(u *Unit) Place { return Place{u, -1} }

// IsThread reports whether the place is one thread.
func (p Place) IsThread() bool { return p.Thread >= 0 }

// Layer is "job", "relay", "node" or "thread".
func (p Place) Layer() string {
	switch {
	case p.IsThread():
		return "thread"
	case p.Unit.Number == 0:
		return "job"
	case p.Unit.Pool > 0:
		return "relay"
	}
	return "node"
}

// Path is what follows the job's CID in the path of a place, such as /relay[2]/node[5]/thread[0].
func (x *Index) Path(p Place) string {
	switch {
	case p.IsThread():
		return fmt.Sprintf("%s/thread[%d]", x.Path(Whole(p.Unit)), p.Thread)
	case p.Unit.Number == 0:
		return ""
	}
	return fmt.Sprintf("%s/%s[%d]", x.Path(Whole(x.Parent(p.Unit))), p.Layer(), p.Unit.Number)
}

// Places yields a place and then all below it, depth first.
func (x *Index) Places(top Place) iter.Seq[Place] {
	return func(yield func(Place) bool) { x.walk(top, yield) }
}

func (x *Index) walk(p Place, yield func(Place) bool) bool {
	if !yield(p) {
		return false
	} else if p.IsThread() {
		return true
	}
	for thread := range p.Unit.Work {
		if p.Unit.HasThreads() && !yield(Place{p.Unit, thread}) {
			return false
		}
	}
	return !slices.ContainsFunc(x.Members(p.Unit), func(u *Unit) bool { return !x.walk(Whole(u), yield) })
}

// Locate returns the place that a path names, and the stage or state that the path ends in, if any.
func (x *Index) Locate(path string) (_ Place, state string, _ error) {
	path = strings.TrimRight("/"+strings.ToLower(strings.Trim(path, "/")), "/")
	if cut := strings.LastIndex(path, "/"); cut >= 0 && isState(strings.ToUpper(path[cut+1:])) {
		path, state = path[:cut], strings.ToUpper(path[cut+1:])
	}
	for p := range x.Places(Whole(x.Job())) {
		if x.Path(p) == path {
			return p, state, nil
		}
	}
	return Place{}, "", fmt.Errorf("the job's log has no %s; a path is like JOB/relay[2]/node[5]/EXECUTE.ACTIVE", path[1:])
}

func isState(text string) bool {
	for stage := range Clear + 1 {
		for phase := range Done + 1 {
			if text == stage.String() || text == (State{stage, phase}).String() {
				return true
			}
		}
	}
	return false
}
