package plan

import (
	"slices"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// A stretch is measured in passes of loops. The first takes about a second, so that little is lost
// with a peer, and they grow up to longestStretch times that, so that a long run has few stages.
const (
	firstStretch   = job.DefaultMaxSteps / 8
	longestStretch = 32
)

// pointDraws is how many values of an output the chains of a point keep together, for its distribution.
const pointDraws = 1 << 16

// Chains takes a step for each stage until every chain has ended. A stage has a series for each chain
// at each parameter point, whose one sample is the chain's next stretch.
func Chains(root *job.Named, stage job.Job, step Step) error {
	for {
		tallies, err := step(stage)
		if err != nil {
			return err
		}
		stage.Series = slices.Clone(stage.Series)
		ended := true
		for i := range stage.Series {
			s := &stage.Series[i]
			records := tallies[i].Records()
			if len(records) != 1 || !sim.ReadState(records[0].Data).Holds(tallies[i].Outputs()) {
				return errRecords
			}
			point := root.Series[uint64(i)/root.Samples]
			s.Stage.State = records[0].Data
			lengthen(s, point)
			ended = ended && sim.ReadState(s.Stage.State).Yields() >= s.Stage.BurnIn+s.Stage.Steps
		}
		if ended {
			return nil
		}
	}
}

// FirstStretches returns the stage with which chains of so many steps begin.
func FirstStretches(root *job.Named, steps uint64) job.Job {
	stage := job.Job{Samples: 1, Root: root}
	for _, point := range root.Series {
		for chain := range int64(root.Samples) {
			s := point
			s.Stream = label(point, "chain", chain)
			s.Stage = job.Stage{Steps: steps, BurnIn: root.Plan.BurnIn, MaxState: tally.MaxRecordBytes / root.Total()}
			if asked := root.Asked; len(asked.Quantiles) > 0 || asked.Histogram || asked.LogBins {
				s.Stage.Draws = pointDraws / root.Samples
			}
			lengthen(&s, point)
			stage.Series = append(stage.Series, s)
		}
	}
	return stage
}

// lengthen sets a chain's next stretch. The job's limit on steps is left for the pass that ends it.
func lengthen(s *job.Series, point job.Series) {
	unit := min(point.MaxSteps/8+1, firstStretch)
	s.Stage.Stretch = min(s.Stage.Stretch+unit, longestStretch*unit)
	s.MaxSteps = point.MaxSteps + s.Stage.Stretch
}

// States returns where each chain of a stage stands, given the tallies of what is done of it.
func States(stage *job.Named, tallyOf func(series int) *tally.Tally) []sim.State {
	states := make([]sim.State, len(stage.Series))
	for i, series := range stage.Series {
		record := series.Stage.State
		if records := tallyOf(i).Records(); len(records) == 1 {
			record = records[0].Data
		}
		states[i] = sim.ReadState(record)
	}
	return states
}
