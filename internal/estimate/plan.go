// Package estimate turns the statistics that a user asks for into part of a job, and the job's
// tallies into rows.
package estimate

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

// Statistics is what a user asks for, which can be planned once the model's outputs are known.
type Statistics job.Statistics

// Plan writes the statistics into the job.
func (s Statistics) Plan(j *job.Job) error {
	j.Report = job.Report{Quantiles: slices.Compact(slices.Sorted(slices.Values(s.Quantiles)))}
	if s.Bins == "" && (s.Histogram || s.LogBins) {
		j.Report.Histogram, j.Report.Log = true, s.LogBins
	}
	tallied := job.Tallied{Sketched: j.Report.Histogram || len(s.Quantiles) > 0}
	if s.Weight != "" && s.Bins == "" {
		return errors.New("--weight needs --bins LOW:HIGH:N")
	}
	if len(j.Series) > 0 && (s.Bins != "" || len(s.Derive)+len(s.Precision) > 0) {
		outputs, err := sim.Outputs(j.Series[0])
		if err == nil {
			err = s.resolve(j, &tallied, outputs)
		}
		if err != nil {
			return err
		}
	}
	for i := range j.Series {
		j.Series[i].Tallied = tallied
	}
	return nil
}

// resolve plans the statistics that name outputs.
func (s Statistics) resolve(j *job.Job, tallied *job.Tallied, outputs []string) (err error) {
	for _, text := range s.Precision {
		target, err := parseTarget(text, outputs)
		if err != nil {
			return fmt.Errorf("--precision %s: %w", text, err)
		}
		j.Stop = job.Stop{Stepwise: true, Targets: append(j.Stop.Targets, target)}
	}
	taken := slices.Clone(outputs)
	for _, text := range s.Derive {
		derived, err := parseDerived(text, outputs)
		if err == nil && slices.Contains(taken, derived.Name) {
			err = fmt.Errorf("the name %s is taken", derived.Name)
		}
		if err != nil {
			return fmt.Errorf("--derive %q: %w", text, err)
		}
		j.Report.Derived, taken = append(j.Report.Derived, derived), append(taken, derived.Name)
		for i, x := range derived.Outputs {
			for _, y := range derived.Outputs[:i] {
				if pair := pairOf(x, y); !slices.Contains(tallied.Pairs, pair) {
					tallied.Pairs = append(tallied.Pairs, pair)
				}
			}
		}
	}
	if s.Bins != "" {
		tallied.Bins, err = s.parseBins(outputs)
	}
	return err
}

func pairOf(x, y int) [2]int { return [2]int{min(x, y), max(x, y)} }

// named splits off any NAME= and returns the outputs that it stands for, or all of them.
func named(text string, outputs []string) (first, end int, rest string, err error) {
	cut := strings.LastIndexByte(text, '=')
	if cut < 0 {
		return 0, len(outputs), strings.TrimSpace(text), nil
	}
	name := strings.TrimSpace(text[:cut])
	matches := func(output string) bool { return output == name || strings.HasPrefix(output, name+"[") }
	if first = slices.IndexFunc(outputs, matches); first < 0 {
		return 0, 0, "", noSuchOutput(name, outputs)
	}
	for end = first; end < len(outputs) && matches(outputs[end]); {
		end++
	}
	return first, end, strings.TrimSpace(text[cut+1:]), nil
}

func noSuchOutput(name string, outputs []string) error {
	const shown = 12
	if len(outputs) > shown {
		outputs = append(slices.Clone(outputs[:shown]), "...")
	}
	return fmt.Errorf("the model has no output %q; it has %s", name, strings.Join(outputs, ", "))
}

func parseTarget(text string, outputs []string) (target job.Target, err error) {
	if target.First, target.End, text, err = named(text, outputs); err != nil {
		return target, err
	}
	text, target.Relative = strings.CutSuffix(text, "%")
	if target.HalfWidth, err = strconv.ParseFloat(strings.TrimSpace(text), 64); target.Relative {
		target.HalfWidth /= 100
	}
	if err != nil || !(target.HalfWidth > 0) || math.IsInf(target.HalfWidth, 0) {
		return target, errors.New("write a half-width above 0, like 0.01 or 1%")
	}
	return target, nil
}

func (s Statistics) parseBins(outputs []string) (bins job.Bins, err error) {
	first, end, text, err := named(s.Bins, outputs)
	if err == nil {
		bins.Edges, err = parseEdges(text, s.LogBins)
	}
	if err != nil {
		return bins, fmt.Errorf("--bins %s: %w", s.Bins, err)
	}
	weight := slices.Index(outputs, s.Weight)
	if weight >= 0 {
		bins.Weight = &weight
	} else if s.Weight != "" {
		return bins, fmt.Errorf("--weight: %w", noSuchOutput(s.Weight, outputs))
	}
	for output := first; output < end; output++ {
		if output != weight || end-first == 1 {
			bins.Outputs = append(bins.Outputs, output)
		}
	}
	return bins, nil
}

func parseEdges(text string, log bool) ([]float64, error) {
	var numbers []float64
	for field := range strings.SplitSeq(text, ":") {
		x, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || !(math.Abs(x) <= math.MaxFloat64) {
			return nil, fmt.Errorf("%q is not a number; write LOW:HIGH:N, like 0:10:20", field)
		}
		numbers = append(numbers, x)
	}
	const maxBins = job.MaxExtraColumns - 2
	if len(numbers) != 3 || numbers[0] >= numbers[1] || numbers[2] != math.Trunc(numbers[2]) || numbers[2] < 1 || numbers[2] > maxBins {
		return nil, fmt.Errorf("write LOW:HIGH:N, with LOW below HIGH and N a whole number of bins from 1 to %d", maxBins)
	}
	low, high, n := numbers[0], numbers[1], numbers[2]
	if log && low <= 0 {
		return nil, errors.New("with --log-bins, LOW must be above 0")
	}
	edges := []float64{low}
	for i := 1.0; i < n; i++ {
		// Rounding gives the decimals that were meant, and hides how CPUs differ in the last bit of a power.
		edge, digits := float64(low/n*(n-i))+float64(high/n*i), 15
		if log {
			edge, digits = math.Pow(low, 1-i/n)*math.Pow(high, i/n), 9
		} else if math.Abs(edge) < (high/n-low/n)*1e-9 {
			edge = 0
		}
		edge, _ = strconv.ParseFloat(strconv.FormatFloat(edge, 'g', digits, 64), 64)
		edges = append(edges, edge)
	}
	if edges = append(edges, high); !slices.IsSorted(edges) || len(slices.Compact(slices.Clone(edges))) < len(edges) {
		return nil, errors.New("the bins are too narrow for their distance from 0")
	}
	return edges, nil
}
