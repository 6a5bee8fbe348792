package tally

import (
	"math"
	"testing"
)

func TestAgree(t *testing.T) {
	tallyOf := func(values ...float64) *Tally {
		a := NewAccumulator(1)
		for _, x := range values {
			if math.IsNaN(x) {
				a.Skip(0, 1)
			} else {
				a.Add(0, []float64{x})
			}
		}
		return a.Take()
	}
	truth := tallyOf(-2, -1, 1, 2)
	for want, others := range map[bool][]*Tally{
		true:  {truth, tallyOf(-2, -1, 1+1e-9, 2)},
		false: {nil, tallyOf(-2, -1, 1.001, 2), tallyOf(-2, 0, 0, 2), tallyOf(-2, math.NaN(), math.NaN(), 2), tallyOf(-1e30, -1, 1, 1e30)},
	} {
		for i, other := range others {
			if Agree(truth, other, 1, 1e-6) != want {
				t.Errorf("case %d of %v", i, want)
			}
		}
	}
}
