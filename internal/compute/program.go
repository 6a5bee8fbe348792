package compute

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// keptModels bounds the memory that a long sweep takes.
const keptModels = 256

// A Program is a job made ready to run. It compiles each series when that is first needed.
type Program struct {
	Job *job.Named
	// pool is nil for compiled Python.
	pool *sim.Pool

	mu     sync.Mutex
	models map[int]*compilation
}

// A Point describes one series of a job.
type Point struct {
	Outputs []string
	Params  map[string]any // every parameter, with the value in force
}

// NewProgram returns the job's program, or why this release cannot compute the job's first series.
// The zero site runs no native code. Whoever runs the program calls Release afterwards.
func NewProgram(j *job.Named, site sim.Site) (*Program, error) {
	for _, series := range j.Series {
		if series.Numerics != job.Numerics {
			return nil, fmt.Errorf("the job needs numerics version %d, and this release has version %d", series.Numerics, job.Numerics)
		}
	}
	pool, err := newPool(site, j.Series[0])
	if err != nil {
		return nil, err
	}
	p := &Program{Job: j, pool: pool, models: map[int]*compilation{}}
	_, err = p.Model(0)
	return p, err
}

// Check says why this machine cannot or may not compute samples. It can still lead the job.
func (p *Program) Check() error {
	if p.pool == nil {
		return nil
	}
	return p.pool.Check()
}

// Agreement returns the test of whether a replay bears out a result.
func (p *Program) Agreement(terms job.Terms) func(result, replay *tally.Tally) bool {
	model := p.Job.Series[0].Model
	if !model.IsNative() {
		return (*tally.Tally).Equal
	}
	return func(a, b *tally.Tally) bool {
		return tally.Agree(a, b, len(model.Program.Outputs), cmp.Or(terms.Tolerance, job.DefaultTolerance))
	}
}

// Release ends the processes and instances that no runner is using.
func (p *Program) Release() {
	if p.pool != nil {
		p.pool.Release()
	}
}

// Model returns a series, ready to compute.
func (p *Program) Model(series int) (sim.Simulation, error) {
	if p.pool != nil {
		return p.pool.Simulation(&p.Job.Series[series])
	}
	p.mu.Lock()
	compile := p.models[series]
	if compile == nil {
		if len(p.models) == keptModels {
			clear(p.models)
		}
		compile = compilationOf(p.Job.SeriesIDs[series], p.Job.Series[series])
		p.models[series] = compile
	}
	p.mu.Unlock()
	return compile.model()
}

// Points compiles every series, so that a fault in any of them is found before the work starts.
func (p *Program) Points() ([]Point, error) {
	points := make([]Point, len(p.Job.Series))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range points {
		group.Go(func() error {
			model, err := p.Model(i)
			if err != nil {
				return err
			}
			points[i] = Point{Outputs: model.Outputs(), Params: map[string]any{}}
			for _, param := range model.Params() {
				points[i].Params[param.Name] = param.Value
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, point := range points {
		if first, other := len(points[0].Outputs), len(point.Outputs); other != first {
			return nil, fmt.Errorf("the points of a sweep need the same number of outputs, and these have %d and %d", first, other)
		}
	}
	return points, nil
}

// NewRunner returns a runner of the job's positions, which its errors name in place of samples.
// So does the courier, which may be nil.
func (p *Program) NewRunner(courier sim.Courier) sim.Witnessed {
	return &runner{program: p, courier: courier}
}

// Patience is how long a thread that is taken from the job may come back to its sample.
func (p *Program) Patience() time.Duration {
	switch model := p.Job.Series[0].Model; {
	case !model.IsNative():
		return 0
	case len(model.Program.Restart) > 0:
		return 30 * time.Second
	}
	return 10 * time.Minute
}

// Witness is what a runner that has gone through a span of the job's positions gives as its witness.
func (p *Program) Witness(span ledger.Range) uint64 {
	series, sample := p.Job.Locate(span.First)
	if series < 0 || series >= len(p.Job.Series) {
		return 0
	}
	return sim.Witness(p.Job.Series[series], sample, sample+span.Len())
}

type runner struct {
	program *Program
	courier sim.Courier
	series  int
	inner   sim.Witnessed
}

func (r *runner) Witness() uint64 {
	if r.inner == nil {
		return 0
	}
	return r.inner.Witness()
}

func (r *runner) Run(ctx context.Context, first, end uint64) (*tally.Tally, error) {
	j := r.program.Job
	series, sample := j.Locate(first)
	origin := first - sample
	if series < 0 || series >= len(j.Series) || end-origin > j.End() {
		return nil, fmt.Errorf("positions %d to %d are not in the job", first, end)
	}
	if r.inner == nil || r.series != series {
		model, err := r.program.Model(series)
		if err != nil {
			return nil, err
		}
		newRunner := model.NewRunner
		if j.SkipErrors {
			newRunner = model.NewLenientRunner
		}
		r.series, r.inner = series, newRunner()
		if carrier, ok := r.inner.(sim.Carrier); ok && r.courier != nil {
			carrier.Carry(fromOrigin{r.courier, origin})
		}
	}
	result, err := r.inner.Run(ctx, sample, end-origin)
	if failed := (*sim.SampleError)(nil); errors.As(err, &failed) {
		moved := *failed
		moved.Sample += origin
		return nil, &moved
	}
	return result, err
}

// fromOrigin turns a courier of positions into one of a series' samples.
type fromOrigin struct {
	positions sim.Courier
	origin    uint64
}

func (f fromOrigin) Park(sample uint64, state []byte) { f.positions.Park(f.origin+sample, state) }

func (f fromOrigin) Unpark(sample uint64) []byte { return f.positions.Unpark(f.origin + sample) }

func (f fromOrigin) Deliver(ctx context.Context, sample uint64, files sim.Files) error {
	return f.positions.Deliver(ctx, f.origin+sample, files)
}
