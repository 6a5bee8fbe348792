package sim

import (
	"fmt"
	"math"
	"sort"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/tally"
)

// tally sets what the model's runners tally, unless that is past a limit.
func (m *Model) tally(tallied job.Tallied) error {
	m.tallied = tallied
	return checkTallied(m.file, len(m.Outputs()), tallied)
}

func checkTallied(file string, outputs int, tallied job.Tallied) error {
	switch columns := tallied.Columns(outputs); {
	case tallied.Sketched && outputs > tally.MaxSketched:
		return fmt.Errorf("quantiles and histograms are for at most %d outputs, and %s has %d", tally.MaxSketched, file, outputs)
	case columns > tally.MaxOutputs:
		return fmt.Errorf("%s needs %d sums, and the limit is %d", file, columns, tally.MaxOutputs)
	}
	return tallied.Check(outputs)
}

// newTotals returns an accumulator for so many outputs, and the joint that fills its other columns.
func newTotals(tallied job.Tallied, outputs int) (*tally.Accumulator, *joint) {
	totals := tally.NewAccumulator(tallied.Columns(outputs))
	if tallied.Sketched {
		totals.Sketch(outputs)
	}
	return totals, newJoint(tallied, outputs, totals)
}

// A joint fills the columns of a tally that draw on two outputs of the same sample; see [job.Tallied].
type joint struct {
	tallied job.Tallied
	outputs int
	totals  *tally.Accumulator
	lists   [][]float64 // scratch: the values for each of a few columns
}

// newJoint returns nil if the series has no such columns.
func newJoint(tallied job.Tallied, outputs int, totals *tally.Accumulator) *joint {
	if tallied.Columns(0) == 0 {
		return nil
	}
	return &joint{tallied: tallied, outputs: outputs, totals: totals, lists: make([][]float64, max(tallied.Bins.Size(), 2))}
}

// addFrom takes the outputs of some samples side by side, with NaN for any that was skipped.
func (j *joint) addFrom(values func(output int) []float64) {
	samples := len(values(0))
	for i, pair := range j.tallied.Pairs {
		ys := values(pair[1])
		for sample, x := range values(pair[0]) {
			if product, residue := tally.SplitProduct(x, ys[sample]); math.Abs(product) <= math.MaxFloat64 {
				j.lists[0], j.lists[1] = append(j.lists[0], product), append(j.lists[1], residue)
			}
		}
		j.flush(j.tallied.PairColumn(j.outputs, i), 2, samples)
	}

	bins := j.tallied.Bins
	for i, output := range bins.Outputs {
		for sample, x := range values(output) {
			weight := 1.0
			if bins.Weight != nil {
				weight = values(*bins.Weight)[sample]
			}
			if !math.IsNaN(x) && !math.IsNaN(weight) {
				bin := sort.Search(len(bins.Edges), func(edge int) bool { return x < bins.Edges[edge] })
				j.lists[bin] = append(j.lists[bin], weight)
			}
		}
		j.flush(j.tallied.BinColumn(j.outputs, i), bins.Size(), samples)
	}
}

// flush empties so many lists into the columns from first on. A column skips the samples that its list lacks.
func (j *joint) flush(first, lists, samples int) {
	for i, values := range j.lists[:lists] {
		j.totals.Add(first+i, values)
		j.totals.Skip(first+i, uint64(samples-len(values)))
		j.lists[i] = values[:0]
	}
}
