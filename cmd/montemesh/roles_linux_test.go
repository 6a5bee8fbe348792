package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-libp2p/core/network"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/node"
)

// Roles are programs that use the mesh directly, to do on a machine what no command does.
var roles = map[string]func(*console, mesh.Config, []string) error{"sink": sink, "source": source, "crowd": crowd}

func (m *machine) play(role string, args ...string) (p *program) {
	m.t.Helper()
	m.within(func() { p = startWith(m.t, []string{"MONTEMESH_HOME=" + m.home, "TEST_ROLE=" + role}, args...) })
	return p
}

func init() {
	role := roles[os.Getenv("TEST_ROLE")]
	if role == nil {
		return
	}
	con := newConsole(os.Stdout, os.Stderr)
	con.json = true
	time.AfterFunc(patience, func() { os.Exit(1) }) // even if the test dies
	h, err := home.Open(os.Getenv("MONTEMESH_HOME"))
	if err == nil {
		var self *member.Self
		if self, err = member.Load(h); err == nil {
			err = role(con, mesh.Config{Home: h, Self: self}, os.Args[1:])
		}
	}
	os.Exit(con.exit(err))
}

const sinkProtocol = "/test/sink/1"

type transfer struct {
	Bytes   int64
	Circuit bool
}

// sink answers each stream with the number of bytes in it.
func sink(_ *console, cfg mesh.Config, _ []string) error {
	cfg.About = []byte("sink")
	m, err := mesh.Start(cfg)
	if err != nil {
		return err
	}
	m.Handle(sinkProtocol, func(_ mesh.Peer, s network.Stream) {
		defer s.Close()
		n, _ := io.Copy(io.Discard, s)
		_, _ = fmt.Fprint(s, n)
	})
	m.Open()
	select {}
}

// source sends bytes to the sink, if asked only once their connection is direct.
func source(con *console, cfg mesh.Config, args []string) error {
	m, err := mesh.Start(cfg)
	if err != nil {
		return err
	}
	m.Open()
	start := time.Now()
	isSink := func(p mesh.Peer) bool {
		return string(p.About) == "sink" && (args[1] != "direct" || !p.Circuit || time.Since(start) > 12*time.Second)
	}
	for !slices.ContainsFunc(m.Peers(), isSink) {
		time.Sleep(10 * time.Millisecond)
	}
	peers := m.Peers()
	to := peers[slices.IndexFunc(peers, isSink)]
	s, err := m.NewStream(context.Background(), to.ID, sinkProtocol)
	if err != nil {
		return err
	}
	size, _ := strconv.Atoi(args[0])
	_, err = s.Write(make([]byte, size))
	result := transfer{Circuit: to.Circuit}
	if err = errors.Join(err, s.CloseWrite()); err == nil {
		_, err = fmt.Fscan(s, &result.Bytes)
	}
	con.print("transfer", result, "")
	return err
}

// crowd runs many nodes from one home. None of them computes until each has been given a packet.
func crowd(con *console, cfg mesh.Config, args []string) error {
	size, _ := strconv.Atoi(args[0])
	var served atomic.Int64
	allServed := make(chan struct{})
	for range size {
		arrive := sync.OnceFunc(func() {
			if served.Add(1) == int64(size) {
				close(allServed)
			}
		})
		wrap := func(inner node.Runner) node.Runner { return heldRunner{inner, arrive, allServed} }
		if _, err := node.Open(context.Background(), node.Config{Home: cfg.Home.Dir(), Volunteer: true, Threads: 1, WrapRunner: wrap}); err != nil {
			return err
		}
	}
	con.print("ready", struct{}{}, "")
	select {}
}

type heldRunner struct {
	node.Runner
	arrive  func()
	release <-chan struct{}
}

func (r heldRunner) Run(ctx context.Context, first, end uint64) (*tally.Tally, error) {
	r.arrive()
	select {
	case <-r.release:
		return r.Runner.Run(ctx, first, end)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
