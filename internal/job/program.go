package job

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// A Kind is a way of computing samples other than by compiling Python.
type Kind string

// The kinds.
const (
	Wasm   Kind = "wasm"   // a module in a sandbox
	Worker Kind = "worker" // a long-lived program that speaks the worker protocol
	Exec   Kind = "exec"   // a command that is run once for each sample
	Python Kind = "python" // a function in the node's CPython
	R      Kind = "r"      // a function in the node's R
)

// FilePrefix opens the key of a file in Series.Data. Any other key names a parameter.
const FilePrefix = "./"

// MaxStateBytes limits the state of an unfinished sample, which nodes hold in memory.
const MaxStateBytes = 256 << 20

// Limits of the files that one sample sends back.
const (
	MaxCollectedBytes = 64 << 30
	MaxCollectedFiles = 100_000
)

// CheckCollected says whether a sample's files are past those limits.
func CheckCollected(files int, bytes int64) error {
	if files > MaxCollectedFiles || bytes > MaxCollectedBytes {
		return fmt.Errorf("a sample may send back only %d files and %d GiB", MaxCollectedFiles, MaxCollectedBytes>>30)
	}
	return nil
}

// ModuleName is that of a wasm module in a program's Code, and MaxModuleBytes its limit.
const (
	ModuleName     = "module.wasm"
	MaxModuleBytes = 32 << 20
)

const kindProgram = "program"

// A Program is what a model has besides its text, unless it is compiled Python. Nobody changes one,
// and all the series of a job have the same.
type Program struct {
	Kind Kind `cbor:"kind"`
	// Outputs names the numbers of a sample. They are part of the job, so that a node can lead it
	// or print its result without running it.
	Outputs []string `cbor:"outputs"`
	// Defaults has the parameters that the program declares, for showing in results.
	Defaults map[string]any `cbor:"defaults,omitempty"`
	// Code holds executables, modules and sources, by names that are the kind's business. It travels
	// as data does, but wherever the model may go.
	Code map[string]*Data `cbor:"-"`
	// Packages are those that an interpreter must have.
	Packages []string `cbor:"packages,omitempty"`

	// Sources names the files that it is built from, in order.
	Sources    []string `cbor:"sources,omitempty"`
	BuildFlags []string `cbor:"buildFlags,omitempty"`
	// Command is the program and its arguments.
	Command []string `cbor:"command,omitempty"`
	// Templates names the input files in which each sample's values are filled in.
	Templates []string `cbor:"templates,omitempty"`
	// Stdin and Stdout name files to redirect, and Results the one that has the numbers.
	Stdin   string `cbor:"stdin,omitempty"`
	Stdout  string `cbor:"stdout,omitempty"`
	Results string `cbor:"results,omitempty"`
	// Collect has patterns for the files that go back to the submitter.
	Collect []string `cbor:"collect,omitempty"`
	// CountsFiles says that the command gives no numbers, and the outputs are how many files and bytes it leaves.
	CountsFiles bool `cbor:"countsFiles,omitempty"`
	// Restart has patterns for the files that go on to the next peer, after EvictSignal.
	Restart     []string `cbor:"restart,omitempty"`
	EvictSignal string   `cbor:"evictSignal,omitempty"`
	// Timeout, unless it is 0, fails a sample that runs for longer.
	Timeout time.Duration `cbor:"timeout,omitempty"`
}

// IsNative reports whether the model runs as a process, which takes the trust of a machine's owner
// and may differ between machines in the last bits.
func (m Model) IsNative() bool { return m.Program != nil && m.Program.Kind != Wasm }

// Generator is the one that the model draws from unless the job says otherwise. A program has no other.
func (m Model) Generator() string {
	switch {
	case m.Program != nil && m.Program.Kind == Python:
		return "philox"
	case m.Program != nil && m.Program.Kind == R:
		return "mrg32k3a"
	}
	return DefaultGenerator
}

// Collects reports whether the job's samples send files back.
func (j Job) Collects() bool {
	p := j.Series[0].Model.Program
	return p != nil && len(p.Collect) > 0
}

// Collects reports whether a file goes back to the submitter, and Restarts whether it goes on to the next peer.
func (p *Program) Collects(name string) bool { return matches(p.Collect, name) }
func (p *Program) Restarts(name string) bool { return matches(p.Restart, name) }

// matches reports whether a pattern fits a path that stays in its folder, or a folder above it.
func matches(patterns []string, name string) bool {
	for ; fs.ValidPath(name) && name != "." && !strings.Contains(name, `\`); name = path.Dir(name) {
		for _, pattern := range patterns {
			if fits, _ := path.Match(pattern, name); fits { // Validate refuses a bad pattern
				return true
			}
		}
	}
	return false
}

// CodeBytes is the part of DataBytes that is the model's code.
func (j Job) CodeBytes() int {
	return Job{Series: []Series{{Model: j.Series[0].Model}}}.DataBytes()
}

func (j Job) validateProgram() error {
	first := j.Series[0]
	p := first.Model.Program
	differs := func(s Series) bool { return s.Model.Program != nil }
	if p != nil {
		differs = func(s Series) bool {
			return !reflect.DeepEqual(s.Model, first.Model) || !reflect.DeepEqual(s.Data, first.Data)
		}
	}
	switch {
	case slices.ContainsFunc(j.Series[1:], differs):
		return errors.New("all the points of a job need the same program and files")
	case p == nil:
		return nil
	case j.HasStages() || j.Root != nil:
		return errors.New("studies and chains are for compiled Python models")
	case p.CountsFiles && len(p.Outputs) != 2, len(p.Collect) > 0 && p.Kind != Exec:
		return errors.New("the job collects files in a way that this release does not")
	case len(p.Collect) > 0 && (j.HasQuorum() || j.Stop.Stepwise):
		return errors.New("a job that collects files takes a fixed number of --samples, all of which count")
	}
	if names := slices.Sorted(slices.Values(p.Outputs)); len(slices.Compact(names)) < len(names) {
		return fmt.Errorf("two outputs of %s have the same name", first.Model.File)
	}
	for _, pattern := range slices.Concat(p.Collect, p.Restart) {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%q: %w", pattern, err)
		}
	}
	for _, name := range slices.Concat(p.Sources, p.Templates, p.Collect, p.Restart, []string{p.Stdin, p.Stdout, p.Results}) {
		if name != "" && !fs.ValidPath(name) {
			return fmt.Errorf("%q is not a path inside the program's folder, like out/field.dat", name)
		}
	}
	return nil
}

type programBlock struct {
	header
	Program Program                 `cbor:"program"`
	Code    map[string]dagcbor.Link `cbor:"code,omitempty"`
}

func (p *Program) encode() (dagcbor.Block, error) {
	block := programBlock{newHeader(kindProgram), *p, linksTo(p.Code)}
	block.Program.Defaults = mapParams(p.Defaults, spellFloat)
	return dagcbor.Encode(block)
}

// program reads the program that a series links to, if it does.
func (r *reader) program(link dagcbor.Link) (_ *Program, err error) {
	if known := r.programs[link]; known != nil || !link.Defined() {
		return known, nil
	}
	var block programBlock
	if err := load(r.get, link.Cid, kindProgram, &block); err != nil {
		return nil, err
	}
	p := &block.Program
	p.Defaults, r.programs[link] = mapParams(p.Defaults, readFloat), p
	p.Code, err = r.data(block.Code)
	return p, err
}
