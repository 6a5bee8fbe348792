package timeline

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// An Effort is some thread time, in seconds, and the samples that it brought.
type Effort struct {
	Offered float64
	// Startup is the part of Offered that came before EXECUTE.
	Startup float64
	// Useful went to samples that were merged, Duplicate to those that did not count, and Audit to replays.
	Useful, Duplicate, Audit float64
	// Pending is going to packets that have yet to be reported.
	Pending float64
	Samples float64
}

// plus returns e with a share of another added.
func (e Effort) plus(other Effort, share float64) Effort {
	e.add(&other, share)
	return e
}

func (e *Effort) add(other *Effort, share float64) {
	e.Offered += share * other.Offered
	e.Startup += share * other.Startup
	e.Useful += share * other.Useful
	e.Duplicate += share * other.Duplicate
	e.Audit += share * other.Audit
	e.Pending += share * other.Pending
	e.Samples += share * other.Samples
}

// Busy is the time spent computing.
func (e Effort) Busy() float64 { return e.Useful + e.Duplicate + e.Audit + e.Pending }

// Idle is the time that went to nothing else.
func (e Effort) Idle() float64 { return max(e.Offered-e.Startup-e.Busy(), 0) }

// A Span is an effort that is taken to be spread evenly over a stretch of time.
type Span struct {
	Start, End time.Duration
	Effort
}

// within returns the share of the span that lies from one time up to another.
func (s Span) within(from, to time.Duration) float64 {
	return max(float64(min(s.End, to)-max(s.Start, from)), 0) / float64(s.End-s.Start)
}

func (s Span) merge(other Span) Span {
	return Span{min(s.Start, other.Start), max(s.End, other.End), s.plus(other.Effort, 1)}
}

// blur is how much thread time would seem to move if the two spans were one.
func (s Span) blur(other Span) float64 {
	both := s.merge(other)
	perSample := both.Useful / max(both.Samples, 1)
	size := func(e Effort) float64 {
		return math.Abs(e.Offered) + math.Abs(e.Startup) + math.Abs(e.Useful) + math.Abs(e.Duplicate) + math.Abs(e.Audit) + math.Abs(e.Samples)*perSample
	}
	first, second := both.within(s.Start, s.End), both.within(other.Start, other.End)
	return size(s.plus(both.Effort, -first)) + size(other.plus(both.Effort, -second)) + size(both.Effort)*math.Abs(1-first-second)
}

// A Track is spans in the order of their ends. They may overlap a little.
type Track []Span

// finest is the share of a job's age below which spans are not kept apart.
const finest = 1 << 12

// add appends a span, and keeps the track to a limit.
func (t *Track) add(s Span, limit int) {
	s.End = max(s.End, s.Start+1)
	if last := len(*t) - 1; last >= 0 && s.End-min(s.Start, (*t)[last].Start) < s.End/finest {
		(*t)[last] = (*t)[last].merge(s)
		return
	}
	*t = append(*t, s)
	t.fit(limit)
}

// fit merges the neighbours that are most alike until the track is within a limit. Steady work thus
// becomes one span, and a gap or a change of speed stays as long as it can.
func (t *Track) fit(limit int) {
	for spans := *t; len(spans) > limit; *t = spans {
		blurs := make([]float64, len(spans)-1)
		for i := range blurs {
			blurs[i] = spans[i].blur(spans[i+1])
		}
		most := slices.Sorted(slices.Values(blurs))[len(blurs)/3]
		kept := spans[:0]
		for i := 0; i < len(spans); i++ {
			if kept = append(kept, spans[i]); i < len(blurs) && blurs[i] <= most {
				i++
				kept[len(kept)-1] = kept[len(kept)-1].merge(spans[i])
			}
		}
		spans = kept
	}
}

// absorb takes in the spans of another track, whatever their times.
func (t *Track) absorb(other Track, limit int) {
	*t = append(*t, other...)
	slices.SortStableFunc(*t, func(a, b Span) int { return cmp.Compare(a.End, b.End) })
	t.fit(limit)
}

func (t Track) end() time.Duration {
	if len(t) == 0 {
		return 0
	}
	return t[len(t)-1].End
}

// spread adds the track's effort to columns that divide the time from the job's start equally.
func (t Track) spread(columns []Effort, to time.Duration) {
	width := float64(to) / float64(len(columns))
	for _, s := range t {
		start, end := float64(s.Start)/width, float64(s.End)/width
		end = max(end, math.Nextafter(start, math.Inf(1)))
		for i := int(min(start, float64(len(columns)))); i < len(columns) && float64(i) < end; i++ {
			columns[i].add(&s.Effort, (min(end, float64(i+1))-max(start, float64(i)))/(end-start))
		}
	}
}

func (t Track) sum(from, to time.Duration) (total Effort) {
	for _, s := range t {
		total = total.plus(s.Effort, s.within(from, to))
	}
	return total
}
