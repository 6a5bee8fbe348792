package python

import (
	"maps"
	"slices"

	"github.com/montemesh/montemesh/internal/python/syntax"
)

// A frame holds the variables of a module, a class body or a call.
type frame struct {
	store
	*syntax.Scope
	module   *module
	outer    *frame // the frame that the function was defined in; nil for a module's
	caller   *frame
	body     []syntax.Stmt
	names    map[string]value // in place of cells, at the top of a module or class
	class    *class           // whose body this is, if it is a user's
	captured bool             // by a closure, which may outlive the call

	returnTo *label
	onReturn func(result value) // if not nil, takes each result in place of the caller
	yield    func(item value)
}

func (f *frame) deliver(result value) value {
	if f.onReturn == nil {
		return result
	}
	f.onReturn(result)
	return none{}
}

// arguments are those of a call. The last len(names) values are passed by name.
type arguments struct {
	values []value
	names  []string
}

func positional(values ...value) arguments { return arguments{values: values} }

func (a arguments) after(first value) arguments {
	return arguments{append([]value{first}, a.values...), a.names}
}

func (l *lowerer) evalArguments(args []syntax.Arg) arguments {
	a := arguments{values: make([]value, 0, len(args))}
	var named []value
	for _, arg := range args {
		switch arg.Name {
		case "":
			a.values = l.appendEval(a.values, arg.Value)
		case "**":
			for _, pair := range l.pairs(l.eval(arg.Value)) {
				item := l.unpack(pair, 2)
				a.names, named = append(a.names, l.constantString(item[0], "a keyword")), append(named, item[1])
			}
		default:
			a.names, named = append(a.names, arg.Name), append(named, l.eval(arg.Value))
		}
	}
	a.values = append(a.values, named...)
	return a
}

func (l *lowerer) function(f *syntax.Function) value {
	l.frame.captured = true
	defaults := make([]value, len(f.Params))
	for i, param := range f.Params {
		if param.Default != nil {
			defaults[i] = l.eval(param.Default)
		}
	}
	return &record{form: closure{f, l.frame}, items: defaults}
}

func (l *lowerer) call(function value, args arguments) value {
	l.descend() // a class or an object may pass a call on to itself without ever running a function
	defer l.ascend()
	switch f := l.usable(function).(type) {
	case *union:
		return l.cases(f, func(arm value) value { return l.call(arm, args) })
	case *intrinsic:
		return l.callIntrinsic(f, args)
	case *class:
		return l.instantiate(f, args)
	case *record:
		switch form := f.form.(type) {
		case methodForm:
			return l.cases(f.items[1], func(self value) value { return l.call(f.items[0], args.after(self)) })
		case closure:
			bound := l.match(form.Function, f.items, args)
			if form.Yields {
				return l.newGenerator(form, bound)
			}
			return l.alive(l.run(l.newFrame(form, bound)))
		case *class, tupleForm:
			if method := l.classMember(l.classOf(f), "__call__"); method != nil {
				return l.call(method, args.after(f))
			}
		}
	}
	panic(l.misuse("TypeError: '%s' object is not callable", typeName(function)))
}

// callByCases is call, but lowers it once for each arm of an argument that is complex in only some samples.
// Complex numbers and arrays take other paths through NumPy's functions than real ones.
func (l *lowerer) callByCases(function value, args arguments) value {
	_, isIntrinsic := function.(*intrinsic)
	for i, arg := range args.values {
		if u, ok := arg.(*union); ok && !isIntrinsic && slices.ContainsFunc(u.arms, l.isComplex) {
			return l.cases(u, func(arm value) value {
				values := slices.Clone(args.values)
				values[i] = arm
				return l.callByCases(function, arguments{values, args.names})
			})
		}
	}
	return l.call(function, args)
}

func (l *lowerer) isComplex(v value) bool {
	instance := as[*class](v)
	return instance != nil && l.classMember(instance.form.(*class), "_ufunc") != nil
}

// helper calls a function that the prelude has for the compiler's own use.
func (l *lowerer) helper(name string, args ...value) value {
	return l.call(l.global(l.prelude("operators"), name), positional(args...))
}

func (l *lowerer) newGenerator(function closure, args []value) *generator {
	g := &generator{function, args, l.newStore(1)}
	g.started.values[0] = false
	return g
}

func (l *lowerer) newFrame(c closure, args []value) *frame {
	f := &frame{
		store: l.newStore(len(c.Locals)), Scope: &c.Scope,
		module: c.outer.module, outer: c.outer, caller: l.frame, body: c.Body,
	}
	copy(f.values, args)
	return f
}

// run inlines a call and returns its result.
func (l *lowerer) run(f *frame) value {
	if l.calls >= maxCalls {
		panic(l.errorHere(unsupported, "calls are nested more than %d deep; "+
			"recursion whose depth depends on draws must be written as a loop", maxCalls))
	}
	return l.reach(func(end *label) value {
		defer func() { f.dead = !f.captured }()
		l.frame, l.path, l.calls, f.returnTo = f, f.site, l.calls+1, end
		body := f.body
		// Most functions end in their only return, which needs no jump.
		last, endsInReturn := body[len(body)-1].(*syntax.Return)
		if endsInReturn {
			body = body[:len(body)-1]
		}
		if l.block(body); !l.b.Reachable() {
			return nil
		}
		if !endsInReturn {
			return f.deliver(none{})
		}
		result := l.evalOrNone(last.Value)
		l.moveTo(last)
		return f.deliver(result)
	})
}

// match returns the value of each parameter of f in a call.
func (l *lowerer) match(f *syntax.Function, defaults []value, args arguments) []value {
	bound := make([]value, len(f.Params))
	unnamed := args.values[:len(args.values)-len(args.names)]
	named, given := args.values[len(unnamed):], len(unnamed)
	for i, param := range f.Params {
		if param.Kind == syntax.ExtraPositional {
			bound[i], unnamed = tuple(unnamed...), nil
		} else if param.Kind <= syntax.PositionalOnly && len(unnamed) > 0 {
			bound[i], unnamed = unnamed[0], unnamed[1:]
		}
	}
	if len(unnamed) > 0 {
		panic(l.misuse("TypeError: %s() takes at most %d positional arguments, not %d", f.Name, given-len(unnamed), given))
	}
	takesExtra := len(bound) > 0 && f.Params[len(bound)-1].Kind == syntax.ExtraKeywords
	var extra []value
	for j, name := range args.names {
		i, ok := f.Locals[name]
		switch ok = ok && i < len(bound) && (f.Params[i].Kind == syntax.Ordinary || f.Params[i].Kind == syntax.KeywordOnly); {
		case ok && bound[i] == nil:
			bound[i] = named[j]
		case ok:
			panic(l.misuse("TypeError: %s() got multiple values for argument '%s'", f.Name, name))
		case takesExtra:
			extra = append(extra, tuple(name, named[j]))
		default:
			hint := suggestion(name, slices.Values(paramNames(f)))
			panic(l.misuse("TypeError: %s() got an unexpected keyword argument '%s'%s", f.Name, name, hint))
		}
	}
	if takesExtra {
		bound[len(bound)-1] = l.helper("new_dict", tuple(extra...))
	}
	for i, param := range f.Params {
		if bound[i] == nil {
			if bound[i] = defaults[i]; bound[i] == nil {
				panic(l.misuse("TypeError: %s() is missing the argument '%s'", f.Name, param.Name))
			}
		}
	}
	return bound
}

func paramNames(f *syntax.Function) []string {
	names := make([]string, len(f.Params))
	for i, param := range f.Params {
		names[i] = param.Name
	}
	return names
}

// variable finds the cell that a name means, unless it is global.
func (l *lowerer) variable(name string) (cell, bool) {
	for f := l.frame; f.outer != nil && !f.Outer[name]; f = f.outer {
		if i, ok := f.Locals[name]; ok {
			return cell{&f.store, i}, true
		}
	}
	return cell{}, false
}

func (l *lowerer) bind(name string, v value) {
	if c, ok := l.variable(name); ok {
		l.set(c, v)
		return
	}
	if !l.setup {
		panic(l.sharedState())
	}
	if l.frame.names != nil {
		l.frame.names[name] = v
	} else {
		l.frame.module.globals[name] = v
		l.noteChange(0)
	}
}

func (l *lowerer) lookup(name string) value {
	c, ok := l.variable(name)
	if !ok {
		return l.lookupGlobal(name)
	}
	switch v := c.get().(type) {
	case nil:
		panic(l.raise(unboundMessage(name)))
	case lapsed:
		l.outlives[c.site.then(c.index)], l.stale = true, true
		panic(restart{})
	case *union:
		if i := slices.Index(v.arms, nil); i >= 0 {
			l.check(v.chosen[i], unboundMessage(name))
			return l.present(v.without(func(j int) bool { return j == i }))
		}
	}
	return l.usable(l.present(c.get()))
}

func unboundMessage(name string) string {
	return "UnboundLocalError: the variable '" + name + "' has no value yet"
}

// visibleNames lists the names that the code being lowered might have meant.
func (l *lowerer) visibleNames() []string {
	names := slices.Concat(l.frame.module.names(), l.prelude("builtins").names())
	for f := l.frame; f.outer != nil; f = f.outer {
		names = slices.AppendSeq(names, maps.Keys(f.Locals))
	}
	return names
}
