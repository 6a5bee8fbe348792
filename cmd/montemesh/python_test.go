//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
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
