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
	stdcontext "context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/ir"
)

// A Source is a model's code.
type Source struct {
	File     string // for messages
	Text     string // the file's bytes
	Function string
	MaxSteps uint64 // how many passes of loops a sample may take
	Files    Files  // nil if there are none
	// Call, if the function is a study, chooses the stage to compile. It comes from a [Stage].
	Call []byte
	// Chain, if the function is a generator, chooses the stretch to compile.
	Chain *Chain
	// Run, unless it is nil, takes the interpreter's place for long work at the top of a module.
	Run Engine
	// Classic makes every draw of [ir.DrawBits], which are taken in order and read as uniform floats.
	Classic bool
}

// An Engine runs a program that does not draw, and returns the bits of its outputs and its memory.
// An error that is not an [*ir.Failure] is the machine's.
type Engine func(*ir.Program) ([]uint64, ir.Memory, error)

// Files gives a model the other files of its folder, by paths that have slashes.
type Files interface {
	// Module returns the text of a .py file, or an error that is fs.ErrNotExist.
	Module(path string) (string, error)
	Data(path string) (*dataset.Set, error)
}

type noFiles struct{}

func (noFiles) Module(string) (string, error) { return "", fs.ErrNotExist }

func (noFiles) Data(path string) (*dataset.Set, error) {
	return nil, fmt.Errorf("%s was not submitted with the job", path)
}

// A Model is a compiled source.
type Model struct {
	Program *ir.Program
	Outputs []string // the names of the program's outputs
	Params  []Param

	containers map[string]container // in the result, by name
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

// BeyondCompiler reports whether CPython may well run what the compiler has refused.
func (e *Error) BeyondCompiler() bool {
	// These are the prelude's words. CPython would run a model that seeds itself, and give one sample over and over.
	return (e.cause != mistaken || strings.Contains(e.Message, "not supported")) && !strings.Contains(e.Message, "--seed")
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return e.File + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message)
}

// Compile compiles a model for the given values of its parameters, any of which may also be a
// *dataset.Set. An error is an [*Error].
func Compile(source Source, params map[string]any) (model *Model, err error) {
	l := newLowerer(source)
	if err := l.safely(func() { model = l.compile(params) }); err != nil {
		return nil, err
	}
	return model, nil
}

// RunModule runs only the top of a model's file, which is all that asks source.Files for anything.
func RunModule(source Source, params map[string]any) error {
	l := newLowerer(source)
	return l.safely(func() { l.runMain(params) })
}

// safely turns any panic into an error: a peer's source must not stop a node, even by finding a bug here.
func (l *lowerer) safely(f func()) (err error) {
	defer func() {
		if r := recover(); r != nil {
			if halted, ok := r.(halt); ok {
				err = halted.err
				return
			}
			err = l.errorHere(mistaken, "this line meets a fault in the compiler; please report it: %v", r)
		}
	}()
	if e := l.try(f); e != nil {
		return e
	}
	return nil
}

// A lowerer holds the state of one compilation.
type lowerer struct {
	source                Source
	main                  *module
	modules, usersModules map[string]*module
	setupState
	reassigned map[string]bool // the attributes that the user's code changes once an object is made
	chaining   *chaining       // nil unless it lowers one
	facts
	work  int // steps taken so far, against maxWork
	depth int // against maxDepth

	pass
	context
}

// A pass is one attempt to lower the sample. It may learn facts that call for another.
type pass struct {
	b            *ir.Builder
	emitted      int      // operations and effects
	deferring    bool     // the next array that is made may be a formula
	exporting    []*class // of the users' objects around the value being exported
	spared       int      // uses of buffers in cells that would be in memory if the loop around them were rolled
	allocations  int      // of blocks, apart from those that enlarge a list
	effects      int      // branches, checks, draws and uses of memory
	precomputing bool     // it lowers not a sample but an expression of a module
	typesVary    bool     // some value has had different types in different samples
	stale        bool     // a fact has changed, so this pass serves only to learn more
	failure      *Error   // the first exception that is certain once its line is reached
	history
	allocator *store
	jumps     []jump
	loops     []epoch // the starts of the loops being lowered
	rolled    int     // loops lowered so far
	nested    int     // those among them that have loops inside
}

func newPass(b *ir.Builder) pass { return pass{b: b, history: newHistory(), allocator: newAllocator()} }

func newLowerer(source Source) *lowerer {
	l := &lowerer{source: source, modules: map[string]*module{}, usersModules: map[string]*module{}, facts: newFacts()}
	l.reassigned = map[string]bool{}
	if source.Files == nil {
		l.source.Files = noFiles{}
	}
	if source.Run == nil {
		l.source.Run = func(p *ir.Program) ([]uint64, ir.Memory, error) {
			return ir.NewInterpreter(p).RunOnce(stdcontext.Background())
		}
	}
	l.b, l.setup = ir.NewBuilder(source.MaxSteps), true
	return l
}

func (l *lowerer) runMain(given map[string]any) *settings {
	file := parse(l.source.File, l.source.Text)
	settings := newSettings(file, l.source.Function, given)
	l.main = &module{name: "model", path: l.source.File}
	l.runModule(l.main, file, settings)
	return settings
}

func (l *lowerer) compile(given map[string]any) (model *Model) {
	settings := l.runMain(given)
	function := l.modelFunction(l.main)
	args, params := l.arguments(function, settings)
	if l.source.Call != nil {
		function, args = l.decodeCall(l.newScope(function, args), l.source.Call)
	}
	finish := l.finish
	if l.source.Chain != nil {
		l.chaining, finish = &chaining{Chain: l.source.Chain}, l.finishChain
	}
	l.untilSettled(l.source.MaxSteps, func() {
		l.context = context{pos: function.form.(closure).Pos}
		model = finish(function, args)
	})
	model.Params = params
	return model
}

// A restart, as a panic, abandons a stale pass.
type restart struct{}

// untilSettled calls lower in one new pass after another, until one learns no new facts.
func (l *lowerer) untilSettled(maxSteps uint64, lower func()) {
	once := func() {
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
		}()
		lower()
	}
	for range maxPasses {
		l.pass = newPass(ir.NewBuilder(maxSteps))
		if once(); !l.stale {
			return
		}
	}
	panic(l.errorHere(tooLarge, "the types of what the model's lists hold do not settle"))
}
