package input

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

var modelFile = regexp.MustCompile(`^(?s)(.+\.(?i:py))(?::([^/\\]+))?$`)

// Model reads the model that spec names: file.py, file.py:function or a built-in.
func Model(spec string) (job.Model, error) {
	match := modelFile.FindStringSubmatch(spec)
	if match == nil {
		return Builtin(spec)
	}
	model := job.Model{File: filepath.Base(match[1]), Function: match[2]}
	var err error
	if model.Source, err = readText(match[1]); model.Function == "" {
		model.Function = sim.EntryPoint(model.Source)
	}
	return model, err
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
	return job.Model{}, fmt.Errorf("%q is neither a .py file nor a built-in model (%s)", name, strings.Join(names, ", "))
}
