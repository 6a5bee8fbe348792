package sim

import (
	"embed"
	"io/fs"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
)

//go:embed models/*.py models/common/*.py
var builtinFiles embed.FS

// BuiltinInfo describes a built-in model.
type BuiltinInfo struct {
	Name    string
	Summary string // the first line of its docstring
}

// Builtin returns the built-in model of that name, if there is one.
func Builtin(name string) (job.Model, bool) {
	source, err := builtinFiles.ReadFile("models/" + name + ".py")
	text := withCommonCode(string(source))
	return job.Model{File: name + ".py", Source: text, Function: EntryPoint(text)}, err == nil
}

// withCommonCode puts the code that built-in models share in the place of its import, so that each is one file.
func withCommonCode(source string) string {
	before, after, found := strings.Cut(source, "from common.")
	if !found {
		return source
	}
	module, _, _ := strings.Cut(after, " ")
	_, after, _ = strings.Cut(after, "\n")
	common, _ := builtinFiles.ReadFile("models/common/" + module + ".py") // it is embedded
	return before + string(common) + after
}

// Builtins lists the built-in models by name.
func Builtins() []BuiltinInfo {
	files, _ := builtinFiles.ReadDir("models") // it is embedded
	files = slices.DeleteFunc(files, fs.DirEntry.IsDir)
	list := make([]BuiltinInfo, len(files))
	for i, file := range files {
		name := strings.TrimSuffix(file.Name(), ".py")
		model, _ := Builtin(name)
		firstLine, _, _ := strings.Cut(model.Source, "\n")
		list[i] = BuiltinInfo{name, strings.Trim(firstLine, `"`)}
	}
	return list
}
