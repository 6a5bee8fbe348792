package node

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/estimate"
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
	// Steps is how many yields each keeps, or 0 for DefaultSteps, after it has left out BurnIn. With a
	// precision to reach it is a ceiling, and 0 stands for a high one.
	Steps, BurnIn uint64
}

// The defaults of Chains.
const (
	DefaultChains = 4
	DefaultSteps  = 10_000
)

const stepsCeiling = 1e9

func (r Request) addChains(j *job.Job) error {
	if r.Samples > 0 {
		return errors.New("a chain takes --chains and --steps, not --samples")
	}
	steps := uint64(DefaultSteps)
	if len(r.Precision) > 0 {
		steps = stepsCeiling
	}
	j.Samples, j.Plan = cmp.Or(r.Chains.Count, DefaultChains), job.Plan{Steps: cmp.Or(r.Chains.Steps, steps), BurnIn: r.Chains.BurnIn}
	return nil
}

// checkChains refuses, for chains, what rests on independent samples.
func checkChains(j job.Job, options Options) error {
	asksMore := j.Asked.Bins+j.Asked.Weight != ""
	if j.Plan.Steps > 0 && (asksMore || j.SkipErrors || options.MaxTime > 0 || options.Keep != nil || options.Extremes || options.Packets > 0) {
		return errors.New("chains take no --bins, --weight, --max-time, --skip-errors or --packets, nor the flags for single samples: " +
			"leave those out, or return each chain's average from a sample function")
	}
	return nil
}

// A chainWalk counts a job of chains in kept steps, where its stages count stretches. Nil counts nothing.
type chainWalk struct {
	root  *job.Named
	stage *job.Named
	// asked has the root's statistics, as its Report and Stop.
	asked  job.Job
	points []compute.Point // of the root, once a stage has ended
	// states says where each chain stood when the stage began, or after it has ended where it left them.
	states []sim.State

	resumed, replayed uint64
	authors           map[string]uint64
}

// followChains runs the chains. If they fall short of a precision, it runs longer ones in their place.
//
// It goes on from the states of a stage that the user has named. One that was merely found is reached
// from the start, through stages that are audited.
func (w *walk) followChains(step plan.Step) error {
	root := w.request.Job
	asked := plan.FirstStretches(root, root.Plan.Steps)
	if err := estimate.Statistics(root.Asked).Plan(&asked); err != nil {
		return err
	}
	steps := root.Plan.Steps
	if len(asked.Stop.Targets) > 0 {
		steps = min(steps, DefaultSteps)
	}
	first := plan.FirstStretches(root, steps)
	if found := w.request.Found; found != nil && !found.ByRoot && found.Job.Root != nil {
		first = found.Job.Job
	}
	for {
		w.chains = &chainWalk{root: root, asked: asked, authors: map[string]uint64{}}
		if err := plan.Chains(root, first, step); err != nil {
			return err
		}
		growth, _ := w.chains.shortfalls()
		if steps = w.chains.steps(); growth == 0 || steps >= root.Plan.Steps {
			return nil
		}
		first = plan.FirstStretches(root, uint64(min(float64(steps)*growth, float64(root.Plan.Steps))))
	}
}

// shortfalls says which outputs at each point are not as precise as asked, and how many times longer
// the chains should be, or 0.
func (c *chainWalk) shortfalls() (growth float64, texts [][]string) {
	// A little to spare, since the error is itself an estimate. One in doubt is not followed far.
	const spare, least, most, doubtful = 1.5, 2, 1000, 8
	texts = make([][]string, len(c.points))
	for point := range c.points {
		chains := c.at(point)
		for output := 0; output < len(chains.Outputs) && len(c.asked.Stop.Targets) > 0; output++ {
			s := chains.Estimate(output).Summary
			target, missed := store.Missed(c.asked.Stop, output, s)
			if !missed {
				continue
			}
			texts[point] = append(texts[point], shortfall(chains.Outputs[output], target, s))
			ratio := s.HalfWidth() / target.HalfWidth
			if target.Relative {
				ratio /= math.Abs(s.Mean)
			}
			if needed := math.Ceil(spare * ratio * ratio); s.Doubt == "" && needed >= 0 {
				growth = max(growth, min(max(needed, least), most))
			} else {
				growth = max(growth, doubtful)
			}
		}
	}
	return growth, texts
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

// steps is how many each of the present chains keeps.
func (c *chainWalk) steps() uint64 { return c.stage.Series[0].Stage.Steps }

func (c *chainWalk) requested() uint64 { return c.root.Total() * c.steps() }

func (c *chainWalk) describe(p *Progress) {
	p.Done, p.Samples, p.Rate, p.Rows = c.kept(c.states...), c.requested(), 0, nil
	if len(c.points) > 0 {
		p.Rows = []Row{c.at(0).Row(0, c.at(0).Estimate(0))}
	}
}

func (c *chainWalk) at(point int) estimate.Chains {
	count, p := int(c.root.Samples), c.points[point]
	return estimate.Chains{Params: p.Params, Outputs: p.Outputs, Stage: c.stage.Series[0].Stage, States: c.states[point*count:][:count]}
}

// complete turns the result of the latest stage into that of the chains.
func (c *chainWalk) complete(result *Result) {
	const mostDoubts = 5 // at one point
	result.Samples, result.Requested, result.Resumed, result.Replayed = c.kept(c.states...), c.requested(), c.resumed, c.replayed
	result.Results, result.Peers, result.OfChains = nil, []Peer{}, true
	for _, id := range slices.Sorted(maps.Keys(c.authors)) {
		result.Peers = append(result.Peers, Peer{ID: id, Samples: c.authors[id]})
	}
	growth, doubts := c.shortfalls()
	if growth > 0 && result.Status == Finished {
		result.Status, result.Further = Imprecise, 4*c.root.Plan.Steps
	} else {
		clear(doubts)
	}
	for point := range c.points {
		rows, warnings := c.at(point).Rows(c.asked.Report)
		result.Results, doubts[point] = append(result.Results, rows...), append(doubts[point], warnings...)
		doubts[point] = doubts[point][:min(len(doubts[point]), mostDoubts)]
	}
	result.Warnings = append([]string{}, warnings(c.points, doubts)...)
}
