package estimate

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// A formula is evaluated as a model that draws nothing, so it has the language's arithmetic and
// gives the same bits on every CPU.

func parseDerived(text string, outputs []string) (job.Derived, error) {
	name, formula, _ := strings.Cut(text, "=")
	d := job.Derived{Name: strings.TrimSpace(name)}
	if formula = strings.TrimSpace(formula); d.Name == "" || formula == "" || strings.ContainsAny(formula, "\n\r#") {
		return d, errors.New("write NAME = FORMULA, like ratio = a / b")
	}
	// A name in quotes may have any characters.
	words := regexp.MustCompile(`"[^"]*"|'[^']*'|[\pL\pN_.]+(\[[\d, ]*\])*`)
	d.Formula = words.ReplaceAllStringFunc(formula, func(word string) string {
		output := slices.Index(outputs, strings.Trim(word, `"'`))
		if output < 0 {
			return word
		}
		if !slices.Contains(d.Outputs, output) {
			d.Outputs = append(d.Outputs, output)
		}
		return fmt.Sprint("_", slices.Index(d.Outputs, output))
	})
	if len(d.Outputs) == 0 {
		return d, noSuchOutput(formula, outputs)
	}
	// The draws keep the compiler from finding that made-up means lie outside the formula's domain.
	_, err := compileFormula(d, []string{strings.Repeat("rng.random(), ", len(d.Outputs))})
	if unknown := undefinedName.FindStringSubmatch(fmt.Sprint(err)); unknown != nil {
		err = noSuchOutput(unknown[1], outputs)
	}
	return d, err
}

var undefinedName = regexp.MustCompile(`^NameError: name '(.*?)'`)

// compileFormula returns a model that has an output for each list of arguments.
func compileFormula(d job.Derived, arguments []string) (*sim.Model, error) {
	var source strings.Builder
	source.WriteString("import math\nfrom math import exp, log, sqrt\ndef formula(")
	for i := range d.Outputs {
		fmt.Fprintf(&source, "_%d, ", i)
	}
	fmt.Fprintf(&source, "):\n  return float(%s)\ndef sample(rng):\n  return (formula(%s),)\n", d.Formula, strings.Join(arguments, "), formula("))
	model, err := sim.Compile(job.Series{Model: job.Model{Source: source.String(), Function: "sample"}, MaxSteps: 1e6})
	if wrong, ok := errors.AsType[*sim.SourceError](err); ok {
		return nil, errors.New(wrong.Message)
	}
	return model, err
}

func evaluate(d job.Derived, points [][]float64) ([]float64, error) {
	arguments := make([]string, len(points))
	for i, point := range points {
		for _, x := range point {
			if !(math.Abs(x) <= math.MaxFloat64) {
				return nil, errors.New("it uses an output that has too few samples")
			}
			arguments[i] += strconv.FormatFloat(x, 'e', -1, 64) + ", "
		}
	}
	model, err := compileFormula(d, arguments)
	if err != nil {
		return nil, err
	}
	trace, err := model.Replay(context.Background(), 0)
	if failed, ok := errors.AsType[*sim.SampleError](err); ok {
		return nil, errors.New(failed.Message)
	}
	if err == nil && len(trace.Outputs) != len(points) {
		err = errors.New("it is not one number")
	}
	return trace.Outputs, err
}

// A spread returns the standard error of a sum of means, and its degrees of freedom. Each mean is scaled
// so that its own standard error is the size of its effect.
type spread func(outputs []int, effects []float64) (stdErr float64, degrees uint64)

// derive returns a function of means, with its error by the delta method.
func derive(d job.Derived, summaries []tally.Summary, spread spread) tally.Summary {
	nan := math.NaN()
	s := tally.Summary{N: math.MaxUint64, Mean: nan, SD: nan, StdErr: nan, Min: nan, Max: nan, CI95: [2]float64{nan, nan}}
	var means []float64
	for _, output := range d.Outputs {
		if output < 0 || output >= len(summaries) {
			s.N, s.Doubt = 0, "it uses an output that the model lacks"
			return s
		}
		means, s.N = append(means, summaries[output].Mean), min(s.N, summaries[output].N)
	}
	value, err := evaluate(d, [][]float64{means})
	if err != nil {
		s.Doubt = "it has no value: " + err.Error()
		return s
	}
	s.Mean = value[0]
	effects, err := effects(d, means, summaries)
	if err != nil {
		s.Doubt = "it has no error bar, since it is undefined just beside the means: " + err.Error()
		return s
	}

	stdErr, degrees := spread(d.Outputs, effects)
	if math.IsNaN(stdErr) {
		s.Doubt = "it has no error bar, since its outputs skip different samples or their products overflow"
		return s
	}
	s.StdErr = stdErr
	margin := float64(tally.Student95(degrees) * s.StdErr)
	s.CI95 = [2]float64{s.Mean - margin, s.Mean + margin}
	return s
}

// independentSpread is the spread of independent samples.
func independentSpread(summaries []tally.Summary, correlation func(x, y int) float64) spread {
	return func(outputs []int, effects []float64) (float64, uint64) {
		largest, variance, n := math.SmallestNonzeroFloat64, 0.0, uint64(math.MaxUint64)
		for i, effect := range effects {
			largest, n = max(largest, math.Abs(effect)), min(n, summaries[outputs[i]].N)
		}
		for i, x := range outputs {
			for j, y := range outputs {
				variance += float64(effects[i] / largest * (effects[j] / largest) * correlation(x, y))
			}
		}
		return float64(largest * math.Sqrt(max(variance, 0))), max(n, 2) - 1
	}
}

// effects returns how far one standard error in each mean moves the formula, by central differences.
func effects(d job.Derived, means []float64, summaries []tally.Summary) ([]float64, error) {
	var points [][]float64
	for i, output := range d.Outputs {
		// Short enough to see the slope, but long enough not to be lost in rounding.
		step := max(summaries[output].StdErr/16, math.Abs(means[i])*0x1p-48)
		if !(summaries[output].StdErr > 0) {
			step = 0
		}
		below, above := slices.Clone(means), slices.Clone(means)
		below[i], above[i] = means[i]-step, means[i]+step
		points = append(points, below, above)
	}
	values, err := evaluate(d, points)
	if err != nil {
		return nil, err
	}
	effects := make([]float64, len(means))
	for i, output := range d.Outputs {
		if span := points[2*i+1][i] - points[2*i][i]; span > 0 {
			effects[i] = (values[2*i+1] - values[2*i]) * (summaries[output].StdErr / span)
		}
	}
	return effects, nil
}
