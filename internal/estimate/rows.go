package estimate

import (
	"fmt"
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/tally"
)

// A Point is one series of a job, with its tally.
type Point struct {
	Params  map[string]any
	Outputs []string
	Tallied job.Tallied
	Tally   *tally.Tally
}

// Rows returns a row for each output and then for each derived figure, and warnings about them.
func Rows(report job.Report, p Point) (rows []event.Row, warnings []string) {
	add := func(name string, s tally.Summary) {
		if rows = append(rows, event.NewRow(p.Params, name, s)); s.Doubt != "" {
			warnings = append(warnings, name+": "+s.Doubt)
		}
	}
	defer func() { warnings = abridge(warnings) }()
	summaries := p.Summaries()
	for output, s := range summaries {
		add(p.Outputs[output], s)
	}
	if p.Tally.Outputs() != p.Tallied.Columns(len(p.Outputs)) {
		return rows, warnings // there are no samples yet
	}

	distributions := p.Tally.Distributions()
	if p.Tallied.Sketched && len(distributions) != len(p.Outputs) {
		distributions = nil
		warnings = append(warnings, "a peer's result lacked its distribution, so there are no quantiles or histograms: run again with --fresh")
	}
	for output, d := range distributions {
		warnings = append(warnings, describe(&rows[output], report, d)...)
	}
	if len(report.Derived)+len(p.Tallied.Bins.Outputs) == 0 {
		return rows, warnings
	}

	columns := p.Tally.Columns()
	for i, output := range p.Tallied.Bins.Outputs {
		rows[output].Histogram = p.bars(columns, i)
	}
	spread := independentSpread(summaries, func(x, y int) float64 { return p.correlation(columns, x, y) })
	for _, d := range report.Derived {
		add(d.Name, derive(d, summaries, spread))
	}
	return rows, warnings
}

// Summaries returns those of the model's own outputs.
func (p Point) Summaries() []tally.Summary {
	summaries := make([]tally.Summary, 0, len(p.Outputs))
	for _, s := range p.Tally.Summaries() {
		if summaries = append(summaries, s); len(summaries) == len(p.Outputs) {
			break
		}
	}
	for len(summaries) < len(p.Outputs) {
		summaries = append(summaries, p.Tally.Summary(len(summaries)))
	}
	return summaries
}

type distribution interface {
	Quantile(level float64) tally.Estimate
	TailMean(level float64) tally.Estimate
	Histogram() []tally.Bar
	LogHistogram() []tally.Bar
}

// describe adds to a row what the report asks of its distribution, and warns of the levels that have no interval.
func describe(row *event.Row, report job.Report, d distribution) (warnings []string) {
	if row.N == 0 {
		return nil
	}
	for _, level := range report.Quantiles {
		quantile := d.Quantile(level)
		row.AddQuantile(level, quantile, d.TailMean(level))
		if math.IsInf(quantile.CI95[0], 0) || math.IsInf(quantile.CI95[1], 0) {
			warnings = append(warnings, fmt.Sprintf("%s: %d samples are too few to bound the %v quantile", row.Output, row.N, level))
		}
	}
	if report.Histogram {
		histogram := d.Histogram
		if report.Log {
			histogram = d.LogHistogram
		}
		for _, bar := range histogram() {
			row.Histogram = append(row.Histogram, event.NewBar(bar))
		}
	}
	return warnings
}

// bars returns the histogram of the i-th output that has fixed bins.
func (p Point) bars(columns tally.Columns, i int) (bars []event.Bar) {
	bins := p.Tallied.Bins
	edges := slices.Concat([]float64{math.Inf(-1)}, bins.Edges, []float64{math.Inf(1)})
	for bin := range bins.Size() {
		s := columns.Filled(p.Tallied.BinColumn(len(p.Outputs), i)+bin, bins.Outputs[i])
		bars = append(bars, event.NewBar(tally.Bar{Low: edges[bin], High: edges[bin+1], Count: s.N}).With(s))
	}
	return bars
}

func (p Point) correlation(columns tally.Columns, x, y int) float64 {
	if x == y {
		return 1
	}
	pair := slices.Index(p.Tallied.Pairs, pairOf(x, y))
	if pair < 0 {
		return math.NaN()
	}
	return columns.Correlation(x, y, p.Tallied.PairColumn(len(p.Outputs), pair))
}
