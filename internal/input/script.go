package input

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
)

// A script is a model for CPython or R, with what its text names. The submitter need not have the
// interpreter, so the text is searched and never run. --input and --package add what that misses.
type script struct {
	*folder
	modules  map[string]string
	inputs   map[string]*job.Data
	packages map[string]bool
}

// gatherScript adds to each series the model's own modules, the files in its folder whose names are
// strings in its code, and the packages that it imports.
func gatherScript(f *folder, series []job.Series) error {
	model := series[0].Model
	s := script{f, map[string]string{model.File: model.Source}, map[string]*job.Data{}, map[string]bool{}}
	if err := s.search(model.File); err != nil {
		return err
	}
	delete(s.modules, model.File)
	program := *model.Program
	for _, text := range program.Packages {
		p, err := job.ParsePackage(text)
		if err != nil {
			return fmt.Errorf("--package: %w", err)
		}
		s.packages[p.String()] = true
	}
	program.Packages = slices.Sorted(maps.Keys(s.packages))
	model.Modules, model.Program = s.modules, &program
	maps.Copy(s.inputs, series[0].Data)
	for i := range series {
		series[i].Model, series[i].Data = model, s.inputs
	}
	return nil
}

const (
	commentOrString = `#.*|(?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`
	// mainBlock is code that a model never runs, such as its plots.
	mainBlock    = `(?m)^if __name__ *== *["']__main__["'] *:.*(\n([ \t#].*)?$)*`
	pythonImport = `(?m)^([ \t]*)(?:from +(\.*)([\w.]*) +import\b *(\([^)]*\)|.*)|import +(.*))`
	rLibrary     = `(?m)^library\( *["']?([\w.]+)["']? *\)`
)

func (s script) search(file string) error {
	isR := strings.EqualFold(path.Ext(file), ".r")
	var names []string
	text := regexp.MustCompile(mainBlock).ReplaceAllString(s.modules[file], "")
	code := regexp.MustCompile(commentOrString).ReplaceAllStringFunc(text, func(piece string) string {
		if piece[0] == '#' || strings.Contains(piece, "\n") {
			return ""
		}
		names = append(names, path.Clean(strings.Trim(piece, `"'`)))
		return piece
	})
	for _, name := range names {
		var err error
		if isR && strings.EqualFold(path.Ext(name), ".r") {
			_, err = s.addModule(name)
		} else if err = s.addInput(name); err == nil {
			err = s.addInput(path.Join(path.Dir(file), name))
		}
		if err != nil {
			return err
		}
	}
	if isR {
		for _, match := range regexp.MustCompile(rLibrary).FindAllStringSubmatch(code, -1) {
			s.packages[match[1]] = true
		}
		return nil
	}
	for _, match := range regexp.MustCompile(pythonImport).FindAllStringSubmatch(code, -1) {
		for _, module := range importedBy(file, match[2], match[3], match[4]+match[5]) {
			own, err := s.addImport(module)
			if err != nil {
				return err
			}
			// An indented import may be optional.
			if top, _, _ := strings.Cut(module, "/"); !own && match[1]+match[2] == "" {
				s.packages[top] = true
			}
		}
	}
	return nil
}

// importedBy returns the paths, without .py, that an import statement may mean.
func importedBy(file, dots, from, list string) (modules []string) {
	base := strings.ReplaceAll(from, ".", "/")
	if dots != "" {
		base = path.Join(file, strings.Repeat("../", len(dots)), base)
	}
	list, _, _ = strings.Cut(list, ";")
	for item := range strings.SplitSeq(list, ",") {
		if words := strings.Fields(strings.Trim(item, "()\\ \n")); len(words) > 0 {
			modules = append(modules, path.Join(base, strings.ReplaceAll(words[0], ".", "/")))
		}
	}
	return modules
}

// addImport adds a module and the packages that lead to it. It reports whether any is in the folder.
func (s script) addImport(module string) (own bool, err error) {
	for ; fs.ValidPath(module) && module != "."; module = path.Dir(module) {
		for _, name := range []string{module + ".py", module + "/__init__.py"} {
			found, err := s.addModule(name)
			if err != nil {
				return false, err
			}
			own = own || found
		}
	}
	return own, nil
}

func (s script) addModule(name string) (found bool, err error) {
	if _, known := s.modules[name]; known || s.regular(name) == "" {
		return known, nil
	}
	if len(s.modules) > job.MaxModules {
		return false, fmt.Errorf("a model may have %d files of code", job.MaxModules)
	}
	if s.modules[name], err = s.Module(name); err != nil {
		return false, err
	}
	return true, s.search(name)
}

func (s script) addInput(name string) error {
	_, isCode := s.modules[name]
	file := s.regular(name)
	if file == "" || isCode || s.inputs[job.FilePrefix+name] != nil {
		return nil
	}
	data, err := readBinary(file, job.MaxDataBytes)
	if err != nil {
		return err
	}
	s.inputs[job.FilePrefix+name] = data
	return job.CheckData(s.inputs)
}

// regular returns the path of an ordinary file in the folder, or "". Hidden ones hold secrets, and go only by --input.
func (s script) regular(name string) string {
	if !fs.ValidPath(name) || strings.Contains("/"+name, "/.") {
		return ""
	}
	if info, err := fs.Stat(os.DirFS(s.dir), name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, _ := s.inside(name) // a link that leads out is left behind
	return file
}
