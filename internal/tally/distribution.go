package tally

import (
	"math"
	"slices"
)

// A Distribution is what a sketch says about an output. It is exact while the output has no more
// distinct values than the sketch has bins. Its figures are the same on every CPU.
type Distribution struct {
	bins sketch
	n    uint64
}

// Distributions returns those of the sketched outputs, which are the first.
func (t *Tally) Distributions() []Distribution {
	var all []Distribution
	var m moments
	for r := t.open(); len(all) < r.sketched; {
		r.moments(&m)
		all = append(all, Distribution{slices.Clone(m.sketch), m.n})
	}
	return all
}

// An Estimate is a figure with a 95% confidence interval. An end that the samples cannot bound is infinite.
type Estimate struct {
	Value float64
	CI95  [2]float64
}

// between returns the point that is a share t of the way from a to b.
func between(a, b, t float64) float64 {
	// The conversions forbid fused multiply-adds, here and below.
	return min(max(float64((1-t)*a)+float64(t*b), a), b)
}

// at returns the bin of the value of that rank, from 0, and the value, taking a bin's to be evenly spaced.
func (d Distribution) at(rank uint64) (bin, float64) {
	for _, b := range d.bins {
		if rank < b.count {
			return b, between(b.low.value(), b.high.value(), float64(rank)/float64(max(b.count-1, 1)))
		}
		rank -= b.count
	}
	last := d.bins[len(d.bins)-1]
	return last, last.high.value()
}

// Quantile returns the quantile of level p, interpolated as NumPy does by default. Its interval lies
// between two order statistics, whatever the distribution, and is widened to the ends of their bins.
func (d Distribution) Quantile(p float64) Estimate {
	e := Estimate{math.NaN(), [2]float64{math.Inf(-1), math.Inf(1)}}
	if d.n == 0 {
		return e
	}
	n := float64(d.n)
	rank, fraction := math.Modf(float64((n - 1) * p))
	_, below := d.at(uint64(rank))
	_, above := d.at(uint64(rank) + 1)
	e.Value = between(below, above, fraction)

	// The number of values below the true quantile is binomial.
	centre, margin := float64(n*p), float64(z95*math.Sqrt(n*p*(1-p)))+0.5
	if low := math.Floor(centre - margin); low >= 0 {
		b, _ := d.at(uint64(low))
		e.CI95[0] = b.low.value()
	}
	if high := math.Floor(centre + margin); high < n {
		b, _ := d.at(uint64(high))
		e.CI95[1] = b.high.value()
	}
	return e
}

// TailMean returns the mean of the share 1 − p of values that are greatest or, if p is below one
// half, of the share p that are least. Its interval is widened by the doubt within the bins.
func (d Distribution) TailMean(p float64) Estimate {
	quantile := d.Quantile(p)
	q, direction, share := quantile.Value, 1.0, 1-p
	if p < 0.5 {
		direction, share = -1, p
	}
	// The tail mean is q + E[(X − q)⁺] / share, which to first order does not depend on the error in q.
	var mean, square, doubt float64
	for _, b := range d.bins {
		low, high := max(direction*(b.low.value()-q), 0), max(direction*(b.high.value()-q), 0)
		weight, excess := float64(b.count)/float64(d.n), float64((low+high)/2)
		mean += float64(weight * excess)
		square += float64(weight * excess * excess)
		doubt += float64(weight * math.Abs(high-low) / 2)
	}
	margin := (float64(z95*math.Sqrt(max(square-float64(mean*mean), 0)/float64(d.n))) + doubt) / share
	if math.IsInf(quantile.CI95[0], 0) || math.IsInf(quantile.CI95[1], 0) {
		margin = math.Inf(1) // the tail has hardly been seen
	}
	value := q + direction*mean/share
	return Estimate{value, [2]float64{value - margin, value + margin}}
}

// A Bar counts the values with Low ≤ x < High, or those equal to both.
type Bar struct {
	Low, High float64
	Count     uint64
}

// maxBars is about as many as fit a terminal.
const maxBars = 32

// Histogram returns a bar for each value, if there are few, or else bars of equal width. That is a
// power of two, so that bars are made of whole bins and their counts are exact.
func (d Distribution) Histogram() []Bar {
	var bars []Bar
	if len(d.bins) <= maxBars && d.bins.level() == 0 {
		for _, b := range d.bins {
			bars = append(bars, Bar{b.low.value(), b.low.value(), b.count})
		}
		return bars
	}
	_, exp := math.Frexp(float64(d.bins[len(d.bins)-1].high.value()/maxBars) - float64(d.bins[0].low.value()/maxBars))
	for exp = max(exp, minExp); bars == nil; exp++ {
		bars = d.bins.bars(func(k key) int64 {
			index := int64(math.Floor(math.Ldexp(k.value(), -exp)))
			if k < signBit {
				return min(index, -1) // even if the quotient underflows
			}
			return index
		}, func(index int64) float64 { return math.Ldexp(float64(index), exp) })
	}
	return bars
}

// LogHistogram returns bars that each span the same number of binades, after one for any values
// that are not positive.
func (d Distribution) LogHistogram() []Bar {
	var bars []Bar
	positive, others := d.bins, uint64(0)
	for len(positive) > 0 && positive[0].low <= signBit {
		positive, others = positive[1:], others+positive[0].count
	}
	for level := fractionBits; bars == nil && len(positive) > 0; level++ {
		bars = positive.bars(func(k key) int64 { return int64(k >> level) }, func(index int64) float64 {
			if key(index) > keyOf(math.MaxFloat64)>>level {
				return math.Inf(1)
			}
			return max(key(index<<level).value(), math.SmallestNonzeroFloat64)
		})
	}
	if others > 0 {
		bars = slices.Insert(bars, 0, Bar{d.bins[0].low.value(), math.SmallestNonzeroFloat64, others})
	}
	return bars
}

// bars counts the bins by the index of their bar. It returns nil if the bars are too many, or cut through a bin.
func (s sketch) bars(index func(key) int64, edge func(int64) float64) []Bar {
	first, last := index(s[0].low), index(s[len(s)-1].high)
	if last-first > maxBars {
		return nil
	}
	bars := make([]Bar, last-first+1)
	for i := range bars {
		bars[i].Low, bars[i].High = edge(first+int64(i)), edge(first+int64(i)+1)
	}
	for _, b := range s {
		if index(b.low) != index(b.high) {
			return nil
		}
		bars[index(b.low)-first].Count += b.count
	}
	return bars
}
