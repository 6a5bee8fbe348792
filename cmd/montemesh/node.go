package main

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/node"
)

func nodeCommand() *cli.Command {
	return &cli.Command{
		Name:     "node",
		Usage:    "volunteer this machine until stopped",
		Category: categorySwarm,
		Description: `montemesh node --join INVITE
montemesh node --relay cluster    # on a gateway
montemesh node --pool cluster     # on each machine behind it`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "join", Usage: "first join the swarm that `INVITE` leads to"},
			nameFlag(), listenFlag(), announceFlag(), viaFlag(),
			&cli.StringFlag{Name: "pool", Usage: "work only for the relay of pool `NAME`"},
			&cli.StringFlag{Name: "relay", Usage: "pass work on to pool `NAME`"},
			tagFlag(), acceptFlag(),
		}, slices.Concat(policyFlags(), unattendedFlags(), dashboardFlags(), monitorFlags())...),
		Action: withMember(volunteer),
	}
}

func volunteer(c *cli.Context, con *console, cfg mesh.Config) error {
	if err := con.logAs(c.String("log-format")); err != nil {
		return err
	}
	governor, err := startGovernor(c, con, cfg.Home)
	if err != nil {
		return err
	}
	if c.IsSet("join") {
		// This home's runs will need the same way in.
		if err := mesh.Join(cfg.Home, cfg.Self, c.String("join"), profileFlags(c), mesh.Routes{Via: cfg.Via}); err != nil {
			return err
		}
	} else if c.IsSet("name") && c.String("name") != cfg.Self.Member().Name {
		cfg.Warn("--name has no effect without --join: a home's name is fixed when it joins")
	}
	if c.Bool("install-service") {
		return installService(c, con, cfg)
	}
	dir, threads := cfg.Home.Dir(), governor.Threads()
	n, err := node.Open(c.Context, node.Config{
		Home: dir, Volunteer: true, Threads: threads,
		Listen: c.StringSlice("listen"), Announce: c.StringSlice("announce"), Via: cfg.Via,
		Pool: c.String("pool"), Relay: c.String("relay"), Events: con.logEvent,
		Tags: c.StringSlice("tag"), Accept: c.String("accept"),
	})
	if err != nil {
		return err
	}
	facts := [][]string{{"peer", n.ID()}, {"home", dir}}
	for _, addr := range n.Addrs() {
		facts = append(facts, []string{"address", addr})
	}
	con.print("ready", map[string]any{"peer": n.ID(), "addresses": n.Addrs(), "threads": threads}, table(facts))
	con.notef("Volunteering %s. Ctrl-C stops.", quantity(uint64(governor.Cap()), "thread"))
	go governor.Run(c.Context, threads, func(threads int) {
		n.SetThreads(threads)
		con.print("threads", map[string]int{"threads": threads}, "")
	})
	return serveUntilStop(c, con, n, n, shiftEnd(c, con, n))
}

// serveUntilStop serves a node's pages until a service ends or the program is told to stop, and then
// closes the service. For a service, SIGTERM is a normal end.
func serveUntilStop(c *cli.Context, con *console, n *node.Node, service io.Closer, ended <-chan error) error {
	err := withDashboard(c, con, n, func(dashboard *node.Dashboard) error {
		stopMetrics, err := serveMetrics(c, con, n)
		if err != nil {
			return err
		}
		defer stopMetrics()
		announce(con, dashboard)
		select {
		case <-c.Done():
			return nil
		case err := <-ended:
			return err
		}
	})
	if err = errors.Join(err, service.Close()); err == nil && c.Err() != nil && !errors.Is(context.Cause(c.Context), errTerminated) {
		return errInterrupted
	}
	return err
}
