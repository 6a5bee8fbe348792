package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/montemesh/montemesh/internal/job"
)

// A Pool holds the samplers of one job, which serve all its series. It is the only caller of
// [Kind.Open], and so the one gate that native code has to pass. Goroutines may share it.
type Pool struct {
	kind   Kind
	site   Site
	series job.Series
	// Check says why this machine cannot or may not run the job.
	Check func() error
	// proven says that the model has finished a sample on this machine.
	proven atomic.Bool

	mu   sync.Mutex
	idle []Sampler
}

// NewPool returns the pool for a job, given any of its series. It starts nothing.
func NewPool(kind Kind, site Site, series job.Series) *Pool {
	return &Pool{kind: kind, site: site, series: series, Check: sync.OnceValue(func() error {
		if err := site.permits(series.Model); err != nil {
			return err
		}
		return kind.Check(site, series)
	})}
}

// Release closes the samplers that are not in use. The pool opens others if it needs them.
func (p *Pool) Release() {
	p.mu.Lock()
	idle := p.idle
	p.idle = nil
	p.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range idle {
		closing.Go(s.Close)
	}
	closing.Wait()
}

// use lends a sampler, and keeps it for later unless it has failed.
func (p *Pool) use(ctx context.Context, call func(Sampler) error) (err error) {
	if err := p.Check(); err != nil {
		return err
	}
	var s Sampler
	p.mu.Lock()
	if n := len(p.idle); n > 0 {
		s, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	p.mu.Unlock()
	if s == nil {
		if s, err = p.kind.Open(ctx, p.site, p.series); err != nil {
			return err
		}
	}
	if err = call(s); err != nil && !isSampleError(err) {
		s.Close()
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, s)
	return err
}

func isSampleError(err error) bool {
	_, is := errors.AsType[*SampleError](err)
	return is
}

// Describe asks the model for its outputs and parameters. A model that cannot say has none.
func (p *Pool) Describe(ctx context.Context) (outputs []string, defaults map[string]any, err error) {
	if err := checkDraws(p.series); err != nil {
		return nil, nil, err
	}
	err = p.use(ctx, func(s Sampler) (err error) {
		if d, ok := s.(Describer); ok {
			outputs, defaults, err = d.Describe(ctx, &p.series)
		}
		return err
	})
	return outputs, defaults, err
}

// sample computes a batch. A native program that has yet to finish any sample here may be failing
// because of the machine, so its failure is not laid to the sample.
func (p *Pool) sample(ctx context.Context, batch Request, lenient bool) error {
	err := p.attempt(ctx, batch)
	failed, ok := errors.AsType[*SampleError](err)
	if err == nil || ok && failed.Sample > batch.First {
		p.proven.Store(true)
	}
	switch {
	case !ok:
		return err
	case failed.Sample < batch.First || failed.Sample-batch.First >= uint64(batch.Len()):
		return &ProgramError{fmt.Errorf("%w; that sample was not asked for", err)}
	case p.proven.Load() || !p.series.Model.IsNative() || p.site.Alone && !lenient:
		return err
	case lenient && p.prove(ctx, batch.Series, failed.Sample+1):
		return err
	}
	return &ProgramError{err}
}

// attempt computes a batch, and after a crash goes through it a sample at a time to find the cause.
func (p *Pool) attempt(ctx context.Context, batch Request) error {
	err := p.use(ctx, func(s Sampler) error { return s.Sample(ctx, batch) })
	crash, crashed := errors.AsType[*Crash](err)
	if !crashed {
		return err
	} else if batch.Len() == 1 {
		return &SampleError{Sample: batch.First, File: p.series.Model.File, Message: crash.Message}
	}
	one := batch
	for one.Values = range slices.Chunk(batch.Values, len(batch.Values)/batch.Len()) {
		if err := p.attempt(ctx, one); err != nil {
			return err
		}
		one.First++
	}
	return nil
}

// prove tries a few samples, and reports whether the model finishes any.
func (p *Pool) prove(ctx context.Context, series *job.Series, first uint64) bool {
	const tries = 20
	batch := Request{Series: series, Values: make([]float64, len(series.Model.Program.Outputs))}
	for batch.First = first; batch.First < first+tries; batch.First++ {
		if err := p.attempt(ctx, batch); !isSampleError(err) {
			p.proven.CompareAndSwap(false, err == nil)
			break
		}
	}
	return p.proven.Load()
}
