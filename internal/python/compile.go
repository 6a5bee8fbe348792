// Package python compiles a model, written in Python, to a program for one sample.
//
// The compiler is a partial evaluator. It runs the module as an interpreter would, and then calls
// the model's function with the parameters as constants. Whatever depends only on constants is
// done there and then; whatever depends on a draw becomes an [ir.Value], and a test of such a value
// lowers both arms. Calls are inlined. Functions, strings, tuples and objects exist only while
// compiling: where paths meet, a shape says what their values have in common, and only the
// numbers that differ are passed at run time.
//
// Go code here knows numbers, tuples, records and buffers. All else, from abs to NumPy's arrays,
// is written in Python, in the prelude folder, over the operations in prelude/intrinsics.pyi.
package python

import (
	"errors"
	"fmt"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// A Source is a model's code.
type Source struct {
	File     string // for messages
	Text     string // the file's bytes
	Function string
	MaxSteps uint64 // how many passes of loops a sample may take
}

// A Model is a compiled source.
type Model struct {
	Program *ir.Program
	Outputs []string // the names of the program's outputs
	Params  []Param
}

// A Param is a parameter and the value in force: an int64, float64, bool or string, or a []any that was given.
type Param struct {
	Name  string
	Value any
}

// An Error is a fault in a source or its parameters. Line is 0 if the fault has no place.
type Error struct {
	File         string
	Line, Column int
	Message      string

	cause cause
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Compile compiles a model for the given values of its parameters. An error is an [*Error].
func Compile(source Source, params map[string]any) (model *Model, err error) {
	file, err := syntax.Parse(source.Text)
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, &Error{File: source.File, Line: int(e.Line), Column: int(e.Column), Message: "syntax error: " + e.Message}
	}
	l := newLowerer(source)
	// A peer's source must not be able to stop a node, even by finding a bug here.
	defer func() {
		if r := recover(); r != nil {
			err = l.errorHere(mistaken, "this line meets a fault in the compiler; please report it: %v", r)
		}
	}()
	if e := l.try(func() { model = l.compile(file, params) }); e != nil {
		return nil, e
	}
	return model, nil
}

// A lowerer holds the state of one compilation.
type lowerer struct {
	source  Source
	modules map[string]*module
	facts
	work int // steps taken so far, against maxWork

	pass
	context
}

// A pass is one attempt to lower the sample. It may learn facts that call for another.
type pass struct {
	b         *ir.Builder
	emitted   int    // operations and effects
	effects   int    // branches, checks, draws and uses of memory
	typesVary bool   // some value has had different types in different samples
	stale     bool   // a fact has changed, so this pass serves only to learn more
	failure   *Error // the first exception that is certain once its line is reached
	history
	allocator *store
	jumps     []jump
	loops     []epoch // the starts of the loops being lowered
	rolled    int     // loops lowered so far
}

func newPass(b *ir.Builder) pass { return pass{b: b, history: newHistory(), allocator: newAllocator()} }

func newLowerer(source Source) *lowerer {
	l := &lowerer{source: source, modules: map[string]*module{}, facts: newFacts()}
	l.b, l.setup = ir.NewBuilder(source.MaxSteps), true
	return l
}

func (l *lowerer) compile(file *syntax.File, given map[string]any) *Model {
	settings := newSettings(file, l.source.Function, given)
	main := l.runModule(file, settings)
	function := l.modelFunction(main)
	args, params := l.arguments(function, settings)
	for range maxPasses {
		if model := l.lowerSample(function, args); model != nil {
			model.Params = params
			return model
		}
	}
	panic(l.errorHere(tooLarge, "the types of what the model's lists hold do not settle"))
}

// A restart, as a panic, abandons a stale pass.
type restart struct{}

// lowerSample makes one pass, and returns nil if another is needed.
func (l *lowerer) lowerSample(function *record, args []value) (model *Model) {
	l.pass = newPass(ir.NewBuilder(l.source.MaxSteps))
	l.context = context{pos: function.form.(closure).Pos}
	defer func() {
		switch r := recover().(type) {
		case nil, restart:
		case *Error:
			if !l.stale || r.cause == tooLarge {
				panic(r)
			}
		default:
			panic(r)
		}
		if l.stale {
			model = nil
		}
	}()
	return l.finish(function, args)
}
