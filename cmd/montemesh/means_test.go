package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/montemesh/montemesh/node"
)

// These models were written for CPython without a look at the compiler. testdata/means/ask_cpython.py ran them there.
func TestModelsWrittenForCPythonGiveItsMeans(t *testing.T) {
	t.Parallel()
	var cases []struct {
		File, Function string
		Outputs        map[string]struct{ Mean, SD, N float64 }
	}
	text, err := os.ReadFile("testdata/means/cpython.json")
	if err == nil {
		err = json.Unmarshal(text, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, error %v", len(cases), err)
	}
	for _, c := range cases {
		count := map[string]string{"sample": "--samples", "chain": "--steps"}[c.Function]
		result := finish[node.Result](start(t, t.TempDir(), "run", filepath.Join("../..", c.File)+":"+c.Function, count, "5000", "--seed", "1"), "result")
		if len(result.Results) != len(c.Outputs) {
			t.Errorf("%s has %d outputs, and %d in CPython", c.File, len(result.Results), len(c.Outputs))
		}
		for _, got := range result.Results {
			want := c.Outputs[got.Output]
			// Either side may have missed a rare event, so both errors come from the wider spread.
			sd := max(want.SD, *got.SD)
			stdErr := math.Hypot(sd/math.Sqrt(want.N), sd/math.Sqrt(float64(got.N)))
			if c.Function == "chain" {
				stdErr = math.Hypot(want.SD/math.Sqrt(want.N), *got.Stderr)
			}
			if !(math.Abs(*got.Mean-want.Mean) <= 4.5*stdErr+1e-5*math.Abs(want.Mean)) || want.N == 0 {
				t.Errorf("%s: %s is %g, and %g in CPython; their difference has the error %g", c.File, got.Output, *got.Mean, want.Mean, stdErr)
			}
		}
	}
}

// Resampling 1 to 9 gives a mean and a median of 5, by symmetry.
func TestTheExamplesOfReadingDataRun(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/data.md")
	examples := regexp.MustCompile("(?s)```python\n(.*?)```").FindAllSubmatch(page, -1)
	if err != nil || len(examples) != 3 {
		t.Fatalf("%d examples, error %v", len(examples), err)
	}
	folder, table := t.TempDir(), "group,weight\n"
	for weight := 1; weight <= 9; weight++ {
		table += fmt.Sprintf("treated,%d\ncontrol,100\n", weight)
	}
	data, model := filepath.Join(folder, "trial.csv"), filepath.Join(folder, "bootstrap.py")
	for i, flags := range [][]string{{"--data", "trial=" + data}, nil, nil} {
		if err := errors.Join(os.WriteFile(data, []byte(table), 0o600), os.WriteFile(model, examples[i][1], 0o600)); err != nil {
			t.Fatal(err)
		}
		row := finish[node.Result](start(t, t.TempDir(), append([]string{"run", model, "--samples", "1e4", "--seed", "1"}, flags...)...), "result").Results[0]
		if !(math.Abs(*row.Mean-5) < 4**row.Stderr && *row.Stderr < 0.02) {
			t.Errorf("example %d gives %g ± %g", i, *row.Mean, *row.Stderr)
		}
		if i == 0 {
			table += "treated,\n" // the others say what to do with a missing cell
		}
	}
}
