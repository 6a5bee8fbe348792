package tally

import "fmt"

// Warnings returns a text for each output whose error bar should not be taken at face value.
// Names holds the name of each output.
func (t *Tally) Warnings(names []string) []string {
	w := borrowWorkspace()
	defer w.release()
	var warnings []string
	r := t.open()
	for _, name := range names[:min(len(names), r.outputs)] {
		m := &w.moments
		r.moments(m)
		if m.n > 1 && m.min == 0 && m.max == 0 {
			warnings = append(warnings, fmt.Sprintf("%s: no hits in %d samples; the chance of one is below %.2g at 95%% confidence", name, m.n, min(3/float64(m.n), 1)))
		}
	}
	return warnings
}
