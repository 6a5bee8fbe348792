// Package native runs models that are programs: long-lived workers, and commands that are started
// once for each sample. Each runs in a sandbox.
package native

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/internal/sim"
)

// The names of a program's Code. An executable is under its platform, like linux/amd64.
const (
	// AnyPlatform is that of a script.
	AnyPlatform = "any"
	// Platform is this machine's.
	Platform = runtime.GOOS + "/" + runtime.GOARCH
)

// Workers is the kind of a long-lived program that speaks the worker protocol.
type Workers struct{}

// Check implements [sim.Kind].
func (Workers) Check(site sim.Site, series job.Series) error { return canRun(site, series) }

// Open implements [sim.Kind].
func (Workers) Open(ctx context.Context, site sim.Site, series job.Series) (sim.Sampler, error) {
	box, path, err := install(ctx, site, series.Model)
	if err != nil {
		return nil, err
	}
	return startWorker(ctx, box, series, Launch{Args: append([]string{path}, series.Model.Program.Command[1:]...)})
}

func canRun(site sim.Site, series job.Series) error {
	model := series.Model
	switch err := sandbox.Check(site); {
	case err != nil:
		return err
	case len(model.Program.Command) == 0:
		return fmt.Errorf("%s has no command", model.File)
	case len(model.Program.Code) == 0:
		if _, err := installed(model.Program.Command[0]); err != nil {
			return fmt.Errorf("%w; to send a file as the program, give its path, like ./%s", err, model.File)
		}
		return nil
	case executableOf(model) != nil, len(model.Program.Sources) > 0 && site.Builds.Shared():
		return nil
	case len(model.Program.Sources) > 0:
		return recipeOf(site, model.Program).missing
	}
	platforms := strings.Join(slices.Sorted(maps.Keys(model.Program.Code)), " and ")
	return fmt.Errorf("the job has %s for %s, and this machine is %s: add one with --executable, or send its --source", model.File, platforms, Platform)
}

func executableOf(model job.Model) *job.Data {
	if own := model.Program.Code[Platform]; own != nil {
		return own
	}
	return model.Program.Code[AnyPlatform]
}

// installed returns the full path of a program that the machine has.
func installed(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("this machine has no program %s", name)
	}
	return filepath.Abs(path)
}

// install returns a box in which the model's program can run, and the program's path.
func install(ctx context.Context, site sim.Site, model job.Model) (_ *sandbox.Box, path string, err error) {
	if len(model.Program.Code) == 0 {
		if path, err = installed(model.Program.Command[0]); err != nil {
			return nil, "", err
		}
		box, err := sandbox.Open(site, sandbox.Installation(path)...)
		return box, path, err
	}
	var executable []byte
	if sent := executableOf(model); sent != nil {
		executable = sent.Bytes()
	} else if executable, err = build(ctx, site, model); err != nil {
		return nil, "", err
	}
	box, err := sandbox.Open(site)
	if err != nil {
		return nil, "", err
	}
	name := "bin/" + filepath.Base(model.Program.Command[0])
	if err := sandbox.Put(box.Shelf, name, executable, 0o700); err != nil {
		box.Close()
		return nil, "", err
	}
	return box, filepath.Join(box.Shelf, name), nil
}

// describe says how a program failed, in its own words too.
func describe(exit sandbox.Exit) string {
	if exit.Log == "" {
		return exit.Failure
	}
	return exit.Failure + ":\n" + exit.Log
}

// textOf spells a parameter as a program would read it. A float never looks like an integer.
func textOf(value any) string {
	switch value := value.(type) {
	case float64:
		text := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(text, ".eIN") {
			text += ".0"
		}
		return text
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = textOf(item)
		}
		return strings.Join(items, " ")
	}
	return fmt.Sprint(value)
}
