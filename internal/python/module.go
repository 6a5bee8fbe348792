package python

import (
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/montemesh/montemesh/internal/python/syntax"
)

//go:embed prelude/*.py
var preludeFiles embed.FS

// importable maps the modules that a model may import to the prelude's.
var importable = map[string]string{
	"numpy": "numpy", "numpy.linalg": "numpy_linalg", "numpy.random": "numpy_random",
	"math": "math", "random": "random", "statistics": "statistics",
	"scipy": "scipy", "scipy.optimize": "scipy_optimize", "scipy.special": "scipy_special", "scipy.stats": "scipy_stats",
	"pandas": "pandas", "pathlib": "pathlib", "os": "os", "os.path": "os_path", "csv": "csv", "cmath": "cmath",
	"collections": "collections", "dataclasses": "dataclasses", "enum": "enum", "typing": "typing",
	"heapq": "heapq", "bisect": "bisect", "itertools": "itertools", "functools": "functools", "operator": "operator",
}

// A module is the user's file or one of the prelude's.
type module struct {
	name    string
	globals map[string]value
	// file names a module of the prelude. Its globals are computed when they are first used.
	file string
	path string // of a user's module, within the model's folder
}

func (m *module) isUsers() bool { return m.file == "" }

// parsedPrelude caches definitions for the life of the process.
var parsedPrelude sync.Map

// definitions returns the statement that binds each name of a prelude module.
func (m *module) definitions() map[string]syntax.Stmt {
	if m.isUsers() || m.file == "intrinsics" {
		return nil
	}
	if known, ok := parsedPrelude.Load(m.file); ok {
		return known.(map[string]syntax.Stmt)
	}
	text, err := preludeFiles.ReadFile("prelude/" + m.file + ".py")
	if err != nil {
		panic(err)
	}
	file, err := syntax.Parse(string(text))
	if err != nil {
		panic("prelude/" + m.file + ".py:" + err.Error())
	}
	definitions := map[string]syntax.Stmt{}
	for _, s := range file.Body {
		for _, name := range definedNames(s) {
			definitions[name] = s
		}
	}
	parsedPrelude.Store(m.file, definitions)
	return definitions
}

// definedNames returns the names that s binds, if binding them is all that it does.
func definedNames(s syntax.Stmt) (names []string) {
	switch s := s.(type) {
	case *syntax.Def:
		return []string{s.Function.Name}
	case *syntax.Class:
		return []string{s.Name}
	case *syntax.Import:
		if s.Name != "*" {
			return []string{s.As}
		}
	case *syntax.Declare:
		return targetNames([]syntax.Expr{s.Target})
	case *syntax.Assign:
		return targetNames(s.Targets)
	}
	return nil
}

func targetNames(targets []syntax.Expr) (names []string) {
	for _, target := range targets {
		switch t := target.(type) {
		case *syntax.Name:
			names = append(names, t.ID)
		case *syntax.Tuple:
			inner := targetNames(t.Items)
			if inner == nil {
				return nil
			}
			names = append(names, inner...)
		default:
			return nil
		}
	}
	return names
}

// isPublic reports whether users can see a name of m.
func (m *module) isPublic(name string) bool {
	if m.isUsers() {
		return m.globals[name] != nil
	}
	s := m.definitions()[name]
	if imported, ok := s.(*syntax.Import); ok && (imported.Name == "" || imported.Module == "intrinsics") {
		return imported.Module == m.file+"_"+name // a submodule
	}
	return s != nil && !strings.HasPrefix(name, "_")
}

// names lists the public names of m.
func (m *module) names() []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(m.definitions())), maps.Keys(m.globals))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !m.isPublic(name) })
}

func (l *lowerer) prelude(file string) *module {
	m := l.modules[file]
	if m == nil {
		m = &module{name: strings.ReplaceAll(file, "_", "."), globals: map[string]value{}, file: file}
		if file == "generator" {
			m.name = "rng"
		}
		l.modules[file] = m
	}
	return m
}

// global returns a name of a module, or nil.
func (l *lowerer) global(m *module, name string) value {
	if v := m.globals[name]; v != nil {
		return v
	}
	if m.file == "intrinsics" && intrinsics()[name] != nil {
		return intrinsics()[name]
	}
	if s := m.definitions()[name]; s != nil {
		l.define(s, m, m.globals)
	}
	return m.globals[name]
}

// define runs a statement of a prelude module, and binds its names in into.
func (l *lowerer) define(s syntax.Stmt, m *module, into map[string]value) {
	saved := l.context
	l.context = context{frame: &frame{module: m, names: into}, pos: l.pos, inner: l.inner, calls: l.calls, setup: true}
	patience := l.patience
	l.patience = 0
	l.exec(s)
	l.context, l.patience = saved, patience
}

func (l *lowerer) builtin(name string) value { return l.global(l.prelude("builtins"), name) }

func (l *lowerer) lookupGlobal(name string) value {
	if v := l.frame.names[name]; v != nil && l.frame.class != nil {
		return l.usable(v)
	}
	if v := l.global(l.frame.module, name); v != nil {
		return l.usable(v)
	}
	if v := l.builtin(name); v != nil {
		if l.frame.module.file != "" {
			l.frame.module.globals[name] = v
		}
		return v
	}
	if hint, ok := otherBuiltins[name]; ok {
		panic(l.errorHere(unsupported, "%s is not supported%s", name, hint))
	}
	hint := suggestion(name, slices.Values(l.visibleNames()))
	if importable[name] != "" {
		hint = "; add 'import " + name + "'"
	}
	panic(l.errorHere(mistaken, "NameError: name '%s' is not defined%s", name, hint))
}

// otherBuiltins has a hint for each of Python's built-in names that the prelude lacks.
var otherBuiltins = func() map[string]string {
	hints := map[string]string{
		"print": "; put it under 'if __name__ == \"__main__\":', or return the value and see it with 'montemesh replay'",
		"input": "; make it a parameter and give it with --set",
		"iter":  "; use a 'for' loop",
	}
	for name := range strings.FieldsSeq(`__import__ bin bytearray bytes callable chr compile dir
		eval exec exit globals hash hex id issubclass locals memoryview oct ord quit setattr
		vars Exception ValueError RuntimeError`) {
		hints[name] = ""
	}
	return hints
}()

// member returns a name of a module to the code being lowered.
func (l *lowerer) member(m *module, name string) value {
	if m.isPublic(name) || !l.frame.module.isUsers() {
		if v := l.global(m, name); v != nil {
			return l.usable(v)
		}
	}
	panic(l.errorHere(unsupported, "%s.%s does not exist or is not supported%s",
		m.name, name, suggestion(name, slices.Values(m.names()))))
}
