package python

import (
	"cmp"
	"maps"
	"slices"

	"github.com/montemesh/montemesh/internal/python/syntax"
)

// A class's instances are records of its fields. The members of one of the prelude are computed
// when they are first used. object.go has what is particular to a user's class.
type class struct {
	name        string
	base        *class
	module      *module
	fields      []string
	definitions map[string]syntax.Stmt
	members     map[string]value

	// What the body of a user's class annotates, and what it assigns, in order.
	annotated, assigned []string
}

func (l *lowerer) class(s *syntax.Class) value {
	if l.frame.module.isUsers() {
		return l.usersClass(s)
	}
	c := &class{name: s.Name, module: l.frame.module, definitions: map[string]syntax.Stmt{}, members: map[string]value{}}
	for _, base := range s.Bases {
		c.base = l.eval(base.Value).(*class)
		c.fields = slices.Clone(c.base.fields)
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
	for ; c != nil; c = c.base {
		if c.members[name] == nil && c.definitions[name] != nil {
			l.define(c.definitions[name], c.module, c.members)
		}
		if member := c.members[name]; member != nil {
			return member
		}
	}
	return nil
}

// classOf returns nil for a value that has no methods.
func (l *lowerer) classOf(v value) *class {
	if instance := as[*class](v); instance != nil {
		return instance.form.(*class)
	}
	if t := as[tupleForm](v); t != nil && t.form != (tupleForm{}) {
		return t.form.(tupleForm).named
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
	if constructor := l.classMember(c, "__new__"); constructor != nil {
		return l.call(constructor, args.after(c))
	}
	if l.classMember(c, "__init__") == nil {
		panic(l.misuse("TypeError: cannot create '%s' instances", c.name))
	}
	return l.newObject(c, args)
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
		if m, ok := v.(*module); ok {
			return l.member(m, plainSpelling(name))
		}
		return l.attributeOr(v, name, func() value {
			if result, ok := l.special(v, "_missing_attribute", plainSpelling(name)); ok {
				return result
			}
			panic(l.noAttribute(v, name))
		})
	})
}

// attributeOr returns an attribute of v, which is no union, or else the result of missing.
func (l *lowerer) attributeOr(v value, name string, missing func() value) value {
	c, self := l.classOf(v), v
	inClass := func() value {
		member := l.classMember(c, name)
		if member == nil {
			return missing()
		}
		return l.bound(member, self, c)
	}
	switch v := v.(type) {
	case *class:
		c, self = v, nil
	case *record:
		if form, ok := v.form.(superForm); ok {
			c, self = form.above.base, v.items[0]
		} else if i := slices.Index(c.fieldNames(), name); i >= 0 && c.module.isUsers() {
			return l.fieldOr(v.items[i], inClass)
		} else if i >= 0 {
			return v.items[i]
		}
	}
	return inClass()
}

// bound returns a member of the class c as an attribute of self or, if that is nil, of c.
func (l *lowerer) bound(member, self value, c *class) value {
	method := func(function, first value) value { return &record{form: methodForm{}, items: []value{function, first}} }
	switch kind := typeName(l.usable(member)); {
	case kind == "staticmethod":
		return member.(*record).items[0]
	case kind == "classmethod":
		return method(member.(*record).items[0], cmp.Or(l.classOf(self), c))
	case kind == "property" && self != nil:
		return l.call(member.(*record).items[0], positional(self))
	case as[closure](member) != nil && self != nil:
		return method(member, self)
	}
	return member
}

func (c *class) fieldNames() []string {
	if c == nil {
		return nil
	}
	return c.fields
}

func (l *lowerer) noAttribute(v value, name string) any {
	var names []string
	for c := l.classOf(v); c != nil; c = c.base {
		names = slices.Concat(names, c.fields, slices.Collect(maps.Keys(c.definitions)), slices.Collect(maps.Keys(c.members)))
	}
	names = slices.DeleteFunc(names, func(other string) bool { return other == name || other[0] == '_' || other != plainSpelling(other) })
	name = plainSpelling(name)
	return l.misuse("AttributeError: %s.%s does not exist or is not supported%s", typeName(v), name, suggestion(name, slices.Values(names)))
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
