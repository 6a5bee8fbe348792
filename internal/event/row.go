package event

import (
	"math"
	"strconv"

	"github.com/montemesh/montemesh/internal/tally"
)

// A Row is the estimate of one output at one parameter point. A figure that does not exist, or
// does not fit a float64, is nil.
type Row struct {
	Params  Params      `json:"params"`
	Output  string      `json:"output"`
	N       uint64      `json:"n"`
	Skipped uint64      `json:"skipped"`
	Mean    *float64    `json:"mean"`
	Stderr  *float64    `json:"stderr"`
	SD      *float64    `json:"sd"`
	Min     *float64    `json:"min"`
	Max     *float64    `json:"max"`
	CI95    *[2]float64 `json:"ci95"`
	// RHat and Effective, the number of independent samples that would give the same error, are for chains.
	RHat      *float64 `json:"rhat,omitempty"`
	Effective *float64 `json:"ess,omitempty"`

	// The rest is there only if it was asked for. These four are by level, like "0.995".
	Quantiles     map[string]*float64    `json:"quantiles,omitempty"`
	QuantilesCI95 map[string][2]*float64 `json:"quantiles_ci95,omitempty"`
	TailMeans     map[string]*float64    `json:"tail_means,omitempty"`
	TailMeansCI95 map[string][2]*float64 `json:"tail_means_ci95,omitempty"`
	Histogram     []Bar                  `json:"histogram,omitempty"`
	// MinSample and MaxSample are the lowest samples that gave Min and Max.
	MinSample *uint64 `json:"min_sample,omitempty"`
	MaxSample *uint64 `json:"max_sample,omitempty"`
}

// WithMixing returns the row with the figures of chains.
func (r Row) WithMixing(rHat, effective float64) Row {
	r.RHat, r.Effective = finite(rHat), finite(effective)
	return r
}

// AddQuantile adds the figures of one level.
func (r *Row) AddQuantile(level float64, quantile, tailMean tally.Estimate) {
	if r.Quantiles == nil {
		r.Quantiles, r.QuantilesCI95 = map[string]*float64{}, map[string][2]*float64{}
		r.TailMeans, r.TailMeansCI95 = map[string]*float64{}, map[string][2]*float64{}
	}
	name := strconv.FormatFloat(level, 'f', -1, 64)
	r.Quantiles[name], r.QuantilesCI95[name] = finite(quantile.Value), [2]*float64{finite(quantile.CI95[0]), finite(quantile.CI95[1])}
	r.TailMeans[name], r.TailMeansCI95[name] = finite(tailMean.Value), [2]*float64{finite(tailMean.CI95[0]), finite(tailMean.CI95[1])}
}

// A Bar counts the values with Low ≤ x < High, or those equal to both. An open end is nil.
type Bar struct {
	Low   *float64 `json:"low"`
	High  *float64 `json:"high"`
	Count uint64   `json:"count"`
	// With fixed bins, Mean is the weight that a sample adds to this one on average.
	Mean   *float64 `json:"mean,omitempty"`
	Stderr *float64 `json:"stderr,omitempty"`
}

// NewBar returns a bar that has only a count.
func NewBar(b tally.Bar) Bar { return Bar{Low: finite(b.Low), High: finite(b.High), Count: b.Count} }

// With returns the bar with the estimate of its weight.
func (b Bar) With(weight tally.Summary) Bar {
	b.Mean, b.Stderr = finite(weight.Mean), finite(weight.StdErr)
	return b
}

// NewRow returns the row of a summary.
func NewRow(params map[string]any, output string, s tally.Summary) Row {
	row := Row{
		Params: params, Output: output, N: s.N, Skipped: s.Skipped,
		Mean: finite(s.Mean), Stderr: finite(s.StdErr), SD: finite(s.SD), Min: finite(s.Min), Max: finite(s.Max),
	}
	if finite(s.CI95[0]) != nil && finite(s.CI95[1]) != nil {
		row.CI95 = &s.CI95
	}
	return row
}

func finite(x float64) *float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return nil
	}
	return &x
}
