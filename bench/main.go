// Command bench measures the montemesh binary, and its rivals in the same run, and prints Markdown
// tables. It needs Linux, for taskset. docs/benchmarks.md gives the method.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"
)

// A bench is one run's choices.
type bench struct {
	binary string         // the program under test
	rivals string         // the rivals' folder, or ""
	python string         // an interpreter for the studies' rivals, or ""
	tools  []string       // which of the rivals to run
	only   *regexp.Regexp // which rows to measure
	home   string         // a scratch home, in no swarm
}

type section struct {
	name, title string
	measure     func(*bench) (*table, error)
}

var sections = []section{
	{"workloads", "Million samples a second on one core", (*bench).workloads},
	{"models", "Other models: million samples a second on one core", (*bench).models},
	{"studies", "Studies: thousand samples a second on one core", (*bench).studies},
	{"textbook", "Textbook models: thousand samples a second on one core", (*bench).textbook},
	{"threads", "Million samples a second on one and two cores", (*bench).threads},
	{"dispatch", "Handing out work to two workers", (*bench).dispatch},
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run() error {
	var names []string
	for _, s := range sections {
		names = append(names, s.name)
	}
	var b bench
	flag.StringVar(&b.binary, "binary", "bin/montemesh", "the `program` to measure")
	flag.StringVar(&b.rivals, "rivals", "", "the rivals' `folder`; without it, only montemesh is measured")
	flag.StringVar(&b.python, "python", "", "a Python `interpreter` with numba, scipy and pandas, for the studies' rivals and --engine python")
	tools := flag.String("tools", strings.Join(allTools, ","), "the `rivals` to run")
	chosen := flag.String("sections", strings.Join(names, ","), "the `tables` to make")
	only := flag.String("only", "", "measure only the rows that match this `regexp`")
	flag.Parse()

	var err error
	if b.only, err = regexp.Compile(*only); err != nil {
		return err
	}
	if b.tools, err = choose(*tools, allTools); err != nil {
		return err
	}
	if names, err = choose(*chosen, names); err != nil {
		return err
	}
	if b.home, err = os.MkdirTemp("", "montemesh-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.home)

	for _, s := range sections {
		if !slices.Contains(names, s.name) {
			continue
		}
		t, err := s.measure(&b)
		if err != nil {
			return err
		}
		if len(t.rows) > 0 {
			fmt.Printf("\n%s\n\n%s", s.title, t)
		}
	}
	return nil
}

// choose splits a list of names, which must all be known.
func choose(list string, known []string) ([]string, error) {
	names := strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return names, nil
}
