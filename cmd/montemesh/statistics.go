package main

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

// statisticsFlags say what a job measures, and when it has measured enough.
func statisticsFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringSliceFlag{Name: "precision", Usage: "stop when each 95% half-width is at most `X`, or X% of its mean; NAME=X for one output"},
		&cli.StringSliceFlag{Name: "quantiles", Usage: "also find the quantiles and tail means of these `LEVELS`, like 0.5,0.995"},
		&cli.BoolFlag{Name: "histogram", Usage: "also make a histogram of each output"},
		&cli.StringFlag{Name: "bins", Usage: "make histograms with errors, on the bins `LOW:HIGH:N`; NAME=LOW:HIGH:N for one output"},
		&cli.BoolFlag{Name: "log-bins", Usage: "make histograms whose bins are equal in ratio"},
		&cli.StringFlag{Name: "weight", Usage: "weigh each sample in --bins by its output `NAME`"},
		&cli.StringSliceFlag{Name: "derive", Usage: "also estimate a function of means, given as `'NAME = FORMULA'`"},
	}, resumableFlags()...)
}

// resumableFlags may also be given when a job is resumed.
func resumableFlags() []cli.Flag {
	return []cli.Flag{
		&cli.GenericFlag{Name: "max-time", Usage: "stop after this `TIME`, and count the samples up to the first gap", Value: new(period)},
		&cli.BoolFlag{Name: "skip-errors", Usage: "count a sample that fails as skipped"},
	}
}

func readStatistics(c *cli.Context) (node.Statistics, error) {
	s := node.Statistics{
		Histogram: c.Bool("histogram"), Bins: c.String("bins"), LogBins: c.Bool("log-bins"), Weight: c.String("weight"),
		Derive: c.StringSlice("derive"),
	}
	for _, list := range c.StringSlice("precision") {
		s.Precision = append(s.Precision, splitOutsideBrackets(list)...)
	}
	if !c.IsSet("quantiles") {
		return s, nil
	}
	for text := range strings.SplitSeq(strings.Join(c.StringSlice("quantiles"), ","), ",") {
		number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
		level := 0.0
		if exact, ok := new(big.Rat).SetString(number); ok && len(number) < 40 {
			if percent {
				exact.Quo(exact, big.NewRat(100, 1))
			}
			level, _ = exact.Float64()
		}
		if level <= 0 || level >= 1 {
			return s, fmt.Errorf("--quantiles: %q is not a level between 0 and 1, like 0.995 or 99.5%%", text)
		}
		s.Quantiles = append(s.Quantiles, level)
	}
	return s, nil
}

// splitOutsideBrackets splits a list at commas, but not at that of a name like grid[1,2].
func splitOutsideBrackets(list string) []string {
	inside := false
	return strings.Split(strings.Map(func(r rune) rune {
		if inside = r == '[' || inside && r != ']'; r == ',' && !inside {
			return '\n'
		}
		return r
	}, list), "\n")
}
