package node

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/sim/plan"
	"github.com/montemesh/montemesh/internal/store"
)

// Chains says how to run a model that yields.
type Chains struct {
	// Count is the number of independent chains at each parameter point, or 0 for DefaultChains.
	Count uint64
	// Steps is how many yields each keeps, or 0 for DefaultSteps, after it has left out BurnIn.
	Steps, BurnIn uint64
}

// The defaults of Chains.
const (
	DefaultChains = 4
	DefaultSteps  = 10_000
)

func (r Request) addChains(j *job.Job) error {
	if r.Samples > 0 {
		return errors.New("a chain takes --chains and --steps, not --samples")
	}
	j.Samples, j.Plan = cmp.Or(r.Chains.Count, DefaultChains), job.Plan{Steps: cmp.Or(r.Chains.Steps, DefaultSteps), BurnIn: r.Chains.BurnIn}
	return nil
}

// checkChains refuses, for chains, what rests on independent samples.
func checkChains(j job.Job, options Options) error {
	s := j.Asked
	asksMore := len(s.Quantiles)+len(s.Derive)+len(s.Precision) > 0 || s.Histogram || s.LogBins || s.Bins+s.Weight != ""
	if j.Plan.Steps > 0 && (asksMore || j.SkipErrors || options.MaxTime > 0 || options.Keep != nil || options.Extremes || options.Packets > 0) {
		return errors.New("chains give means and their errors, for a fixed number of --steps: leave out the flags for further statistics, " +
			"stopping, packets and single samples, or return each chain's average from a sample function")
	}
	return nil
}

// A chainWalk counts a job of chains in kept steps, where its stages count stretches. Nil counts nothing.
type chainWalk struct {
	root   *job.Named
	stage  *job.Named
	points []compute.Point // of the root, once a stage has ended
	// states says where each chain stood when the stage began, or after it has ended where it left them.
	states []sim.State

	resumed, replayed uint64
	authors           map[string]uint64
}

// followChains goes on from the states of a stage that the user has named. One that was merely
// found is reached from the start, through stages that are audited.
func (w *walk) followChains(step plan.Step) error {
	var from *job.Named
	if found := w.request.Found; found != nil && !found.ByRoot {
		from = found.Job
	}
	w.chains = &chainWalk{root: w.request.Job, authors: map[string]uint64{}}
	return plan.Chains(w.request.Job, from, step)
}

func (c *chainWalk) begin(stage *job.Named) {
	if c == nil {
		return
	}
	first := c.stage == nil
	if c.stage, c.states = stage, plan.States(stage, store.NewBook(stage).Tally); first {
		c.resumed = c.kept(c.states...)
	}
}

func (c *chainWalk) end(book *store.Book, outcome *lead.Outcome) {
	if c == nil {
		return
	}
	var gained uint64
	for chain, state := range plan.States(c.stage, book.Tally) {
		steps := c.kept(state) - min(c.kept(c.states[chain]), c.kept(state))
		for leaf := range book.Ledger.Leaves(book.Range(chain)) {
			c.authors[leaf.Shares[0].Author] += steps
		}
		c.states[chain], gained = state, gained+steps
	}
	// Stretches are about equally long.
	inSteps := func(stretches uint64) uint64 {
		done := max(book.Ledger.Samples(), 1)
		return gained/done*stretches + gained%done*stretches/done
	}
	c.resumed, c.replayed = c.resumed+inSteps(outcome.Resumed), c.replayed+inSteps(outcome.Replayed)
	c.points = nil
	for points := range slices.Chunk(outcome.Points, int(c.root.Samples)) {
		c.points = append(c.points, points[0])
	}
}

// blame adds to a sample's failure which chain it was.
func (c *chainWalk) blame(err error) error {
	failed, ok := errors.AsType[*SampleError](err)
	if c == nil || !ok {
		return err
	}
	series, _ := c.stage.Locate(failed.Sample)
	named := *failed
	named.Message = fmt.Sprintf("in chain %d: %s", uint64(series)%c.root.Samples, failed.Message)
	return &named
}

func (c *chainWalk) kept(states ...sim.State) (steps uint64) {
	for _, state := range states {
		steps += plan.Kept(state, c.root.Plan.BurnIn)
	}
	return steps
}

// keptAt counts the steps in one of the stage's checkpoints.
func (c *chainWalk) keptAt(blocks *store.Store, checkpoint string) uint64 {
	id, _ := cid.Decode(checkpoint) // it was just encoded
	if book, _, err := store.Load(blocks.Get, id, c.stage); err == nil {
		return c.kept(plan.States(c.stage, book.Tally)...)
	}
	return c.kept(c.states...)
}

func (c *chainWalk) requested() uint64 { return c.root.Total() * c.root.Plan.Steps }

func (c *chainWalk) describe(p *Progress) {
	p.Done, p.Samples, p.Rate, p.Rows = c.kept(c.states...), c.requested(), 0, nil
	if len(c.points) > 0 {
		row, _ := c.row(0, 0)
		p.Rows = []Row{row}
	}
}

func (c *chainWalk) row(point, output int) (_ Row, doubt string) {
	count, p := int(c.root.Samples), c.points[point]
	e := plan.Summarise(c.states[point*count:][:count], output, c.root.Plan.Steps, c.root.Plan.BurnIn)
	return event.NewRow(p.Params, p.Outputs[output], e.Summary).WithMixing(e.RHat, e.Effective), e.Doubt
}

// complete turns the result of the latest stage into that of the chains.
func (c *chainWalk) complete(result *Result) {
	const mostDoubts = 5 // at one point
	result.Samples, result.Requested, result.Resumed, result.Replayed = c.kept(c.states...), c.requested(), c.resumed, c.replayed
	result.Results, result.Peers = nil, []Peer{}
	for _, id := range slices.Sorted(maps.Keys(c.authors)) {
		result.Peers = append(result.Peers, Peer{ID: id, Samples: c.authors[id]})
	}
	doubts := make([][]string, len(c.points))
	for point, p := range c.points {
		for output, name := range p.Outputs {
			row, doubt := c.row(point, output)
			if result.Results = append(result.Results, row); doubt != "" && len(doubts[point]) < mostDoubts {
				doubts[point] = append(doubts[point], name+": "+doubt)
			}
		}
	}
	result.Warnings = append([]string{}, warnings(c.points, doubts)...)
}
