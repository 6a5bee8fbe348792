package testnet_test

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/montemesh/montemesh/node"
	"github.com/montemesh/montemesh/testnet"
)

// Each point of the sweep stops at a rung of its own, and every kind of figure is asked for.
func TestStatisticsAndStopsSurviveFaults(t *testing.T) {
	t.Parallel()
	model := node.Model{File: "pair.py", Function: "sample", Source: `
def sample(rng, spread=1.0):
    x = spread * rng.standard_normal()
    return {"x": x, "w": 1 + x * x}
`}
	request := node.Request{Samples: 1 << 15, Statistics: node.Statistics{
		Quantiles: []float64{0.1, 0.9}, Bins: "x=-2:2:8", Weight: "w", Derive: []string{"r = x / w"}, Precision: []string{"x=0.02"},
	}}
	request.Extremes = true
	for _, spread := range []float64{0.1, 1.3} {
		request.Series = append(request.Series, node.Series{Model: model, Seed: 7, Params: map[string]any{"spread": spread}})
	}

	alone, err := node.Open(t.Context(), node.Config{Home: t.TempDir(), Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer alone.Close()
	var xs []float64
	keeping := request
	keeping.Keep = func(kept node.Kept) error {
		for sample := range slices.Chunk(kept.Values, len(kept.Outputs)) {
			xs = append(xs, sample[0])
		}
		return nil
	}
	want, err := alone.Run(t.Context(), keeping)
	if err != nil {
		t.Fatal(err)
	}
	// 1.96 × 1.3 / √n is 0.02 at n = 16,231.
	first, second := want.Results[0], want.Results[3]
	if want.Status != node.Finished || first.N != 1024 || second.N != 16384 && second.N != 24576 || uint64(len(xs)) != want.Samples {
		t.Fatalf("%s after %d and %d samples, of which %d were kept", want.Status, first.N, second.N, len(xs))
	}
	if xs = xs[first.N:]; xs[*second.MinSample] != slices.Min(xs) || xs[*second.MaxSample] != slices.Max(xs) {
		t.Errorf("samples %d and %d are not the extremes", *second.MinSample, *second.MaxSample)
	}

	for name, c := range map[string]struct {
		config testnet.Config
		faults testnet.Faults
	}{
		"peers fail":    {testnet.Config{Peers: 5, Relays: 1}, testnet.Faults{Kill: 1, Freeze: 1}},
		"the lead dies": {testnet.Config{Peers: 3}, testnet.Faults{KillLead: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.config.Pace = 200 * time.Microsecond
			got, err := start(t, c.config).Run(t.Context(), request, c.faults)
			if err != nil {
				t.Fatal(err)
			}
			gotRows, _ := json.Marshal(got.Results)
			wantRows, _ := json.Marshal(want.Results)
			if got.Digest != want.Digest || string(gotRows) != string(wantRows) {
				t.Errorf("got  %s\nwant %s", gotRows, wantRows)
			}
		})
	}
}
