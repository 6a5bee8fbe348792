package sim

import (
	"embed"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
)

//go:embed models/*.py
var builtinFiles embed.FS

// BuiltinInfo describes a built-in model.
type BuiltinInfo struct {
	Name    string
	Summary string // the first line of its docstring
}

// Builtin returns the built-in model of that name, if there is one.
func Builtin(name string) (job.Model, bool) {
	source, err := builtinFiles.ReadFile("models/" + name + ".py")
	return job.Model{File: name + ".py", Source: string(source), Function: "sample"}, err == nil
}

// Builtins lists the built-in models by name.
func Builtins() []BuiltinInfo {
	files, _ := builtinFiles.ReadDir("models") // it is embedded
	list := make([]BuiltinInfo, len(files))
	for i, file := range files {
		name := strings.TrimSuffix(file.Name(), ".py")
		model, _ := Builtin(name)
		firstLine, _, _ := strings.Cut(model.Source, "\n")
		list[i] = BuiltinInfo{name, strings.Trim(firstLine, `"`)}
	}
	return list
}
