package tally

import (
	"fmt"
	"math/big"
)

// The thresholds of the warnings. docs/statistics.md has their rates of detection and false alarm.
const (
	// With fewer samples, one often stands out in the best-behaved model, and the interval is wide anyway.
	minSamples = 100

	fewHits = 10

	// Shares of the variance that come from one sample. Where the variance is finite, the share
	// falls to 0 as the samples grow. Where it is not, the share stays large.
	dominantShare = 0.5
	notableShare  = 0.1
)

// doubt says what is wrong with an output's error bar, if anything.
func (w *workspace) doubt(m *moments) string {
	hits, _ := m.tail.size()
	switch {
	case m.n == 0:
		return "every sample was skipped, so there is no estimate"
	case m.n == 1:
		return ""
	case hits == 0:
		return fmt.Sprintf("no hits in %d samples, so the mean is not known to be 0: the chance of a hit may be "+
			"up to %.2g (95%% confidence); run more samples, or make hits likelier by importance sampling", m.n, unseen(m.n))
	case m.n < minSamples || m.min == m.max:
		return ""
	}

	outlier, share := w.farthest(m)
	switch {
	case hits < fewHits:
		return fmt.Sprintf("the estimate hangs on only %d of %d samples, so its error bar is rough; "+
			"run more samples, or make such samples likelier by importance sampling", hits, m.n)
	// In a small sample the largest values are not yet a tail, so more evidence is asked for.
	case share >= max(notableShare, tailValues/float64(m.n)) && m.tail.heavy():
		return fmt.Sprintf("the variance looks infinite, so the error bar may be far too small: large values thin out slowly, "+
			"and one sample (%.4g) makes up %.0f%% of the variance; if that lasts with more samples, bound or transform the output",
			outlier, 100*share)
	case share >= dominantShare:
		return fmt.Sprintf("one sample (%.4g) makes up %.0f%% of the variance, so the error bar may be far too small; "+
			"run more samples, and look for a heavy tail or a rare event", outlier, 100*share)
	}
	return ""
}

// farthest returns the value that is farthest from the mean, and its share of the squared deviations.
func (w *workspace) farthest(m *moments) (value, share float64) {
	mean, total := over(m.sum.rat(), m.n), over(w.scatter(m).rat(), m.n)
	if total.Sign() == 0 { // only a forged tally has bounds that differ and no spread
		return m.max, 0
	}
	for _, bound := range []float64{m.min, m.max} {
		d := new(big.Rat).SetFloat64(bound)
		d.Sub(d, mean)
		if s, _ := d.Quo(d.Mul(d, d), total).Float64(); s >= share {
			value, share = bound, s
		}
	}
	return value, share
}
