package syntax

import (
	_ "embed"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

//go:embed testdata/everything.txt
var everything string

func mustParse(t *testing.T, source string) *File {
	t.Helper()
	file, err := Parse(source)
	if err != nil {
		t.Fatalf("%.60q: %v", source, err)
	}
	return file
}

// However an editor saves a file, the tree is the same.
func TestSavedForms(t *testing.T) {
	want := mustParse(t, everything)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(everything)
	if err != nil {
		t.Fatal(err)
	}
	for name, source := range map[string]string{
		"BOM":             "\ufeff" + everything,
		"CRLF":            strings.ReplaceAll(everything, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(everything, "\n", "\r"),
		"UTF-16":          utf16,
		"no last newline": strings.TrimSpace(everything),
		"Latin-1 comment": everything + "# caf\xe9\n  \n\f",
	} {
		if !reflect.DeepEqual(mustParse(t, source), want) {
			t.Errorf("%s changes the tree", name)
		}
	}
}

func bracket(x Expr) string {
	switch x := x.(type) {
	case *Name:
		return x.ID
	case *Literal:
		return fmt.Sprintf("%T:%v", x.Value, x.Value)
	case *Unary:
		return fmt.Sprintf("(%s %s)", x.Op, bracket(x.X))
	case *Binary:
		return fmt.Sprintf("(%s %s %s)", bracket(x.X), x.Op, bracket(x.Y))
	case *Conditional:
		return fmt.Sprintf("(%s ? %s : %s)", bracket(x.Cond), bracket(x.Then), bracket(x.Else))
	case *Compare:
		text := bracket(x.Operands[0])
		for i, op := range x.Ops {
			text += " " + op + " " + bracket(x.Operands[i+1])
		}
		return "(" + text + ")"
	}
	return fmt.Sprintf("%T", x)
}

func TestExpressions(t *testing.T) {
	for source, want := range map[string]string{
		"a - b - c * d":                     "((a - b) - (c * d))",
		"-a ** -b ** c * d":                 "((- (a ** (- (b ** c)))) * d)",
		"a | b ^ c & d << e + f":            "(a | (b ^ (c & (d << (e + f)))))",
		"not a < b is not c and d or e":     "(((not (a < b is not c)) and d) or e)",
		"a if b else c if d else e":         "(b ? a : (d ? c : e))",
		"1_0 + 0x1E + 1E1 + 1e999":          "(((int64:10 + int64:30) + float64:10) + float64:+Inf)",
		"9223372036854775808":               "*big.Int:9223372036854775808",
		`'\x41\101\u00e9\\\d'`:              `string:AAé\\d`,
		`r'\'\n'`:                           `string:\'\n`,
		"\u00b5":                            "\u03bc",
		"# coding: latin-1\n'\xe9'":         "string:é",
		"#!/bin/x\n# coding=cp1252\n'\x80'": "string:€",
	} {
		if got := bracket(mustParse(t, source).Body[0]); got != want {
			t.Errorf("%s parses as %s, want %s", source, got, want)
		}
	}
}

func TestScope(t *testing.T) {
	file := mustParse(t, `
def f(a, *b):
    global g
    import m.n
    for c, *d in [(e := i) for i in a]:
        g = h = lambda j: (yield)
`)
	got := file.Body[0].(*Def).Function.Scope
	want := Scope{
		Locals: map[string]int{"a": 0, "b": 1, "m": 2, "c": 3, "d": 4, "e": 5, "h": 6},
		Outer:  map[string]bool{"g": true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"x = (1,\n2":                   "1:5: '(' was never closed",
		"x = (1]":                      "1:7: ']' does not match the '(' on line 1",
		"x = 1)":                       "1:6: unmatched ')'",
		"σ = 'a\n'":                    "1:5: the string was never closed",
		"x = 2 − 1":                    "1:7: invalid character '−' (U+2212)",
		"caf\xe9 = 1":                  "1:4: byte 0xE9 is not UTF-8",
		"# coding: nope\n'\xe9'":       "1:1: cannot read the encoding nope",
		"\na\x00":                      "2:1: the file has null bytes",
		"x = 007":                      "1:5: an integer cannot start with 0",
		"x = 1__0":                     "1:5: invalid number 1__0",
		"x = 1_.0":                     "1:5: invalid number 1_.0",
		"x = 2y":                       "1:6: expected the end of the line, found 'y'",
		`x = "C:\Users"`:               `1:8: invalid \U escape`,
		"x = f'a}'":                    "1:8: a single '}'",
		"x = 1 \\ \n":                  "1:7: a backslash must be",
		" x = 1":                       "1:2: unexpected indentation",
		"if x:\ny":                     "2:1: expected an indented block",
		"if x:\n    y\n  z":            "3:3: this line's indentation matches no outer block",
		"if x:\n        y\n\tz":        "3:2: inconsistent use of tabs",
		"if x = 1: y":                  "1:6: expected ':', found '='; to compare",
		"def f()\n  pass":              "1:8: expected ':', found the end of the line",
		"def f(a, a): pass":            "1:10: the parameter a is repeated",
		"def f(a=1, b): pass":          "1:12: a parameter without a default",
		"f(a=1, a=2)":                  "1:8: the argument a is repeated",
		"f(a=1, 2)":                    "1:8: a positional argument cannot follow",
		"f(1 2)":                       "1:5: expected ',' or ')', found '2'",
		"f() = 1":                      "1:1: cannot assign",
		"a, b += 1":                    "1:1: this kind of assignment",
		"return 1":                     "1:1: 'return' outside a function",
		"while x:\n def f(): break":    "2:11: 'break' outside a loop",
		"print 'a'":                    "1:1: print needs brackets",
		"x = 1 + not 2":                "1:9: expected an expression, found 'not'",
		strings.Repeat("#", MaxSize+1): "the limit is",
	} {
		if _, err := Parse(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", source, err, want)
		}
	}
}

// No way of nesting gives a tree so deep that walking it could exhaust the stack.
func TestDepthLimit(t *testing.T) {
	for _, unit := range []string{"(", "-", "not ", "a+", "a**", "a.", "a().", "lambda:", "a if b else ", "f'{"} {
		_, err := Parse(strings.Repeat(unit, 5*MaxDepth) + "a")
		if err == nil || !strings.Contains(err.Error(), "nested more than") {
			t.Errorf("%s repeated: got %v", unit, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(everything)
	for line := range strings.Lines(everything) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, source string) {
		_, err := Parse(source)
		if e, ok := errors.AsType[*Error](err); err != nil && (!ok || e.Line < 1) {
			t.Errorf("%v has no position", err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	b.SetBytes(int64(len(everything)))
	for b.Loop() {
		if _, err := Parse(everything); err != nil {
			b.Fatal(err)
		}
	}
}
