package sim

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/python"
)

// A State is where a chain stands: the record of one stretch, from which the next starts.
type State []uint64

// ReadState returns the state in a record, which may come from anyone.
func ReadState(record []byte) State {
	s := make(State, len(record)/8)
	_, _ = binary.Decode(record, binary.LittleEndian, []uint64(s)) // the record is long enough
	return s
}

// Holds reports whether the state has the sums of so many outputs.
func (s State) Holds(outputs int) bool { return len(s) >= python.HeadWords+outputs*python.SumsWords }

// Yields counts the chain's steps so far, burn-in included.
func (s State) Yields() uint64 {
	if !s.Holds(0) {
		return 0
	}
	return count(s[python.YieldsWord])
}

func count(word uint64) uint64 {
	if n := math.Float64frombits(word); n >= 0 && n <= 2*job.MaxChainSteps {
		return uint64(n)
	}
	return 0
}

// Sums is what a chain has kept of one output.
type Sums struct {
	Latest, First, Min, Max float64
	Batches                 [python.Batches]Batch
}

// A Batch counts some consecutive values, and sums their distances from the chain's first.
type Batch struct{ Count, Sum, Squares float64 }

// Sums returns those of an output that the state holds.
func (s State) Sums(output int) Sums {
	at := func(i int) float64 { return math.Float64frombits(s[python.HeadWords+output*python.SumsWords+i]) }
	sums := Sums{Latest: at(0), First: at(1), Min: at(2), Max: at(3)}
	for i := range sums.Batches {
		sums.Batches[i] = Batch{at(4 + 3*i), at(5 + 3*i), at(6 + 3*i)}
	}
	return sums
}

// Draws returns the values that a state of the stage keeps of one of so many outputs, with NaN for any that was skipped.
func (s State) Draws(stage job.Stage, output, outputs int) []float64 {
	room, stride := (&python.Chain{Steps: stage.Steps, MaxState: stage.MaxState / 8, Draws: stage.Draws}).Thinning(outputs)
	first := uint64(python.HeadWords+python.SumsWords*outputs) + room*uint64(output)
	if uint64(len(s)) < first+room || s.Yields() <= stage.BurnIn {
		return nil
	}
	draws := make([]float64, min(room, (s.Yields()-stage.BurnIn-1)/stride+1))
	for i := range draws {
		draws[i] = math.Float64frombits(s[first+uint64(i)])
	}
	return draws
}

// chainOf returns nil unless the stage is a stretch of a chain.
func chainOf(stage job.Stage) *python.Chain {
	if stage.Steps == 0 {
		return nil
	}
	return &python.Chain{
		Steps: stage.Steps, BurnIn: stage.BurnIn, Stretch: stage.Stretch, State: ReadState(stage.State), MaxState: stage.MaxState / 8,
		Draws: stage.Draws,
	}
}

// checkSumsFit refuses at once a chain that would fail when it first pauses.
func checkSumsFit(series job.Series, outputs int) error {
	if stage := series.Stage; stage.Steps > 0 && 8*uint64(python.HeadWords+outputs*python.SumsWords) > stage.MaxState {
		return &SourceError{File: series.Model.File, Message: fmt.Sprintf(
			"the state of each of these chains cannot take more than %d bytes, which is too few for %d outputs; run fewer chains or points at once",
			stage.MaxState, outputs)}
	}
	return nil
}

// advanceChain runs a stretch, and records the state that it leaves.
func (r *runner) advanceChain(ctx context.Context, sample uint64) ([]float64, []byte, error) {
	stage := r.model.stage
	state := ReadState(stage.State)
	if state.Yields() < stage.BurnIn+stage.Steps {
		// A fresh memory has zeros wherever the chain has stored nothing, on any machine.
		r.scalar = nil
		if _, err := r.runOne(ctx, sample); err != nil {
			return nil, nil, err
		}
		memory := r.scalar.Memory()
		state = State(memory[:min(count(memory[python.LengthWord]), uint64(len(memory)))])
	}
	outputs := make([]float64, len(r.model.Outputs()))
	if !state.Holds(len(outputs)) {
		return nil, nil, errors.New("the state of a chain is damaged")
	}
	for i := range outputs {
		outputs[i] = state.Sums(i).Latest
	}
	record, err := binary.Append(nil, binary.LittleEndian, []uint64(state))
	return outputs, record, err
}
