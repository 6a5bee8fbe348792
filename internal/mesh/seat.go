package mesh

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"

	ma "github.com/multiformats/go-multiaddr"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
)

// A home has one seat: the address that its invites name and its peers remember.
// The process that holds the home's lock listens there. Any other listens on a
// port that the system picks, and takes the seat too when it falls free.

const (
	seatLock = "seat"
	// routesRecord has the addresses that `swarm init` or `swarm join` was given.
	routesRecord = member.SwarmFolder + "/routes"
	// portRecord has the port that a home which was given none chose for itself.
	portRecord = member.SwarmFolder + "/port"
	// nodeRecord has the addresses of the home's newest node.
	nodeRecord = member.SwarmFolder + "/node"
)

// Routes are addresses, as in Config.
type Routes struct{ Listen, Announce, Via []string }

type routes struct{ listen, announce, via []endpoint }

func (r Routes) parse() (parsed routes, err error) {
	var errs [3]error
	parsed.listen, errs[0] = parseEndpoints(r.Listen)
	parsed.announce, errs[1] = parseEndpoints(r.Announce)
	parsed.via, errs[2] = parseEndpoints(r.Via)
	if err := errors.Join(errs[:]...); err != nil {
		return routes{}, err
	}
	for _, e := range parsed.listen {
		if !e.ip().IsValid() {
			return routes{}, fmt.Errorf("cannot listen on the name %s: listen on :%d, and give the name to --announce", e.host, e.port)
		}
	}
	for _, e := range slices.Concat(parsed.announce, parsed.via) {
		if e.port == 0 || e.ip().IsUnspecified() {
			return routes{}, fmt.Errorf("nobody can dial %s: give a host and a port", e)
		}
	}
	return parsed, nil
}

// routesOf takes each list from the flags, else the settings, else the record.
func routesOf(h *home.Home, flags Routes) (routes, error) {
	var stored Routes
	if err := h.Read(routesRecord, &stored); err != nil && !errors.Is(err, home.ErrNotFound) {
		return routes{}, err
	}
	set := h.Settings().Network
	if _, err := (Routes{set.Listen, set.Announce, set.Via}).parse(); err != nil {
		return routes{}, fmt.Errorf("%s: %w", h.SettingsPath(), err)
	}
	return Routes{
		Listen:   firstList(flags.Listen, set.Listen, stored.Listen),
		Announce: firstList(flags.Announce, set.Announce, stored.Announce),
		Via:      firstList(flags.Via, set.Via, stored.Via),
	}.parse()
}

func firstList(lists ...[]string) []string {
	for _, list := range lists {
		if len(list) > 0 {
			return list
		}
	}
	return nil
}

// seat is touched by Start, then by tend alone, then by Close.
type seat struct {
	at       []endpoint
	announce []endpoint
	unlock   func()
	err      error // why Start could not take a seat that was free
}

func (s *seat) release() {
	if s.unlock != nil {
		s.unlock()
		s.unlock = nil
	}
}

// takeSeat listens, and fills the book with the places to start from.
func (m *Mesh) takeSeat() error {
	cfg := m.cfg
	r, err := routesOf(cfg.Home, Routes{cfg.Listen, cfg.Announce, cfg.Via})
	if err != nil {
		return err
	}
	invited, err := parseEndpoints(cfg.Self.Swarm().Addrs)
	if err != nil {
		return fmt.Errorf("the invite: %w", err)
	}
	m.seat.announce = r.announce
	switch {
	case len(cfg.Listen) > 0:
		err = m.listen(r.listen)
	case cfg.Bare:
		err = m.listen([]endpoint{{host: "127.0.0.1"}})
	case len(r.listen) > 0:
		err = m.sit(r.listen, !cfg.Transient)
	default:
		err = m.sit(ownSeat(cfg.Home, invited), false)
	}
	if err != nil {
		return err
	}

	var sibling []string
	var remembered []contact
	_ = cfg.Home.Read(nodeRecord, &sibling) // both are only hints
	_ = cfg.Home.Read(bookRecord, &remembered)
	m.book.restore(remembered)
	m.readAddrs()
	siblings, _ := parseEndpoints(sibling)
	if m.seat.unlock == nil {
		siblings = append(siblings, endpointsOf(onInterfaces(multiaddrsOf(m.seat.at)))...)
	}
	own := endpointsOf(m.AddrInfo().Addrs)
	for _, e := range slices.Concat(r.via, invited) {
		if !slices.Contains(own, e) {
			m.book.addSeed(e.String(), e.multiaddrs())
		}
	}
	for _, e := range siblings {
		if !slices.Contains(own, e) && e.port != 0 {
			m.book.addSeed(e.String(), e.multiaddrs())
		}
	}
	return nil
}

// ownSeat is for a home that was given no address. A swarm that was founded on
// loopback stays there.
func ownSeat(h *home.Home, invited []endpoint) []endpoint {
	at := []endpoint{{host: "0.0.0.0"}, {host: "::"}}
	if len(invited) > 0 && !slices.ContainsFunc(invited, func(e endpoint) bool { return !e.isLoopback() }) {
		at = []endpoint{{host: "127.0.0.1"}}
	}
	var port uint16
	if h.Read(portRecord, &port) != nil {
		port = freePort(at[0].host)
		_ = h.Write(portRecord, port) // or it picks another next time
	}
	for i := range at {
		at[i].port = port
	}
	return at
}

// freePort picks below the range that systems hand out, so that the port is
// likely to be free next time too. It returns 0 if it finds none.
func freePort(host string) uint16 {
	for range 20 {
		e := endpoint{host: host, port: 20000 + rand.N[uint16](12000)}
		if l, err := net.Listen("tcp", e.String()); err == nil && l.Close() == nil {
			return e.port
		}
	}
	return 0
}

// sit listens at the home's seat if it can, and otherwise on any port. If the
// seat is needed, it is an error for something else to have its port.
func (m *Mesh) sit(at []endpoint, needed bool) error {
	m.seat.at = at
	seated, err := m.trySeat()
	if seated || err != nil && needed {
		return err
	}
	m.seat.err = err
	anyPort := slices.Clone(at)
	for i := range anyPort {
		anyPort[i].port = 0
	}
	if m.listen(anyPort) == nil {
		return nil
	}
	// The seat's address is another machine's, which shares this home.
	return m.listen([]endpoint{{host: "0.0.0.0"}})
}

func (m *Mesh) trySeat() (seated bool, err error) {
	unlock, ok, _ := m.cfg.Home.TryLock(seatLock) // without locks, any port will do
	if !ok {
		return false, nil
	}
	if err := m.listen(m.seat.at); err != nil {
		unlock()
		return false, err
	}
	m.seat.unlock = unlock
	return true, nil
}

func (m *Mesh) inheritSeat() {
	if m.seat.at != nil && m.seat.unlock == nil && !m.cfg.Transient {
		_, _ = m.trySeat() // the node works where it is
	}
}

// listen needs TCP at each endpoint, and adds QUIC on the same port if it can.
// IPv6 may be missing, unless it is all that was asked for.
func (m *Mesh) listen(endpoints []endpoint) error {
	swarm := m.host.swarm
	before := swarm.ListenAddresses()
	added := func() []ma.Multiaddr {
		return slices.DeleteFunc(swarm.ListenAddresses(), func(addr ma.Multiaddr) bool { return ma.Contains(before, addr) })
	}
	for i, e := range endpoints {
		err := swarm.AddListenAddr(e.multiaddrs()[0])
		if err == nil || i > 0 && e.host == "::" {
			continue
		}
		swarm.ListenClose(added()...)
		if errors.Is(err, errAddressInUse) {
			return fmt.Errorf("port %d is already in use on %s: stop the program, or the copy of this home, that has it, or choose another with --listen", e.port, e.host)
		}
		return fmt.Errorf("cannot listen on %s: %w", e, err)
	}
	if !m.cfg.Bare {
		for _, e := range endpointsOf(added()) {
			_ = swarm.AddListenAddr(e.quic()) // TCP is enough
		}
	}
	return nil
}

func multiaddrsOf(endpoints []endpoint) []ma.Multiaddr {
	var addrs []ma.Multiaddr
	for _, e := range endpoints {
		addrs = append(addrs, e.multiaddrs()...)
	}
	return addrs
}

// readAddrs works out where others can dial this node, and reports any change.
func (m *Mesh) readAddrs() bool {
	listening := onInterfaces(slices.DeleteFunc(m.host.swarm.ListenAddresses(), isCircuit))
	slices.SortFunc(listening, ma.Multiaddr.Compare)
	direct := append(multiaddrsOf(m.seat.announce), listening...)
	direct = direct[:min(len(direct), maxAddrs-carriers*addrsPerCarrier)]
	m.mu.Lock()
	changed := !slices.EqualFunc(direct, m.direct, ma.Multiaddr.Equal)
	m.direct = direct
	m.mu.Unlock()
	if changed && !m.cfg.Transient {
		if err := m.cfg.Home.Write(nodeRecord, endpointTexts(endpointsOf(listening))); err != nil {
			m.warnf("cannot note this node's address in its home: %v", withoutPath(err))
		}
	}
	return changed
}
