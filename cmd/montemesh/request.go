package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/input"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/node"
	"github.com/montemesh/montemesh/rngstreams"
)

const defaultSamples = 1_000_000

// jobFlags say what a job is and how it is cut into packets.
func jobFlags() []cli.Flag {
	return append([]cli.Flag{
		countFlag("samples", defaultSamples, 1, job.MaxSamples, "take `N` samples at each parameter point"),
		countFlag("seed", 0, 0, job.MaxSeed, "draw from seed `S`; left out, a fresh one is drawn and printed"),
		&cli.StringSliceFlag{Name: "set", Usage: "set a parameter with `NAME=VALUE`, or sweep it with NAME=1,2,3 or NAME=start:stop:step"},
		&cli.StringSliceFlag{Name: "data", Usage: "give a parameter a table or an array with `NAME=FILE`, from CSV, TSV or .npy"},
		&cli.StringFlag{Name: "points", Usage: "sweep the rows of `FILE.csv`, which has a column for each parameter"},
		&cli.BoolFlag{Name: "independent", Usage: "give each point of a sweep its own draws, in place of the same ones"},
		&cli.StringFlag{Name: "generator", Usage: "draw from generator `NAME`", DefaultText: "ars7"},
		&cli.StringFlag{Name: "engine", Usage: "with `python`, run the model in each node's CPython, with any package", DefaultText: "compiled"},
		&cli.StringSliceFlag{Name: "package", Usage: "use only nodes whose Python or R has `PACKAGE`, like scipy or 'scipy>=1.11'"},
		countFlag("max-steps", job.DefaultMaxSteps, 1, job.MaxSamples, "fail a sample that loops more than `N` times"),
		&cli.StringFlag{Name: "name", Usage: "list the job as `NAME`"},
		&cli.BoolFlag{Name: "fresh", Usage: "reuse no stored work"},
		countFlag("factor", 0, 1, 1<<20, "start with `F` packets for each thread"),
		countFlag("packets", 0, 1, 1<<30, "cut the job into `N` equal packets"),
		&cli.StringFlag{Name: "max-packets", Usage: "offer `M` packets and count the first N to finish; auto picks M"},
		auditFlag("replay this `SHARE` of other peers' work, like 0.05 or 5%; 0 trusts them", "about 2%"),
	}, slices.Concat(statisticsFlags(), chainFlags(), programFlags())...)
}

// readRequest reads the job that a command's argument and jobFlags describe.
// A job file fills in the flags that were not typed, so call it before reading any flag.
func readRequest(c *cli.Context) (node.Request, error) {
	spec, settings, err := applyJobFile(c, c.Args().First())
	if err != nil {
		return node.Request{}, err
	}
	model, isNative, err := readNative(c, spec)
	if err == nil && !isNative {
		model, err = readModel(c, spec)
	}
	if err != nil {
		return node.Request{}, err
	}
	command := recipe(c, spec, settings)
	for _, text := range c.StringSlice("set") {
		setting, err := input.ParseSetting(text)
		if err != nil {
			return node.Request{}, fmt.Errorf("--set %s: %w", text, err)
		}
		settings = append(settings, setting)
	}
	listed, err := readPoints(c, model)
	if err != nil {
		return node.Request{}, err
	}
	points, err := input.Points(listed, settings)
	if err != nil {
		return node.Request{}, fmt.Errorf("--set: %w", err)
	}
	data, err := input.Data(c.StringSlice("data"))
	if err != nil {
		return node.Request{}, err
	}
	generator, err := rngstreams.FindGenerator(cmp.Or(c.String("generator"), model.Generator()))
	if err != nil {
		return node.Request{}, fmt.Errorf("--generator: %w", err)
	}
	seed := count(c, "seed")
	if !c.IsSet("seed") {
		seed = rand.Uint64N(min(generator.MaxSeed, job.MaxSeed))
	}
	request := node.Request{Samples: count(c, "samples"), Independent: c.Bool("independent"), Options: readOptions(c)}
	for _, params := range points {
		request.Series = append(request.Series, node.Series{
			Model: model, Params: params, Data: data, Seed: seed,
			Generator: generator.Name, MaxSteps: count(c, "max-steps"),
		})
	}
	if err := input.Gather(spec, request.Series); err != nil {
		return node.Request{}, err
	}
	if err := spareInputs(c, spec, request.Series); err != nil {
		return node.Request{}, err
	}
	request.Command = command
	readPlan(c, &request)
	if request.Statistics, err = readStatistics(c); err != nil {
		return request, err
	}
	if !c.IsSet("samples") && (c.IsSet("precision") || c.IsSet("max-time")) {
		request.Samples = 0
	}
	if err := completeProgram(c, &request); err != nil {
		return request, err
	}
	request.SkipErrors = c.Bool("skip-errors")
	request.MaxPackets, err = readMaxPackets(c)
	return request, err
}

func readModel(c *cli.Context, spec string) (model node.Model, err error) {
	if model, err = input.Model(spec); err != nil {
		return model, err
	}
	switch engine := strings.ToLower(c.String("engine")); engine {
	case "", "compiled":
	case "python":
		if model, err = input.InCPython(model); err != nil {
			return model, fmt.Errorf("--engine python: %w", err)
		}
	default:
		return model, fmt.Errorf("--engine is compiled or python, not %q", engine)
	}
	if p := model.Program; p != nil && p.Kind != job.Wasm {
		p.Packages = c.StringSlice("package")
	} else if c.IsSet("package") {
		return model, errors.New("--package is for R models and --engine python")
	}
	return model, nil
}

func readPoints(c *cli.Context, model node.Model) ([]map[string]any, error) {
	if !c.IsSet("points") {
		return nil, nil
	}
	// A model that does not compile with its defaults says why when it is run.
	var parameters []string
	if compiled, err := sim.Compile(node.Series{Model: model, MaxSteps: job.DefaultMaxSteps}); err == nil {
		for _, param := range compiled.Params() {
			parameters = append(parameters, param.Name)
		}
	}
	return input.ReadPoints(c.String("points"), parameters)
}

func readOptions(c *cli.Context) node.Options {
	var keep func(node.Kept) error
	if file := keptIn(c); file != nil {
		keep = file.write
	}
	return readPlacement(c, node.Options{
		MaxTime: duration(c, "max-time"), Extremes: c.Bool("extremes"), Keep: keep,
		Name: c.String("name"), Fresh: c.Bool("fresh"), Detach: c.Bool("detach"),
		Factor: int(count(c, "factor")), Packets: int(count(c, "packets")), Audit: readAudit(c), Tolerance: readTolerance(c), Folder: c.String("into"),
	})
}

func readMaxPackets(c *cli.Context) (int, error) {
	text := c.String("max-packets")
	switch {
	case !c.IsSet("max-packets"):
		return 0, nil
	case !c.IsSet("packets"):
		return 0, errors.New("--max-packets needs --packets, the number of packets that count")
	case strings.EqualFold(text, "auto"):
		return node.AutoPackets, nil
	}
	offered := countValue{low: count(c, "packets"), high: job.MaxPackets}
	if err := offered.Set(text); err != nil {
		return 0, fmt.Errorf("invalid value %q for --max-packets: %w", text, err)
	}
	return int(offered.n), nil
}

// applyJobFile returns the model and settings of the job file at path, and sets the flags that it
// holds and the command line does not. Any other path is itself the model.
func applyJobFile(c *cli.Context, path string) (model string, settings []input.Setting, err error) {
	if !input.IsJobFile(path) {
		return path, nil, nil
	}
	file, err := input.ReadJobFile(path)
	if err != nil {
		return "", nil, err
	}
	known := flagNames(c.Command.Flags)
	// One file serves run and testnet run, each of which has flags that mean nothing to the other.
	ignored := flagNames(slices.Concat(runCommand().Flags, testnetRunCommand().Flags))
	values := maps.Clone(file.Lists)
	for name, value := range file.Flags {
		values[name] = []string{value}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) && !slices.Contains(ignored, name) {
			return "", nil, fmt.Errorf("%s: %w", path, unknown("key", name, known, []string{c.Command.HelpName}))
		}
		if !slices.Contains(known, name) || c.IsSet(name) {
			continue
		}
		if file.Lists[name] != nil && !repeats(c.Command, name) {
			return "", nil, fmt.Errorf("%s: %s takes one value, not an array; parameters go under [set]", path, name)
		}
		for _, value := range values[name] {
			if err := c.Set(name, value); err != nil {
				return "", nil, fmt.Errorf("%s: invalid value %q for %s: %w", path, value, name, err)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(file.Data)) {
		if slices.ContainsFunc(c.StringSlice("data"), func(typed string) bool { return strings.HasPrefix(typed, name+"=") }) {
			continue
		}
		if err := c.Set("data", name+"="+file.Data[name]); err != nil {
			return "", nil, err
		}
	}
	return file.Model, file.Settings, nil
}

// repeats reports whether a command's flag may be given more than once.
func repeats(cmd *cli.Command, name string) bool {
	return slices.ContainsFunc(cmd.Flags, func(flag cli.Flag) bool {
		list, ok := flag.(*cli.StringSliceFlag)
		return ok && list.Name == name
	})
}

func flagNames(flags []cli.Flag) []string {
	var names []string
	for _, flag := range flags {
		names = append(names, flag.Names()...)
	}
	return names
}
