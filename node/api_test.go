package node

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

// A caller in another module cannot import internal packages, so each of their types that the API
// hands out or takes in needs an alias here.
func TestEveryTypeOfTheAPIHasAName(t *testing.T) {
	named := map[string]bool{}
	for _, path := range must(filepath.Glob("*.go"))(t) {
		ast.Inspect(must(parser.ParseFile(token.NewFileSet(), path, nil, 0))(t), func(n ast.Node) bool {
			if spec, ok := n.(*ast.TypeSpec); ok && spec.Assign.IsValid() && spec.Name.IsExported() {
				if target, ok := spec.Type.(*ast.SelectorExpr); ok {
					named[target.X.(*ast.Ident).Name+"."+target.Sel.Name] = true
				}
			}
			return true
		})
	}
	// These are aliases of aliases.
	named["python.Error"], named["job.Statistics"] = named["sim.SourceError"], named["estimate.Statistics"]

	seen := map[reflect.Type]bool{}
	var visit func(typ reflect.Type, from string)
	visit = func(typ reflect.Type, from string) {
		if seen[typ] || typ.PkgPath() != "" && !strings.Contains(typ.PkgPath(), "montemesh") {
			return
		}
		if seen[typ] = true; strings.Contains(typ.PkgPath(), "/internal/") && !named[typ.String()] {
			t.Errorf("%s, of %s, has no alias", typ, from)
		}
		switch typ.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map, reflect.Chan:
			visit(typ.Elem(), from)
		case reflect.Struct:
			for field := range typ.Fields() {
				if field.IsExported() {
					visit(field.Type, typ.String())
				}
			}
		case reflect.Func:
			for part := range typ.Ins() {
				visit(part, from)
			}
			for part := range typ.Outs() {
				visit(part, from)
			}
		}
		if typ.Kind() == reflect.Interface || typ == reflect.TypeFor[*Node]() || typ == reflect.TypeFor[*Home]() {
			for method := range typ.Methods() {
				visit(method.Type, method.Name)
			}
		}
	}
	for _, root := range []any{Open, OpenHome, Load, ReadData, Command{}, Attachments{}, SampleError{}, SourceError{}, JobError{}, Progress{}} {
		visit(reflect.TypeOf(root), "the package")
	}
}

func TestGoValuesAreParameters(t *testing.T) {
	type label string
	given := map[string]any{"n": 3, "x": float32(0.5), "m": [][]uint8{{1}, {2}}, "s": label("put"), "any": []any{true, 1}}
	want := map[string]any{"n": int64(3), "x": 0.5, "m": []any{[]any{int64(1)}, []any{int64(2)}}, "s": "put", "any": []any{true, int64(1)}}
	if got := must(plainParams(given))(t); !reflect.DeepEqual(got, want) {
		t.Errorf("got %#v", got)
	}
	for _, bad := range []any{nil, uint64(1 << 63), []any{struct{}{}}} {
		if _, err := Cross(Series{}, Over("x", bad)); err == nil || !strings.Contains(err.Error(), "the parameter x cannot be") {
			t.Errorf("%v gives %v", bad, err)
		}
	}
}
