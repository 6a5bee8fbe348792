//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/shlex"
	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/input"
)

const repository = "../.."

var (
	shownCommand = regexp.MustCompile(`(?m)^ *(\w*\$ )?(?:\w+=\S+ )*(?:montemesh|go run \./cmd/montemesh) (.*)$`)
	codeBlock    = regexp.MustCompile("(?ms)^```\\w*\n.*?^```$|^    [^\n]*$")
	estimateRow  = regexp.MustCompile(`(?m)^(value .*|digest +[0-9a-f]+)`)
)

// A shown is a command in the manual, with the prompt before it and the output below it.
type shown struct {
	prompt, output string
	args           []string
}

func readPage(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func commandsOnPage(t *testing.T, page string) (all []shown) {
	for _, block := range codeBlock.FindAllString(strings.ReplaceAll(page, "\\\n", " "), -1) {
		all = append(all, commandsIn(t, block)...)
	}
	return all
}

func commandsIn(t *testing.T, text string) (all []shown) {
	below := shownCommand.Split(text, -1)[1:]
	for i, match := range shownCommand.FindAllStringSubmatch(text, -1) {
		args, err := shlex.Split(match[2])
		if err != nil {
			t.Fatalf("%s: %v", match[0], err)
		}
		if end := slices.IndexFunc(args, func(word string) bool { return slices.Contains([]string{"|", "<", ">", "&", "&&"}, word) }); end >= 0 {
			args = args[:end]
		}
		all = append(all, shown{match[1], below[i], args})
	}
	return all
}

func eachCommand(commands []*cli.Command, visit func(*cli.Command)) {
	for _, cmd := range commands {
		visit(cmd)
		eachCommand(cmd.Subcommands, visit)
	}
}

// parse takes a command line as far as its action.
func parse(args []string) error {
	app := newApp(newConsole(io.Discard, io.Discard))
	eachCommand(app.Commands, func(cmd *cli.Command) { cmd.Action = func(*cli.Context) error { return nil } })
	line, err := readCommandLine(app, args)
	if err != nil {
		return err
	}
	return app.Run(line.args)
}

// Every command in the manual and the help is well formed, and one that runs a built-in model starts its job.
func TestShownCommandsAreAccepted(t *testing.T) {
	all := commandsIn(t, appExamples)
	eachCommand(commands(), func(cmd *cli.Command) { all = append(all, commandsIn(t, cmd.Description)...) })
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md"} {
		paths, _ := filepath.Glob(filepath.Join(repository, pattern)) // the patterns are well formed
		for _, path := range paths {
			all = append(all, commandsOnPage(t, readPage(t, path))...)
		}
	}
	if len(all) < 80 {
		t.Fatalf("only %d commands were found", len(all))
	}
	t.Chdir(t.TempDir())
	for _, c := range all {
		if err := parse(c.args); err != nil {
			t.Errorf("%q: %v", c.args, err)
		} else if len(c.args) > 1 && c.args[0] == "run" && !slices.Contains(c.args, "--data") && !slices.Contains(c.args, "--detach") {
			if _, err := input.Builtin(c.args[1]); err == nil {
				p := start(t, t.TempDir(), append(c.args, "--threads", "1")...)
				next[any](p, "job")
				p.kill()
			}
		}
	}
}

// typeIn runs a command to its end, and wants the estimate and the digest that the manual shows.
func typeIn(t *testing.T, home, folder string, c shown) (stdout string) {
	t.Helper()
	cmd := exec.Command("montemesh", c.args...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "MONTEMESH_MDNS=off", "MONTEMESH_HOME="+home)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s", c.args, err, &stderr)
	}
	for _, row := range estimateRow.FindAllString(c.output, -1) {
		if !strings.Contains(string(out), row) {
			t.Errorf("%q prints\n%sand the manual shows\n%s", c.args, out, row)
		}
	}
	return string(out)
}

func TestTheReadmePrintsWhatItShows(t *testing.T) {
	t.Parallel()
	transcript := slices.DeleteFunc(commandsOnPage(t, readPage(t, repository+"/README.md")), func(c shown) bool { return !estimateRow.MatchString(c.output) })
	if len(transcript) == 0 {
		t.Fatal("the README shows no result")
	}
	for _, c := range transcript {
		typeIn(t, t.TempDir(), repository, c)
	}
}

func TestTheTutorialCanBeFollowed(t *testing.T) {
	t.Parallel()
	page, folder := readPage(t, repository+"/docs/tutorial.md"), t.TempDir()
	model := regexp.MustCompile("(?s)```python\n(.*?)```").FindStringSubmatch(page)[1]
	if err := os.WriteFile(filepath.Join(folder, "pi.py"), []byte(model), 0o600); err != nil {
		t.Fatal(err)
	}
	homes := map[string]string{"desktop$ ": t.TempDir(), "laptop$ ": t.TempDir()}
	var invite, last string
	for _, c := range commandsOnPage(t, page) {
		switch home := homes[c.prompt]; strings.Join(c.args[:min(len(c.args), 2)], " ") {
		case "swarm init":
			invite = next[ready](start(t, home, append(c.args, "--listen", "127.0.0.1:0")...), "invite").Invite
		case "swarm join":
			finish[any](start(t, home, "swarm", "join", invite, "--listen", "127.0.0.1:0"), "joined")
		case "node":
			next[ready](start(t, home, append(c.args, "--pause-when-busy=false", "--pause-on-battery=false")...), "ready")
		default:
			last = typeIn(t, home, folder, c)
		}
	}
	if !strings.Contains(last, "bafy") {
		t.Errorf("the tutorial ends with %q, and not with a detached job", last)
	}
}
