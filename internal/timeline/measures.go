package timeline

import (
	"iter"
	"slices"
	"time"
)

// Measures are PicsouGrid's four, with one sample as the unit job, and the shares of lost time.
type Measures struct {
	// Throughput is the samples merged each second of the window.
	Throughput float64 `json:"throughput"`
	// Efficiency is the speed-up efficiency limit: the time that the reference would need for the
	// samples, over the thread time spent in EXECUTE, whether READY or ACTIVE.
	Efficiency float64 `json:"efficiency"`
	// WeightedEfficiency is the same, with each peer's time scaled by its speed relative to the reference.
	WeightedEfficiency float64 `json:"weighted_efficiency"`
	// Occupancy is thread time spent on samples that were merged, over thread time on offer.
	Occupancy float64 `json:"occupancy"`
	// Reference is the seconds that a sample takes on a thread of the median peer.
	Reference float64 `json:"reference_seconds"`
	Lost      Losses  `json:"lost"`
}

// Losses are shares of the thread time on offer. With Occupancy they add up to 1.
type Losses struct {
	Startup    float64 `json:"startup"`
	Idle       float64 `json:"idle"`
	Duplicates float64 `json:"duplicates"`
	Audits     float64 `json:"audits"`
}

// An Index is a log with what its readers need again and again.
type Index struct {
	*Log
	numbered map[int]*Unit
	members  map[int][]*Unit
	// costs has the seconds that a sample takes on a thread of each peer that has merged any.
	costs     map[int]float64
	reference float64
}

// Index prepares the log for reading.
func (l *Log) Index() *Index {
	x := &Index{Log: l, numbered: map[int]*Unit{0: l.Job()}, members: map[int][]*Unit{}, costs: map[int]float64{}}
	var costs []float64
	for _, u := range l.Units[1:] {
		x.numbered[u.Number], x.members[u.Parent] = u, append(x.members[u.Parent], u)
		if e := u.total(0, forever); e.Samples > 1e-6 && e.Useful > 1e-12 {
			x.costs[u.Number] = e.Useful / e.Samples
			costs = append(costs, x.costs[u.Number])
		}
	}
	if slices.Sort(costs); len(costs) > 0 {
		x.reference = costs[len(costs)/2]
	}
	return x
}

// Members returns the units that took their packets from the given one.
func (x *Index) Members(u *Unit) []*Unit { return x.members[u.Number] }

// Parent returns the unit that gave the packets to the given one. The job is its own.
func (x *Index) Parent(u *Unit) *Unit { return x.numbered[u.Parent] }

// offering yields the members that had threads on offer. A lead or relay with none still replays
// results, but that takes nothing from the job.
func (x *Index) offering(u *Unit) iter.Seq[*Unit] {
	return func(yield func(*Unit) bool) {
		for _, member := range x.Members(u) {
			if len(member.Offer) > 0 && !yield(member) {
				return
			}
		}
	}
}

func (u *Unit) total(from, to time.Duration) Effort {
	total := u.Offer.sum(from, to)
	for _, track := range u.Work {
		total = total.plus(track.sum(from, to), 1)
	}
	return total
}

// effort is a peer's. A relay reports only what its pool has merged, so their other work is added.
func (x *Index) effort(u *Unit, from, to time.Duration) Effort {
	total := u.total(from, to)
	for member := range x.offering(u) {
		e := x.effort(member, from, to)
		total.Duplicate, total.Audit = total.Duplicate+e.Duplicate, total.Audit+e.Audit
	}
	return total
}

// Measure returns the measures of a place between two times, and the effort behind them.
func (x *Index) Measure(place Place, from, to time.Duration) (Measures, Effort) {
	var total Effort
	var weighted float64 // the time in EXECUTE, as the reference would have needed it
	add := func(u *Unit, e Effort) {
		speed := 1.0
		if cost, known := x.costs[u.Number]; known {
			speed = x.reference / cost
		}
		total, weighted = total.plus(e, 1), weighted+speed*e.executing()
	}
	seconds := (min(to, x.Now) - from).Seconds()
	if to >= x.Now {
		to = forever
	}
	switch u := place.Unit; {
	case place.IsThread():
		add(u, u.Work[place.Thread].sum(from, to).plus(u.Offer.sum(from, to), 1/float64(len(u.Work))))
	case u.Number == 0:
		for member := range x.offering(u) {
			add(member, x.effort(member, from, to))
		}
	default:
		add(u, x.effort(u, from, to))
	}

	offered := total.Startup + total.executing()
	return Measures{
		Throughput:         ratio(total.Samples, seconds),
		Efficiency:         ratio(total.Samples*x.reference, total.executing()),
		WeightedEfficiency: ratio(total.Samples*x.reference, weighted),
		Occupancy:          ratio(total.Useful, offered),
		Reference:          x.reference,
		Lost: Losses{
			Startup: ratio(total.Startup, offered), Idle: ratio(total.Idle(), offered),
			Duplicates: ratio(total.Duplicate, offered), Audits: ratio(total.Audit, offered),
		},
	}, total
}

// executing is the time in EXECUTE whose use is known.
func (e Effort) executing() float64 { return e.Useful + e.Duplicate + e.Audit + e.Idle() }

func ratio(a, b float64) float64 {
	if b < 1e-12 {
		return 0
	}
	return a / b
}

// Measures returns those of the whole job.
func (x *Index) Measures() Measures {
	measures, _ := x.Measure(Whole(x.Job()), 0, x.Now)
	return measures
}

// Columns divides the job's time equally between the columns, and adds the effort of a peer or a
// thread to each. A relay's is that of its own reports.
func (x *Index) Columns(columns []Effort, place Place) {
	u := place.Unit
	if x.Now <= 0 {
		return
	}
	if place.IsThread() {
		u.Offer.spread(columns, x.Now)
		for i := range columns {
			columns[i] = Effort{}.plus(columns[i], 1/float64(len(u.Work)))
		}
		u.Work[place.Thread].spread(columns, x.Now)
		return
	}
	u.Offer.spread(columns, x.Now)
	for _, track := range u.Work {
		track.spread(columns, x.Now)
	}
}
