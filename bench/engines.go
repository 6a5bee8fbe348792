package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var (
	workloads = []string{"european", "asian", "integral25", "slab", "sir"}
	// The published tools are what a user might pick instead. Of the others, c stands for the limit.
	published = []string{"mkl", "numba", "numpy", "jax", "quantlib"}
	allTools  = slices.Concat([]string{"c", "go"}, published, dispatchers)
)

// workloadModel is the very file that Numba compiles, or without rivals the built-in model.
func (b *bench) workloadModel(workload string) string {
	if b.rivals == "" {
		return workload
	}
	return filepath.Join(b.rivals, "models", workload+".py")
}

// workloads compares the five workloads with every rival.
func (b *bench) workloads() (*table, error) {
	var t table
	for _, workload := range workloads {
		if !b.only.MatchString(workload) {
			continue
		}
		ours, err := b.ours(b.workloadModel(workload), 1)
		if err != nil {
			return nil, err
		}
		t.set(workload, "montemesh", ours.millions())
		if b.rivals != "" {
			if err := b.compare(&t, workload, ours); err != nil {
				return nil, err
			}
		}
	}
	t.addMeans()
	return &t, nil
}

func (b *bench) compare(t *table, workload string, ours timing) error {
	const best = "best published"
	rates := map[string]float64{}
	for _, tool := range b.tools {
		if slices.Contains(dispatchers, tool) {
			continue
		}
		theirs, err := b.rival(tool, workload)
		if err != nil {
			return err
		}
		if theirs.Rate == 0 {
			continue
		}
		if !ours.agreesWith(theirs) {
			return disagreement(workload, tool, ours, theirs)
		}
		t.set(workload, tool, theirs.millions())
		rates[tool] = theirs.Rate
		if slices.Contains(published, tool) {
			rates[best] = max(rates[best], theirs.Rate)
		}
	}
	for _, base := range []string{best, "numba", "c"} {
		if rate, ok := rates[base]; ok {
			t.set(workload, ratioMark+base, ours.Rate/rate)
		}
	}
	return nil
}

// models compares each file in bench/models with Numba on the same file.
func (b *bench) models() (*table, error) {
	files, _ := filepath.Glob("bench/models/*.py")
	if len(files) == 0 {
		return nil, errors.New("bench/models is not here: run from the top of the repository")
	}
	var t table
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".py")
		if !b.only.MatchString(name) {
			continue
		}
		ours, err := b.ours(file, 1)
		if err != nil {
			return nil, err
		}
		t.set(name, "montemesh", ours.millions())
		if b.rivals == "" {
			continue
		}
		theirs, err := numba(file)
		if err != nil {
			return nil, err
		}
		if !ours.agreesWith(theirs) {
			return nil, disagreement(name, "numba", ours, theirs)
		}
		t.set(name, "numba", theirs.millions())
		t.set(name, ratioMark+"numba", ours.Rate/theirs.Rate)
	}
	t.addMeans()
	return &t, nil
}

// threads compares two threads with one, on the cheapest workload and on the most uneven.
func (b *bench) threads() (*table, error) {
	var t table
	for _, workload := range []string{"european", "sir"} {
		if !b.only.MatchString(workload) || runtime.NumCPU() < 2 {
			continue
		}
		one, err := b.ours(b.workloadModel(workload), 1)
		if err != nil {
			return nil, err
		}
		two, err := b.ours(b.workloadModel(workload), 2)
		if err != nil {
			return nil, err
		}
		t.set(workload, "one thread", one.millions())
		t.set(workload, "two threads", two.millions())
		t.set(workload, ratioMark+"one thread", two.Rate/one.Rate)
	}
	return &t, nil
}

func disagreement(model, tool string, ours, theirs timing) error {
	return fmt.Errorf("%s: montemesh finds %g ± %.2g, but %s finds %g ± %.2g",
		model, ours.Mean, ours.Stderr, tool, theirs.Mean, theirs.Stderr)
}
