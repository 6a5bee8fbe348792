package python

import (
	"maps"
	"slices"

	"github.com/montemesh/montemesh/internal/python/syntax"
)

// A class of the prelude. Its instances are records of the fields that it declares, and its
// members are computed when they are first used.
type class struct {
	name        string
	base        *class
	module      *module
	fields      []string
	definitions map[string]syntax.Stmt
	members     map[string]value
}

// propertyForm is the form of a record whose one item computes an attribute.
type propertyForm struct{}

func (l *lowerer) class(s *syntax.Class) value {
	if l.frame.module.isUsers() {
		panic(l.errorHere(unsupported, "classes are not supported; use functions, with tuples or dicts"))
	}
	c := &class{name: s.Name, module: l.frame.module, definitions: map[string]syntax.Stmt{}, members: map[string]value{}}
	for _, base := range s.Bases {
		c.base = l.eval(base.Value).(*class)
	}
	for _, stmt := range s.Body {
		if field, ok := stmt.(*syntax.Declare); ok {
			c.fields = append(c.fields, field.Target.(*syntax.Name).ID)
			continue
		}
		for _, name := range definedNames(stmt) {
			c.definitions[name] = stmt
		}
	}
	return c
}

// classMember returns what a class or its bases define under a name, or nil.
func (l *lowerer) classMember(c *class, name string) value {
	for c != nil && c.definitions[name] == nil {
		c = c.base
	}
	if c == nil {
		return nil
	}
	if c.members[name] == nil {
		l.define(c.definitions[name], c.module, c.members)
	}
	return c.members[name]
}

// classOf returns nil for a value that has no methods.
func (l *lowerer) classOf(v value) *class {
	if instance := as[*class](v); instance != nil {
		return instance.form.(*class)
	}
	switch name := typeName(v); name {
	case "bool", "int", "float", "str", "tuple":
		return l.builtin(name).(*class)
	}
	return nil
}

// typeOf counts a mixed as a float.
func (l *lowerer) typeOf(v value) value {
	if c := l.classOf(v); c != nil {
		return c
	}
	return none{}
}

func (l *lowerer) instantiate(c *class, args arguments) value {
	return l.call(l.classMember(c, "__new__"), args.after(c))
}

// special calls a special method of v, and reports whether it has it.
func (l *lowerer) special(v value, name string, args ...value) (value, bool) {
	method := l.classMember(l.classOf(l.usable(v)), name)
	if method == nil {
		return nil, false
	}
	return l.call(method, positional(args...).after(v)), true
}

func (l *lowerer) attribute(object value, name string) value {
	return l.cases(object, func(v value) value {
		c := l.classOf(v)
		switch v := v.(type) {
		case *module:
			return l.member(v, name)
		case *class:
			if member := l.classMember(v, name); member != nil {
				return member
			}
		case *record:
			if i := slices.Index(c.fieldNames(), name); i >= 0 && l.mayUse(name) {
				return v.items[i]
			}
		}
		member := l.classMember(c, name)
		switch {
		case member == nil || !l.mayUse(name):
			if result, ok := l.special(v, "__getattr__", name); ok {
				return result
			}
			panic(l.noAttribute(v, c, name))
		case as[propertyForm](member) != nil:
			return l.call(member.(*record).items[0], positional(v))
		}
		return &record{form: methodForm{}, items: []value{member, v}}
	})
}

// mayUse keeps users' code from the insides of the prelude, which trusts them.
func (l *lowerer) mayUse(name string) bool { return name[0] != '_' || !l.frame.module.isUsers() }

func (c *class) fieldNames() []string {
	if c == nil {
		return nil
	}
	return c.fields
}

func (l *lowerer) noAttribute(v value, c *class, name string) any {
	hint := ""
	if c != nil {
		hint = suggestion(name, slices.Values(slices.DeleteFunc(slices.AppendSeq(slices.Clone(c.fields), maps.Keys(c.definitions)),
			func(name string) bool { return !l.mayUse(name) })))
	}
	return l.misuse("AttributeError: %s.%s does not exist or is not supported%s", typeName(v), name, hint)
}

func (l *lowerer) setAttribute(object value, name string, _ value) {
	panic(l.errorHere(unsupported, "setting %s.%s is not supported", typeName(object), name))
}

// isInstance returns isinstance(v, of), which for a mixed is known only at run time.
func (l *lowerer) isInstance(v, of value) value {
	if classes := as[tupleForm](of); classes != nil {
		return l.helper("is_any_instance", v, of)
	}
	want, ok := of.(*class)
	if !ok {
		panic(l.misuse("TypeError: isinstance() needs a type, not a %s", typeName(of)))
	}
	derives := func(v value) bool {
		c := l.classOf(v)
		for c != nil && c != want {
			c = c.base
		}
		return c != nil
	}
	if m, ok := v.(mixed); ok {
		return l.pickLeaf(m.isInt, derives(int64(0)), derives(0.0))
	}
	return derives(v)
}
