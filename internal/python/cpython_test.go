package python_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/rngstreams"
)

var key = rngstreams.NewKey(1, 0)

func compile(text, function string, params map[string]any) (*python.Model, error) {
	return python.Compile(python.Source{File: "model.py", Text: text, Function: function, MaxSteps: job.DefaultMaxSteps}, params)
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func glob(t testing.TB, pattern string) []string {
	t.Helper()
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	return paths
}

// A trial is a model to be run both here and in CPython.
type trial struct {
	Source, Function string
	Draws            [][]uint64 // by sample

	name     string
	model    *python.Model
	outcomes []outcome
}

// An outcome is how a sample ended.
type outcome struct {
	Outputs map[string]float64
	Unused  int      // draws that CPython did not need
	Kinds   []string // of exception, with its base classes
	Line    int
	Message string
}

func failure(line int, message string) outcome {
	kind, _, _ := strings.Cut(message, ":")
	if strings.HasPrefix(message, "the output") {
		kind = "the output"
	}
	return outcome{Kinds: []string{kind}, Line: line, Message: message}
}

// pastLimit matches the failures that CPython does not have, since its ints have no limit.
var pastLimit = regexp.MustCompile(`64.bit|2\*\*53|integer is too large|is complex`)

// run compiles the model and interprets its first samples. It returns how many went past a limit.
func (c *trial) run(t *testing.T, samples int) (dropped int) {
	t.Helper()
	var err error
	if c.model, err = compile(c.Source, c.Function, nil); err != nil {
		// A model that is certain to fail is refused. CPython must fail alike, whatever it draws.
		e, _ := errors.AsType[*python.Error](err)
		if pastLimit.MatchString(e.Message) {
			return samples
		}
		c.Draws, c.outcomes = [][]uint64{slices.Repeat([]uint64{math.Float64bits(0.3)}, 1000)}, []outcome{failure(e.Line, e.Message)}
		return 0
	}
	interpreter := ir.NewInterpreter(c.model.Program)
	for sample := range uint64(samples) {
		var draws []uint64
		outputs, err := interpreter.Run(t.Context(), &key, sample, func(_ ir.Op, bits uint64, _ int) { draws = append(draws, bits) })
		result := outcome{Outputs: map[string]float64{}}
		for i, x := range outputs {
			if !math.IsNaN(x) {
				result.Outputs[c.model.Outputs[i]] = x
			}
		}
		if f, ok := errors.AsType[*ir.Failure](err); ok {
			result = failure(f.Line, f.Message)
		}
		if pastLimit.MatchString(result.Message) {
			dropped++
			continue
		}
		c.Draws, c.outcomes = append(c.Draws, draws), append(c.outcomes, result)
	}
	return dropped
}

func (got outcome) agrees(want outcome) bool {
	if got.Kinds != nil || want.Kinds != nil {
		return got.Kinds != nil && slices.Contains(want.Kinds, got.Kinds[0]) && (got.Line == want.Line || want.Line == 0)
	}
	for name, x := range want.Outputs {
		if y, ok := got.Outputs[name]; !ok || math.Abs(x-y) > 1e-10*(1+math.Abs(x)) {
			return false
		}
	}
	return len(got.Outputs) == len(want.Outputs) && want.Unused == 0
}

// compareWithCPython checks that trials which have been run end alike there.
func compareWithCPython(t *testing.T, trials []*trial) {
	t.Helper()
	input, err := json.Marshal(trials)
	if err != nil {
		t.Fatal(err)
	}
	command := exec.CommandContext(t.Context(), pythonWithNumPy(t), "-I", "testdata/cpython.py")
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	output, err := command.Output()
	var want [][]outcome
	if err == nil {
		err = json.Unmarshal(output, &want)
	}
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range trials {
		for j, got := range c.outcomes {
			if !got.agrees(want[i][j]) {
				t.Errorf("%s\n    here: %+v\n CPython: %+v", c.name, got, want[i][j])
				break
			}
		}
	}
}

func pythonWithNumPy(t *testing.T) string {
	t.Helper()
	// Debian installs modules for its own Python, which need not be the first on the path.
	for _, name := range []string{"python3", "/usr/bin/python3"} {
		if exec.CommandContext(t.Context(), name, "-I", "-c", "import numpy, scipy").Run() == nil {
			return name
		}
	}
	t.Skip("this test needs python3 with numpy and scipy")
	return ""
}

// functions returns a trial for each function of a file whose only required parameter is rng.
func functions(t testing.TB, path string) (trials []*trial) {
	source := readFile(t, path)
	for _, match := range regexp.MustCompile(`(?m)^def (\w+)\(rng(?:\)|, \w+=)`).FindAllStringSubmatch(source, -1) {
		trials = append(trials, &trial{Source: source, Function: match[1], name: path + ":" + match[1]})
	}
	return trials
}

func TestProgramsAgreeWithCPython(t *testing.T) {
	t.Parallel()
	var trials []*trial
	for _, path := range glob(t, "testdata/programs/*.py") {
		trials = append(trials, functions(t, path)...)
	}
	for _, c := range trials {
		if dropped := c.run(t, 12); dropped > 0 || c.model == nil {
			t.Errorf("%s: %d samples went past a limit; outcomes %.200v", c.name, dropped, c.outcomes)
			continue
		}
		compareBackEnds(t, c)
	}
	compareWithCPython(t, trials)
}

// A file of expressions starts with a model that stops short of its return. Its first line lists
// the texts that VARIANT stands for. After a line of dashes, each line is what to return, after
// any statements and "=>".
func TestExpressionsAgreeWithCPython(t *testing.T) {
	for _, path := range glob(t, "testdata/expressions/*.txt") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			start, lines, _ := strings.Cut(readFile(t, path), "---\n")
			variants, start, _ := strings.Cut(start, "\n")
			var trials []*trial
			for line := range strings.Lines(lines) {
				statements, expression, found := strings.Cut(strings.TrimSpace(line), " => ")
				if !found {
					statements, expression = "pass", statements
				}
				for variant := range strings.SplitSeq(variants, " | ") {
					source := strings.ReplaceAll(fmt.Sprintf("%s    %s; return describe(%s)\n", start, statements, expression), "VARIANT", variant)
					c := &trial{Source: source, Function: "sample", name: fmt.Sprintf("%s, with %s", strings.TrimSpace(line), variant)}
					if c.run(t, 6) == 6 {
						t.Errorf("%s: every sample went past a limit", c.name)
					}
					if c.model != nil && len(trials)%*everyNth == 0 {
						compareBackEnds(t, c)
					}
					trials = append(trials, c)
				}
			}
			compareWithCPython(t, trials)
		})
	}
}
