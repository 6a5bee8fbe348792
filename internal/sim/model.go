// Package sim turns a series and a range of its samples into a tally. It knows no network.
//
// A [Model] may be shared between goroutines; each of its [Runner]s belongs to one.
package sim

import (
	"fmt"
	"math"
	"sync"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/lanes"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/scalar"
	"github.com/montemesh/montemesh/rngstreams"
)

// Width is the number of samples from which a Run is near its full speed.
const Width = lanes.Width

// A SourceError is a fault in a model's source or parameters.
type SourceError = python.Error

// A Param is a parameter and the value in force.
type Param = python.Param

// A SampleError is the failure of a sample. A Run reports the lowest one in its range.
type SampleError struct {
	Sample  uint64
	File    string
	Line    int
	Message string
}

func (e *SampleError) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: sample %d: %s", e.File, e.Sample, e.Message)
	}
	return fmt.Sprintf("%s:%d: sample %d: %s", e.File, e.Line, e.Sample, e.Message)
}

// A Model is a compiled series. Machine code for each engine is made when it is first needed.
type Model struct {
	file    string
	source  *python.Model
	key     *rngstreams.Key
	classic func() ir.Sequence // nil for the default generator
	stage   job.Stage
	tallied job.Tallied
	// The lenient programs skip the samples that fail.
	strict, lenient lanePrograms
	scalar          func() (*scalar.Program, error)
}

// Counting each lane's steps costs time. The quick program does not, and serves for as long as no
// sample can have reached its limit.
type lanePrograms struct{ quick, counting func() (laneProgram, error) }

// A laneProgram may make so many passes in one Run.
type laneProgram struct {
	*lanes.Program
	passes int64
}

// Compile compiles a series for the instruction set that [ISA] names.
func Compile(series job.Series) (*Model, error) {
	isa, err := ISA()
	if err != nil {
		return nil, err
	}
	return CompileFor(series, isa)
}

// CompileFor is Compile for a given instruction set, which this CPU must have.
func CompileFor(series job.Series, isa string) (*Model, error) {
	params, err := paramsOf(series)
	if err != nil {
		return nil, err
	}
	source, err := guarded(func() (*python.Model, error) { return python.Compile(sourceOf(series), params) })()
	if err != nil {
		return nil, err
	}
	if err := checkSumsFit(series, len(source.Outputs)); err != nil {
		return nil, err
	}
	model := newModel(series.Model.File, source, keyOf(series), isa)
	model.stage = series.Stage
	if model.classic, err = classicDraws(series); err != nil {
		return nil, err
	}
	return model, model.tally(series.Tallied)
}

// guarded returns a function that compiles once. A member's model must not bring a volunteer down,
// so a fault in the compiler is an error.
func guarded[T any](compile func() (T, error)) func() (T, error) {
	return sync.OnceValues(func() (result T, err error) {
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("the compiler failed on this model, which is a fault in montemesh: %v", r)
			}
		}()
		return compile()
	})
}

func newModel(file string, source *python.Model, key rngstreams.Key, isa string) *Model {
	p := source.Program
	inLanes := func(optimized *ir.Program, passes int64) (laneProgram, error) {
		program, err := lanes.Compile(optimized, &key, isa)
		return laneProgram{program, passes}, err
	}
	both := func(program func() *ir.Program) lanePrograms {
		return lanePrograms{
			quick:    guarded(func() (laneProgram, error) { return inLanes(ir.Unlimited(program())) }),
			counting: guarded(func() (laneProgram, error) { return inLanes(ir.Optimize(program()), math.MaxInt64) }),
		}
	}
	return &Model{
		file: file, source: source, key: &key,
		strict: both(func() *ir.Program { return p }), lenient: both(func() *ir.Program { return ir.Lenient(p) }),
		scalar: guarded(func() (*scalar.Program, error) { return scalar.Compile(ir.Optimize(p), &key, isa) }),
	}
}

// Outputs returns the names of the model's outputs.
func (m *Model) Outputs() []string { return m.source.Outputs }

// Columns returns how many outputs the model's tallies have: its own, and any that [job.Tallied] adds.
func (m *Model) Columns() int { return m.tallied.Columns(len(m.Outputs())) }

// Params returns every parameter with the value in force.
func (m *Model) Params() []Param { return m.source.Params }
