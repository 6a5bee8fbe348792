// Package answers helps tests compare generators with the output of their originals.
package answers

import (
	"encoding/json"
	"os"
	"testing"
)

// Load reads a JSON list of cases from testdata.
func Load[Case any](t *testing.T, name string) []Case {
	t.Helper()
	var cases []Case
	data, err := os.ReadFile("testdata/" + name)
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil || len(cases) == 0 {
		t.Fatalf("%s: %d cases, error %v", name, len(cases), err)
	}
	return cases
}

// Landmarks returns the 1st, 10th and 10,000th draws.
func Landmarks[T any](draw func() T) [3]T {
	draws := make([]T, 10_000)
	for i := range draws {
		draws[i] = draw()
	}
	return [3]T{draws[0], draws[9], draws[9999]}
}
