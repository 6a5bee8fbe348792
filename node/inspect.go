package node

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/dashboard"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/store"
)

// Report writes one HTML page about a job, finished or not, that needs no other file and no network.
// It has the model's source, the parameters and the names of the peers, and none of the data.
func (n *Node) Report(ctx context.Context, id string, w io.Writer) error {
	j, err := n.inspect(ctx, id)
	if err != nil {
		return err
	}
	return dashboard.WriteReport(w, j)
}

// CopyJob gives another node's home a job's latest checkpoint and its log, for Report, Log, Verify,
// Replay and Resume. Run does not reuse the work unless it has been resumed there.
func (n *Node) CopyJob(ctx context.Context, id string, to *Node) error {
	survey, err := n.survey(ctx, id)
	if err != nil {
		return err
	}
	return to.store.Remark(survey.Job.ID, n.store.Remarks(survey.Job.ID).Command, survey.Snapshot)
}

func (n *Node) survey(ctx context.Context, id string) (*lead.Survey, error) {
	name, err := parseCID(id)
	if err != nil {
		return nil, err
	}
	return n.leads.Survey(ctx, name)
}

// inspect gathers all that a page shows of a job.
func (n *Node) inspect(ctx context.Context, id string) (*dashboard.Job, error) {
	survey, err := n.survey(ctx, id)
	if err != nil {
		return nil, err
	}
	outcome := *survey.Outcome
	if outcome.Points == nil {
		program, err := compute.NewProgram(outcome.Snapshot.Job, sim.Site{})
		if err != nil {
			return nil, err
		}
		if outcome.Points, err = program.Points(); err != nil {
			return nil, err
		}
	}
	result, chains := n.resultSoFar(survey, &outcome)
	j := &dashboard.Job{
		ID: result.Job, Name: outcome.Terms.Name, State: string(outcome.State), Result: result,
		Model: survey.Job.Series[0].Model, Log: survey.Log, Chains: chains.traces(), Commands: n.commands(survey, result),
		Done: result.Samples, Samples: result.Requested, Remote: survey.Journal == nil && n.link != nil,
	}
	if !outcome.Interim {
		j.Ceiling = survey.Job.Stop.Stepwise || survey.Job.Samples == timeCeiling
		j.Book, j.Outputs = result.book, outcome.Points[0].Outputs
	}
	switch {
	case outcome.State == store.Finished && result.Status == Interrupted:
		j.State = string(store.Stopped) // between two stages of its chains
	case result.Status == Imprecise:
		j.State = string(Imprecise)
	case outcome.Interim && chains == nil:
		result.Warnings = []string{} // the page has its own words for it
		j.Done, j.Samples, j.Interim = outcome.Snapshot.Samples, outcome.Snapshot.Job.Total(), true
	}
	if journal := survey.Journal; journal != nil && journal.Leading() {
		j.CanPause, j.Paused = true, journal.Paused()
	}
	return j, nil
}

// resultSoFar is what Run would return if the job ended now.
func (n *Node) resultSoFar(survey *lead.Survey, outcome *lead.Outcome) (*Result, *chainWalk) {
	w := n.newWalk(lead.Request{Job: survey.Job})
	w.outcome, w.atResult = outcome, !outcome.Interim
	if survey.Job.Plan.Steps > 0 {
		w.chains = &chainWalk{root: survey.Job, authors: map[string]uint64{}}
		w.chains.begin(outcome.Snapshot.Job)
		w.chains.end(outcome.Snapshot.Book(), outcome)
	}
	result := w.result()
	if w.chains != nil && result.Samples < result.Requested {
		result.Status = Interrupted
	}
	result.Seconds, result.Metrics.Measures = survey.Log.Now.Seconds(), survey.Log.Index().Measures()
	return result, w.chains
}

// commands returns those that compute a job again, check it and go on with it.
func (n *Node) commands(survey *lead.Survey, result *Result) (commands []dashboard.Command) {
	j := survey.Job
	if arguments := n.store.Remarks(j.ID).Command; arguments != "" && !j.HasQuorum() {
		line := fmt.Sprintf("montemesh run %s --seed %d", arguments, result.Seed)
		if j.Samples > 0 && j.Plan.Steps == 0 {
			line += fmt.Sprint(" --samples ", j.Samples)
		}
		if j.SkipErrors {
			line += " --skip-errors"
		}
		commands = append(commands, dashboard.Command{Purpose: "Compute it again, on any machine", Line: line})
	}
	switch {
	case result.Status == Finished || result.Status == Imprecise:
		return append(commands, dashboard.Command{
			Purpose: "Replay every sample, where the job is stored", Line: "montemesh verify " + result.Receipt + " --audit 1",
		})
	case survey.State != store.Running && survey.State != store.Failed:
		return append(commands, dashboard.Command{Purpose: "Go on with it", Line: "montemesh resume " + result.Receipt})
	}
	return commands
}

// traces returns the means of the batches of the first point's chains, for a few chains and outputs.
func (c *chainWalk) traces() (traces []dashboard.Chains) {
	const mostOutputs, mostChains = 12, 8
	if c == nil {
		return nil
	}
	outputs, plan := c.points[0].Outputs, c.root.Plan
	for output, name := range outputs[:min(len(outputs), mostOutputs)] {
		trace := dashboard.Chains{Output: name}
		for _, state := range c.states[:min(c.root.Samples, mostChains)] {
			if !state.Holds(output + 1) {
				continue
			}
			sums := state.Sums(output)
			batches := sums.Batches[:min(uint64(len(sums.Batches)), plan.Steps)]
			means := make([]float64, len(batches))
			for i, batch := range batches {
				means[i] = sums.First + batch.Sum/batch.Count
			}
			trace.Means, trace.Batch = append(trace.Means, means), float64(plan.Steps)/float64(len(batches))
		}
		traces = append(traces, trace)
	}
	return slices.DeleteFunc(traces, func(t dashboard.Chains) bool { return len(t.Means) == 0 })
}
