package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/builds"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/depot"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/trust"
	"github.com/montemesh/montemesh/internal/volunteer"
)

// A Node is one process's presence in a home and, if the home has joined one, its swarm.
type Node struct {
	config Config
	isa    string
	home   *home.Home
	store  *store.Store
	host   *crew.Host
	leads  *lead.Service
	events event.Sink
	// These are nil on a node that is off the network.
	link      *board.Link
	volunteer *volunteer.Volunteer
	expelled  chan error

	close func() error
}

// Open starts a node. It does not wait for any member to answer.
func Open(ctx context.Context, config Config) (*Node, error) {
	if err := cmp.Or(ctx.Err(), config.validate()); err != nil {
		return nil, err
	}
	isa, err := sim.ISA()
	if err != nil {
		return nil, err
	}
	h, err := openHome(config)
	if err != nil {
		return nil, err
	}
	self, err := member.Load(h)
	if err != nil {
		return nil, err
	}
	n := &Node{config: config, isa: isa, home: h, store: store.New(h), expelled: make(chan error, 1)}
	n.host = &crew.Host{
		ID: self.ID().String(), Self: self, Machine: compute.NewMachine(config.Threads),
		FanIn: cmp.Or(config.FanIn, DefaultFanIn), WrapRunner: config.WrapRunner, Bans: member.NewBans(h, self.ID()),
		Trust: trust.Open(h, self), Clock: config.Clock,
	}
	n.host.Builds = builds.New(h, self.ID(), n.host.Trust)
	parts := lead.Config{Host: n.host, Store: n.store, Self: self, Events: serial(config.Events)}
	n.events = parts.Events
	if config.Volunteer || self.InSwarm() && !config.Local {
		if _, err := self.Standing(); err != nil && !config.Volunteer {
			return nil, fmt.Errorf("%w: add --local to use this machine alone, or see `montemesh doctor`", err)
		}
		if err := n.connect(&parts); err != nil {
			return nil, err
		}
	}
	n.leads = lead.Start(parts)
	if n.link != nil {
		n.link.Mesh.Open()
	}
	n.close = sync.OnceValue(n.shutDown)
	return n, nil
}

func (c Config) validate() error {
	switch {
	case c.Threads < 0:
		return fmt.Errorf("a node cannot have %d threads", c.Threads)
	case c.Volunteer && c.Local:
		return errors.New("a node cannot both volunteer and stay off the network")
	case c.Pool != "" && c.Pool == c.Relay:
		return fmt.Errorf("a node cannot relay to %q, the pool that it is in", c.Pool)
	}
	return nil
}

func openHome(config Config) (h *home.Home, err error) {
	if config.Home == "" {
		if config.Home, err = home.DefaultDir(); err != nil {
			return nil, err
		}
	}
	if config.Scratch {
		return home.OpenScratch(config.Home)
	}
	return home.Open(config.Home)
}

// connect starts the mesh and all that stands on it, and fills in the parts that leading needs.
func (n *Node) connect(parts *lead.Config) error {
	config, h := n.config, n.home
	settings := h.Settings().Volunteer
	about, err := n.advert(slices.Concat(settings.Tags, config.Tags))
	if err != nil {
		return err
	}
	if parts.Accepts, err = accepts(parts.Self, n.host.Trust, cmp.Or(config.Accept, settings.Accept)); err != nil {
		return err
	}
	m, err := mesh.Start(mesh.Config{
		Home: h, Self: parts.Self, Listen: config.Listen, Announce: config.Announce, Via: config.Via, About: about,
		Transient: !config.Volunteer, Bare: config.Scratch, WrapConn: config.WrapConn,
		Warn: func(text string) { parts.Events(event.Warning{Text: text}) },
	})
	if err != nil {
		return err
	}
	m.Watch(func(e mesh.Event) {
		if e.Kind == mesh.Expelled && len(n.expelled) == 0 {
			n.expelled <- e.Err
		}
	})
	n.link, n.host.ID = board.NewLink(m), m.ID().String()
	if parts.Board, err = board.New(n.link, parts.Self, h, config.Pool, config.Relay); err != nil {
		return errors.Join(err, n.link.Close())
	}
	n.host.Trust.Serve(n.link)
	n.host.Builds.Serve(n.link, parts.Board)
	parts.Depot = depot.New(m, parts.Board, h, parts.Self.ID())
	n.volunteer = volunteer.Start(volunteer.Config{
		Host: n.host, Link: n.link, Board: parts.Board, Depot: parts.Depot,
		All: config.Volunteer, Pool: config.Pool, Relay: config.Relay, Accepts: parts.Accepts, Events: parts.Events,
	})
	parts.Link, parts.Help, parts.Relay = n.link, n.volunteer.Help, config.Relay
	parts.Holder = config.Volunteer && config.Pool == "" && parts.Self.Member().Role.CanSubmit()
	return nil
}

// serial returns a sink that passes events on one at a time, to a function that may be nil.
func serial(receive func(Event)) event.Sink {
	var mu sync.Mutex
	return func(e Event) {
		if receive != nil {
			mu.Lock()
			defer mu.Unlock()
			receive(e)
		}
	}
}

// Close hands back the node's packets, saves what it leads and waits for its goroutines.
func (n *Node) Close() error { return n.close() }

func (n *Node) shutDown() error {
	if n.link == nil {
		n.leads.Close()
		return nil
	}
	n.volunteer.Close()
	n.leads.Close()
	return n.link.Close()
}

// Expelled brings the reason if the node's home leaves its swarm or is revoked.
func (n *Node) Expelled() <-chan error { return n.expelled }

// ID is the name under which the node appears in Result.Peers.
func (n *Node) ID() string { return n.host.ID }

// Addrs returns the multiaddresses at which the node can be reached.
func (n *Node) Addrs() (addrs []string) {
	if n.link != nil {
		for _, addr := range n.link.Mesh.AddrInfo().Addrs {
			addrs = append(addrs, addr.String())
		}
	}
	return addrs
}

// Connected counts the members that the node is connected to.
func (n *Node) Connected() int {
	if n.link == nil {
		return 0
	}
	return len(n.link.Mesh.Peers())
}

// SetThreads changes how many threads compute. With 0 the node hands back its packets.
func (n *Node) SetThreads(threads int) {
	n.host.Machine.SetThreads(max(threads, 0))
	if n.volunteer != nil {
		n.volunteer.Reconsider()
	}
}
