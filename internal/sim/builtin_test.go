package sim

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/montemesh/montemesh/internal/tally"
)

func summariseBuiltin(t *testing.T, name string, params map[string]any, output string, samples uint64) tally.Summary {
	t.Helper()
	source, _ := Builtin(name)
	series := seriesOf(source)
	series.Params = params
	model := mustCompile(t, series)
	return mustRun(t, model.NewRunner(), 0, samples).Summary(slices.Index(model.Outputs(), output))
}

// The true values come from closed forms and from solving each model's equations numerically.
func TestBuiltinsAgreeWithTheirTrueValues(t *testing.T) {
	var cases []struct {
		Model, Output string
		Params        map[string]any
		Value         float64
	}
	data, err := os.ReadFile("testdata/true_values.json")
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("%d cases, error %v", len(cases), err)
	}
	for _, c := range cases {
		if got := summariseBuiltin(t, c.Model, c.Params, c.Output, 100_000); !(math.Abs(got.Mean-c.Value) <= 4*got.StdErr) {
			t.Errorf("%s %v: %s is %v ± %v, want %v", c.Model, c.Params, c.Output, got.Mean, got.StdErr, c.Value)
		}
	}
}

func TestThomsonFindsTheKnownMinima(t *testing.T) {
	for charges, want := range map[int64]float64{2: 0.5, 12: 49.165253058, 20: 150.881568334, 32: 412.261274651} {
		got := summariseBuiltin(t, "thomson", map[string]any{"charges": charges}, "value", 10)
		if math.Abs(got.Min-want) > 1e-9 {
			t.Errorf("%d charges have the energy %v, want %v", charges, got.Min, want)
		}
	}
}
