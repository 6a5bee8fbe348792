package estimate

import (
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/sim/plan"
	"github.com/montemesh/montemesh/internal/tally"
)

// Chains are those of one parameter point.
type Chains struct {
	Params  map[string]any
	Outputs []string
	Stage   job.Stage // of any of them
	States  []sim.State
}

// Estimate returns that of one output.
func (c Chains) Estimate(output int) plan.Estimate {
	return plan.Summarise(c.States, output, c.Stage.Steps, c.Stage.BurnIn)
}

// Row returns the row of an output's estimate.
func (c Chains) Row(output int, e plan.Estimate) event.Row {
	return event.NewRow(c.Params, c.Outputs[output], e.Summary).WithMixing(e.RHat, e.Effective)
}

// Rows is as [Rows].
func (c Chains) Rows(report job.Report) (rows []event.Row, warnings []string) {
	var estimates []plan.Estimate
	var summaries []tally.Summary
	for output, name := range c.Outputs {
		e := c.Estimate(output)
		estimates, summaries, rows = append(estimates, e), append(summaries, e.Summary), append(rows, c.Row(output, e))
		if e.Doubt != "" {
			warnings = append(warnings, name+": "+e.Doubt)
		}
		if draws := c.draws(output); len(draws.Sorted) > 0 {
			warnings = append(warnings, describe(&rows[output], report, drawn{draws})...)
		}
	}
	for _, d := range report.Derived {
		s := derive(d, summaries, func(outputs []int, effects []float64) (float64, uint64) {
			used := make([]plan.Estimate, len(outputs))
			for i, output := range outputs {
				used[i] = estimates[output]
			}
			return plan.Combine(used, effects)
		})
		if rows = append(rows, event.NewRow(c.Params, d.Name, s)); s.Doubt != "" {
			warnings = append(warnings, d.Name+": "+s.Doubt)
		}
	}
	return rows, warnings
}

func (c Chains) draws(output int) plan.Draws {
	chains := make([][]float64, len(c.States))
	for i, state := range c.States {
		chains[i] = state.Draws(c.Stage, output, len(c.Outputs))
	}
	return plan.NewDraws(chains)
}

// drawn is the distribution of a chain's draws.
type drawn struct{ plan.Draws }

func (d drawn) Histogram() []tally.Bar    { return d.sketch().Histogram() }
func (d drawn) LogHistogram() []tally.Bar { return d.sketch().LogHistogram() }

func (d drawn) sketch() tally.Distribution {
	totals := tally.NewAccumulator(1)
	totals.Sketch(1)
	totals.Add(0, d.Sorted)
	return totals.Take().Distributions()[0]
}
