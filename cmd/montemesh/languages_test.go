//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// pythonWith returns an interpreter that has these packages, or skips the test.
func pythonWith(t *testing.T, packages ...string) string {
	t.Helper()
	const check = "import importlib.util, sys; sys.exit(not all(map(importlib.util.find_spec, sys.argv[1:])))"
	for _, name := range []string{"/usr/bin/python3", "python3"} {
		path, err := exec.LookPath(name)
		if err == nil && exec.Command(path, append([]string{"-c", check}, packages...)...).Run() == nil {
			return path
		}
	}
	t.Skip("no python3 has " + strings.Join(packages, ", "))
	return ""
}

// TestPythonPackage runs the tests in python/tests against this build of the program.
func TestPythonPackage(t *testing.T) {
	t.Parallel()
	python := pythonWith(t, "numpy", "scipy", "pandas", "ipykernel", "pip", "setuptools", "wheel")
	folder, err := filepath.Abs("../../python")
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(python, "-B", "-m", "unittest", "discover", "--start-directory", filepath.Join(folder, "tests"))
	cmd.Env = append(os.Environ(), "PYTHONPATH="+folder, "MONTEMESH_HOME="+t.TempDir())
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

// TestLanguages runs the sessions in testdata/languages, whose models need tools besides Go.
func TestLanguages(t *testing.T) {
	t.Parallel()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	for language, needed := range map[string]string{"python": "", "r": "/usr/bin/Rscript", "wasm": "/usr/lib/wasm32-wasi"} {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			params := scriptParams()
			env := []string{"ROOT=" + root}
			if language == "python" {
				env = append(env, "MONTEMESH_PYTHON="+pythonWith(t, "scipy"))
			} else if _, err := os.Stat(needed); err != nil {
				t.Skip(err)
			}
			setup := params.Setup
			params.Dir, params.Files = "", []string{"testdata/languages/" + language + ".txtar"}
			params.Setup = func(e *testscript.Env) error {
				e.Vars = append(e.Vars, env...)
				return setup(e)
			}
			testscript.Run(t, params)
		})
	}
}
