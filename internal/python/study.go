package python

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"github.com/montemesh/montemesh/internal/python/syntax"
	"github.com/montemesh/montemesh/internal/tally"
)

// maxStages bounds the calls of run in one study.
const maxStages = 10_000

// A Stage is one call of run.
type Stage struct {
	// Call is what Source.Call takes to compile the stage.
	Call    []byte
	Samples uint64
	Outputs int
	// Keep asks for every sample's outputs in place of their means.
	Keep bool
	// Stream is the stage's number, from 0, or if Shared is set the one that it asked for.
	Stream int64
	Shared bool
}

// A driver is the state of a study's function. All that it handles is constant, so it is run as a
// module is.
type driver struct {
	*lowerer
	scope
	params  map[string]any
	compute func(Stage) ([]float64, error)

	top *frame // the study's own
	// returns has the places of the calls whose results the study returns at once.
	returns  map[syntax.Pos]bool
	finished []finishedStage
}

type finishedStage struct {
	Stage
	result value
	// original tells whether the result has been changed since.
	original datum
}

// A halt, as a panic, ends a study with its last stage, or any lowering with an error that is not the source's.
type halt struct {
	last Stage
	err  error
}

// Study runs a study's function, and returns the stage that is its result. compute gives the means
// of a stage's outputs, or with Keep a row of them for each sample. It is not called for a stage
// that the function returns at once.
func Study(source Source, params map[string]any, compute func(Stage) ([]float64, error)) (last Stage, err error) {
	d := &driver{lowerer: newLowerer(source), params: params, compute: compute, returns: map[syntax.Pos]bool{}}
	fault := d.safely(func() {
		defer func() {
			switch r := recover().(type) {
			case nil:
			case halt:
				last, err = r.last, r.err
			default:
				panic(r)
			}
		}()
		last = d.drive()
	})
	return last, cmp.Or(fault, err)
}

func (d *driver) drive() Stage {
	settings := d.runMain(d.params)
	function := d.modelFunction(d.main)
	args, _ := d.arguments(function, settings)
	d.scope = d.newScope(function, args)
	study := function.form.(closure)
	d.findReturns(study.Body)
	d.statement++
	d.study = d.statement
	args[0] = d.call(d.global(d.prelude("stages"), "runner"), positional(&intrinsic{"..b..", d.runStage}))
	d.top = d.newFrame(study, args)
	result := d.run(d.top)
	for _, stage := range slices.Backward(d.finished) {
		if stage.result != nil && stage.result == result && reflect.DeepEqual(stage.original, d.describe(d.scope, result, 0)) {
			return stage.Stage
		}
	}
	d.pos = study.Pos
	panic(d.errorHere(mistaken, "%s must return the result of one run(...), unchanged, since that stage gives the error bar; "+
		"do any arithmetic in that stage's function", study.Name))
}

func (d *driver) findReturns(body []syntax.Stmt) {
	for _, s := range body {
		switch s := s.(type) {
		case *syntax.If:
			d.findReturns(slices.Concat(s.Then, s.Else))
		case *syntax.For:
			d.findReturns(slices.Concat(s.Body, s.Else))
		case *syntax.While:
			d.findReturns(slices.Concat(s.Body, s.Else))
		case *syntax.Return:
			if call, ok := s.Value.(*syntax.Call); ok {
				_, d.returns[call.Pos] = call.Func.(*syntax.Name)
			}
		}
	}
}

// runStage takes the arguments of run.
func (d *driver) runStage(_ *lowerer, args []value) value {
	stage := Stage{
		Call: d.encodeCall(d.scope, args[0], args[4]), Samples: d.sampleCount(args[1]),
		Keep: args[2] == true, Stream: int64(len(d.finished)), Shared: args[3] != none{},
	}
	if stage.Shared {
		stage.Stream = d.toInt(args[3]).(int64)
	}
	source := d.source
	source.Call = stage.Call
	model, err := Compile(source, d.params)
	if e, ok := err.(*Error); ok && e.Line == 0 { //nolint:errorlint // Compile does not wrap
		e.Line, e.Column = int(d.pos.Line), int(d.pos.Column)
	}
	if err != nil {
		panic(halt{err: err})
	}
	stage.Outputs = len(model.Outputs)
	switch most := tally.MaxRecordBytes / 8 / uint64(stage.Outputs); {
	case d.returns[d.pos] && d.frame.caller == d.top:
		panic(halt{last: stage})
	case len(d.finished) == maxStages:
		panic(d.errorHere(tooLarge, "a study cannot have more than %d stages", maxStages))
	case stage.Keep && stage.Samples > most:
		panic(d.errorHere(tooLarge, "a stage can keep %d numbers, so at most %d of these samples", tally.MaxRecordBytes/8, most))
	}
	numbers, err := d.compute(stage)
	if err != nil {
		panic(halt{err: err})
	}
	d.work = 0 // the limit is on the work between two stages
	result := d.rebuild(newResults(model, numbers, stage.Keep), "")
	if stage.Keep {
		d.finished = append(d.finished, finishedStage{})
	} else {
		d.finished = append(d.finished, finishedStage{stage, result, d.describe(d.scope, result, 0)})
	}
	return result
}

func (d *driver) sampleCount(v value) uint64 {
	if x, ok := v.(float64); ok && x == math.Trunc(x) && math.Abs(x) < 1<<63 {
		v = int64(x)
	}
	n, ok := v.(int64)
	if !ok || n < 1 || n > 1<<62 {
		panic(d.errorHere(mistaken, "a stage takes a whole number of samples from 1 to 2**62, not %s", d.text(v, true)))
	}
	return uint64(n)
}

// keepModule stops a study from changing what its stages, which start from the module, would not see changed.
func (l *lowerer) keepModule(madeBy int) {
	if madeBy < l.study {
		panic(l.errorHere(unsupported, "a study cannot change what the module made, since its stages would not see the change; "+
			"make or copy it inside the function, and pass it to run"))
	}
}
