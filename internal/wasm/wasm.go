// Package wasm runs WebAssembly modules as models, on wazero. docs/wasm.md describes their interface.
//
// A module is a stranger's code that must give the same bits everywhere. So it is rewritten to count
// its steps and make only canonical NaNs, its state is put back between samples, and all that it can
// import follows from the job.
package wasm

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

const (
	setupExport  = "montemesh_setup"
	sampleExport = "montemesh_sample"
)

// Modules is the [sim.Kind] of wasm modules.
type Modules struct{}

// Check accepts every module: any machine can run one.
func (Modules) Check(sim.Site, job.Series) error { return nil }

// Open compiles the module, once for all its samplers.
func (Modules) Open(ctx context.Context, _ sim.Site, series job.Series) (sim.Sampler, error) {
	binary := series.Model.Program.Code[job.ModuleName]
	if binary == nil {
		return nil, errors.New("the job has no module")
	}
	key := weak.Make(binary)
	entry, known := compilations.LoadOrStore(key, &compilation{done: make(chan struct{})})
	c := entry.(*compilation)
	if !known {
		runtime.AddCleanup(binary, compilations.Delete, any(key))
		go c.run(binary.Bytes())
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.done:
	}
	if errors.Is(c.err, errNoRoom) {
		compilations.CompareAndDelete(key, c) // there may be room later
		return nil, c.err
	} else if c.err != nil {
		return nil, &sim.SourceError{File: series.Model.File, Message: c.err.Error()}
	}
	return &sampler{compiled: c}, nil
}

// compilations keeps a module's machine code for as long as a job holds the module.
var compilations sync.Map

// compiling lets one module at a time take the memory that this needs.
var compiling sync.Mutex

type compilation struct {
	done    chan struct{}
	err     error
	runtime wazero.Runtime
	module  wazero.CompiledModule
	globals int
}

func (c *compilation) run(binary []byte) {
	defer close(c.done)
	compiling.Lock()
	defer compiling.Unlock()
	defer func() {
		if r := recover(); r != nil { // a member's module must not bring a volunteer down
			c.err = fmt.Errorf("the module cannot be compiled: %v", r)
		}
	}()
	c.err = c.compile(context.Background(), binary)
}

func (c *compilation) compile(ctx context.Context, binary []byte) (err error) {
	if len(binary) > job.MaxModuleBytes {
		return fmt.Errorf("a module may have %d MiB", job.MaxModuleBytes>>20)
	}
	if binary, c.globals, err = rewrite(binary); err != nil {
		return err
	}
	c.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCoreFeatures(api.CoreFeaturesV2))
	if c.module, err = c.runtime.CompileModule(ctx, binary); err != nil {
		return fmt.Errorf("the module is not valid: %w", err)
	}
	exports := c.module.ExportedFunctions()
	if exports["_start"] != nil {
		return errors.New("the module is a command; build it with -mexec-model=reactor, or -buildmode=c-shared in Go")
	}
	for name, params := range map[string][]api.ValueType{setupExport: nil, sampleExport: {api.ValueTypeI64}} {
		if f := exports[name]; f == nil || !slices.Equal(f.ParamTypes(), params) || len(f.ResultTypes()) > 0 {
			return fmt.Errorf("the module must export %s() and %s(i64); see docs/wasm.md", setupExport, sampleExport)
		}
	}
	return c.link(ctx)
}

// link provides each function that the module imports.
func (c *compilation) link(ctx context.Context) error {
	builders := map[string]wazero.HostModuleBuilder{
		hostModule: c.runtime.NewHostModuleBuilder(hostModule), wasiModule: c.runtime.NewHostModuleBuilder(wasiModule),
	}
	for _, wanted := range c.module.ImportedFunctions() {
		from, name, _ := wanted.Import()
		f, known := hostFunctions[name]
		if from == wasiModule {
			f, known = wasiFunction(name, wanted), true
		}
		if !known || f.signature != signatureOf(wanted) {
			return fmt.Errorf("%s has no function %.60q of the type that the module imports", from, name)
		}
		call := api.GoFunc(func(ctx context.Context, stack []uint64) { f.call(ctx.(*sampler), stack) })
		builders[from].NewFunctionBuilder().WithGoFunction(call, wanted.ParamTypes(), wanted.ResultTypes()).Export(name)
	}
	for _, builder := range builders {
		if _, err := builder.Instantiate(ctx); err != nil {
			return err
		}
	}
	return nil
}
