package event

import (
	"math"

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
