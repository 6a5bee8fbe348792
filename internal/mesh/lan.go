package mesh

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log"
	"net"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/hashicorp/mdns"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/miekg/dns"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"golang.org/x/net/ipv4"
)

const (
	lanService = "_montemesh._udp"
	// lanWait is how long a query collects answers.
	lanWait = 250 * time.Millisecond
)

// usesLAN reports whether the node looks for members by mDNS.
func (m *Mesh) usesLAN() bool {
	return m.cfg.Home.Settings().Network.MDNS && os.Getenv("MONTEMESH_MDNS") != "off" && !m.cfg.Bare &&
		slices.ContainsFunc(m.host.swarm.ListenAddresses(), func(addr ma.Multiaddr) bool { return !isCircuit(addr) && !manet.IsIPLoopback(addr) })
}

// lanTag tells our swarm's answers from another's, without naming it.
func (m *Mesh) lanTag() string {
	sum := sha256.Sum256(append([]byte("mdns"), m.swarm[:]...))
	return "swarm=" + hex.EncodeToString(sum[:8])
}

// searchLAN answers queries, and makes its own while it is short of neighbours.
// mDNS fails silently on many networks, so it is only ever a help.
func (m *Mesh) searchLAN() {
	if !m.usesLAN() {
		return
	}
	var served []endpoint
	var servers []*mdns.Server
	defer func() { stopServers(servers) }()
	for wait := time.Second; ; wait = min(2*wait, 30*time.Second) {
		listening := endpointsOf(onInterfaces(m.host.swarm.ListenAddresses()))
		slices.SortFunc(listening, func(a, b endpoint) int { return a.tcp().Compare(b.tcp()) })
		if !slices.Equal(listening, served) && !m.cfg.Transient {
			stopServers(servers)
			servers, served, wait = m.serveLAN(listening), listening, time.Second
		}
		if m.shortfall() > 0 {
			var queries sync.WaitGroup
			for _, nic := range multicastInterfaces() {
				queries.Go(func() { m.queryLAN(nic) })
			}
			queries.Wait()
		}
		select {
		case <-m.ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

func multicastInterfaces() []net.Interface {
	const wanted = net.FlagUp | net.FlagMulticast
	all, _ := net.Interfaces()
	return slices.DeleteFunc(all, func(nic net.Interface) bool { return nic.Flags&(wanted|net.FlagLoopback) != wanted })
}

// serveLAN answers on each interface with the IPv4 address that we have there.
func (m *Mesh) serveLAN(listening []endpoint) (servers []*mdns.Server) {
	name := m.ID().String()
	for _, nic := range multicastInterfaces() {
		addrs, _ := nic.Addrs()
		i := slices.IndexFunc(listening, func(e endpoint) bool {
			return e.ip().Is4() && slices.ContainsFunc(addrs, func(addr net.Addr) bool {
				network, ok := addr.(*net.IPNet)
				return ok && network.IP.Equal(e.ip().AsSlice())
			})
		})
		if i < 0 {
			continue
		}
		at := listening[i]
		zone, err := mdns.NewMDNSService(name, lanService, "", name+".local.", int(at.port), []net.IP{at.ip().AsSlice()}, []string{m.lanTag(), name})
		if err != nil {
			continue
		}
		if server, err := mdns.NewServer(&mdns.Config{Zone: zone, Iface: &nic, Logger: log.New(io.Discard, "", 0)}); err == nil {
			servers = append(servers, server)
		}
	}
	return servers
}

func stopServers(servers []*mdns.Server) {
	for _, server := range servers {
		_ = server.Shutdown() // it has no failure
	}
}

// queryLAN asks once on one interface. The library's own query fails on a
// network that has no default route.
func (m *Mesh) queryLAN(nic net.Interface) {
	conn, err := net.ListenPacket("udp4", ":0")
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(m.ctx, func() { _ = conn.Close() })()
	query, err := (&dns.Msg{Question: []dns.Question{{Name: lanService + ".local.", Qtype: dns.TypePTR, Qclass: dns.ClassINET}}}).Pack()
	if errors.Join(err, ipv4.NewPacketConn(conn).SetMulticastInterface(&nic), conn.SetDeadline(time.Now().Add(lanWait))) != nil {
		return
	}
	_, err = conn.WriteTo(query, &net.UDPAddr{IP: net.IPv4(224, 0, 0, 251), Port: 5353})
	for packet := make([]byte, 1500); err == nil; {
		var size int
		size, _, err = conn.ReadFrom(packet)
		if info, ok := readAnswer(packet[:size], m.lanTag()); ok && info.ID != m.ID() {
			m.book.heardOf(info)
			signal(m.wake)
		}
	}
}

func readAnswer(packet []byte, tag string) (info peer.AddrInfo, ok bool) {
	var reply dns.Msg
	if reply.Unpack(packet) != nil {
		return info, false
	}
	var at endpoint
	for _, record := range reply.Answer {
		switch record := record.(type) {
		case *dns.A:
			at.host = record.A.String()
		case *dns.SRV:
			at.port = record.Port
		case *dns.TXT:
			if len(record.Txt) == 2 && record.Txt[0] == tag {
				info.ID, _ = peer.Decode(record.Txt[1])
			}
		}
	}
	if info.ID == "" || !at.ip().IsValid() || at.isLoopback() {
		return info, false
	}
	info.Addrs = at.multiaddrs()
	return info, true
}
