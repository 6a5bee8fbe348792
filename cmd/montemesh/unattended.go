package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/service"
	"github.com/montemesh/montemesh/node"
)

func unattendedFlags() []cli.Flag {
	return []cli.Flag{
		&cli.GenericFlag{Name: "for", Usage: "exit after this `TIME`, such as 8h", Value: new(period)},
		&cli.BoolFlag{Name: "exit-when-idle", Usage: "exit after a minute without work"},
		&cli.GenericFlag{Name: "idle-time", Usage: "exit after this `TIME` without work", Value: new(period)},
		&cli.BoolFlag{Name: "install-service", Usage: "have systemd or launchd run this node, now and after each restart"},
	}
}

// shiftEnd brings nil when the node has run as long as its flags ask, or why it was expelled.
func shiftEnd(c *cli.Context, con *console, n *node.Node) <-chan error {
	var timeUp <-chan time.Time
	var idle <-chan struct{}
	if d := duration(c, "for"); d > 0 {
		timeUp = time.After(d)
	}
	idleTime := cmp.Or(duration(c, "idle-time"), time.Minute)
	if c.Bool("exit-when-idle") || c.IsSet("idle-time") {
		idle = n.Idle(c.Context, idleTime)
	}
	end := make(chan error, 1)
	go func() {
		select {
		case <-c.Done():
		case err := <-n.Expelled():
			end <- err
		case <-timeUp:
			con.notef("Stopping after %v, as asked.", duration(c, "for"))
			end <- nil
		case <-idle:
			con.notef("Stopping after %v without work.", idleTime)
			end <- nil
		}
	}()
	return end
}

func installService(c *cli.Context, con *console, cfg mesh.Config) error {
	if _, err := cfg.Self.Standing(); err != nil {
		return err
	}
	if err := routeFlags(c).Check(); err != nil {
		return err
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	// The home has joined by now, and the invite is a secret.
	command := append([]string{program, "node"}, typedFlags(c, "install-service", "join", "name", "json")...)
	s, err := service.For(runtime.GOOS, cfg.Home.Dir(), command)
	if err != nil {
		return err
	}
	warnings, err := s.Install(c.Context)
	if err != nil {
		return err
	}
	for _, warning := range warnings {
		cfg.Warn(warning)
	}
	con.print("service", map[string]any{"file": s.Path, "command": command},
		fmt.Sprintf("Installed %s and started the node.\nIts log:      %s\nTo remove it: %s", s.Path, s.Logs, s.Remove))
	return nil
}

// typedFlags returns the command's flags as they were given, but for those named.
func typedFlags(c *cli.Context, without ...string) []string {
	words := c.Lineage()[1].Args().Tail() // readCommandLine has made each flag one word
	return slices.DeleteFunc(words, func(word string) bool {
		name, _, _ := strings.Cut(strings.TrimLeft(word, "-"), "=")
		return name == "" || slices.Contains(without, name)
	})
}
