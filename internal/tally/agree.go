package tally

import "math"

// Agree reports whether two tallies of the same samples differ by no more than rounding could explain.
// In each of their first outputs, the mean, sd, min and max may be apart by the tolerance's share of the
// largest value.
func Agree(a, b *Tally, outputs int, tolerance float64) bool {
	if a.Equal(b) {
		return true
	}
	if a.Samples() != b.Samples() || a.Outputs() != b.Outputs() {
		return false
	}
	var mine []Summary
	for _, s := range a.Summaries() {
		mine = append(mine, s)
	}
	for output, y := range b.Summaries() {
		x := mine[output]
		slack := tolerance * min(max(-x.Min, x.Max), max(-y.Min, y.Max))
		apart := func(p, q float64) bool { return math.Abs(p-q) > slack } // so never if both are undefined
		if output < outputs && (x.N != y.N || apart(x.Mean, y.Mean) || apart(x.SD, y.SD) || apart(x.Min, y.Min) || apart(x.Max, y.Max)) {
			return false
		}
	}
	return true
}
