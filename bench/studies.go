package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// A study is a model's file with its settings.
type study struct {
	name, file string
	set        string  // name=value, or ""
	pairs      int     // rows of the bootstrap's table
	samples    float64 // with which to start
}

var studyRows = []study{
	{"power, t test", "power", "", 0, 1e5},
	{"power, rank test", "power", "method=ranks", 0, 1e4},
	{"power, regression", "power", "method=regression", 0, 1e4},
	{"heston", "heston", "", 0, 1e4},
	{"ising", "ising", "", 0, 1e3},
	{"ising, a lone chain", "ising_chain", "", 0, 1e4},
	{"epidemic", "epidemic", "", 0, 1e4},
	{"losses", "losses", "", 0, 1e4},
	{"bootstrap median, 1,000 rows", "bootstrap", "", 1000, 1e4},
	{"bootstrap median, 1e6 rows", "bootstrap", "", 1e6, 300},
	{"bootstrap ratio, 1e6 rows", "bootstrap", "statistic=ratio", 1e6, 300},
}

// studies compares everyday NumPy code with CPython on the same file, and with a port to Numba.
func (b *bench) studies() (*table, error) {
	var t table
	for i, s := range studyRows {
		if !b.only.MatchString(s.name) {
			continue
		}
		folder := filepath.Join(b.home, fmt.Sprint(i), "studies")
		if err := s.prepare(folder); err != nil {
			return nil, err
		}
		if err := b.compareWithPorts(&t, s, folder); err != nil {
			return nil, err
		}
	}
	return &t, nil
}

// textbook is studies for the models of bench/models/textbook.
func (b *bench) textbook() (*table, error) {
	const folder = "bench/models/textbook"
	files, _ := filepath.Glob(folder + "/*.py")
	var t table
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".py")
		if !b.only.MatchString(name) {
			continue
		}
		if err := b.compareWithPorts(&t, study{name: name, file: name, samples: 1e4}, folder); err != nil {
			return nil, err
		}
	}
	t.addMeans()
	return &t, nil
}

func (b *bench) compareWithPorts(t *table, s study, folder string) error {
	model, args := filepath.Join(folder, s.file+".py"), []string{"--samples"}
	if strings.HasSuffix(s.file, "_chain") {
		args = []string{"--chains", "1", "--burn-in", "100", "--steps"}
	}
	if s.set != "" {
		args = append([]string{"--set", s.set}, args...)
	}
	ours, err := b.oursFrom(s.samples, model, 1, args...)
	if err != nil {
		return err
	}
	t.set(s.name, "montemesh", ours.Rate/1e3)
	if b.python == "" {
		return nil
	}
	fastest := 0.0
	for _, tool := range []string{"numpy", "numba"} {
		log.Printf("%s %s", tool, s.name)
		var theirs timing
		if err := lastJSON(pinned(1, b.python, "-B", "bench/ported_rival.py", tool, model, s.set), &theirs); err != nil {
			return err
		}
		if !ours.agreesWith(theirs) {
			return disagreement(s.name, tool, ours, theirs)
		}
		t.set(s.name, tool, theirs.Rate/1e3)
		fastest = max(fastest, theirs.Rate)
	}
	t.set(s.name, ratioMark+"the faster", ours.Rate/fastest)
	return nil
}

// prepare makes a folder with the studies and their tables.
func (s study) prepare(folder string) error {
	if err := os.CopyFS(folder, os.DirFS("bench/studies")); err != nil {
		return err
	}
	r := rand.New(rand.NewPCG(1, 2))
	write := func(name, header string, rows int, row func() string) error {
		var text strings.Builder
		text.WriteString(header)
		for range rows {
			text.WriteString("\n" + row())
		}
		return os.WriteFile(filepath.Join(folder, name), []byte(text.String()), 0o600)
	}
	if err := write("pairs.csv", "x,y", s.pairs, func() string {
		x := 1 + r.ExpFloat64()
		return fmt.Sprintf("%.6f,%.6f", x, 2*x+r.NormFloat64())
	}); err != nil {
		return err
	}
	return write("policies.csv", "frequency,deductible,limit", 10_000, func() string {
		return fmt.Sprintf("%.4f,%d,%d", 0.01+0.08*r.Float64(), r.IntN(4), 50*(1+r.IntN(4)))
	})
}
