package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
	"github.com/montemesh/montemesh/testnet"
)

const maxTestnetPeers = 2000

func testnetCommand() *cli.Command {
	return &cli.Command{
		Name:        "testnet",
		Usage:       "try a swarm of real nodes on this machine",
		Category:    categoryTools,
		Description: "montemesh testnet run asian --peers 8\nmontemesh testnet up --peers 8",
		Subcommands: []*cli.Command{testnetRunCommand(), testnetUpCommand()},
	}
}

func testnetFlags() []cli.Flag {
	return []cli.Flag{
		countFlag("peers", 4, 1, maxTestnetPeers, "start `N` peers, each with one thread"),
		countFlag("relays", 0, 0, maxTestnetPeers, "put the peers in the pools of `K` more nodes, which only relay"),
		&cli.BoolFlag{Name: "processes", Usage: "give each peer a process"},
		&cli.DurationFlag{Name: "paced", Usage: "make each sample take `DURATION`, like 10ms, by sleeping after it"},
		&cli.DurationFlag{Name: "round-trip", Usage: "delay every connection by `DURATION`, there and back"},
	}
}

func testnetRunCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "run a job on a fresh local mesh",
		ArgsUsage: "[MODEL]",
		Description: `montemesh testnet run asian --peers 8 --samples 1e8
montemesh testnet run asian --peers 10 --processes --kill 3 --freeze 2 --samples 1e8
montemesh testnet run european --peers 500 --paced 10ms`,
		Flags: slices.Concat(testnetFlags(), []cli.Flag{
			countFlag("kill", 0, 0, maxTestnetPeers, "kill `K` peers in mid-run"),
			countFlag("freeze", 0, 0, maxTestnetPeers, "stop `K` peers in mid-run, with their connections open"),
			countFlag("slow", 0, 0, maxTestnetPeers, "slow `K` peers down"),
			&cli.Float64Flag{Name: "slow-by", Value: testnet.DefaultSlowBy, Usage: "make a slow peer take `X` times as long"},
			countFlag("liars", 0, 0, maxTestnetPeers, "make `K` peers return wrong results"),
			&cli.StringFlag{Name: "lie", Usage: fmt.Sprintf("have every liar tell this `KIND` of lie: %v", testnet.Lies), DefaultText: "several"},
			&cli.BoolFlag{Name: "kill-lead", Usage: "kill the lead in mid-run, delete its home, and resume on another node"},
			countFlag("threads", 0, 0, maxThreads, "let the lead compute on `N` threads"),
		}, jobFlags(), dashboardFlags(), resultFlags(), sampleFlags()),
		Action: withConsole(runOnTestnet),
	}
}

func runOnTestnet(c *cli.Context, con *console) error {
	request, err := readRequest(c)
	if err != nil {
		return err
	}
	faults := testnet.Faults{
		Kill: int(count(c, "kill")), Freeze: int(count(c, "freeze")), KillLead: c.Bool("kill-lead"),
		Slow: int(count(c, "slow")), SlowBy: c.Float64("slow-by"),
		Liars: int(count(c, "liars")), Lie: testnet.Lie(strings.ToLower(c.String("lie"))),
	}
	if err := faults.Check(int(count(c, "peers"))); err != nil {
		return err
	}
	var net *testnet.Net
	err = reportRun(c, con, func(events func(node.Event)) (_ *node.Result, err error) {
		if net, err = startTestnet(c, con); err != nil {
			return nil, err
		}
		var job string
		request.Events = func(event node.Event) {
			if started, ok := event.(node.Started); ok {
				job = started.Job
			}
			events(event)
		}
		result, err := watchRun(c, con, net.Lead(), request, func(r node.Request) (*node.Result, error) { return net.Run(c.Context, r, faults) })
		if result != nil {
			job = result.Job
		}
		if job != "" {
			// The testnet's homes are about to go, and the CIDs that were printed should outlast them.
			if err := copyHome(net.Lead(), job); err != nil {
				con.notef("warning: the job was not copied to this home, so replay and verify will not find it: %v", err)
			}
			if request.Series[0].Model.IsNative() {
				trustOwnJob(job, err)
			}
		}
		return result, err
	})
	if net == nil {
		return err
	}
	// Hundreds of nodes take seconds to stop, so the result is printed first.
	return cmp.Or(err, net.Close())
}

func testnetUpCommand() *cli.Command {
	return &cli.Command{
		Name:        "up",
		Usage:       "keep a local mesh running, and print its invite",
		Description: "montemesh testnet up --peers 8",
		Flags:       append(testnetFlags(), dashboardFlags()...),
		Action: withConsole(func(c *cli.Context, con *console) error {
			net, err := startTestnet(c, con)
			if err != nil {
				return err
			}
			con.print("ready", map[string]any{"peer": net.Lead().ID(), "invite": net.Invite(), "peers": net.Peers()}, net.Invite())
			con.notef("The testnet is up with %s. To use it, from a home in no other swarm: montemesh swarm join INVITE",
				quantity(count(c, "peers"), "peer"))
			if pace := c.Duration("paced"); pace > 0 {
				con.notef("%s", testnet.EmulationWarning(pace))
			}
			return serveUntilStop(c, con, net.Lead(), net, nil)
		}),
	}
}

// programSettings returns this home's [programs], which a testnet's nodes take over.
func programSettings() ([]byte, error) {
	h, err := openHome()
	if err != nil {
		return nil, err
	}
	programs := h.Settings().Programs
	programs.Unconfined = true // they are this user's own
	return toml.Marshal(map[string]any{"programs": programs})
}

func startTestnet(c *cli.Context, con *console) (*testnet.Net, error) {
	for _, name := range []string{"paced", "round-trip"} {
		if c.Duration(name) < 0 {
			return nil, fmt.Errorf("--%s cannot be negative", name)
		}
	}
	settings, err := programSettings()
	if err != nil {
		return nil, err
	}
	return testnet.Start(c.Context, testnet.Config{
		Peers: int(count(c, "peers")), Relays: int(count(c, "relays")), LeadThreads: int(count(c, "threads")),
		Processes: c.Bool("processes"), Pace: c.Duration("paced"), RoundTrip: c.Duration("round-trip"),
		Settings: settings, Events: con.logEvent,
	})
}

// copyHome gives this home the latest checkpoint of a job that another node in this process has.
func copyHome(from *node.Node, job string) error {
	here, err := node.Open(context.Background(), node.Config{Local: true})
	if err != nil {
		return err
	}
	defer here.Close()
	return from.CopyJob(context.Background(), job, here)
}
