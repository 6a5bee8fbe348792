package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/montemesh/montemesh/node"
)

// distributionText has the rows' quantiles, extremes and histograms, as far as they have any.
func distributionText(rows []node.Row) string {
	swept := sweptParams(rows)
	quantiles := [][]string{slices.Concat(swept, []string{"output", "level", "quantile", "95% interval", "tail mean", "95% interval"})}
	extremes := [][]string{slices.Concat(swept, []string{"output", "sample of min", "sample of max"})}
	var histograms string
	for _, row := range rows {
		var label, title []string
		for _, name := range swept {
			label = append(label, paramText(row.Params[name]))
			title = append(title, name+"="+paramText(row.Params[name]))
		}
		label = append(label, row.Output)
		for _, level := range levels(row) {
			quantiles = append(quantiles, slices.Concat(label, []string{level},
				boundedText(row.Quantiles[level], row.QuantilesCI95[level]), boundedText(row.TailMeans[level], row.TailMeansCI95[level])))
		}
		if row.MinSample != nil && row.MaxSample != nil {
			extremes = append(extremes, slices.Concat(label, []string{fmt.Sprint(*row.MinSample), fmt.Sprint(*row.MaxSample)}))
		}
		if len(row.Histogram) > 0 {
			histograms += safe(strings.Join(append(title, row.Output), ", ")) + "\n" + histogramText(row.Histogram) + "\n"
		}
	}
	var text string
	for _, lines := range [][][]string{quantiles, extremes} {
		if len(lines) > 1 {
			text += table(lines) + "\n"
		}
	}
	return text + histograms
}

// levels lists those of a row's quantiles in ascending order, which decimals below 1 share with their text.
func levels(row node.Row) []string { return slices.Sorted(maps.Keys(row.Quantiles)) }

// boundedText is a figure and its interval, rounded where the interval's half-width has two digits.
func boundedText(x *float64, interval [2]*float64) []string {
	format := func(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }
	if low, high := interval[0], interval[1]; x != nil && low != nil && high != nil {
		if format = shortest; *high > *low {
			r := roundingFor(*x, float64(*high/2)-float64(*low/2), 2)
			format = func(x float64) string { return r.digits(x) + r.suffix() }
		}
	}
	text := func(x *float64) string {
		if x == nil {
			return "?"
		}
		return format(*x)
	}
	return []string{text(x), text(interval[0]) + " to " + text(interval[1])}
}

func histogramText(bars []node.Bar) string {
	const width = 40
	height := func(bar node.Bar) float64 {
		if bar.Mean != nil {
			return math.Abs(*bar.Mean)
		}
		return float64(bar.Count)
	}
	tallest := math.SmallestNonzeroFloat64
	for _, bar := range bars {
		tallest = max(tallest, height(bar))
	}
	var lines [][]string
	for _, bar := range bars {
		if bar.Count == 0 && (bar.Low == nil || bar.High == nil) {
			continue
		}
		line := []string{"", spanText(bar), grouped(bar.Count)}
		if bar.Mean != nil && bar.Count == 0 {
			line = append(line, missing)
		} else if bar.Mean != nil {
			line = append(line, estimateText(node.Row{Mean: bar.Mean, Stderr: bar.Stderr}))
		}
		eighths := int(math.Ceil(height(bar) / tallest * 8 * width))
		tip := []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
		lines = append(lines, append(line, strings.Repeat("█", eighths/8)+tip))
	}
	return table(lines)
}

func spanText(bar node.Bar) string {
	switch {
	case bar.Low == nil && bar.High == nil:
		return "all"
	case bar.Low == nil:
		return "below " + shortest(*bar.High)
	case bar.High == nil:
		return "from " + shortest(*bar.Low)
	case *bar.High == math.SmallestNonzeroFloat64:
		return "up to 0"
	case *bar.Low == *bar.High:
		return shortest(*bar.Low)
	}
	return shortest(*bar.Low) + " to " + shortest(*bar.High)
}
