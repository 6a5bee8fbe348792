package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts the real program on PATH, for scripts and for the tests that start processes.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"montemesh": main})
}

// TestScripts runs the sessions in testdata/script, each in a home of its own.
func TestScripts(t *testing.T) { testscript.Run(t, scriptParams()) }

func scriptParams() testscript.Params {
	return testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("MONTEMESH_HOME", filepath.Join(env.WorkDir, "home"))
			env.Setenv("MONTEMESH_MDNS", "off")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"distinct": wantDistinct, "keep": keepField},
	}
}

// keepField is the script command "keep FIELD VARIABLE". It takes FIELD from the last JSON line of stdout.
func keepField(ts *testscript.TestScript, _ bool, args []string) {
	lines := strings.Split(strings.TrimSpace(ts.ReadFile("stdout")), "\n")
	var last map[string]json.RawMessage
	ts.Check(json.Unmarshal([]byte(lines[len(lines)-1]), &last))
	if last[args[0]] == nil {
		ts.Fatalf("the last line has no %q", args[0])
	}
	ts.Setenv(args[1], strings.Trim(string(last[args[0]]), `"`))
}

// wantDistinct is the script command "distinct FILE N". It wants N different cells below a CSV file's header.
func wantDistinct(ts *testscript.TestScript, _ bool, args []string) {
	_, body, _ := strings.Cut(ts.ReadFile(args[0]), "\n")
	cells := strings.Fields(strings.ReplaceAll(body, ",", " "))
	slices.Sort(cells)
	if got := strconv.Itoa(len(slices.Compact(cells))); got != args[1] {
		ts.Fatalf("%s has %s different cells", args[0], got)
	}
}

// patience bounds a wait for something that a correct program does at once.
const patience = 2 * time.Minute

// A program is a running montemesh with --json. It is killed when its test ends.
type program struct {
	t      *testing.T
	cmd    *exec.Cmd
	lines  chan []byte
	stderr bytes.Buffer // complete after wait
	wait   func() (status int)
}

func start(t *testing.T, home string, args ...string) *program {
	t.Helper()
	return startWith(t, []string{"MONTEMESH_HOME=" + home}, args...)
}

func startWith(t *testing.T, env []string, args ...string) *program {
	t.Helper()
	return startCommand(t, env, append([]string{"montemesh"}, args...))
}

func startCommand(t *testing.T, env, command []string) *program {
	t.Helper()
	p := &program{t: t, cmd: exec.Command(command[0], slices.Concat(command[1:], []string{"--json"})...), lines: make(chan []byte, 1<<12)}
	p.cmd.Env = slices.Concat(os.Environ(), []string{"MONTEMESH_MDNS=off", "TMPDIR=" + t.TempDir()}, env)
	p.cmd.Stderr = &p.stderr
	stdout, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		defer close(p.lines)
		for reader := bufio.NewReader(stdout); ; {
			line, err := reader.ReadBytes('\n')
			if err != nil {
				return
			}
			p.lines <- line
		}
	}()
	p.wait = sync.OnceValue(func() int {
		<-drained
		_ = p.cmd.Wait() // the status says it all
		return p.cmd.ProcessState.ExitCode()
	})
	t.Cleanup(p.kill)
	return p
}

func (p *program) kill() {
	_ = p.cmd.Process.Kill() // it may have ended by itself
	p.wait()
}

// next skips to the program's next line of that type, and decodes it.
func next[T any](p *program, kind string) (fields T) {
	p.t.Helper()
	defer time.AfterFunc(patience, p.kill).Stop()
	for line := range p.lines {
		var head struct{ Type string }
		if err := json.Unmarshal(line, &head); err != nil {
			p.t.Fatalf("%v printed %q: %v", p.cmd.Args, line, err)
		}
		if head.Type == kind {
			if err := json.Unmarshal(line, &fields); err != nil {
				p.t.Fatalf("%v printed %q: %v", p.cmd.Args, line, err)
			}
			return fields
		}
	}
	p.t.Fatalf("%v ended with status %d and no %q line:\n%s", p.cmd.Args, p.wait(), kind, &p.stderr)
	return fields
}

// finish is next for the last line of a program that must succeed.
func finish[T any](p *program, kind string) T {
	p.t.Helper()
	fields := next[T](p, kind)
	if status := p.wait(); status != 0 {
		p.t.Fatalf("%v ended with status %d:\n%s", p.cmd.Args, status, &p.stderr)
	}
	return fields
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain until " + what)
		}
	}
}
