package mesh

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"

	"github.com/montemesh/montemesh/internal/member"
)

// Peer is one process of a member. Its slices must not be changed.
type Peer struct {
	ID        peer.ID
	Member    member.Member
	Addrs     []ma.Multiaddr
	About     []byte
	Transient bool
	// Circuit says that another member carries every connection to it.
	Circuit bool
}

// AddrInfo returns what Connect needs.
func (p Peer) AddrInfo() peer.AddrInfo { return peer.AddrInfo{ID: p.ID, Addrs: p.Addrs} }

// Address returns the first place at which the peer listens, for people to read.
func (p Peer) Address() string {
	if at := endpointsOf(p.Addrs); len(at) > 0 {
		return at[0].String()
	}
	return ""
}

// link is what we know of a connected peer. Mesh.mu guards it once it is in
// Mesh.links.
type link struct {
	peer   Peer
	proof  []byte
	since  time.Time
	remote ma.Multiaddr // of the best connection
	seenAs ma.Multiaddr // our address as it sees it, if we dialled

	revocations [16]byte // digest of those that it is known to have
	provisional bool     // its membership may yet expire
	dialled     bool
	dismissed   time.Time // when we last asked it to hang up
	crowded     time.Time // when it last asked us
	asked       time.Time // when we last asked it for contacts
	reserved    time.Time // when it last agreed, or failed, to carry circuits to us
	punched     time.Time // when we last tried to make its circuit direct
	carries     bool
}

func (l *link) unwelcome() bool { return time.Since(l.crowded) < dismissalLasts }

// counts reports whether the peer can be relied on as a neighbour.
func (l *link) counts() bool { return !l.peer.Transient && !l.unwelcome() }

// Peers returns the connected peers, sorted by ID.
func (m *Mesh) Peers() []Peer {
	var peers []Peer
	for _, l := range m.snapshot() {
		peers = append(peers, l.peer)
	}
	slices.SortFunc(peers, func(a, b Peer) int { return cmp.Compare(a.ID, b.ID) })
	return peers
}

// Peer returns a peer if it is connected.
func (m *Mesh) Peer(id peer.ID) (p Peer, ok bool) {
	m.withLink(id, func(l *link) { p, ok = l.peer, true })
	return p, ok
}

func (m *Mesh) withLink(id peer.ID, f func(*link)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if l := m.links[id]; l != nil {
		f(l)
	}
}

// snapshot copies the links, oldest first.
func (m *Mesh) snapshot() []link {
	m.mu.Lock()
	links := make([]link, 0, len(m.links))
	for _, l := range m.links {
		links = append(links, *l)
	}
	m.mu.Unlock()
	slices.SortFunc(links, func(a, b link) int { return a.since.Compare(b.since) })
	return links
}

func (m *Mesh) connected(_ network.Network, conn network.Conn) {
	m.relink(conn.RemotePeer())
	// A revocation may have come in between the handshake and now.
	if conn.Stat().Extra[linkKey{}].(*link).revocations != m.cfg.Self.RevocationsDigest() {
		m.spawn(func() { m.review(m.ctx, true) })
	}
}

func (m *Mesh) disconnected(_ network.Network, conn network.Conn) { m.relink(conn.RemotePeer()) }

// relink brings a peer's link into line with its connections.
func (m *Mesh) relink(id peer.ID) {
	defer signal(m.wake)
	m.mu.Lock()
	defer m.mu.Unlock()
	var best *link
	for _, conn := range m.host.Network().ConnsToPeer(id) {
		if best == nil || isCircuit(best.remote) {
			best = conn.Stat().Extra[linkKey{}].(*link)
		}
	}
	current := m.links[id]
	switch {
	case best != nil && current == nil:
		current = new(*best)
		current.peer.Circuit = isCircuit(best.remote)
		m.links[id] = current
		m.book.progressed()
		m.events.push(Event{Kind: Connected, Peer: current.peer})
	case best != nil:
		current.remote, current.peer.Circuit = best.remote, isCircuit(best.remote)
	case current != nil:
		delete(m.links, id)
		m.book.parted(id, current.unwelcome() || time.Since(current.dismissed) < dismissalLasts)
		m.events.push(Event{Kind: Disconnected, Peer: current.peer})
	}
}

// EventKind says what an Event reports.
type EventKind int

// The kinds of Event.
const (
	Connected    EventKind = iota + 1
	Disconnected           // the last connection to Peer has closed
	Moved                  // this process has new addresses: publish again what should lead to it
	Revoked                // there are new revocations: verify signatures again
	Expelled               // this home has left the swarm or is refused by it; Err says why
)

// Event is a change in the mesh.
type Event struct {
	Kind EventKind
	Peer Peer
	Err  error
}

// Watch has f told of each later event, in order, on one goroutine. It must not
// block, nor call Close.
func (m *Mesh) Watch(f func(Event)) {
	m.events.mu.Lock()
	defer m.events.mu.Unlock()
	m.events.watchers = append(m.events.watchers, f)
}

type eventQueue struct {
	mu       sync.Mutex
	watchers []func(Event)
	pending  []Event
	ready    chan struct{}
}

func newEventQueue() *eventQueue { return &eventQueue{ready: make(chan struct{}, 1)} }

func (q *eventQueue) push(e Event) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.pending = append(q.pending, e)
	signal(q.ready)
}

func (q *eventQueue) deliver(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-q.ready:
		}
		q.mu.Lock()
		events, watchers := q.pending, q.watchers
		q.pending = nil
		q.mu.Unlock()
		for _, e := range events {
			for _, watcher := range watchers {
				watcher(e)
			}
		}
	}
}
