package compute

import (
	"context"
	"errors"
	"fmt"

	"github.com/montemesh/montemesh/internal/interpreted"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/native"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/wasm"
)

// kinds has every way of computing samples but compiled Python. A new one needs only a line here.
var kinds = map[job.Kind]sim.Kind{
	job.Worker: native.Workers{},
	job.Exec:   native.Commands{},
	job.Wasm:   wasm.Modules{},
	job.Python: interpreted.Python,
	job.R:      interpreted.R,
}

// newPool returns nil for compiled Python.
func newPool(site sim.Site, series job.Series) (*sim.Pool, error) {
	p := series.Model.Program
	if p == nil {
		return nil, nil
	}
	kind := kinds[p.Kind]
	if kind == nil {
		return nil, fmt.Errorf("this release cannot run models of the kind %q", p.Kind)
	}
	return sim.NewPool(kind, site, series), nil
}

// Describe completes a job whose program names no outputs, by asking the model. One that cannot run
// here, or cannot say, has the one output "value".
func Describe(ctx context.Context, site sim.Site, j *job.Job) error {
	if len(j.Series) == 0 {
		return nil
	}
	original := j.Series[0].Model.Program
	if original == nil || len(original.Outputs) > 0 {
		return nil
	}
	pool, err := newPool(site, j.Series[0])
	if err != nil {
		return err
	}
	defer pool.Release()
	described := *original
	if pool.Check() == nil {
		described.Outputs, described.Defaults, err = pool.Describe(ctx)
		if _, mayBeLocal := errors.AsType[*sim.ProgramError](err); mayBeLocal && !site.Alone {
			return fmt.Errorf("%w\nIf other nodes can run it, name its outputs with --outputs, and this machine need not", err)
		} else if err != nil {
			return err
		}
	}
	if len(described.Outputs) == 0 {
		described.Outputs = []string{"value"}
	}
	for i := range j.Series {
		j.Series[i].Model.Program = &described
	}
	return nil
}
