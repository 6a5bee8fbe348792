package event

import (
	"strings"

	"github.com/montemesh/montemesh/internal/tally"
)

// Traced returns the few outputs whose estimates are followed as they converge: single numbers, and
// then the elements of arrays.
func Traced(outputs []string) (traced []int) {
	const most = 12
	for _, elements := range []bool{false, true} {
		for i := 0; i < len(outputs) && len(traced) < most; i++ {
			if strings.HasSuffix(outputs[i], "]") == elements {
				traced = append(traced, i)
			}
		}
	}
	return traced
}

// Course returns a mean and the ends of its 95% interval, or nil if it has none.
func Course(s tally.Summary) *[3]float64 {
	if row := NewRow(nil, "", s); row.Mean != nil && row.CI95 != nil {
		return &[3]float64{s.Mean, s.CI95[0], s.CI95[1]}
	}
	return nil
}
