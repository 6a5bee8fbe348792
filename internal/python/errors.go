package python

import (
	"fmt"
	"iter"
	"strings"

	"github.com/xrash/smetrics"

	"github.com/montemesh/montemesh/internal/ir"
)

// Limits on the cost of compiling.
const (
	maxWork        = 16_000_000  // expressions evaluated
	maxEndlessWork = maxWork / 4 // in a loop whose end is not in sight
	maxEmitted     = 500_000     // operations in the program
	maxPasses      = 200
	maxCalls       = 200     // nested calls
	maxDepth       = 10_000  // of the compiler's own recursion
	maxNesting     = 50      // of tuples, lists and objects in each other
	maxLength      = 1 << 20 // of a tuple or a string
)

// A cause classes the errors that the compiler can work around.
type cause uint8

const (
	mistaken    cause = iota
	unsupported       // valid Python, so harmless if its result is never used
	notConstant       // might go away if a loop were unrolled
	tooLarge
)

// errorHere returns an error at the place in the user's code that is being lowered.
func (l *lowerer) errorHere(c cause, format string, args ...any) *Error {
	at := l.inner
	if at.path == "" {
		at = place{l.source.File, l.pos}
	}
	return &Error{at.path, int(at.Line), int(at.Column), fmt.Sprintf(format, args...), c}
}

// failureSite returns where a sample would fail. Its line is always one of the model's file.
func (l *lowerer) failureSite(message string) ir.Site {
	if l.inner.path != "" {
		message += fmt.Sprintf(" (in %s:%d)", l.inner.path, l.inner.Line)
	}
	return ir.Site{Line: int(l.pos.Line), Message: message}
}

// try runs f, and returns the error that it panics with, if any.
func (l *lowerer) try(f func()) (e *Error) {
	saved := l.context
	defer func() {
		if r := recover(); r != nil {
			if e, _ = r.(*Error); e == nil {
				panic(r)
			}
			l.context = saved
		}
	}()
	f()
	return nil
}

// spend counts n steps of the compiler's own work.
func (l *lowerer) spend(n int) {
	if l.work += n; l.work > maxWork {
		panic(l.errorHere(tooLarge, "compiling takes more than %d steps; move long loops into the model's function", maxWork))
	}
}

// descend counts a level of a recursion that the source controls. Go cannot recover from a full stack.
func (l *lowerer) descend() {
	if l.depth == maxDepth {
		panic(l.errorHere(tooLarge, "RecursionError: calls or values are nested more than %d deep", maxDepth))
	}
	l.depth++
}

func (l *lowerer) ascend() { l.depth-- }

func (l *lowerer) emit() {
	if l.emitted++; l.emitted > maxEmitted {
		panic(l.errorHere(tooLarge, "with its calls inlined, the model has more than %d operations", maxEmitted))
	}
}

// effect counts an operation whose place in the program matters.
func (l *lowerer) effect() {
	l.effects++
	l.emit()
}

// A deadEnd, as a panic, abandons a path on which every sample has failed.
type deadEnd struct{}

// check makes a sample fail with the message if the bool failed is true.
func (l *lowerer) check(failed value, message string) {
	switch failed {
	case false:
	case true:
		panic(l.raise(message))
	default:
		l.effect()
		l.b.Check(l.operand(failed), l.failureSite(message))
	}
}

// raise fails every sample that gets here. The caller panics with the result.
func (l *lowerer) raise(message string) any {
	e := l.errorHere(mistaken, "%s", message)
	if l.setup {
		return e
	}
	l.noteFailure(e)
	l.b.Check(l.b.Bool(true), l.failureSite(message))
	return deadEnd{}
}

func (l *lowerer) noteFailure(e *Error) {
	if l.failure == nil {
		l.failure = e
	}
}

// misuse reports values of the wrong type. That is an error at compile time, unless other
// samples may bring other types, or a test at run time may be keeping a None away.
// The caller panics with the result.
func (l *lowerer) misuse(format string, args ...any) any {
	message := fmt.Sprintf(format, args...)
	if l.typesVary || strings.Contains(message, "NoneType") {
		return l.raise(message)
	}
	return l.errorHere(mistaken, "%s", message)
}

// suggestion returns a hint at the candidate nearest to a misspelt name, or "".
func suggestion(name string, candidates iter.Seq[string]) string {
	best, least := "", min(len(name)/3+1, 3)+1
	for candidate := range candidates {
		if max(len(name), len(candidate)) > 100 {
			continue
		}
		distance := smetrics.WagnerFischer(strings.ToLower(name), strings.ToLower(candidate), 1, 1, 1)
		if distance < len(name) && (distance < least || distance == least && candidate < best) {
			best, least = candidate, distance
		}
	}
	if best == "" {
		return ""
	}
	return "; did you mean " + best + "?"
}
