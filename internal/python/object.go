package python

import (
	"maps"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/python/syntax"
)

// An instance of a user's class is a record of a number, which is its identity, and a field for each
// attribute that the class's methods set. While __init__ runs, each field is a box: a buffer of one slot.
// Afterwards only the attributes that some code reassigns keep their boxes, so most objects cost
// no more than tuples.

// unset is the content of a field that has not been assigned.
type unset struct{}

// The prelude trusts what it finds under a name that starts with an underscore. So in users' code
// such names are spelt with usersMark in front, apart from these methods of the language itself.
const usersMark = "'"

func isSpecial(name string) bool {
	middle, prefixed := strings.CutPrefix(name, "__")
	middle, suffixed := strings.CutSuffix(middle, "__")
	if !prefixed || !suffixed || middle == "" {
		return false
	}
	operators := slices.Collect(maps.Values(operatorNames))
	return slices.Contains(operators, middle) || (middle[0] == 'i' || middle[0] == 'r') && slices.Contains(operators, middle[1:]) ||
		slices.Contains(strings.Fields("init post_init call bool len iter contains getitem setitem delitem neg pos invert abs float hash"), middle)
}

// Methods that would change the meaning of code which does not name them.
var refusedMethods = strings.Fields(`__new__ __getattr__ __getattribute__ __setattr__ __init_subclass__ __set_name__ __get__ __set__
	__index__ __int__ __reversed__ __array__ __array_ufunc__ __array_priority__ __del__`)

// spelling returns the name that an attribute in the code being lowered is kept under.
func (l *lowerer) spelling(name string) string {
	if !l.frame.module.isUsers() || name[0] != '_' {
		return name
	}
	if f := l.classBody(); f != nil && strings.HasPrefix(name, "__") && !strings.HasSuffix(name, "__") {
		return usersMark + f.class.name + usersMark + name // private to the class
	}
	return l.usersSpelling(name)
}

func (l *lowerer) usersSpelling(v value) string {
	name := l.constantString(v, "an attribute's name")
	if name == "" || strings.Contains(name, usersMark) || name[0] == '_' && !isSpecial(name) {
		return usersMark + name
	}
	return name
}

func plainSpelling(name string) string { return name[strings.LastIndex(name, usersMark)+1:] }

// classBody returns the frame of the user's class that the code being lowered is inside, or nil.
func (l *lowerer) classBody() *frame {
	f := l.frame
	for f.outer != nil {
		f = f.outer
	}
	if f.class == nil {
		return nil
	}
	return f
}

func (l *lowerer) usersClass(s *syntax.Class) value {
	if !l.setup || l.frame.names == nil || l.frame.class != nil {
		panic(l.errorHere(unsupported, "a class must be defined at the top level of a file"))
	}
	c := newClass(s.Name, l.baseClass(s.Bases))
	outer := l.frame
	l.frame = &frame{module: outer.module, names: map[string]value{}, class: c}
	for _, stmt := range s.Body {
		l.exec(stmt)
		l.noteDeclarations(c, stmt)
		for _, name := range definedNames(stmt) {
			if slices.Contains(refusedMethods, name) {
				panic(l.errorHere(unsupported, "a class cannot define %s", name))
			}
		}
	}
	for name, member := range l.frame.names {
		c.members[l.spelling(name)] = member
	}
	l.frame = outer
	l.moveTo(s)
	return l.finishClass(c)
}

func (l *lowerer) baseClass(bases []syntax.Arg) *class {
	if len(bases) == 0 {
		return l.builtin("object").(*class)
	}
	base, ok := l.eval(bases[0].Value).(*class)
	if !ok || len(bases) > 1 || bases[0].Name != "" || l.classMember(base, "_derived") == nil {
		panic(l.errorHere(unsupported, "a class can have one base: another of your classes, typing.NamedTuple or enum.Enum"))
	}
	return base
}

// newClass gives a class a name with a dot, so that typeName cannot take it for one of the prelude's.
func newClass(name string, base *class) *class {
	return &class{
		name: "model." + name, base: base, module: &module{},
		fields: slices.Clone(base.fields), members: map[string]value{},
	}
}

func (l *lowerer) finishClass(c *class) *class {
	l.call(l.classMember(c.base, "_derived"), positional(c))
	return c
}

// subclass returns a class that annotates some names, and has nothing else of its own.
func (l *lowerer) subclass(base *class, name value, annotated []value) value {
	c := newClass(l.constantString(name, "a class's name"), base)
	for _, field := range annotated {
		c.annotated = append(c.annotated, l.constantString(field, "a field's name"))
		c.fields = append(c.fields, l.usersSpelling(field))
	}
	return c
}

// noteDeclarations finds the fields that a statement of a class's body gives its instances.
func (l *lowerer) noteDeclarations(c *class, s syntax.Stmt) {
	addField := func(name string) {
		if name = l.spelling(name); !slices.Contains(c.fields, name) {
			c.fields = append(c.fields, name)
		}
	}
	switch s := s.(type) {
	case *syntax.Def:
		for _, x := range s.Function.Sets {
			if s.Function.OwnAttribute(x) {
				addField(x.Name)
			}
		}
	case *syntax.Declare:
		if name, ok := s.Target.(*syntax.Name); ok && !isClassVar(s.Annotation) {
			c.annotated = append(c.annotated, name.ID)
			addField(name.ID)
		}
	case *syntax.Assign:
		for _, name := range definedNames(s) {
			if c.assigned = append(c.assigned, name); l.reassigned[name] {
				addField(name)
			}
		}
	}
}

func isClassVar(annotation syntax.Expr) bool {
	switch x := annotation.(type) {
	case *syntax.Index:
		return isClassVar(x.X)
	case *syntax.Attribute:
		return x.Name == "ClassVar"
	case *syntax.Name:
		return x.ID == "ClassVar"
	}
	return false
}

// declared returns the names that the body of a user's class annotates, or else those that it assigns.
func (l *lowerer) declared(v value, annotated bool) value {
	c, ok := v.(*class)
	if !ok || !c.module.isUsers() || !l.setup {
		panic(l.errorHere(unsupported, "this needs one of your own classes, at the top level of a file"))
	}
	names := c.assigned
	if annotated {
		names = c.annotated
	}
	items := make([]value, len(names))
	for i, name := range names {
		items[i] = name
	}
	return tuple(items...)
}

// setMember removes the member if v is NotImplemented.
func (l *lowerer) setMember(c *class, name, v value) {
	if v == l.builtin("NotImplemented") {
		v = nil
	}
	c.members[l.usersSpelling(name)] = v
}

func (l *lowerer) newObject(c *class, args arguments) value {
	items := []value{l.newIdentity()}
	for i := range c.fields[1:] {
		box := l.allocate(int64(1), notNumber, l.here().then(i))
		l.store(box, int64(0), unset{})
		items = append(items, box)
	}
	l.call(l.classMember(c, "__init__"), args.after(&record{form: c, items: items}))
	items = slices.Clone(items)
	for i, name := range c.fields[1:] {
		if l.reassigned[plainSpelling(name)] {
			continue
		}
		// Without its box, a link to the same class would nest without end.
		v := l.load(items[i+1], int64(0))
		if !slices.ContainsFunc(alternativesOf(v).items, func(arm value) bool { return l.classOf(arm) == c }) {
			items[i+1] = v
		}
	}
	return &record{form: c, items: items}
}

// newIdentity counts up from 0 in a sample. Each statement of a module has negative numbers of its own.
func (l *lowerer) newIdentity() value {
	if l.setup {
		l.objects++
		return -l.objects
	}
	made := cell{l.allocator, objectsMade}
	l.set(made, l.op(ir.Add, made.get(), int64(1)))
	if l.precomputing {
		return l.op(ir.Add, made.get(), -int64(l.statement+1)<<40)
	}
	return made.get()
}

func isBox(v value) bool {
	_, inCells := v.(*buffer)
	return inCells || as[*layout](v) != nil
}

// fieldOr returns the value in a field, or the result of missing where it is unset.
func (l *lowerer) fieldOr(field value, missing func() value) value {
	if isBox(field) {
		field = l.load(field, int64(0))
	}
	u, ok := field.(*union)
	switch {
	case field == unset{}:
		return missing()
	case !ok:
		return field
	case slices.ContainsFunc(u.arms, isBox):
		return l.cases(u, func(arm value) value { return l.fieldOr(arm, missing) })
	}
	i := slices.Index(u.arms, value(unset{}))
	if i < 0 {
		return u
	}
	l.typesVary = true
	return l.choose(u.chosen[i], missing, func() value { return u.without(func(j int) bool { return j == i }) })
}

func (l *lowerer) setAttribute(object value, name string, v value) {
	l.cases(object, func(object value) value {
		if c, ok := object.(*class); ok && c.module.isUsers() {
			if !l.setup {
				panic(l.sharedState())
			}
			l.noteChange(0)
			c.members[name] = v
		} else if member := l.classMember(l.classOf(object), name); typeName(member) == "property" {
			l.special(member, "_set", object, v)
		} else if _, refused := l.special(object, "_set_attribute", plainSpelling(name)); !refused {
			l.setField(object, name, v)
		}
		return nil
	})
}

func (l *lowerer) setField(object value, name string, v value) {
	c := l.classOf(object)
	if object == (none{}) {
		panic(l.noAttribute(object, name))
	}
	if as[*class](object) == nil || !c.module.isUsers() {
		panic(l.errorHere(unsupported, "setting %s.%s is not supported", typeName(object), plainSpelling(name)))
	}
	i := slices.Index(c.fields, name)
	if i < 0 {
		panic(l.errorHere(unsupported, "no method of %s sets %s; give it a first value in __init__", c.name, plainSpelling(name)))
	}
	l.cases(object.(*record).items[i], func(box value) value {
		if !isBox(box) {
			panic(l.errorHere(unsupported, "%s.%s can be changed only by the file that defines the class, or one that imports it",
				c.name, plainSpelling(name)))
		}
		l.store(box, int64(0), v)
		return nil
	})
}

func (l *lowerer) super() value {
	body, method := l.classBody(), l.frame
	if body == nil || method.outer != body || len(method.values) == 0 || as[*class](method.values[0]) == nil {
		panic(l.errorHere(unsupported, "super() can be used only in a method of an instance"))
	}
	return &record{form: superForm{body.class}, items: []value{method.values[0]}}
}

// getAttribute is Python's getattr.
func (l *lowerer) getAttribute(args []value) value {
	name := l.usersSpelling(args[1])
	if len(args) == 2 {
		return l.attribute(args[0], name)
	}
	return l.attributeOr(l.ownObject(args[0]), name, func() value { return args[2] })
}

func (l *lowerer) hasAttribute(args []value) value {
	found := l.getAttribute(append(args, unset{}))
	return l.cases(found, func(v value) value { return v != unset{} })
}

// ownObject returns v if it is a user's own class or an instance of one. What others lack, CPython's may have.
func (l *lowerer) ownObject(v value) value {
	c, isClass := v.(*class)
	if !isClass {
		c = l.classOf(v)
	}
	if c == nil || !c.module.isUsers() {
		panic(l.errorHere(unsupported, "only your own classes can be asked which attributes they have, not a %s", typeName(v)))
	}
	return v
}
