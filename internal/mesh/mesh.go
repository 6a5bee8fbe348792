// Package mesh connects the members of a swarm. It knows nothing of jobs.
//
// Every connection starts with a handshake, below all of libp2p's protocols,
// in which both ends prove their membership. So whoever opens a stream, gossips
// or asks for a circuit is a member. Each process has a fresh peer key, which
// its home's key certifies: a home can be shared or copied, and an address
// needs no peer ID, since whoever answers there must prove itself anyway.
//
// A node keeps a few neighbours, learns of others from them, and remembers
// them. A Mesh may be shared by goroutines.
package mesh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	ma "github.com/multiformats/go-multiaddr"
	"golang.org/x/time/rate"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
)

// Version numbers all that nodes say to each other. Nodes that differ in it do
// not connect, and both say so.
const Version = 1

// MaxAbout is the most bytes that Config.About may have.
const MaxAbout = 4 << 10

// maxWarnings bounds those that are remembered, since even a stranger can cause new ones.
const maxWarnings = 256

// Config says how to start a Mesh.
type Config struct {
	Home *home.Home
	Self *member.Self

	// Listen, Announce and Via hold multiaddrs or host:port pairs: where to listen,
	// where else others can reach this node, and where else it can reach a member.
	// Each one, if set, overrides the home's.
	Listen, Announce, Via []string
	// About is shown to other members as Peer.About.
	About []byte
	// Transient marks a process that will soon exit. It dials widely at once, and
	// others neither remember it nor rely on it.
	Transient bool
	// Warn is told, once each, of problems that the user can mend. It may be nil.
	Warn func(string)

	// Bare leaves out all but TCP on loopback, for many nodes in one process.
	Bare bool
	// WrapConn, if set, wraps every TCP connection, for tests to add faults.
	WrapConn func(net.Conn) net.Conn
	// Version, if set, replaces the constant, for tests.
	Version int
}

// Mesh is one process's place in a swarm.
type Mesh struct {
	cfg       Config
	swarm     member.SwarmID
	host      *libp2pHost
	gossip    *pubsub.PubSub
	gossipers *lru.Cache[member.ID, *rate.Limiter]
	book      *book
	events    *eventQueue

	ctx       context.Context
	cancel    context.CancelFunc
	tasks     sync.WaitGroup
	opened    chan struct{}
	wake      chan struct{}
	openOnce  sync.Once
	warned    *lru.Cache[string, bool]
	degree    atomic.Int64 // how many neighbours to dial
	explorers atomic.Int64 // calls of Explore under way
	seat      seat

	reviewing sync.Mutex // held for the whole of a review
	reviewed  [16]byte   // the digest of the revocations at the last one

	mu       sync.Mutex
	links    map[peer.ID]*link
	direct   []ma.Multiaddr // where this node listens, as others should dial it
	circuits []ma.Multiaddr
	expelled error
}

// Start listens, but neither admits nor dials anyone until Open, so that
// handlers can be set first. The home must be a member in good standing.
func Start(cfg Config) (*Mesh, error) {
	if _, err := cfg.Self.Standing(); err != nil {
		return nil, withRemedy(err)
	}
	if len(cfg.About) > MaxAbout {
		return nil, fmt.Errorf("a node's description has %d bytes, and the limit is %d", len(cfg.About), MaxAbout)
	}
	cfg.Version = cmp.Or(cfg.Version, Version)
	m := &Mesh{
		cfg:      cfg,
		swarm:    cfg.Self.Swarm().ID,
		book:     newBook(),
		events:   newEventQueue(),
		opened:   make(chan struct{}),
		wake:     make(chan struct{}, 1),
		reviewed: cfg.Self.RevocationsDigest(),
		links:    map[peer.ID]*link{},
	}
	m.warned, _ = lru.New[string, bool](maxWarnings) // only a size below 1 is an error
	m.degree.Store(residentDegree)
	if cfg.Transient {
		m.degree.Store(transientDegree)
	}
	m.ctx, m.cancel = context.WithCancel(context.Background())
	var err error
	if m.host, err = newHost(m); err != nil {
		m.cancel()
		return nil, fmt.Errorf("start the network: %w", err)
	}
	m.host.Network().Notify(&network.NotifyBundle{ConnectedF: m.connected, DisconnectedF: m.disconnected})
	m.Handle(newsProtocol, m.serveNews)
	if m.gossip, err = newGossip(m); err == nil {
		err = m.takeSeat()
	}
	if err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

// Open starts admitting members and looking for them.
func (m *Mesh) Open() {
	m.openOnce.Do(func() {
		close(m.opened)
		m.spawn(func() { m.events.deliver(m.ctx) })
		m.spawn(m.tend)
	})
}

// Close drops every connection and waits for the mesh's own goroutines.
func (m *Mesh) Close() error {
	m.mu.Lock()
	closed := m.ctx.Err() != nil
	m.cancel()
	m.mu.Unlock()
	if closed {
		return nil
	}
	m.saveBook()
	err := m.host.Close()
	m.tasks.Wait()
	m.seat.release()
	return err
}

// spawn runs f in a goroutine that Close waits for, unless it is too late.
func (m *Mesh) spawn(f func()) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.ctx.Err() != nil {
		return false
	}
	m.tasks.Go(f)
	return true
}

// ID returns this process's peer ID.
func (m *Mesh) ID() peer.ID { return m.host.ID() }

// AddrInfo returns what another member needs to Connect to this process.
func (m *Mesh) AddrInfo() peer.AddrInfo {
	m.mu.Lock()
	defer m.mu.Unlock()
	addrs := append(append([]ma.Multiaddr{}, m.direct...), m.circuits...)
	return peer.AddrInfo{ID: m.ID(), Addrs: addrs}
}

// Handle serves a protocol. The handler runs in a goroutine of its own, and
// must close or reset the stream.
func (m *Mesh) Handle(id string, handler func(Peer, network.Stream)) {
	m.host.SetStreamHandler(protocol.ID(id), func(s network.Stream) {
		if from, ok := m.Peer(s.Conn().RemotePeer()); ok {
			handler(from, s)
		} else {
			_ = s.Reset() // it has just left
		}
	})
}

// NewStream opens a stream to a connected peer.
func (m *Mesh) NewStream(ctx context.Context, to peer.ID, id string) (network.Stream, error) {
	return m.host.NewStream(network.WithNoDial(ctx, "Connect dials"), to, protocol.ID(id))
}

func (m *Mesh) warnf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if repeated, _ := m.warned.ContainsOrAdd(text, true); !repeated && m.cfg.Warn != nil {
		m.cfg.Warn(text)
	}
}

// signal leaves a token in a channel with room for one.
func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func withRemedy(refusal error) error {
	if errors.Is(refusal, member.ErrNoSwarm) {
		return refusal
	}
	return fmt.Errorf("%w: %s", refusal, member.Remedy(refusal))
}
