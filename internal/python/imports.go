package python

import (
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/python/syntax"
)

// maxModules limits how many of the user's own modules a model may import.
const maxModules = 100

func (l *lowerer) importStatement(s *syntax.Import) {
	m := l.importModule(s.Module)
	if s.Top {
		m = l.importModule(s.As)
	}
	switch s.Name {
	case "":
		l.bind(s.As, m)
	case "*":
		for _, name := range m.names() {
			if !strings.HasPrefix(name, "_") {
				l.bind(name, l.global(m, name))
			}
		}
	default:
		if m.isUsers() && m.globals[s.Name] == nil {
			l.findUsersModule(m.name + "." + s.Name)
		}
		l.bind(s.As, l.member(m, s.Name))
	}
}

func (l *lowerer) importModule(name string) *module {
	if !l.frame.module.isUsers() {
		return l.prelude(name)
	}
	if file := importable[name]; file != "" {
		return l.prelude(file)
	}
	if m := l.findUsersModule(l.absolute(name)); m != nil {
		return m
	}
	supported := slices.DeleteFunc(slices.Sorted(maps.Keys(importable)), func(name string) bool { return strings.Contains(name, ".") })
	panic(l.errorHere(unsupported, "the module %s is not supported; a model can import %s and the .py files in its folder",
		name, strings.Join(supported, ", ")))
}

// absolute resolves the dots that a relative import starts with.
func (l *lowerer) absolute(name string) string {
	rest := strings.TrimLeft(name, ".")
	if rest == name {
		return name
	}
	parts := strings.Split(l.frame.module.path, "/")
	parts = parts[:max(len(parts)-(len(name)-len(rest)), 0)]
	return strings.Trim(strings.Join(append(parts, rest), "."), ".")
}

// findUsersModule runs a module or package of the model's folder, once. It returns nil if there is none.
func (l *lowerer) findUsersModule(name string) *module {
	if m, seen := l.usersModules[name]; seen || name == "" {
		return m
	}
	var parent *module
	dot := strings.LastIndexByte(name, '.')
	if dot >= 0 {
		parent = l.findUsersModule(name[:dot])
	}
	if m := l.usersModules[name]; m != nil {
		return m // its package imported it
	}
	m := l.runUsersModule(name)
	if m != nil && dot >= 0 {
		if parent == nil {
			parent = &module{name: name[:dot], globals: map[string]value{}}
			l.usersModules[parent.name] = parent
		}
		parent.globals[name[dot+1:]] = m
	}
	return m
}

func (l *lowerer) runUsersModule(name string) *module {
	stem := strings.ReplaceAll(name, ".", "/")
	for _, path := range []string{stem + "/__init__.py", stem + ".py"} {
		if !l.setup {
			panic(l.errorHere(unsupported, "%s is not supported or, if it is your own, must be imported at the top of the file", name))
		}
		text, err := l.source.Files.Module(path)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			panic(l.errorHere(mistaken, "%v", err))
		}
		if len(l.usersModules) == maxModules {
			panic(l.errorHere(tooLarge, "a model cannot import more than %d modules", maxModules))
		}
		m := &module{name: name, path: path}
		l.usersModules[name] = m
		l.runModule(m, parse(path, text), nil)
		return m
	}
	return nil
}

func parse(path, text string) *syntax.File {
	file, err := syntax.Parse(text)
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		panic(&Error{File: path, Line: int(e.Line), Column: int(e.Column), Message: "syntax error: " + e.Message})
	}
	return file
}

// runModule runs a user's file. A definition that is not supported matters only if it is used.
func (l *lowerer) runModule(m *module, file *syntax.File, given *settings) {
	m.globals = map[string]value{"__name__": m.name, "__file__": "./" + m.path}
	maps.Copy(l.reassigned, file.Reassigned)
	saved := l.context
	l.frame, l.patience = &frame{module: m, names: m.globals}, 0
	for _, s := range file.Body {
		names := definedNames(s)
		if e := l.try(func() { l.execAtTop(s) }); e != nil {
			if e.cause != unsupported || names == nil {
				panic(e)
			}
			for _, name := range names {
				m.globals[name] = e
			}
		}
		for _, name := range names {
			if given != nil && name != "__name__" {
				m.globals[name] = l.override(given, name, m.globals[name])
			}
		}
	}
	l.context = saved
}

func (l *lowerer) execAtTop(s syntax.Stmt) {
	l.statement++
	switch s := s.(type) {
	case *syntax.With:
		l.moveTo(s)
		l.enter(s)
		for _, inner := range s.Body {
			l.execAtTop(inner)
		}
	case *syntax.Assign:
		v := l.evalAtTop(s.Value)
		for _, target := range s.Targets {
			l.assign(target, v)
		}
	case *syntax.Declare:
		if s.Value != nil {
			l.assign(s.Target, l.evalAtTop(s.Value))
		}
	default:
		l.exec(s)
	}
}
