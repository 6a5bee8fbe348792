// Package syntax parses Python 3.12.
//
// It accepts the whole grammar, so that valid Python is never called a syntax error. Constructs
// that no model may use are checked and then kept as [Unsupported] nodes, which matter only if
// they are reached. A tree is immutable, and goroutines may share it.
package syntax

import "fmt"

// Limits of a source file.
const (
	MaxSize  = 4 << 20 // bytes
	MaxDepth = 1000    // nested blocks, brackets and operators
)

// A Pos is a place in a file. Both fields count from 1, and columns count characters.
type Pos struct{ Line, Column int32 }

// Position makes every type that embeds a Pos a Node.
func (p Pos) Position() Pos { return p }

// An Error is a reason why a text is not Python.
type Error struct {
	Pos
	Message string
}

func (e *Error) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// A Node is part of a tree.
type Node interface{ Position() Pos }

// An Expr is an expression.
type Expr = Node

// A Stmt is a statement. An expression on a line of its own stands for itself.
type Stmt = Node

// Unsupported is a valid expression or statement that the tree does not describe.
type Unsupported struct {
	Pos
	What string // a plural noun, such as "coroutines"
}

// Expressions.
type (
	// Name is a variable.
	Name struct {
		Pos
		ID string
	}
	// Literal is nil, or a bool, int64, *big.Int, float64, complex128 or string.
	Literal struct {
		Pos
		Value any
	}
	// FString is the concatenation of string Literals and Fields.
	FString struct {
		Pos
		Parts []Expr
	}
	// Field is {X!Conversion:Spec} in an FString.
	Field struct {
		Pos
		X          Expr
		Conversion string
		Spec       []Expr
	}
	// Unary is -X, +X, ~X or not X.
	Unary struct {
		Pos
		Op string
		X  Expr
	}
	// Binary is X Op Y, where Op may also be "and" or "or".
	Binary struct {
		Pos
		Op   string
		X, Y Expr
	}
	// Compare is Operands[0] Ops[0] Operands[1] and so on.
	Compare struct {
		Pos
		Ops      []string
		Operands []Expr
	}
	// Conditional is Then if Cond else Else.
	Conditional struct {
		Pos
		Cond, Then, Else Expr
	}
	// Call is Func(Args).
	Call struct {
		Pos
		Func Expr
		Args []Arg
	}
	// Attribute is X.Name.
	Attribute struct {
		Pos
		X    Expr
		Name string
	}
	// Index is X[Key].
	Index struct {
		Pos
		X, Key Expr
	}
	// Slice is Start:Stop:Step, any of which may be nil.
	Slice struct {
		Pos
		Start, Stop, Step Expr
	}
	// Tuple is (Items).
	Tuple struct {
		Pos
		Items []Expr
	}
	// List is [Items].
	List struct {
		Pos
		Items []Expr
	}
	// Set is {Items}.
	Set struct {
		Pos
		Items []Expr
	}
	// Dict is {Keys: Values}. The key of **value is nil.
	Dict struct {
		Pos
		Keys, Values []Expr
	}
	// Starred is *X.
	Starred struct {
		Pos
		X Expr
	}
	// Walrus is Target := Value.
	Walrus struct {
		Pos
		Target *Name
		Value  Expr
	}
	// Yield is yield Value, where Value may be nil.
	Yield struct {
		Pos
		Value Expr
	}
	// YieldFrom is yield from Iterable.
	YieldFrom struct {
		Pos
		Iterable Expr
	}
	// Comprehension is a generator expression, or a list, set or dict built from one. As in CPython,
	// it is a call of a hidden function whose one argument is the outermost iterable.
	Comprehension struct {
		Pos
		Into      string    // "list", "set", "dict", or "" for a generator expression
		Generator *Function // yields the items, or pairs of key and value
		Iterable  Expr
	}
	// Function is a lambda or the function that a Def makes.
	Function struct {
		Pos
		Name   string
		Params []Param
		Body   []Stmt
		Scope
	}
)

// An Arg is an argument of a call. Name is empty if it is positional, and "**" for **Value.
type Arg struct {
	Name  string
	Value Expr
}

// A Param is a parameter of a function.
type Param struct {
	Pos
	Name    string
	Kind    ParamKind
	Default Expr
}

// A ParamKind says how a parameter receives arguments.
type ParamKind uint8

// The kinds of parameter.
const (
	Ordinary ParamKind = iota
	PositionalOnly
	KeywordOnly
	ExtraPositional // *args
	ExtraKeywords   // **kwargs
)

// A Scope lists the names that a function, class or module binds.
type Scope struct {
	Locals map[string]int  // numbered from 0, parameters first
	Outer  map[string]bool // true if declared global, false if declared nonlocal
	Yields bool
	Sets   []*Attribute // the attributes that it assigns to
}

// Statements.
type (
	// Assign is Targets[0] = Targets[1] = Value.
	Assign struct {
		Pos
		Targets []Expr
		Value   Expr
	}
	// Declare is an annotated Target, whose Value may be nil.
	Declare struct {
		Pos
		Target, Annotation, Value Expr
	}
	// Update is Target Op= Value.
	Update struct {
		Pos
		Op            string
		Target, Value Expr
	}
	// If holds an elif as the only statement of Else.
	If struct {
		Pos
		Cond       Expr
		Then, Else []Stmt
	}
	// While is a while loop.
	While struct {
		Pos
		Cond       Expr
		Body, Else []Stmt
	}
	// For is a for loop.
	For struct {
		Pos
		Target, Iterable Expr
		Body, Else       []Stmt
	}
	// With is a with statement of one item. Target may be nil.
	With struct {
		Pos
		Context, Target Expr
		Body            []Stmt
	}
	// Delete is del Target.
	Delete struct {
		Pos
		Target Expr
	}
	// Break leaves a loop.
	Break struct{ Pos }
	// Continue starts a loop's next iteration.
	Continue struct{ Pos }
	// Pass also stands for global, nonlocal and type statements, which do nothing when run.
	Pass struct{ Pos }
	// Return is return Value, where Value may be nil.
	Return struct {
		Pos
		Value Expr
	}
	// Raise is raise Exception.
	Raise struct {
		Pos
		Exception Expr
	}
	// Assert is assert Cond, Message, where Message may be nil.
	Assert struct {
		Pos
		Cond, Message Expr
	}
	// Import binds As to Module, or to Name in Module. Name may be "*".
	Import struct {
		Pos
		Module, Name, As string
		Top              bool // import a.b, which binds a
	}
	// Def is a def statement.
	Def struct {
		Pos
		Decorators []Expr
		Function   *Function
	}
	// Class is a class statement.
	Class struct {
		Pos
		Decorators []Expr
		Name       string
		Bases      []Arg
		Body       []Stmt
		Scope
	}
)

// A File is a module.
type File struct {
	Body []Stmt
	Scope
	// Reassigned has the attributes that it assigns to, other than where an object initialises itself.
	Reassigned map[string]bool
}

// OwnAttribute reports whether x is an attribute of f's first parameter.
func (f *Function) OwnAttribute(x *Attribute) bool {
	object, ok := x.X.(*Name)
	return ok && len(f.Params) > 0 && object.ID == f.Params[0].Name
}
