package python

import (
	"slices"

	"github.com/montemesh/montemesh/internal/python/syntax"
)

// moveTo notes the place being lowered. Errors in the prelude belong to the user's line that led there.
func (l *lowerer) moveTo(n syntax.Node) {
	l.at = n.Position()
	if m := l.frame.module; m == l.main {
		l.pos, l.inner = l.at, place{}
	} else if m.isUsers() {
		l.inner = place{m.path, l.at}
	}
}

// block lowers statements for as long as they can be reached. It has a result only to suit either.
func (l *lowerer) block(body []syntax.Stmt) value {
	for _, s := range body {
		if !l.b.Reachable() {
			break
		}
		l.exec(s)
	}
	return nil
}

func (l *lowerer) exec(s syntax.Stmt) {
	l.spend(1)
	l.moveTo(s)
	switch s := s.(type) {
	case *syntax.Pass:
	case *syntax.Assign:
		v := l.eval(s.Value)
		for _, target := range s.Targets {
			l.assign(target, v)
		}
	case *syntax.Declare:
		if s.Value != nil {
			l.assign(s.Target, l.eval(s.Value))
		}
	case *syntax.Update:
		l.update(s)
	case *syntax.If:
		l.either(l.test(s.Cond), func() value { return l.block(s.Then) }, func() value { return l.block(s.Else) })
	case *syntax.While:
		l.loopStatement(s.Body, s.Else, func(body func()) {
			l.repeat(loop{test: func() outcome { return l.test(s.Cond) }, body: func(value) { body() }})
		})
	case *syntax.For:
		iterable := l.eval(s.Iterable)
		l.moveTo(s)
		l.loopStatement(s.Body, s.Else, func(body func()) {
			l.iterate(iterable, func(item value) { l.assign(s.Target, item); body() })
		})
	case *syntax.Break:
		l.jump(l.breakTo, nil)
	case *syntax.Continue:
		l.jump(l.continueTo, nil)
	case *syntax.Return:
		result := l.evalOrNone(s.Value)
		l.moveTo(s)
		l.jump(l.frame.returnTo, l.frame.deliver(result))
	case *syntax.Yield:
		l.frame.yield(l.evalOrNone(s.Value))
	case *syntax.YieldFrom:
		l.iterate(l.eval(s.Iterable), l.frame.yield)
	case *syntax.Raise:
		panic(l.raise(l.exception(s.Exception)))
	case *syntax.Assert:
		l.either(l.test(s.Cond), func() value { return nil }, func() value {
			message := l.message("AssertionError", s.Message)
			l.moveTo(s)
			panic(l.raise(message))
		})
	case *syntax.Import:
		l.importStatement(s)
	case *syntax.Def:
		l.bind(s.Function.Name, l.decorate(s.Decorators, func() value { return l.function(s.Function) }))
	case *syntax.Class:
		l.bind(s.Name, l.decorate(s.Decorators, func() value { return l.class(s) }))
	case *syntax.With:
		l.enter(s)
		l.block(s.Body)
	case *syntax.Delete:
		l.remove(s.Target)
	default:
		l.eval(s)
	}
}

// enter starts a with statement. The prelude's context managers have nothing to do at its end.
func (l *lowerer) enter(s *syntax.With) {
	entered, ok := l.special(l.eval(s.Context), "_enter")
	if !ok {
		panic(l.errorHere(unsupported, "'with' is supported only for open and numpy.errstate"))
	}
	if s.Target != nil {
		l.assign(s.Target, entered)
	}
}

// loopStatement lowers what for and while have in common. run calls its argument for each pass.
func (l *lowerer) loopStatement(body, orElse []syntax.Stmt, run func(pass func())) {
	l.reach(func(end *label) value {
		run(func() {
			l.reach(func(next *label) value {
				l.breakTo, l.continueTo = end, next
				return l.block(body)
			})
		})
		return l.block(orElse)
	})
}

func (l *lowerer) assign(target syntax.Expr, v value) {
	switch t := target.(type) {
	case *syntax.Name:
		l.moveTo(t)
		l.bind(t.ID, v)
	case *syntax.Tuple:
		l.moveTo(t)
		l.assignAll(t.Items, v)
	case *syntax.List:
		l.moveTo(t)
		l.assignAll(t.Items, v)
	default:
		_, write := l.target(target)
		write(v)
	}
}

func (l *lowerer) assignAll(targets []syntax.Expr, v value) {
	star := slices.IndexFunc(targets, isStarred)
	if star < 0 {
		for i, item := range l.unpack(v, len(targets)) {
			l.assign(targets[i], item)
		}
		return
	}
	items := l.items(v)
	end := len(items) - (len(targets) - star - 1)
	l.check(end < star, "ValueError: not enough values to unpack")
	for i, item := range slices.Concat(items[:star], []value{l.list(items[star:end])}, items[end:]) {
		if i == star {
			l.assign(targets[i].(*syntax.Starred).X, item)
		} else {
			l.assign(targets[i], item)
		}
	}
}

func isStarred(x syntax.Expr) bool {
	_, ok := x.(*syntax.Starred)
	return ok
}

// target evaluates the parts of a target, and returns functions that read and write it.
func (l *lowerer) target(target syntax.Expr) (read func() value, write func(value)) {
	switch t := target.(type) {
	case *syntax.Index:
		x, key := l.eval(t.X), l.eval(t.Key)
		setter := "__setitem__"
		read = func() value {
			if l.moveTo(t); typeName(x) == "dict" {
				setter = "_update"
			}
			return l.index(x, key)
		}
		return read, func(v value) { l.moveTo(t); l.changeItem(x, setter, "item assignment", key, v) }
	case *syntax.Attribute:
		x, name := l.eval(t.X), l.spelling(t.Name)
		read = func() value { l.moveTo(t); return l.attribute(x, name) }
		return read, func(v value) { l.moveTo(t); l.setAttribute(x, name, v) }
	}
	return func() value { return l.eval(target) }, func(v value) { l.assign(target, v) }
}

func (l *lowerer) remove(target syntax.Expr) {
	switch t := target.(type) {
	case *syntax.Name:
		l.eval(t)
		l.bind(t.ID, nil)
	case *syntax.Tuple:
		for _, item := range t.Items {
			l.remove(item)
		}
	case *syntax.Index:
		x, key := l.eval(t.X), l.eval(t.Key)
		l.moveTo(t)
		l.changeItem(x, "__delitem__", "item deletion", key)
	default:
		panic(l.errorHere(unsupported, "'del' is supported only for variables and items"))
	}
}

func (l *lowerer) update(s *syntax.Update) {
	if l.updateMasked(s) {
		return
	}
	read, write := l.target(s.Target)
	x := read()
	y := l.eval(s.Value)
	l.moveTo(s)
	write(l.cases(x, func(x value) value {
		if as[*class](x) != nil {
			if result, ok := l.special(x, "__i"+operatorNames[s.Op]+"__", y); ok {
				return result
			}
		}
		return l.binary(s.Op, x, y)
	}))
}

func (l *lowerer) decorate(decorators []syntax.Expr, define func() value) value {
	functions := l.evalAll(decorators)
	v := define()
	for i, decorator := range slices.Backward(functions) {
		l.moveTo(decorators[i])
		v = l.call(decorator, positional(v))
	}
	return v
}

// exception returns the text of what a raise statement raises. Nothing can catch it, so its class is only a name.
func (l *lowerer) exception(x syntax.Expr) string {
	var argument syntax.Expr
	if call, ok := x.(*syntax.Call); ok {
		if x = call.Func; len(call.Args) > 0 {
			argument = call.Args[0].Value
		}
	}
	name := "Exception"
	switch x := x.(type) {
	case *syntax.Name:
		name = x.ID
	case *syntax.Attribute:
		name = x.Name
	}
	if !l.frame.module.isUsers() && name == "NotImplementedError" {
		panic(l.errorHere(unsupported, "%s", l.message("", argument)[len(": "):]))
	}
	if !l.frame.module.isUsers() && name == "TypeError" {
		panic(l.misuse("%s", l.message(name, argument)))
	}
	return l.message(name, argument)
}

func (l *lowerer) message(name string, argument syntax.Expr) string {
	if argument == nil {
		return name
	}
	saved := l.context
	l.inMessage = true
	text := l.text(l.eval(argument), false)
	l.context = saved
	return name + ": " + text
}
