package plan

import (
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// Draws are the values that the chains of one point have kept of an output.
type Draws struct {
	chains [][]float64
	// Sorted has them all, apart from skips.
	Sorted []float64
}

// NewDraws takes each chain's values in order, with NaN for a skip.
func NewDraws(chains [][]float64) Draws {
	sorted := slices.DeleteFunc(slices.Concat(chains...), func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) })
	slices.Sort(sorted)
	return Draws{chains, sorted}
}

// at interpolates as NumPy does by default.
func (d Draws) at(p float64) float64 {
	rank, fraction := math.Modf(float64(float64(len(d.Sorted)-1) * p))
	below, above := d.Sorted[int(rank)], d.Sorted[min(int(rank)+1, len(d.Sorted)-1)]
	return min(max(float64((1-fraction)*below)+float64(fraction*above), below), above)
}

// mean returns that of a function of the draws, and its 95% half-width.
func (d Draws) mean(f func(float64) float64) (mean, halfWidth float64) {
	chains := make([][]sim.Batch, len(d.chains))
	for i, values := range d.chains {
		chains[i] = make([]sim.Batch, python.Batches)
		for k, x := range values {
			if b := &chains[i][k*python.Batches/len(values)]; !math.IsNaN(x) {
				b.Count, b.Sum = b.Count+1, b.Sum+f(x)
			}
		}
	}
	all := total(slices.Concat(chains...))
	scatter, degrees := totalVariance(residuals(chains))
	return all.Sum / all.Count, float64(tally.Student95(degrees) * math.Sqrt(scatter))
}

// Quantile returns the quantile of level p. Its interval is that of the share of draws below it, which allows
// for autocorrelation, and is no narrower than for independent draws. There must be a draw.
func (d Draws) Quantile(p float64) tally.Estimate {
	e, n := tally.Estimate{Value: d.at(p), CI95: [2]float64{math.Inf(-1), math.Inf(1)}}, float64(len(d.Sorted))
	_, margin := d.mean(func(x float64) float64 {
		if x <= e.Value {
			return 1
		}
		return 0
	})
	margin = max(margin, float64(tally.Student95(uint64(n))*math.Sqrt(p*(1-p)/n))) + 1/n
	if p-margin >= 0 {
		e.CI95[0] = d.at(p - margin)
	}
	if p+margin <= 1 {
		e.CI95[1] = d.at(p + margin)
	}
	return e
}

// TailMean is as [tally.Distribution.TailMean]. There must be a draw.
func (d Draws) TailMean(p float64) tally.Estimate {
	q, direction, share := d.at(p), 1.0, 1-p
	if p < 0.5 {
		direction, share = -1, p
	}
	excess, margin := d.mean(func(x float64) float64 { return max(float64(direction*(x-q)), 0) })
	value := q + direction*excess/share
	if bounds := d.Quantile(p).CI95; math.IsInf(bounds[0], 0) || math.IsInf(bounds[1], 0) {
		margin = math.Inf(1)
	}
	return tally.Estimate{Value: value, CI95: [2]float64{value - margin/share, value + margin/share}}
}
