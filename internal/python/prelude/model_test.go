// Package prelude_test checks the prelude's numerical functions by compiling models that call them.
package prelude_test

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/lanes"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/rngstreams"
)

var key = rngstreams.NewKey(1, 0)

// source makes a model of the body of its function.
func source(body string) string {
	return "import math, random, statistics, numpy as np\nfrom math import inf, nan\nfrom scipy import special, stats\ndef sample(rng):\n " + body + "\n"
}

func compile(t testing.TB, body string) *ir.Program {
	t.Helper()
	model, err := python.Compile(python.Source{File: "test.py", Text: source(body), Function: "sample", MaxSteps: 1e6}, nil)
	if err != nil {
		t.Fatalf("%v, in\n%.500s", err, body)
	}
	return ir.Optimize(model.Program)
}

// columns collects each output's values. Those of one sample share an index.
type columns [][]float64

func (c columns) Add(output int, values []float64) { c[output] = append(c[output], values...) }
func (c columns) Skip(int, uint64)                 {}

func newMachine(t testing.TB, program *ir.Program, sink lanes.Sink) *lanes.Machine {
	t.Helper()
	isa, err := rngstreams.ISA()
	if err != nil {
		t.Fatal(err)
	}
	compiled, err := lanes.Compile(program, &key, isa)
	if err != nil {
		t.Fatal(err)
	}
	machine := compiled.NewMachine(sink)
	if program.UsesMemory() {
		machine.SetMemory(128)
	}
	return machine
}

func run(t testing.TB, machine *lanes.Machine, samples int) {
	t.Helper()
	for machine.Start(0, uint64(samples)); machine.Advance(1000); {
		continue
	}
	if sample, failed := machine.Failure(); failed {
		t.Fatalf("sample %d failed", sample)
	}
}

// sample runs a model in the lane engine.
func sample(t testing.TB, body string, samples int) columns {
	t.Helper()
	program := compile(t, body)
	outputs := make(columns, len(program.Outputs))
	run(t, newMachine(t, program, outputs), samples)
	return outputs
}

// askPython sends a question to a script in testdata, as JSON, and reads its answer.
func askPython(t *testing.T, script, needs string, question, answer any) {
	t.Helper()
	input, err := json.Marshal(question)
	if err != nil {
		t.Fatal(err)
	}
	// Debian installs modules for its own Python, which need not be the first on the path.
	for _, interpreter := range []string{"python3", "/usr/bin/python3"} {
		if exec.CommandContext(t.Context(), interpreter, "-I", "-c", "import "+needs).Run() != nil {
			continue
		}
		command := exec.CommandContext(t.Context(), interpreter, "-I", "testdata/"+script)
		command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
		output, err := command.Output()
		if err == nil {
			err = json.Unmarshal(output, answer)
		}
		if err != nil {
			t.Fatal(err)
		}
		return
	}
	t.Skipf("this test needs python3 with %s", needs)
}

func readCases[Case any](t *testing.T, name string) (cases []Case) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("%s: %d cases, error %v", name, len(cases), err)
	}
	return cases
}
