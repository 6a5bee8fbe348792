package python

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// settings are the values that a job gives to parameters and to the module's constants.
type settings struct {
	given     map[string]any
	params    []string       // of the model's function
	constants map[string]any // those that could be set, with the values in force
}

func newSettings(file *syntax.File, function string, given map[string]any) *settings {
	s := &settings{given: given, constants: map[string]any{}}
	for _, stmt := range file.Body {
		if def, ok := stmt.(*syntax.Def); ok && def.Function.Name == function {
			s.params = paramNames(def.Function)
		}
	}
	return s
}

func isSettable(v value) bool {
	switch v.(type) {
	case int64, float64, bool, string:
		return true
	}
	return false
}

func isArrayLike(v value) bool {
	r, ok := v.(*record)
	return ok && slices.Contains([]string{"tuple", "list", "ndarray"}, typeName(r))
}

// inForce returns a value as results show it, or nil for data and for an array that the job did not give.
func (s *settings) inForce(name string, v value) any {
	if isSettable(v) {
		return v
	}
	if isData(s.given[name]) {
		return nil
	}
	return s.given[name]
}

// override returns the value in force for a name that the module has just bound to v.
func (l *lowerer) override(s *settings, name string, v value) value {
	if !isSettable(v) && !isArrayLike(v) || slices.Contains(s.params, name) {
		return v
	}
	if given, ok := s.given[name]; isData(given) {
		panic(l.errorHere(mistaken, "--data can give only a parameter of %s, and %s is not one", l.source.Function, name))
	} else if ok {
		v = l.conform(name, given, v)
	}
	s.constants[name] = s.inForce(name, v)
	return v
}

// conform gives a value from the command line the type of the default that it replaces.
func (l *lowerer) conform(name string, given, preset value) value {
	given = l.nestedTuples(name, given)
	_, wantsText := preset.(string)
	if _, isText := given.(string); isText != wantsText && isSettable(preset) {
		panic(l.errorHere(mistaken, "%s cannot be set to %s, since its default is %s", name, l.text(given, true), l.text(preset, true)))
	}
	switch x := given.(type) {
	case *record:
		if preset == nil {
			preset = none{}
		}
		return l.call(l.global(l.prelude("parameters"), "like_default"), positional(x, preset))
	case int64:
		if kindOf(preset) == floatKind {
			return float64(x)
		}
	case float64:
		if kindOf(preset) == intKind && x == math.Trunc(x) && math.Abs(x) < 1<<63 {
			return int64(x)
		}
	}
	return given
}

// nestedTuples returns a value of the job's, with tuples for its arrays.
func (l *lowerer) nestedTuples(name string, given any) value {
	array, ok := given.([]any)
	if !ok {
		if !isSettable(given) {
			panic(l.errorHere(mistaken, "%s cannot be set to a %T", name, given))
		}
		return given
	}
	l.spend(len(array))
	items := make([]value, len(array))
	for i, item := range array {
		items[i] = l.nestedTuples(name, item)
	}
	return tuple(items...)
}

func (l *lowerer) modelFunction(m *module) *record {
	name := l.source.Function
	l.pos = syntax.Pos{}
	function := as[closure](l.usable(m.globals[name]))
	if function == nil {
		functions := slices.DeleteFunc(m.names(), func(name string) bool { return as[closure](m.globals[name]) == nil })
		hint := suggestion(name, slices.Values(functions))
		if hint == "" && len(functions) > 0 {
			hint = "; choose one as " + l.source.File + ":" + functions[0]
		} else if hint == "" {
			hint = "; write 'def " + name + "(rng):'"
		}
		panic(l.errorHere(mistaken, "there is no function named %s%s", name, hint))
	}
	f := function.form.(closure)
	l.pos = f.Pos
	if f.Yields && l.source.Chain == nil {
		panic(l.errorHere(unsupported, "%s must return its result, not yield it", name))
	}
	if len(f.Params) == 0 || f.Params[0].Kind > syntax.PositionalOnly || f.Params[0].Default != nil && function.items[0] != (none{}) {
		panic(l.errorHere(mistaken, "the first parameter of %s must be the random generator, as in 'def %[1]s(rng):'", name))
	}
	return function
}

// arguments returns those of the model's function, and the parameters in force.
func (l *lowerer) arguments(function *record, s *settings) ([]value, []Param) {
	f := function.form.(closure)
	args := slices.Clone(function.items)
	args[0] = l.prelude("generator")
	var params []Param
	names := paramNames(f.Function)[1:]
	l.checkNames(s, names)
	for i, param := range f.Params[1:] {
		l.pos = param.Pos
		arg := &args[i+1]
		switch given, isSet := s.given[param.Name]; {
		case param.Kind > syntax.KeywordOnly:
			panic(l.errorHere(unsupported, "the model's function must name each of its parameters"))
		case isData(given):
			l.frame = &frame{module: l.main}
			*arg = l.helper("parameter", l.dataValue(given.(*dataset.Set)))
		case isSet:
			*arg = l.conform(param.Name, given, *arg)
		case *arg == nil:
			panic(l.errorHere(mistaken, "%s has no default; give it one, or pass --set %[1]s=VALUE or --data %[1]s=FILE", param.Name))
		}
		if shown := s.inForce(param.Name, *arg); shown != nil {
			params = append(params, Param{param.Name, shown})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.given)) {
		if !slices.Contains(names, name) {
			params = append(params, Param{name, s.constants[name]})
		}
	}
	return args, params
}

// checkNames refuses a setting that names neither a parameter nor a constant.
func (l *lowerer) checkNames(s *settings, params []string) {
	known := slices.Concat(params, slices.Sorted(maps.Keys(s.constants)))
	for _, name := range slices.Sorted(maps.Keys(s.given)) {
		if slices.Contains(known, name) {
			continue
		}
		hint := suggestion(name, slices.Values(known))
		if hint == "" && len(known) > 0 {
			hint = "; it has " + strings.Join(known[:min(len(known), 30)], ", ")
		}
		panic(l.errorHere(mistaken, "the model has no parameter named %q%s", name, hint))
	}
}
