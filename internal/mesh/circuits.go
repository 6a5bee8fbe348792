package mesh

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/client"
	"github.com/libp2p/go-libp2p/p2p/protocol/holepunch"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

const (
	carriers        = 2
	addrsPerCarrier = 4
	renewal         = 20 * time.Minute // a reservation lasts an hour
)

// keepCircuits has some of the members that this node could dial carry calls to
// it. Every node does so: a firewall looks no different from the inside.
func (m *Mesh) keepCircuits(links []link) {
	links = slices.DeleteFunc(slices.Clone(links), func(l link) bool { return !l.dialled || l.peer.Transient || l.peer.Circuit })
	slices.SortStableFunc(links, func(a, b link) int { return m.reach(b) - m.reach(a) })
	var circuits []ma.Multiaddr
	for _, l := range links[:min(len(links), carriers)] {
		if l.carries {
			circuits = append(circuits, circuitsThrough(l)...)
		}
		if age := time.Since(l.reserved); age > renewal || !l.carries && age > time.Minute {
			m.withLink(l.peer.ID, func(l *link) { l.reserved = time.Now() })
			m.spawn(func() { m.reserve(l.peer.ID) })
		}
	}
	m.mu.Lock()
	changed := !slices.EqualFunc(circuits, m.circuits, ma.Multiaddr.Equal)
	m.circuits = circuits
	m.mu.Unlock()
	if changed {
		m.events.push(Event{Kind: Moved})
		moved := m.moved()
		for _, p := range m.Peers() {
			m.spawn(func() { _ = m.tell(m.ctx, p.ID, moved) }) // its direct addresses still stand
		}
	}
}

func (m *Mesh) reserve(carrier peer.ID) {
	ctx, cancel := context.WithTimeout(m.ctx, dialTimeout)
	defer cancel()
	_, err := client.Reserve(ctx, m.host, peer.AddrInfo{ID: carrier})
	m.withLink(carrier, func(l *link) { l.carries = err == nil })
	signal(m.wake)
}

// reach guesses how widely a member can be dialled: 0 if it is on our network.
func (m *Mesh) reach(l link) int {
	onOurs := func(addr ma.Multiaddr) bool {
		return slices.ContainsFunc(m.AddrInfo().Addrs, func(own ma.Multiaddr) bool { return !isCircuit(own) && networkOf(own) == networkOf(addr) })
	}
	switch {
	case slices.ContainsFunc(l.peer.Addrs, func(addr ma.Multiaddr) bool { return !isCircuit(addr) && onOurs(addr) }) &&
		(onOurs(l.remote) || manet.IsIPLoopback(l.remote)):
		return 0
	case manet.IsPublicAddr(l.remote):
		return 2
	}
	return 1
}

func circuitsThrough(l link) []ma.Multiaddr {
	addrs := slices.DeleteFunc(slices.Clone(l.peer.Addrs), func(addr ma.Multiaddr) bool { return isCircuit(addr) || addr.Equal(l.remote) })
	addrs = slices.Insert(addrs, 0, l.remote)
	route := ma.StringCast("/p2p/" + l.peer.ID.String() + "/p2p-circuit")
	addrs = addrs[:min(len(addrs), addrsPerCarrier)]
	for i, addr := range addrs {
		addrs[i] = addr.Encapsulate(route)
	}
	return addrs
}

// splitCircuit parts a circuit's address into its carrier and the rest.
func splitCircuit(addr ma.Multiaddr) (carrier peer.AddrInfo, route ma.Multiaddr, ok bool) {
	if len(addr) < 2 || addr[len(addr)-1].Code() != ma.P_CIRCUIT {
		return carrier, nil, false
	}
	info, err := peer.AddrInfoFromP2pAddr(addr[:len(addr)-1])
	if err != nil {
		return carrier, nil, false
	}
	return *info, addr[len(addr)-2:], true
}

// holePuncher turns circuits into direct connections, once the node knows a
// public address of its own.
type holePuncher struct {
	service *holepunch.Service
	addrs   atomic.Pointer[[]ma.Multiaddr]
}

func (h *holePuncher) update(m *Mesh, links []link) {
	addrs := m.AddrInfo().Addrs
	for _, l := range links {
		// Only QUIC dials from the port that it listens on.
		if has(l.seenAs, ma.P_QUIC_V1) {
			addrs = append(addrs, l.seenAs)
		}
	}
	addrs = ma.Unique(slices.DeleteFunc(addrs, func(addr ma.Multiaddr) bool { return isCircuit(addr) || !manet.IsPublicAddr(addr) }))
	h.addrs.Store(&addrs)
	if h.service == nil && len(addrs) > 0 {
		// It fails only for a nil argument, and circuits work without it.
		h.service, _ = holepunch.NewService(m.host, m.host.IDService(), func() []ma.Multiaddr { return slices.Clone(*h.addrs.Load()) })
	}
	// libp2p tries once, as a circuit opens, which may be before either end knows its address.
	for _, l := range links {
		age := time.Since(l.since)
		if h.service != nil && l.peer.Circuit && time.Second < age && age < punchingLasts && time.Since(l.punched) > age/2 {
			m.withLink(l.peer.ID, func(l *link) { l.punched = time.Now() })
			go h.service.DirectConnect(l.peer.ID) //nolint:errcheck // the circuit goes on serving
		}
	}
}

const punchingLasts = 2 * time.Minute

func (h *holePuncher) close() {
	if h.service != nil {
		_ = h.service.Close()
	}
}
