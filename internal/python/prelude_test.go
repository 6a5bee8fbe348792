package python

import (
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The prelude is read lazily, so a misspelt import would otherwise wait for a user to find it.
func TestEveryNameOfThePreludeIsDefined(t *testing.T) {
	paths, _ := fs.Glob(preludeFiles, "prelude/*.py")
	l := newLowerer(Source{})
	for _, path := range paths {
		m := l.prelude(strings.TrimSuffix(strings.TrimPrefix(path, "prelude/"), ".py"))
		for name := range m.definitions() {
			if e := l.try(func() {
				if c, ok := l.global(m, name).(*class); ok {
					for member := range c.definitions {
						l.classMember(c, member)
					}
				}
			}); e != nil {
				t.Errorf("%s: %s: %s", path, name, e.Message)
			}
		}
	}
}

func matches(t *testing.T, path, pattern string) (found []string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	slices.Sort(found)
	return found
}

func TestTheStubDeclaresEachIntrinsic(t *testing.T) {
	declared, want := matches(t, "prelude/intrinsics.pyi", `(?m)^def (\w+)`), slices.Sorted(maps.Keys(intrinsics()))
	if !slices.Equal(declared, want) {
		t.Errorf("the stub declares\n%v\nand the compiler has\n%v", declared, want)
	}
}

func TestTheReferenceListsEachName(t *testing.T) {
	listed := matches(t, "../../docs/language.md", "`(\\w+)`")
	l := newLowerer(Source{})
	for _, file := range []string{"builtins", "numpy", "numpy_linalg"} {
		for _, name := range l.prelude(file).names() {
			if !slices.Contains(listed, name) {
				t.Errorf("%s.%s is not listed", file, name)
			}
		}
	}
}
