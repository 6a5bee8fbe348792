package plan

import (
	"testing"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/rngstreams"
)

func modelOf(source string) job.Model {
	return job.Model{File: "m.py", Source: source, Function: sim.EntryPoint(source)}
}

func builtin(name string) job.Model {
	model, _ := sim.Builtin(name)
	return model
}

func rootOf(t *testing.T, j job.Job, model job.Model, params map[string]any, maxSteps uint64) *job.Named {
	t.Helper()
	j.Series = []job.Series{{Model: model, Params: params, Seed: 7, MaxSteps: maxSteps}}
	root, err := j.Name()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// A bench computes stages on one back end, and keeps them.
type bench struct {
	*testing.T
	isa    string
	stages []job.Job
}

func fastest(t *testing.T) *bench {
	t.Helper()
	isa, err := sim.ISA()
	if err != nil {
		t.Fatal(err)
	}
	return &bench{T: t, isa: isa}
}

func portable(t *testing.T) *bench { return &bench{T: t, isa: rngstreams.Portable} }

func (b *bench) step(stage job.Job) (tallies []*tally.Tally, _ error) {
	b.stages = append(b.stages, stage)
	for _, series := range stage.Series {
		model, err := sim.CompileFor(series, b.isa)
		if err != nil {
			return nil, err
		}
		total, err := model.NewRunner().Run(b.Context(), 0, stage.Samples)
		if err != nil {
			return nil, err
		}
		tallies = append(tallies, total)
	}
	return tallies, nil
}
