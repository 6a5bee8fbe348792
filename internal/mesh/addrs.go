package mesh

import (
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

// endpoint is a host and a port, on TCP and QUIC alike unless it says otherwise.
type endpoint struct {
	host     string
	port     uint16
	quicOnly bool
}

var hostName = regexp.MustCompile(`^[a-zA-Z0-9_][a-zA-Z0-9_.-]{0,252}$`)

// parseEndpoint reads host:port, :port, or a multiaddr for TCP or QUIC.
func parseEndpoint(text string) (endpoint, error) {
	bad := fmt.Errorf("%.100q is not an address such as lab.example.org:4001 or /ip4/192.0.2.7/tcp/4001", text)
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "/") {
		addr, err := ma.NewMultiaddr(text)
		if e, ok := endpointOf(addr); err == nil && ok {
			return e, nil
		}
		return endpoint{}, bad
	}
	host, portText, err := net.SplitHostPort(text)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if err != nil || portErr != nil || host != "" && net.ParseIP(host) == nil && !hostName.MatchString(host) {
		return endpoint{}, bad
	}
	if host == "" {
		host = net.IPv4zero.String()
	}
	return endpoint{host: host, port: uint16(port)}, nil
}

func parseEndpoints(texts []string) ([]endpoint, error) {
	var endpoints []endpoint
	for _, text := range texts {
		e, err := parseEndpoint(text)
		if err != nil {
			return nil, err
		}
		endpoints = append(endpoints, e)
	}
	return endpoints, nil
}

func endpointOf(addr ma.Multiaddr) (endpoint, bool) {
	if len(addr) > 0 && addr[len(addr)-1].Code() == ma.P_P2P {
		addr = addr[:len(addr)-1] // whoever answers must prove itself anyway
	}
	overTCP := len(addr) == 2 && addr[1].Code() == ma.P_TCP
	overQUIC := len(addr) == 3 && addr[1].Code() == ma.P_UDP && addr[2].Code() == ma.P_QUIC_V1
	if !overTCP && !overQUIC || !slices.Contains([]int{ma.P_IP4, ma.P_IP6, ma.P_DNS, ma.P_DNS4, ma.P_DNS6}, addr[0].Code()) {
		return endpoint{}, false
	}
	host := addr[0].Value()
	port, err := strconv.ParseUint(addr[1].Value(), 10, 16)
	return endpoint{host: host, port: uint16(port), quicOnly: overQUIC}, err == nil && (net.ParseIP(host) != nil || hostName.MatchString(host))
}

// endpointsOf leaves out circuits, and QUIC where TCP has the same port.
func endpointsOf(addrs []ma.Multiaddr) []endpoint {
	var all []endpoint
	for _, addr := range addrs {
		if e, ok := endpointOf(addr); ok && !slices.Contains(all, e) && !slices.Contains(all, endpoint{host: e.host, port: e.port}) {
			all = append(all, e)
		}
	}
	return all
}

func (e endpoint) String() string {
	if e.quicOnly {
		return e.quic().String()
	}
	return net.JoinHostPort(e.host, strconv.Itoa(int(e.port)))
}

func endpointTexts(endpoints []endpoint) []string {
	var texts []string
	for _, e := range endpoints {
		if !slices.Contains(texts, e.String()) {
			texts = append(texts, e.String())
		}
	}
	return texts
}

func (e endpoint) ip() netip.Addr {
	if strings.EqualFold(e.host, "localhost") {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	ip, _ := netip.ParseAddr(e.host) // the zero Addr for a name
	return ip.Unmap()
}

func (e endpoint) isLoopback() bool { return e.ip().IsLoopback() }

func (e endpoint) multiaddr(format string) ma.Multiaddr {
	host := "/dns/" + e.host
	if ip := e.ip(); ip.Is4() {
		host = "/ip4/" + ip.String()
	} else if ip.Is6() {
		host = "/ip6/" + ip.String()
	}
	return ma.StringCast(host + fmt.Sprintf(format, e.port))
}

func (e endpoint) tcp() ma.Multiaddr  { return e.multiaddr("/tcp/%d") }
func (e endpoint) quic() ma.Multiaddr { return e.multiaddr("/udp/%d/quic-v1") }

func (e endpoint) multiaddrs() []ma.Multiaddr {
	if e.quicOnly {
		return []ma.Multiaddr{e.quic()}
	}
	return []ma.Multiaddr{e.tcp(), e.quic()}
}

// onInterfaces replaces "any address" by those that the machine has now. Loopback
// is left out if there are others, since elsewhere it means another machine.
func onInterfaces(addrs []ma.Multiaddr) []ma.Multiaddr {
	if !slices.ContainsFunc(addrs, manet.IsIPUnspecified) {
		return addrs
	}
	interfaces, _ := manet.InterfaceMultiaddrs() // with none, the node can still dial out
	interfaces = slices.DeleteFunc(interfaces, manet.IsIP6LinkLocal)
	if outward := slices.DeleteFunc(slices.Clone(interfaces), manet.IsIPLoopback); len(outward) > 0 {
		interfaces = outward
	}
	var resolved []ma.Multiaddr
	for _, addr := range addrs {
		each, _ := manet.ResolveUnspecifiedAddress(addr, interfaces) // fails for a family that the machine lacks
		resolved = append(resolved, each...)
	}
	return resolved
}

func has(addr ma.Multiaddr, code int) bool {
	return slices.ContainsFunc(addr, func(c ma.Component) bool { return c.Code() == code })
}

func isCircuit(addr ma.Multiaddr) bool { return has(addr, ma.P_CIRCUIT) }

func hostOf(addr ma.Multiaddr) string {
	if len(addr) == 0 || isCircuit(addr) {
		return "the end of a circuit"
	}
	return addr[0].Value()
}

// networkOf names the neighbourhood of an address: a /24 or a /64.
func networkOf(addr ma.Multiaddr) string {
	ip, err := netip.ParseAddr(hostOf(addr))
	if err != nil {
		return hostOf(addr)
	}
	bits := 64
	if ip.Is4() {
		bits = 24
	}
	return netip.PrefixFrom(ip, bits).Masked().String()
}
