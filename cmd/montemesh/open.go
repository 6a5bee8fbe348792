package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/node"
)

// onNode opens this home's node for the length of one call.
func onNode[T any](c *cli.Context, con *console, call func(*node.Node) (T, error)) (value T, err error) {
	n, err := node.Open(c.Context, node.Config{
		Threads: int(count(c, "threads")), Local: c.Bool("local"), Events: con.logEvent,
	})
	if err != nil {
		return value, err
	}
	// A home that is revoked, or leaves its swarm, would wait for volunteers for ever.
	outer := c.Context
	inner, stop := context.WithCancelCause(outer)
	defer stop(nil)
	go func() {
		select {
		case why := <-n.Expelled():
			stop(why)
		case <-inner.Done():
		}
	}()
	c.Context = inner
	value, err = call(n)
	if c.Context = outer; outer.Err() == nil && inner.Err() != nil {
		err = context.Cause(inner)
	}
	return value, errors.Join(err, n.Close())
}

// onJob is onNode for a command whose first argument is a CID, or an exported file in place of one.
func onJob[T any](c *cli.Context, con *console, call func(n *node.Node, id string) (T, error)) (T, error) {
	return onNode(c, con, func(n *node.Node) (value T, err error) {
		id := c.Args().First()
		if isCAR(id) {
			if id, err = importFile(n, id); err != nil {
				return value, err
			}
		}
		return call(n, id)
	})
}

func importFile(n *node.Node, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	id, err := n.Import(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return id, nil
}

// withMember gives an action this home, ready to visit its swarm as a passing process.
func withMember(action func(*cli.Context, *console, mesh.Config) error) cli.ActionFunc {
	return withConsole(func(c *cli.Context, con *console) error {
		h, err := openHome()
		if err != nil {
			return err
		}
		self, err := member.Load(h)
		if err != nil {
			return err
		}
		warn := func(text string) { con.notef("warning: %s", safe(text)) }
		return action(c, con, mesh.Config{Home: h, Self: self, Via: c.StringSlice("via"), Transient: true, Warn: warn})
	})
}

func openHome() (*home.Home, error) {
	dir, err := home.DefaultDir()
	if err != nil {
		return nil, err
	}
	return home.Open(dir)
}

// explore connects to every member that it can, then calls f with why none was reached, if none was.
func explore(ctx context.Context, cfg mesh.Config, f func(m *mesh.Mesh, alone error) error) error {
	m, err := mesh.Start(cfg)
	if err != nil {
		return err
	}
	m.Open()
	if err = m.Explore(ctx); err == nil || errors.Is(err, mesh.ErrAlone) {
		err = f(m, err)
	}
	return errors.Join(err, m.Close())
}
