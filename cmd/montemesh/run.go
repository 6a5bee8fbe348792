package main

import (
	"runtime"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/node"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run a model: file.py, file.py:function, file.R, file.wasm, a built-in name or job.toml",
		ArgsUsage: "[MODEL]",
		Description: `montemesh run asian.py --samples 1e9 --seed 7
montemesh run european --set strike=90,100,110 --out prices.csv
montemesh run --exec "./sim --seed {seed}" --outputs energy --samples 500
montemesh run asian --samples 1e10 --dashboard
montemesh run job.toml --detach`,
		Flags: slices.Concat(jobFlags(), placementFlags(), machineFlags(), []cli.Flag{detachFlag()}, dashboardFlags(), resultFlags(), sampleFlags()),
		Action: withConsole(func(c *cli.Context, con *console) error {
			request, err := readRequest(c)
			if err != nil {
				return err
			}
			return reportRun(c, con, func(events func(node.Event)) (*node.Result, error) {
				request.Events = events
				return onNode(c, con, func(n *node.Node) (*node.Result, error) {
					return watchRun(c, con, n, request, func(r node.Request) (*node.Result, error) { return n.Run(c.Context, r) })
				})
			})
		}),
	}
}

func resumeCommand() *cli.Command {
	return &cli.Command{
		Name:      "resume",
		Usage:     "go on with a job, follow it if it is running, or print its result",
		ArgsUsage: "CID",
		Description: `montemesh resume bafy...                  # a job's or a checkpoint's CID
montemesh resume bafy... --samples 4e9    # extend it, computing only the new part`,
		Flags: slices.Concat([]cli.Flag{
			countFlag("samples", 0, 1, job.MaxSamples, "extend the job to `N` samples at each parameter point"),
			countFlag("steps", 0, 1, job.MaxChainSteps, "run the job's chains again, and keep `S` yields of each"),
			&cli.StringFlag{Name: "name", Usage: "list the job as `NAME`"},
			auditFlag("replay this `SHARE` of other peers' work and checkpoints; 0 trusts them", "about 2%"),
			toleranceFlag(), intoFlag(),
		}, resumableFlags(), placementFlags(), machineFlags(), []cli.Flag{detachFlag()}, dashboardFlags(), resultFlags(), sampleFlags()),
		Action: withConsole(func(c *cli.Context, con *console) error {
			request := node.Request{Samples: count(c, "samples"), SkipErrors: c.Bool("skip-errors"), Options: readOptions(c)}
			request.Chains.Steps = count(c, "steps")
			return reportRun(c, con, func(events func(node.Event)) (*node.Result, error) {
				request.Events = events
				return onJob(c, con, func(n *node.Node, id string) (*node.Result, error) {
					return watchRun(c, con, n, request, func(r node.Request) (*node.Result, error) { return n.Resume(c.Context, id, r) })
				})
			})
		}),
	}
}

func verifyCommand() *cli.Command {
	return &cli.Command{
		Name:        "verify",
		Usage:       "check a receipt by computing some or all of its samples again",
		ArgsUsage:   "CID",
		Description: "montemesh verify bafy...\nmontemesh verify price.car    # a file from export",
		Flags: slices.Concat([]cli.Flag{
			auditFlag("replay this `SHARE` of the samples; 1 replays all", "about 2%, and more for a second"),
			toleranceFlag(),
		}, machineFlags(), resultFlags()),
		Action: withConsole(func(c *cli.Context, con *console) error {
			return reportRun(c, con, func(events func(node.Event)) (*node.Result, error) {
				return onJob(c, con, func(n *node.Node, id string) (*node.Result, error) {
					return n.Verify(c.Context, id, node.Options{Audit: readAudit(c), Tolerance: readTolerance(c), Events: events})
				})
			})
		}),
	}
}

const maxThreads = 1 << 12

// machineFlags say what a job may use.
func machineFlags() []cli.Flag {
	return []cli.Flag{threadsFlag("compute on `N` threads here; 0 leads without computing"), localFlag()}
}

func threadsFlag(usage string) cli.Flag {
	return countFlag("threads", uint64(runtime.GOMAXPROCS(0)), 0, maxThreads, usage)
}

func localFlag() cli.Flag { return &cli.BoolFlag{Name: "local", Usage: "use no swarm"} }

func detachFlag() cli.Flag {
	return &cli.BoolFlag{Name: "detach", Usage: "leave the job to the swarm and print its CID"}
}
