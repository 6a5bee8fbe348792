package dashboard

import (
	"math"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/timeline"
)

// A lane is the life-line of the job, a relay, a node or a thread.
type lane struct {
	Path    string `json:"path"`
	Layer   string `json:"layer"`
	ID      string `json:"id,omitempty"`
	Name    string `json:"name,omitempty"`
	Threads int    `json:"threads"`
	// State is the one that it is in, or how it left.
	State  string `json:"state"`
	Failed bool   `json:"failed,omitempty"`
	// Cells has a character for each of equal windows of the job's time.
	Cells    string `json:"cells"`
	Failures []note `json:"failures,omitempty"`

	Samples    figure `json:"samples"`
	Throughput figure `json:"throughput"`
	Efficiency figure `json:"efficiency"`
	Weighted   figure `json:"weighted"`
	Occupancy  figure `json:"occupancy"`
	// Stays has, for each state in which it has spent time: the state, its first entry and the seconds in it.
	Stays [][3]any `json:"stays"`
}

// A paint is what a cell shows. The cell's character is '0' + shades*paint + its shade, from pale to full.
type paint byte

// The paints, in the order of web/js/paints.js.
const (
	absent paint = iota
	creating
	binding
	preparing
	idle
	clearing
	useful
	duplicate
	audit
	pending

	shades = 4
)

var stagePaints = [...]paint{
	timeline.Create: creating, timeline.Bind: binding, timeline.Prepare: preparing, timeline.Execute: idle, timeline.Clear: clearing,
}

func (p paint) cell(share float64) byte {
	return '0' + shades*byte(p) + byte(min(max(math.Round(share*shades), 1), shades)) - 1
}

// lanesOf returns the job's lane, and then the others depth first. A node of one thread has no lane for it.
func lanesOf(x *timeline.Index) (lanes []lane) {
	columns := 480
	if len(x.Units) > 100 {
		columns = 200
	}
	efforts := make([]timeline.Effort, columns)
	for place := range x.Places(timeline.Whole(x.Job())) {
		if place.IsThread() && len(place.Unit.Work) == 1 {
			continue
		}
		if clear(efforts); place.Unit != x.Job() {
			addEfforts(x, efforts, place)
		}
		lanes = append(lanes, laneOf(x, place, efforts))
	}
	return lanes
}

// addEfforts takes a relay's from its pool, since its own reports come late and in bursts.
func addEfforts(x *timeline.Index, efforts []timeline.Effort, place timeline.Place) {
	members := x.Members(place.Unit)
	if len(members) == 0 {
		x.Columns(efforts, place)
	}
	for _, member := range members {
		if len(member.Offer) > 0 {
			addEfforts(x, efforts, timeline.Whole(member))
		}
	}
}

func laneOf(x *timeline.Index, place timeline.Place, efforts []timeline.Effort) lane {
	u, history := place.Unit, x.History(place)
	m, effort := x.Measure(place, 0, x.Now)
	l := lane{
		Path: x.Path(place), Layer: place.Layer(), ID: u.ID, Name: u.Name, Threads: u.Threads,
		State: u.Ending().String(), Failed: u.Ending().IsFailure(), Cells: cellsOf(history, efforts, x.Now),
		Samples: figure(effort.Samples), Throughput: figure(m.Throughput), Occupancy: figure(m.Occupancy),
		Efficiency: figure(m.Efficiency), Weighted: figure(m.WeightedEfficiency), Stays: staysOf(history),
	}
	if x.Parent(u).ID == u.ID && u.ID != "" {
		l.Name = "(own threads)" // of a relay
	}
	if u.Present() {
		l.State = history[len(history)-1].String()
	}
	for _, stay := range history {
		if stay.Ending.IsFailure() {
			l.Failures = append(l.Failures, note{seconds(stay.Start), stay.Ending.String()})
		}
	}
	return l
}

// cellsOf paints each window with the work done in it, or else with the stage at its middle.
func cellsOf(history []timeline.Stay, efforts []timeline.Effort, now time.Duration) string {
	cells, width := make([]byte, len(efforts)), now/time.Duration(len(efforts))
	for i, e := range efforts {
		middle, stage := time.Duration(i)*width+width/2, absent
		for len(history) > 0 && history[0].End <= middle {
			history = history[1:]
		}
		if len(history) > 0 && history[0].Start <= middle {
			stage = stagePaints[history[0].Stage]
		} else if e.Offered > width.Seconds()/2 {
			stage = idle // in a visit whose steps are forgotten
		}
		if stage == idle && e.Startup > e.Offered/2 {
			stage = creating // of that visit, or of most of the peers below it
		}
		uses := []float64{e.Useful, e.Duplicate, e.Audit, e.Pending}
		if share := e.Busy() / max(e.Offered, width.Seconds()); share > 0.5/shades {
			cells[i] = (useful + paint(slices.Index(uses, slices.Max(uses)))).cell(share)
		} else {
			cells[i] = stage.cell(1)
		}
	}
	return string(cells)
}

func staysOf(history []timeline.Stay) [][3]any {
	var first, spent [timeline.Clear + 1][timeline.Done + 1]time.Duration
	for _, stay := range history {
		if spent[stay.Stage][stay.Phase] == 0 {
			first[stay.Stage][stay.Phase] = stay.Start
		}
		spent[stay.Stage][stay.Phase] += stay.End - stay.Start
	}
	stays := [][3]any{}
	for stage := range timeline.Clear + 1 {
		for phase, total := range spent[stage] {
			if state := (timeline.State{Stage: stage, Phase: timeline.Phase(phase)}); total > 0 {
				stays = append(stays, [3]any{state.String(), seconds(first[stage][phase]), seconds(total)})
			}
		}
	}
	return stays
}
