// Package testnet runs a swarm of real libp2p nodes on this machine's loopback interface, and
// makes them fail on demand.
//
// The nodes are those of package node, and know nothing of the testnet: pacing and faults are
// wrappers around their runners and connections, or signals to their processes. Each has a
// temporary home. A Net and its peers are safe for concurrent use.
package testnet

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/node"
)

// Config describes a testnet.
type Config struct {
	// Peers is the number of volunteers, each with one thread.
	Peers int
	// Relays adds that many nodes that compute nothing, and shares the peers out among their pools.
	Relays int
	// LeadThreads is how many threads the lead computes on.
	LeadThreads int
	// Processes gives each peer and relay a process: a copy of this program, which must call Main.
	Processes bool
	// Pace makes each sample take at least this long, so that a few cores can stand in for hundreds.
	Pace time.Duration
	// RoundTrip is the delay, there and back, of every connection.
	RoundTrip time.Duration
	// FanIn is each node's node.Config.FanIn.
	FanIn int
	// Settings is the text of each node's settings.toml.
	Settings []byte
	// Events receives the lead's events that belong to no run.
	Events func(node.Event)
}

// A Net is a running testnet.
type Net struct {
	config Config
	dir    string
	invite string
	lead   *machine
	peers  []*Peer
	relays []*Peer

	mu  sync.Mutex
	all []*Peer // every node that was started, but the lead
}

// Start returns once every node is connected. The context bounds the start alone.
func Start(ctx context.Context, config Config) (*Net, error) {
	if config.Peers < 1 || config.Relays < 0 || config.Relays > config.Peers {
		return nil, fmt.Errorf("a testnet needs a peer, and one for each relay; it cannot have %d peers and %d relays", config.Peers, config.Relays)
	}
	dir, err := os.MkdirTemp("", "montemesh-testnet-")
	if err != nil {
		return nil, err
	}
	n := &Net{config: config, dir: dir}
	err = n.found(ctx)
	if err == nil {
		err = n.populate(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	if !config.Processes {
		runtime.GC() // here it delays no job, and in one process it delays every node at once
	}
	return n, nil
}

// found starts the lead, whose address is the one in the invite.
func (n *Net) found(ctx context.Context) error {
	spec := n.spec("lead")
	spec.Threads = n.config.LeadThreads
	self, err := spec.openHome()
	if err != nil {
		return err
	}
	if err := self.Found(member.Profile{Name: spec.Name}, false); err != nil {
		return err
	}
	if n.lead, err = startMachine(ctx, spec, n.config.Events, nil); err != nil {
		return err
	}
	invite, err := self.Invite(member.Terms{Addrs: n.lead.node.Addrs()})
	n.invite = invite.String()
	return err
}

func (n *Net) populate(ctx context.Context) error {
	pool := func(i int) string { return "pool-" + strconv.Itoa(i%n.config.Relays+1) }
	started := make([]*Peer, n.config.Relays+n.config.Peers)
	n.relays, n.peers = started[:n.config.Relays], started[n.config.Relays:]
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(8 * runtime.GOMAXPROCS(0))
	start := func(peer **Peer, spec spec) {
		spec.Volunteer = true
		group.Go(func() (err error) {
			*peer, err = n.startPeer(ctx, spec)
			return err
		})
	}
	for i := range n.relays {
		spec := n.spec("relay-" + strconv.Itoa(i+1))
		spec.Relay = pool(i)
		start(&n.relays[i], spec)
	}
	for i := range n.peers {
		spec := n.spec("peer-" + strconv.Itoa(i+1))
		spec.Threads = 1
		if n.config.Relays > 0 {
			spec.Pool = pool(i)
		}
		start(&n.peers[i], spec)
	}
	return group.Wait()
}

func (n *Net) spec(name string) spec {
	return spec{
		Name: name, Home: filepath.Join(n.dir, name), Invite: n.invite,
		Pace: n.config.Pace, Delay: n.config.RoundTrip / 2, FanIn: n.config.FanIn, Settings: n.config.Settings,
	}
}

// Invite returns the invite with which other homes on this machine can join.
func (n *Net) Invite() string { return n.invite }

// Lead returns the node that founded the swarm. It runs in this process and does not volunteer.
func (n *Net) Lead() *node.Node { return n.lead.node }

// Peers returns the volunteers that compute.
func (n *Net) Peers() []*Peer { return slices.Clone(n.peers) }

// Relays returns the relays. Peer i is in the pool of relay i modulo their number.
func (n *Net) Relays() []*Peer { return slices.Clone(n.relays) }

// Close ends every node, waits for it, and deletes the homes.
func (n *Net) Close() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	var group errgroup.Group
	// Otherwise those that are still alive would keep finding new neighbours.
	for _, peer := range n.all {
		peer.Freeze()
	}
	for _, peer := range n.all {
		peer.Kill()
	}
	for _, peer := range n.all {
		group.Go(peer.host.wait)
	}
	if n.lead != nil {
		n.lead.kill()
		group.Go(n.lead.wait)
	}
	return errors.Join(group.Wait(), os.RemoveAll(n.dir))
}
