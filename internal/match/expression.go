// Package match decides which nodes suit a job and which jobs suit a node, by expressions such as
//
//	cores >= 8 && os == "linux" && "gpu" in tags
//
// The syntax is that of github.com/expr-lang/expr without loops, ranges or variables, so that a
// stranger's expression takes time and memory in proportion to its length. Goroutines may share all
// that is here.
package match

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"
)

// MaxBytes is the length of the longest expression.
const MaxBytes = 2048

// maxSize bounds an expression as it is written out. The parser repeats the b of a < b < c, and a
// pattern repeats the x of x{9}, so a short text can stand for a huge one.
const maxSize = 4 * MaxBytes

var functions = []string{"abs", "float", "int", "len", "lower", "max", "min"}

// Facts is what an expression is about.
type Facts interface{ Node | Job }

// A Condition is an expression that facts meet or fail. The zero Condition is always met.
type Condition[F Facts] struct{ clauses []clause }

// A clause is one of the terms that && joins.
type clause struct {
	text    string
	names   []string
	program *vm.Program
}

// ParseCondition compiles a condition. An empty text is always met.
func ParseCondition[F Facts](text string) (Condition[F], error) {
	var c Condition[F]
	tree, err := parse[F](text)
	for _, term := range split(tree) {
		one := clause{text: term.String(), names: inspect(term).names}
		if one.program, err = compile[F](one.text, expr.AsBool()); err != nil {
			break
		}
		c.clauses = append(c.clauses, one)
	}
	return c, err
}

// Check says which part of the condition the facts fail, and what they are.
func (c Condition[F]) Check(facts F) error {
	for _, one := range c.clauses {
		if met, _ := expr.Run(one.program, facts); met == true { // what cannot be worked out is not met
			continue
		}
		var values []string
		for field, value := range reflect.ValueOf(facts).Fields() {
			if name := field.Tag.Get("expr"); slices.Contains(one.names, name) {
				values = append(values, fmt.Sprintf("%s is %s", name, show(value.Interface())))
			}
		}
		return &Unmet{Clause: one.text, Facts: strings.Join(values, " and ")}
	}
	return nil
}

// Unmet is the part of a condition that failed.
type Unmet struct {
	Clause string
	Facts  string
}

func (u *Unmet) Error() string {
	if u.Facts == "" {
		return u.Clause + " fails"
	}
	return u.Clause + " fails: " + u.Facts
}

func show(value any) string {
	switch value := value.(type) {
	case string:
		return fmt.Sprintf("%q", value)
	case map[string]string:
		return "[" + strings.Join(FormatTags(value), ", ") + "]"
	}
	return fmt.Sprint(value)
}

// A Rank is an expression that scores nodes. The zero Rank gives them all 0.
type Rank struct{ program *vm.Program }

// ParseRank compiles a rank, which is a number, or a condition that counts as 1 where it is met.
func ParseRank(text string) (rank Rank, err error) {
	if tree, err := parse[Node](text); tree == nil {
		return rank, err
	}
	if _, err := compile[Node](text, expr.AsBool()); err != nil {
		if _, err := compile[Node](text, expr.AsFloat64()); err != nil {
			return rank, err
		}
	}
	// Which of the two it is may depend on the node.
	rank.program, err = compile[Node](text, expr.AsAny())
	return rank, err
}

// Of returns a node's score, which is the lowest of all if it cannot be worked out.
func (r Rank) Of(node Node) float64 {
	if r.program == nil {
		return 0
	}
	switch score, _ := expr.Run(r.program, node); score := score.(type) {
	case int:
		return float64(score)
	case float64:
		if !math.IsNaN(score) {
			return score
		}
	case bool:
		if score {
			return 1
		}
		return 0
	}
	return math.Inf(-1)
}

// parse returns the tree of an expression that keeps to the subset, or nil if the text is empty.
func parse[F Facts](text string) (ast.Node, error) {
	if len(text) > MaxBytes {
		return nil, fmt.Errorf("the expression has %d bytes, and the limit is %d", len(text), MaxBytes)
	}
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	tree, err := parser.Parse(text)
	if err != nil {
		return nil, oneLine(err)
	}
	found := inspect(tree.Node)
	if found.size > maxSize {
		return nil, errors.New("the expression is too large when its chained comparisons and repeated patterns are written out")
	}
	if found.refused != nil {
		return nil, fmt.Errorf("%s is not allowed: use comparisons, arithmetic, patterns in quotes and the functions %s", found.refused, strings.Join(functions, ", "))
	}
	var known []string
	for field := range reflect.TypeFor[F]().Fields() {
		known = append(known, field.Tag.Get("expr"))
	}
	for _, name := range found.names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s is none of %s; if it is text, put it in quotes", name, strings.Join(known, ", "))
		}
	}
	return tree.Node, nil
}

func compile[F Facts](text string, result expr.Option) (*vm.Program, error) {
	program, err := expr.Compile(text, expr.Env(*new(F)), result)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text, oneLine(err))
	}
	return program, nil
}

func oneLine(err error) error {
	if at, ok := errors.AsType[*file.Error](err); ok {
		return fmt.Errorf("%s, at column %d", at.Message, at.Column+1)
	}
	return err
}

func split(tree ast.Node) []ast.Node {
	if both, ok := tree.(*ast.BinaryNode); ok && (both.Operator == "&&" || both.Operator == "and") {
		return append(split(both.Left), split(both.Right)...)
	}
	if tree == nil {
		return nil
	}
	return []ast.Node{tree}
}

// An inspection is the names in an expression, its size, and a part of it that is outside the subset.
type inspection struct {
	names   []string
	size    int
	refused ast.Node
}

func inspect(tree ast.Node) (found inspection) {
	ast.Walk(&tree, &found)
	return found
}

// Visit implements ast.Visitor.
func (i *inspection) Visit(node *ast.Node) {
	allowed := false
	switch n := (*node).(type) {
	case *ast.IdentifierNode:
		i.names, allowed = append(i.names, n.Value), true
	case *ast.BinaryNode:
		allowed = n.Operator != ".." && n.Operator != "matches"
		if text, quoted := n.Right.(*ast.StringNode); quoted && n.Operator == "matches" {
			allowed = true
			if pattern, err := syntax.Parse(text.Value, syntax.Perl); err == nil { // compiling names the fault
				i.size += sizeOf(pattern)
			}
		}
	case *ast.StringNode:
		i.size, allowed = i.size+len(n.Value), true
	case *ast.BuiltinNode:
		allowed = slices.Contains(functions, n.Name)
	case *ast.IntegerNode, *ast.FloatNode, *ast.BoolNode, *ast.ArrayNode,
		*ast.UnaryNode, *ast.MemberNode, *ast.ConditionalNode:
		allowed = true
	}
	if !allowed {
		i.refused = *node
	}
	if i.size++; i.size > maxSize {
		*node = &ast.NilNode{} // a walk cannot be stopped, but this leaves it nothing to go through again
	}
}

func sizeOf(pattern *syntax.Regexp) int {
	size := 1
	if pattern.Op == syntax.OpLiteral {
		size = len(pattern.Rune)
	}
	for _, part := range pattern.Sub {
		size += sizeOf(part)
	}
	return size * max(pattern.Min, pattern.Max, 1)
}
