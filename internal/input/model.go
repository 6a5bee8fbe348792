package input

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/sim"
)

var modelFile = regexp.MustCompile(`^(?s)(.+\.(?i:py|r|wasm))(?::([^/\\]+))?$`)

// Model reads the model that spec names: a .py or .R file, with :function or without, a .wasm file or a built-in.
func Model(spec string) (job.Model, error) {
	match := modelFile.FindStringSubmatch(spec)
	if match == nil {
		return Builtin(spec)
	}
	model := job.Model{File: filepath.Base(match[1]), Function: match[2]}
	var err error
	switch strings.ToLower(filepath.Ext(model.File)) {
	case ".wasm":
		if model.Function != "" {
			return model, fmt.Errorf("%s: a module has one model, so leave out the function", spec)
		}
		module, err := readBinary(match[1], job.MaxModuleBytes)
		model.Program = &job.Program{Kind: job.Wasm, Code: map[string]*job.Data{job.ModuleName: module}}
		return model, err
	case ".r":
		model.Program = &job.Program{Kind: job.R}
		model.Source, err = readText(match[1])
	default:
		if model.Source, err = readText(match[1]); model.Function == "" {
			model.Function = sim.EntryPoint(model.Source)
		}
	}
	return model, err
}

// InCPython returns a Python model as one that runs in each node's own interpreter.
func InCPython(model job.Model) (job.Model, error) {
	if model.Program != nil {
		return model, fmt.Errorf("%s is not a Python file", model.File)
	}
	if sim.KindOf(model) != python.SampleKind {
		return model, fmt.Errorf("%s:%s is a study or a chain, which only the compiler runs", model.File, model.Function)
	}
	model.Program = &job.Program{Kind: job.Python}
	return model, nil
}

// Builtin returns the built-in model of that name, in any letter case.
func Builtin(name string) (job.Model, error) {
	if model, ok := sim.Builtin(strings.ToLower(name)); ok {
		return model, nil
	}
	var names []string
	for _, builtin := range sim.Builtins() {
		names = append(names, builtin.Name)
	}
	return job.Model{}, fmt.Errorf("%q is neither a .py, .R or .wasm file nor a built-in model (%s)", name, strings.Join(names, ", "))
}
