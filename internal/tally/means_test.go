package tally

import (
	"math"
	"testing"
)

func TestAppendMeansAgreesWithSummary(t *testing.T) {
	columns := [][]float64{{1, 2, 4}, {-1e300, 3e-300, -1.5e308}, {0.1, 0.1, 0.1}, {-1, 1, 0}, {1e-310, 0, 5e-311}}
	a := NewAccumulator(len(columns) + 1)
	for output, values := range columns {
		a.Add(output, values)
	}
	a.Skip(len(columns), 3)
	sum := a.Take()
	means := sum.AppendMeans(nil)
	for output := range columns {
		if got, want := means[output], sum.Summary(output).Mean; !(math.Abs(got-want) <= 1e-12*math.Abs(want)) {
			t.Errorf("output %d: got %g, want %g", output, got, want)
		}
	}
	if last := means[len(columns)]; !math.IsNaN(last) {
		t.Errorf("no values have the mean %g", last)
	}
}
