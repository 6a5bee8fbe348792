package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// Every product here is converted before it is added, so that no compiler fuses the two.

// Limits past which figures are in doubt, from Vehtari and others (2021).
const (
	maxRHat      = 1.01
	minEffective = 100
)

// An Estimate is what the chains of one parameter point say about an output.
type Estimate struct {
	// Summary's StdErr and CI95 allow for autocorrelation.
	tally.Summary
	// RHat is the split R-hat: near 1 if the halves of all chains look alike.
	RHat float64
	// Effective is how many independent samples would give the same error.
	Effective float64

	// residuals has, for each batch of each chain, how far its values' sum moves the mean.
	residuals [][]float64
}

// Kept counts the steps that a chain has taken after its burn-in.
func Kept(state sim.State, burnIn uint64) uint64 { return max(state.Yields(), burnIn) - burnIn }

// Summarise returns the estimate of one output.
func Summarise(states []sim.State, output int, steps, burnIn uint64) Estimate {
	nan := math.NaN()
	e := Estimate{Summary: tally.Summary{Mean: nan, SD: nan, StdErr: nan, Min: nan, Max: nan, CI95: [2]float64{nan, nan}}, RHat: nan, Effective: nan}
	var chains [][]sim.Batch
	origin, low, high := nan, math.Inf(1), math.Inf(-1)
	var all sim.Batch
	for _, state := range states {
		if !state.Holds(output + 1) {
			continue
		}
		sums := state.Sums(output)
		if e.Skipped += Kept(state, burnIn); math.IsNaN(sums.First) {
			chains = append(chains, make([]sim.Batch, min(python.Batches, steps)))
			continue
		}
		if math.IsNaN(origin) {
			origin = sums.First
		}
		batches := shifted(sums.Batches[:min(python.Batches, steps)], sums.First-origin)
		chains, all = append(chains, batches), total(append(batches[:len(batches):len(batches)], all))
		low, high = min(low, sums.Min), max(high, sums.Max)
	}
	if !(all.Count >= 1) {
		return e
	}
	e.N = uint64(all.Count)
	e.Skipped, e.Min, e.Max = e.Skipped-min(e.Skipped, e.N), low, high
	e.Mean, e.SD = origin+all.Sum/all.Count, math.Sqrt(variance(all))
	if low < high {
		e.residuals = residuals(chains)
		scatter, degrees := totalVariance(e.residuals)
		e.StdErr = math.Sqrt(scatter)
		half := float64(tally.Student95(degrees) * e.StdErr)
		e.CI95 = [2]float64{e.Mean - half, e.Mean + half}
		e.RHat, e.Effective = splitRHat(chains), variance(all)/(e.StdErr*e.StdErr)
	}
	e.Doubt = e.doubt()
	return e
}

// doubt says why the estimate may mislead, or is empty.
func (e Estimate) doubt() string {
	switch {
	case e.Min == e.Max:
		return "it never changed, so its error is unknown; if it should vary, the chains are stuck or need more --steps"
	case e.RHat > maxRHat:
		return fmt.Sprintf("R-hat is %.3f, above %v: the chains, or their halves, disagree; raise --burn-in and --steps", e.RHat, maxRHat)
	case e.Effective < minEffective:
		return fmt.Sprintf("its steps are worth only %.0f independent samples, too few to trust the error; raise --steps", e.Effective)
	}
	return ""
}

// shifted returns the batches with each value raised by so much.
func shifted(batches []sim.Batch, by float64) []sim.Batch {
	moved := make([]sim.Batch, len(batches))
	for i, b := range batches {
		sum := b.Sum + float64(b.Count*by)
		moved[i] = sim.Batch{Count: b.Count, Sum: sum, Squares: b.Squares + float64(by*(b.Sum+sum))}
	}
	return moved
}

func total(batches []sim.Batch) (sum sim.Batch) {
	for _, b := range batches {
		sum = sim.Batch{Count: sum.Count + b.Count, Sum: sum.Sum + b.Sum, Squares: sum.Squares + b.Squares}
	}
	return sum
}

func variance(b sim.Batch) float64 { return max(b.Squares-b.Sum*b.Sum/b.Count, 0) / (b.Count - 1) }

func residuals(chains [][]sim.Batch) [][]float64 {
	all := total(slices.Concat(chains...))
	moves := make([][]float64, len(chains))
	for i, batches := range chains {
		for _, b := range batches {
			moves[i] = append(moves[i], (b.Sum-float64(b.Count*(all.Sum/all.Count)))/all.Count)
		}
	}
	return moves
}

// Combine returns the standard error of a sum of means, each scaled so that its own is the size of its effect.
func Combine(estimates []Estimate, effects []float64) (stdErr float64, degrees uint64) {
	var sum [][]float64
	for i, e := range estimates {
		for chain, moves := range e.residuals {
			if chain == len(sum) {
				sum = append(sum, make([]float64, len(moves)))
			}
			for batch, move := range moves {
				sum[chain][batch] += float64(move / e.StdErr * effects[i])
			}
		}
	}
	if sum == nil {
		return math.NaN(), 1
	}
	scatter, degrees := totalVariance(sum)
	return math.Sqrt(scatter), degrees
}

// totalVariance estimates the variance of the sum of all residuals, by Geyer's initial monotone
// sequence over the batches. They are centred on the mean of all chains, so chains that stay apart
// look correlated at every lag, and the estimate becomes that from the spread between them.
func totalVariance(chains [][]float64) (estimate float64, degrees uint64) {
	length := len(chains[0])
	covariance := func(lag int) (sum float64) {
		for _, batches := range chains {
			for i := lag; i < length; i++ {
				sum += float64(batches[i] * batches[i-lag])
			}
		}
		return sum
	}
	estimate = -covariance(0)
	reach := 0 // the longest lag that counts
	for lag, ceiling := 0, math.Inf(1); lag < length; lag += 2 {
		if ceiling = min(ceiling, covariance(lag)+covariance(lag+1)); !(ceiling > 0) {
			break
		}
		estimate, reach = estimate+ceiling+ceiling, min(lag+1, length-1)
	}
	// Centring on an estimated mean takes one of this many independent stretches away.
	width := float64(2*reach+1) - float64(reach*(reach+1))/float64(length)
	stretches := max(float64(len(chains)*length)/width, 2)
	return max(estimate, covariance(0)/3) * stretches / (stretches - 1), uint64(stretches - 1)
}

// splitRHat is Gelman and Rubin's statistic over the halves of the chains.
func splitRHat(chains [][]sim.Batch) float64 {
	var means sim.Batch
	var within, length float64
	for _, batches := range chains {
		for _, half := range []sim.Batch{total(batches[:len(batches)/2]), total(batches[len(batches)/2:])} {
			if mean := half.Sum / half.Count; half.Count > 1 {
				means = total([]sim.Batch{means, {Count: 1, Sum: mean, Squares: mean * mean}})
				within, length = within+variance(half), length+half.Count
			}
		}
	}
	within, length = within/means.Count, length/means.Count
	return math.Sqrt((length-1)/length + variance(means)/within)
}
