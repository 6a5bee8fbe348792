package python_test

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

var (
	firstProgram = flag.Uint64("first", 0, "the seed of the first random program")
	programs     = flag.Uint64("programs", 150, "how many random programs to try")
	everyNth     = flag.Int("every", 32, "run one expression in so many on the back ends")
	rangeLength  = flag.Uint64("range", 43, "how many samples the back ends run; the usual number pads the last vector of lanes")
)

var alwaysFailsOrSkips = regexp.MustCompile(`^\w+Error\b|never returns a number`)

// Seeded random programs end alike in CPython, and with the same bits on every back end.
func TestRandomPrograms(t *testing.T) {
	t.Parallel()
	const samples = 12
	var trials []*trial
	var good, failed int
	for seed := *firstProgram; seed < *firstProgram+*programs; seed++ {
		source := randomProgram(seed)
		c := &trial{Source: source, Function: "sample", name: fmt.Sprintf("seed %d:\n%s", seed, source)}
		if c.run(t, samples); c.model == nil && c.outcomes != nil && alwaysFailsOrSkips.MatchString(c.outcomes[0].Message) {
			continue
		}
		if c.model != nil {
			compareBackEnds(t, c)
		}
		for _, o := range c.outcomes {
			if o.Kinds == nil {
				good++
			} else {
				failed++
			}
		}
		trials = append(trials, c)
	}
	if all := int(*programs) * samples; good < all/2 || failed < all/100 {
		t.Errorf("of %d samples, %d ended well and %d failed: too few to test both", all, good, failed)
	}
	compareWithCPython(t, trials)
}

// series has the stream that key has.
func series(source, function string) job.Series {
	return job.Series{Model: job.Model{File: "model.py", Source: source, Function: function}, Seed: 1, MaxSteps: job.DefaultMaxSteps}
}

// compareBackEnds checks that every back end tallies the first samples as the interpreter does,
// up to the first failure, and then reports that failure.
func compareBackEnds(t *testing.T, c *trial) {
	t.Helper()
	samples := *rangeLength
	interpreter, sum := ir.NewInterpreter(c.model.Program), tally.NewAccumulator(len(c.model.Outputs))
	var wantFailure *sim.SampleError
	good := uint64(0)
	for ; good < samples; good++ {
		outputs, err := interpreter.Run(t.Context(), &key, good, nil)
		if f, ok := errors.AsType[*ir.Failure](err); ok {
			wantFailure = &sim.SampleError{Sample: good, File: "model.py", Line: f.Line, Message: f.Message}
			break
		}
		for i, x := range outputs {
			if math.IsNaN(x) {
				sum.Skip(i, 1)
			} else {
				sum.Add(i, []float64{x})
			}
		}
	}
	want := sum.Take()
	best, err := sim.ISA()
	if err != nil {
		t.Fatal(err)
	}
	for _, isa := range []string{best, "portable"} {
		model, err := sim.CompileFor(series(c.Source, c.Function), isa)
		if err != nil {
			t.Fatal(err)
		}
		runner := model.NewRunner()
		// Lone samples go to the scalar engine, and longer ranges to lanes.
		for _, size := range []uint64{1, samples} {
			var got *tally.Tally
			for first := uint64(0); first < good && err == nil; first += size {
				var part *tally.Tally
				if part, err = runner.Run(t.Context(), first, min(first+size, good)); err == nil {
					got, err = tally.Merge(got, part)
				}
			}
			if err != nil || good > 0 && !got.Equal(want) {
				t.Errorf("%s, %d at a time, differs from the interpreter (error %v) on %s", isa, size, err, c.name)
				return
			}
			if wantFailure != nil {
				_, err := runner.Run(t.Context(), good-good%size, good-good%size+size)
				if e, ok := errors.AsType[*sim.SampleError](err); !ok || *e != *wantFailure {
					t.Errorf("%s, %d at a time, gives %v and not %v on %s", isa, size, err, wantFailure, c.name)
					return
				}
			}
		}
	}
}

// A grammar has the texts that each $symbol may stand for. The first few, up to an empty text, recur no further.
type grammar map[string][]string

// In the core language, i, j and k are ints, x, y and z floats, m and n either, and p and q bools.
var coreGrammar = grammar{
	"$I": {"i", "j", "k", "0", "1", "3", "-7", "10", "rng.integers(6)", "rng.integers(-3, 4)", "",
		"($I + $I)", "($I - $I)", "($I * $I)", "($I // ($I | 1))", "($I % 5)", "($I % $I)", "($I & $I)", "($I ^ $I)", "(~$I)",
		"($I >> ($I & 3))", "($I << ($I & 7))", "($I ** 2)", "abs($I)", "min($I, $I)", "int($F)", "round($N)", "math.floor($N)",
		"($B + $B)", "($I if $B else $I)", "($I or $I)", "(3, 1, 4, 1, 5)[$I % 6 - 3]", "divmod($I, 3)[$B]", "steps($I)"},
	"$F": {"x", "y", "z", "0.5", "-1.25", "3.0", "rng.random()", "rng.standard_normal()", "rng.exponential(2)", "",
		"($F + $N)", "($N - $F)", "($F * $N)", "($N / $N)", "($F % 0.7)", "($N // 0.3)", "(-$F)", "abs($F)", "max($F, $F)",
		"math.sqrt(abs($N))", "math.sqrt($F + 4)", "float($N)", "math.copysign($N, $N)", "round($F, 2)", "($F if $B else $F)",
		"rng.normal($N, 2)", "(lambda t: t * x)($N)", "halve($N, by=$I)"},
	"$N": {"m", "n", "i", "x", "2", "0", "",
		"$I", "$F", "($N + $N)", "($N * $N)", "($N - $I)", "(-$N)", "abs($N)", "max($N, $N)", "min($N, 0, $N)",
		"($N % 3)", "($N // 2)", "($N and $N)", "($N if $B else $N)", "(maybe($N) or $N)"},
	"$B": {"p", "q", "(rng.random() < 0.4)", "(i < j)", "(x > y)", "",
		"($N < $N)", "($N == $N)", "($I != $I)", "($N <= $N < $N)", "($B and $B)", "($B or $B)", "(not $N)", "($B ^ $B)",
		"($I in (0, 2, 3))", "(maybe($N) is None)", "isinstance($N, int)", "(($I, $N) < ($I, $N))"},
	"$S": {"i = $I", "j += $I", "k = $I % 100", "x = $F", "y += $N", "z *= $F", "m = $N", "n += $N", "p = $B", "q |= $B",
		"i, j = j, $I", "m, x = $N, $F", "late = $N", "z += (n := $N)"},
	"$R": {"range($I % 5)", "range(3)", "range(11)", "range(45)", "range($I % 4, 9, 2)", "range(5, -$I % 4, -1)", "(1, 2, $I)"},
}

// With containers, u and v are lists of ints, w is one of pairs, and a and b are arrays of floats of one length.
var containerGrammar = grammar{
	"$I": {"len(u)", "u[$I % len(u)]", "v[-1]", "sum(v)", "max(u)", "w[$I % len(w)][0]", "u.count($I)", "int((a > b).sum())",
		"int(a.argmax())", "sum(t * t for t in $L if t > 0)", "d.get($I % 3, 5)"},
	"$F": {"float(a[$I % len(a)])", "float(b[-1])", "float($A.max())", "float(w[0][1])", "float(np.sort($A)[1])"},
	"$B": {"($I in v)", "(u == v)", "bool(($A > 0).all())", "(u is v)"},
	"$L": {"u", "v", "[$I, $I]", "", "(u + [$I])[-6:]", "v[::-1]", "sorted($L)", "[t + $I for t in $L]", "[$I] * 3", "list(range(12))"},
	"$A": {"a", "b", "", "($A + $A)", "($A * $N)", "$A[::-1]", "np.where($A > 0, $A, $F)", "np.cumsum($A)", "rng.random(len(a))",
		"np.roll($A, $I)", "np.maximum($A, $N)", "$A.copy()"},
	"$S": {"u = $L", "v = $L", "u.append($I)", "v[$I % len(v)] = $I", "u.reverse()", "k = v.pop() if len(v) > 1 else k",
		"w.append(($I, $N))", "w.sort()", "d[$I % 3] = $I", "a = $A", "b = $A", "a, b = b, a", "a += $A", "b[$I % len(b)] = $N",
		"a[a > $F] = $N", "b[1:] = $A[:-1]"},
}

const programStart = `import math
import numpy as np
def halve(t, by=2):
    return t / by if by else 0.5 * t
def maybe(t):
    if t > 0:
        return t
def steps(t):
    count = 0
    while t > 1 and count < 20:
        t = 3 * t + 1 if t % 2 else t // 2
        count += 1
    return count
def sample(rng):
    i, j, k, x, y, z = rng.integers(10), 2, 0, rng.random(), 1.5, 1.0
    m, n, p, q = 0, 1, True, x < 0.5
    if x < 0.7: late = 1
`

// A writer writes one random program.
type writer struct {
	*rand.Rand
	grammar
	strings.Builder
	result   string
	counters int
}

func randomProgram(seed uint64) string {
	w := &writer{Rand: rand.New(rand.NewPCG(seed, 0)), grammar: coreGrammar, result: "i, j, k, x, y, z, m, n, p, q"}
	w.WriteString(programStart)
	if seed%3 == 0 {
		w.grammar = grammar{"$L": nil, "$A": nil}
		for _, g := range []grammar{coreGrammar, containerGrammar} {
			for symbol, texts := range g {
				w.grammar[symbol] = append(w.grammar[symbol], texts...)
			}
		}
		w.line(1, "u, v, w, d = [1, i], [0] * 4, [(1, x)], {0: 1}")
		w.line(1, "a = rng.random("+w.oneOf("3", "40", "2 + i")+"); b = a - 0.5")
		w.result += ", u[0], sum(u), sum(v), len(v), w[-1], len(d), a[0], a.min(), b[-1], b.max()"
	}
	w.block(1, false, 4+w.IntN(5))
	w.line(1, "return "+w.result+", math.atan(y) + math.exp(-abs(x)) * math.cos(i)")
	return w.String()
}

func (w *writer) oneOf(texts ...string) string { return texts[w.IntN(len(texts))] }

func (w *writer) line(indent int, text string) {
	w.WriteString(strings.Repeat("    ", indent) + w.expand(text, 3) + "\n")
}

func (w *writer) expand(text string, depth int) string {
	at := strings.IndexByte(text, '$')
	if at < 0 {
		return text
	}
	choices := w.grammar[text[at:at+2]]
	for i, choice := range choices {
		if choice == "" && (depth <= 0 || w.IntN(4) == 0) {
			choices = choices[:i]
			break
		}
	}
	choice := ""
	for choice == "" {
		choice = w.oneOf(choices...)
	}
	return text[:at] + w.expand(choice, depth-1) + w.expand(text[at+2:], depth)
}

func (w *writer) block(indent int, inLoop bool, length int) {
	inner := func(header string, inLoop bool) {
		w.line(indent, header)
		w.block(indent+1, inLoop, 1+w.IntN(3))
	}
	for range length {
		switch choice := w.IntN(20); {
		case indent > 3 || choice < 11:
			w.line(indent, "$S")
		case choice < 14:
			if inner("if $B:", inLoop); choice > 11 {
				inner(w.oneOf("else:", "elif $B:"), inLoop)
			}
		case choice < 16:
			if inner("for "+w.oneOf("_", "k")+" in $R:", true); w.IntN(5) == 0 {
				inner("else:", inLoop)
			}
		case choice < 17:
			w.counters++
			w.line(indent, fmt.Sprintf("c%d = 0", w.counters))
			inner(fmt.Sprintf("while (c%d := c%[1]d + 1) < 9 and $B:", w.counters), true)
		case inLoop:
			w.line(indent, "if $B: "+w.oneOf("break", "continue"))
		default:
			w.line(indent, "if $B and $B: "+w.oneOf("return None", "return "+w.result+", None", "m += late", "assert $B"))
		}
	}
}
