package tally

import "math"

const (
	tailValues  = math.MaxUint8
	tailBinades = 16
)

// A tail counts an output's largest magnitudes by binade, which is enough to judge how fast they
// thin out. It covers the tailValues largest that are not 0 and lie in the top tailBinades
// binades. Only smaller values are ever dropped, so it too is free of order.
type tail struct {
	top    int                 // the binade of the largest magnitude
	counts [tailBinades]uint16 // counts[i] is for binade top − i
}

// add counts at most a block of values.
func (t *tail) add(values []float64) {
	for _, x := range values {
		if x == 0 {
			continue
		}
		b := binade(x)
		t.raise(b)
		if i := uint(t.top - b); i < tailBinades {
			t.counts[i]++
		}
	}
	t.trim()
}

func (t *tail) merge(other tail) {
	t.raise(other.top)
	other.raise(t.top)
	for i, count := range other.counts {
		t.counts[i] += count
	}
	t.trim()
}

// raise makes the top at least the given binade.
func (t *tail) raise(top int) {
	if top > t.top {
		shift := min(top-t.top, tailBinades)
		copy(t.counts[shift:], t.counts[:])
		clear(t.counts[:shift])
		t.top = top
	}
}

// trim drops all but the largest tailValues.
func (t *tail) trim() {
	room := uint16(tailValues)
	for i := range t.counts {
		t.counts[i] = min(t.counts[i], room)
		room -= t.counts[i]
	}
}

// size returns how many values are counted, and how many binades it is down to the last of them.
func (t *tail) size() (values, binades int) {
	for i, count := range &t.counts {
		if count > 0 {
			values, binades = values+int(count), i+1
		}
	}
	return values, binades
}

// floor returns the least magnitude that could change the tail.
func (t *tail) floor() float64 {
	lowest := t.top - (tailBinades - 1)
	if values, binades := t.size(); values == tailValues {
		lowest = t.top - (binades - 1) + 1
	}
	if lowest <= 0 {
		return math.SmallestNonzeroFloat64
	}
	return math.Float64frombits(uint64(lowest) << fractionBits)
}

// heavy reports whether the tail thins out too slowly for a finite variance.
//
// If P(|X| > x) falls as x^−α, the number of binades by which a value clears a threshold is
// geometric with mean 1 / (2^α − 1). So a mean above 1/3 is Hill's estimate of α below 2.
func (t *tail) heavy() bool {
	counted, binades := t.size()
	if counted < tailValues && binades < tailBinades-1 {
		return false // these are all the values that there are, not their tail
	}
	whole := t.counts[:binades-1] // the lowest binade may have been cut short
	values, excess := 0, 0
	for i, count := range whole {
		values += int(count)
		excess += int(count) * (len(whole) - 1 - i)
	}
	return 3*excess > values
}
