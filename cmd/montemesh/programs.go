package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/input"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/native"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/node"
)

// defaultCommandSamples stands in for defaultSamples where each sample is a process.
const defaultCommandSamples = 100

// programFlags describe a model that is a program.
func programFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "exec", Usage: "run `COMMAND` once for each sample, with {seed}, {sample} and {PARAMETER} filled in"},
		&cli.StringFlag{Name: "worker", Usage: "start `COMMAND`, a program that speaks the worker protocol"},
		&cli.StringSliceFlag{Name: "executable", Usage: "send `FILE`, the program for another system or CPU"},
		&cli.StringSliceFlag{Name: "source", Usage: "have the nodes build the program from C or Fortran `FILE`s, in this order"},
		&cli.StringFlag{Name: "build-flags", Usage: "add `FLAGS` to the compiler's"},
		&cli.StringSliceFlag{Name: "input", Usage: "put `FILE`, or a folder, where the program starts"},
		&cli.StringSliceFlag{Name: "deck", Usage: "an input `FILE` that is filled in as the command is"},
		&cli.StringFlag{Name: "outputs", Usage: "the `NAMES` of the program's numbers, like energy,error"},
		&cli.StringFlag{Name: "read", Usage: "find the command's numbers in `FILE`, and not in what it prints"},
		&cli.StringSliceFlag{Name: "collect", Usage: "bring back each sample's files that match `PATTERN`, like '*.dat'"},
		intoFlag(),
		&cli.StringSliceFlag{Name: "restart", Usage: "take the files that match `PATTERN` along when a sample moves to another node"},
		&cli.StringFlag{Name: "evict-signal", Value: "TERM", Usage: "ask the command for its --restart files with `SIGNAL`"},
		&cli.DurationFlag{Name: "timeout", Usage: "fail a program's sample that runs for longer than `DURATION`"},
		toleranceFlag(),
	}
}

func intoFlag() cli.Flag {
	return &cli.StringFlag{Name: "into", Usage: "put the collected files in `FOLDER`", DefaultText: "output-..., after the job"}
}

func toleranceFlag() cli.Flag {
	return &cli.Float64Flag{Name: "tolerance", Value: job.DefaultTolerance, Usage: "let a replay of a native program differ by this `SHARE` of its values"}
}

func readTolerance(c *cli.Context) float64 {
	if !c.IsSet("tolerance") {
		return 0
	}
	return cmp.Or(c.Float64("tolerance"), math.SmallestNonzeroFloat64)
}

// programFolder is where the paths of a program's files lead from.
func programFolder(c *cli.Context) string {
	if input.IsJobFile(c.Args().First()) {
		return filepath.Dir(c.Args().First())
	}
	return "."
}

// readNative reads the model if it is a command, a worker or the source of one.
func readNative(c *cli.Context, spec string) (model node.Model, isNative bool, err error) {
	command := input.Command{
		Kind: job.Worker, Line: c.String("worker"), Folder: programFolder(c),
		Executables: c.StringSlice("executable"), Sources: c.StringSlice("source"), BuildFlags: c.String("build-flags"),
	}
	switch given := slices.DeleteFunc([]string{spec, c.String("exec"), c.String("worker")}, func(s string) bool { return s == "" }); {
	case len(given) == 0:
		return model, true, fmt.Errorf("MODEL is missing; usage: %s MODEL [FLAGS], or --exec COMMAND", c.Command.HelpName)
	case len(given) > 1:
		return model, true, errors.New(`give one of MODEL, --exec and --worker, and quote a command that has spaces: --exec "./sim {seed}"`)
	case c.String("exec") != "":
		command.Kind, command.Line = job.Exec, c.String("exec")
	case native.IsSource(spec):
		command.Main = spec
	case spec != "":
		return model, false, onlyFor(c, "--exec, --worker and C or Fortran files", "executable", "source", "build-flags")
	}
	if err := onlyFor(c, "Python and R files", "engine", "package"); err != nil {
		return model, true, err
	}
	model, err = command.Model()
	return model, true, err
}

func onlyFor(c *cli.Context, what string, flags ...string) error {
	if i := slices.IndexFunc(flags, c.IsSet); i >= 0 {
		return fmt.Errorf("--%s is for %s", flags[i], what)
	}
	return nil
}

// completeProgram adds what the flags say of a program, whatever its kind, to a request.
func completeProgram(c *cli.Context, request *node.Request) error {
	model := request.Series[0].Model
	p := model.Program
	if p == nil || p.Kind != job.Exec {
		if err := onlyFor(c, "--exec", "deck", "read", "collect", "restart", "evict-signal"); err != nil {
			return err
		}
	}
	if !model.IsNative() {
		if err := onlyFor(c, "programs, R and --engine python", "input", "timeout", "tolerance"); err != nil {
			return err
		}
	}
	if p == nil {
		return onlyFor(c, "programs, since a compiled model names its own", "outputs")
	}
	if len(p.Command) > 0 && c.IsSet("data") {
		return errors.New("a program reads its own files: send them with --input, in place of --data")
	}
	files := input.Attachments{Folder: programFolder(c), Inputs: c.StringSlice("input"), Decks: c.StringSlice("deck")}
	if err := files.AddTo(request.Series); err != nil {
		return err
	}
	for _, word := range p.Command[min(len(p.Command), 1):] {
		info, err := os.Stat(filepath.Join(files.Folder, word))
		if err == nil && info.Mode().IsRegular() && request.Series[0].Data[job.FilePrefix+path.Clean(word)] == nil {
			con, _ := c.Context.Value(consoleKey{}).(*console)
			con.notef("warning: the program starts in a folder of its own; if it reads %s, send that with --input", safe(word))
		}
	}
	if p.Timeout = c.Duration("timeout"); c.IsSet("read") {
		p.Results = filepath.ToSlash(filepath.Clean(c.String("read")))
	}
	for name := range strings.FieldsFuncSeq(c.String("outputs"), func(r rune) bool { return r == ',' }) {
		p.Outputs = append(p.Outputs, strings.TrimSpace(name))
	}
	if p.Kind != job.Exec {
		return nil
	}
	return completeExec(c, request)
}

func completeExec(c *cli.Context, request *node.Request) error {
	p := request.Series[0].Model.Program
	for _, pattern := range c.StringSlice("collect") {
		p.Collect = append(p.Collect, path.Clean(pattern))
	}
	for _, pattern := range c.StringSlice("restart") {
		p.Restart, p.EvictSignal = append(p.Restart, path.Clean(pattern)), strings.TrimPrefix(strings.ToUpper(c.String("evict-signal")), "SIG")
	}
	if c.IsSet("evict-signal") && !sandbox.IsSignal(p.EvictSignal) {
		return errors.New("--evict-signal goes with --restart, and takes a name like TERM or USR1")
	}
	if len(p.Outputs) == 0 && len(p.Collect) > 0 && p.Results == "" {
		p.Outputs, p.CountsFiles = []string{"files", "bytes"}, true
	} else if len(p.Outputs) == 0 {
		p.Outputs = []string{"value"}
	}
	if request.Samples == defaultSamples && !c.IsSet("samples") {
		request.Samples = defaultCommandSamples
	}
	for _, series := range request.Series {
		if err := native.CheckBlanks(series); err != nil {
			return err
		}
	}
	return nil
}

func bindingsCommand() *cli.Command {
	return &cli.Command{
		Name:        "bindings",
		Usage:       "write the C and Fortran files that make a program a worker or a wasm module",
		Category:    categoryTools,
		ArgsUsage:   "FOLDER",
		Description: "montemesh bindings mm && cc -O2 -Imm walk.c mm/montemesh.c -lm -o walk",
		Action: withConsole(func(c *cli.Context, con *console) error {
			folder := c.Args().First()
			if err := os.CopyFS(folder, native.Bindings); err != nil {
				return err
			}
			con.print("bindings", map[string]string{"folder": folder}, "Wrote montemesh.h, montemesh.c, montemesh.f90 and montemesh_wasm.h in "+folder+".")
			return nil
		}),
	}
}
