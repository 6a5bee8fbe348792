package job

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// Limits of a job's statistics.
const (
	MaxExtraColumns = 4096 // for Pairs and Bins together
	MaxQuantiles    = 256
	MaxDerived      = 256
	maxFormulaBytes = 4096
)

// Statistics is what a user asks for beyond each output's mean and spread. Outputs are given by
// name, and the name of an array stands for all its elements.
type Statistics struct {
	// Quantiles has levels between 0 and 1. Each also gets a tail mean.
	Quantiles []float64 `cbor:"quantiles,omitempty"`
	// Histogram asks for one of each output, with bins that suit its values.
	Histogram bool `cbor:"histogram,omitempty"`
	// Bins, like "0:10:20", asks instead for that many bins from a low to a high edge, with errors.
	// NAME= before it limits that to one output.
	Bins string `cbor:"bins,omitempty"`
	// LogBins makes bins equal in ratio, not in width.
	LogBins bool `cbor:"logBins,omitempty"`
	// Weight names the output that a sample adds to its bin, in place of 1. It needs Bins.
	Weight string `cbor:"weight,omitempty"`
	// Derive has functions of means, each like "ratio = a / b".
	Derive []string `cbor:"derive,omitempty"`
	// Precision has the 95% half-widths at which to stop, each like "0.01", "1%" or "price=1%".
	Precision []string `cbor:"precision,omitempty"`
}

// Tallied says what a series tallies besides each output's moments. Outputs are given by index.
//
// A tally has a column for each output, then two for each of the Pairs, then one for each bin of
// each output in Bins.
type Tallied struct {
	// Sketched adds each output's distribution.
	Sketched bool `cbor:"sketched,omitempty"`
	// Pairs are the outputs whose products are tallied, for their correlation.
	Pairs [][2]int `cbor:"pairs,omitempty"`
	Bins  Bins     `cbor:"bins,omitzero"`
}

// Bins are histograms with fixed edges. There is also a bin below the first edge, and one from the last.
type Bins struct {
	Outputs []int     `cbor:"outputs"`
	Edges   []float64 `cbor:"edges"`
	// Weight is the output that a sample adds to its bin. Without one it adds 1.
	Weight *int `cbor:"weight,omitempty"`
}

// Size is the number of bins of one output.
func (b Bins) Size() int { return len(b.Edges) + 1 }

// PairColumn is the first column of a pair, in a series of so many outputs.
func (t Tallied) PairColumn(outputs, pair int) int { return outputs + 2*pair }

// BinColumn is the first column of the i-th output in Bins.
func (t Tallied) BinColumn(outputs, i int) int {
	return t.PairColumn(outputs, len(t.Pairs)) + i*t.Bins.Size()
}

// Columns is the width of the tally.
func (t Tallied) Columns(outputs int) int { return t.BinColumn(outputs, len(t.Bins.Outputs)) }

// Check says why a series of so many outputs cannot be tallied so.
func (t Tallied) Check(outputs int) error {
	if extra := t.Columns(0); extra > MaxExtraColumns {
		return fmt.Errorf("the bins and the derived figures need %d more sums, and the limit is %d", extra, MaxExtraColumns)
	}
	used := slices.Clone(t.Bins.Outputs)
	for _, pair := range t.Pairs {
		used = append(used, pair[:]...)
	}
	if t.Bins.Weight != nil {
		used = append(used, *t.Bins.Weight)
	}
	if slices.ContainsFunc(used, func(i int) bool { return i < 0 || i >= outputs }) || !slices.IsSorted(t.Bins.Edges) {
		return errors.New("the job's statistics do not fit its model")
	}
	return nil
}

// A Report says which figures are drawn from the tallies. It has no bearing on them.
type Report struct {
	Quantiles []float64 `cbor:"quantiles,omitempty"`
	// Histogram asks for one from each sketch, and Log for bars of equal ratio.
	Histogram bool      `cbor:"histogram,omitempty"`
	Log       bool      `cbor:"log,omitempty"`
	Derived   []Derived `cbor:"derived,omitempty"`
}

// A Derived figure is a function of means.
type Derived struct {
	Name string `cbor:"name"`
	// Formula is a Python expression in which _0, _1 and so on stand for the means of the Outputs.
	Formula string `cbor:"formula"`
	Outputs []int  `cbor:"outputs"`
}

func (r Report) validate() error {
	switch {
	case len(r.Quantiles) > MaxQuantiles || len(r.Derived) > MaxDerived:
		return fmt.Errorf("a job has at most %d quantiles and %d derived figures", MaxQuantiles, MaxDerived)
	case slices.ContainsFunc(r.Quantiles, func(p float64) bool { return !(p > 0 && p < 1) }):
		return errors.New("a quantile's level must lie between 0 and 1")
	case slices.ContainsFunc(r.Derived, func(d Derived) bool { return len(d.Formula)+len(d.Name)+len(d.Outputs) > maxFormulaBytes }):
		return fmt.Errorf("a derived figure's formula has at most %d bytes", maxFormulaBytes)
	}
	return nil
}

// A Stop is a rule that may end each series before the job's Samples.
//
// It looks only at whole prefixes, on a ladder of sizes that is the same for every job. So where a
// series stops depends neither on timing nor on a ceiling that it does not reach.
type Stop struct {
	// Stepwise makes all series finish a rung before any starts the next. Targets need it.
	Stepwise bool     `cbor:"stepwise"`
	Targets  []Target `cbor:"targets,omitempty"`
}

// A Target is the most that the 95% half-width of the outputs from First up to End may be.
type Target struct {
	First     int     `cbor:"first"`
	End       int     `cbor:"end"`
	HalfWidth float64 `cbor:"halfWidth"`
	// Relative makes HalfWidth a share of the mean.
	Relative bool `cbor:"relative,omitempty"`
}

// firstRung has enough samples to judge an error bar by.
const firstRung = 1024

// Rung returns the lowest rung above so many samples: 1024, 1536, 2048, 3072 and so on. The job's
// Samples is the last.
func (j Job) Rung(above uint64) uint64 {
	if above < firstRung {
		return min(firstRung, j.Samples)
	}
	step := uint64(1) << (bits.Len64(above) - 2)
	return min((above/step+1)*step, j.Samples)
}

func (j Job) validateStop() error {
	switch {
	case len(j.Stop.Targets) > MaxDerived || len(j.Stop.Targets) > 0 && !j.Stop.Stepwise:
		return errors.New("the job's stopping rule is not one that this release makes")
	case j.Stop.Stepwise && j.HasQuorum():
		return errors.New("N-out-of-M cannot stop at a precision")
	}
	return nil
}
