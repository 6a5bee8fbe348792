package mesh

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/sec"
	"github.com/libp2p/go-libp2p/core/transport"
	basichost "github.com/libp2p/go-libp2p/p2p/host/basic"
	"github.com/libp2p/go-libp2p/p2p/host/eventbus"
	"github.com/libp2p/go-libp2p/p2p/host/peerstore/pstoremem"
	"github.com/libp2p/go-libp2p/p2p/muxer/yamux"
	"github.com/libp2p/go-libp2p/p2p/net/swarm"
	"github.com/libp2p/go-libp2p/p2p/net/upgrader"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/client"
	"github.com/libp2p/go-libp2p/p2p/protocol/circuitv2/relay"
	"github.com/libp2p/go-libp2p/p2p/security/noise"
	libp2pquic "github.com/libp2p/go-libp2p/p2p/transport/quic"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/quic-go/quic-go"
)

const (
	// dialTimeout allows for a busy member. TCP and QUIC give up on silence after 5 s.
	dialTimeout = 30 * time.Second
	// maxStreams and maxCircuits leave room for a whole lab behind one address.
	maxStreams  = 4096
	maxCircuits = 4096
)

// libp2pHost is assembled by hand, so that each transport can be put behind a
// gate. It has no resource manager, whose limits are made for strangers: the
// gate bounds what those can do.
type libp2pHost struct {
	*basichost.BasicHost
	swarm   *swarm.Swarm
	closers []io.Closer
}

func newHost(m *Mesh) (*libp2pHost, error) {
	key, _, err := crypto.GenerateEd25519Key(rand.Reader)
	if err != nil {
		return nil, err
	}
	id, err := peer.IDFromPrivateKey(key)
	if err != nil {
		return nil, err
	}
	store, err := pstoremem.NewPeerstore()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(store.AddPrivKey(id, key), store.AddPubKey(id, key.GetPublic())); err != nil {
		return nil, err
	}
	h, bus := new(libp2pHost), eventbus.NewBus()
	h.swarm, err = swarm.NewSwarm(id, store, bus,
		swarm.WithDialRanker(rankAddrs), swarm.WithDialTimeout(dialTimeout), swarm.WithDialTimeoutLocal(dialTimeout),
		// Waiting for a member that is not up yet looks like a black hole.
		swarm.WithUDPBlackHoleSuccessCounter(nil), swarm.WithIPv6BlackHoleSuccessCounter(nil))
	if err != nil {
		return nil, err
	}
	h.BasicHost, err = basichost.NewHost(h.swarm, &basichost.HostOpts{
		EventBus:                bus,
		UserAgent:               "montemesh",
		DisableSignedPeerRecord: true,
		// Addresses travel in the handshake.
		AddrsFactory: func([]ma.Multiaddr) []ma.Multiaddr { return nil },
	})
	if err != nil {
		return nil, errors.Join(err, h.swarm.Close())
	}
	h.Start()
	if err := h.addTransports(m, key); err != nil {
		return nil, errors.Join(err, h.Close())
	}
	return h, nil
}

func (h *libp2pHost) addTransports(m *Mesh, key crypto.PrivKey) error {
	muxer := *yamux.DefaultTransport
	muxer.MaxIncomingStreams = maxStreams
	muxer.AcceptBacklog = 64 // all that a stranger can fill before its handshake ends
	muxers := []upgrader.StreamMuxer{{ID: yamux.ID, Muxer: &muxer}}
	encryption, err := noise.New(noise.ID, key, muxers)
	if err != nil {
		return err
	}
	var security sec.SecureTransport = encryption
	if m.cfg.WrapConn != nil {
		security = wrappingSecurity{encryption, m.cfg.WrapConn}
	}
	upgrade, err := upgrader.New([]sec.SecureTransport{security}, muxers, nil, nil, nil)
	if err != nil {
		return err
	}
	// With port reuse, two nodes could listen on one port and both break.
	overTCP, err := tcp.NewTCPTransport(upgrade, nil, nil, tcp.DisableReuseport())
	if err != nil {
		return err
	}
	if err := h.swarm.AddTransport(gate{overTCP, m}); err != nil || m.cfg.Bare {
		return err
	}
	return errors.Join(h.addQUIC(m, key), h.addCircuits(m, upgrade))
}

func (h *libp2pHost) addQUIC(m *Mesh, key crypto.PrivKey) error {
	// Our messages are small, so quic-go's advice on buffers is only noise.
	if err := os.Setenv("QUIC_GO_DISABLE_RECEIVE_BUFFER_WARNING", "true"); err != nil {
		return err
	}
	var resetKey quic.StatelessResetKey
	var tokenKey quic.TokenGeneratorKey
	rand.Read(resetKey[:])
	rand.Read(tokenKey[:])
	sockets, err := quicreuse.NewConnManager(resetKey, tokenKey)
	if err != nil {
		return err
	}
	h.closers = append(h.closers, sockets)
	overQUIC, err := libp2pquic.NewTransport(key, sockets, nil, nil, nil)
	if err != nil {
		return err
	}
	return h.swarm.AddTransport(gate{overQUIC, m})
}

func (h *libp2pHost) addCircuits(m *Mesh, upgrade transport.Upgrader) error {
	overCircuits, err := client.New(h, upgrade)
	if err != nil {
		return err
	}
	if err := h.swarm.AddTransport(gate{overCircuits, m}); err != nil {
		return err
	}
	overCircuits.Start()
	if !m.cfg.Transient {
		resources := relay.DefaultResources()
		resources.MaxCircuits, resources.MaxReservations = maxCircuits, maxCircuits
		resources.MaxReservationsPerIP, resources.MaxReservationsPerASN = maxCircuits, maxCircuits
		resources.BufferSize = 16 << 10
		carrier, err := relay.New(h, relay.WithResources(resources), relay.WithInfiniteLimits())
		if err != nil {
			return err
		}
		h.closers = append(h.closers, carrier)
	}
	return h.swarm.AddListenAddr(ma.StringCast("/p2p-circuit"))
}

func (h *libp2pHost) Close() error {
	err := h.BasicHost.Close()
	for _, closer := range slices.Backward(h.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// rankAddrs tries TCP first on a private network, where it is cheapest, and QUIC
// first across the internet, where it opens the way for hole punching.
func rankAddrs(addrs []ma.Multiaddr) []network.AddrDelay {
	const step = 200 * time.Millisecond
	ranked := make([]network.AddrDelay, len(addrs))
	for i, addr := range addrs {
		ranked[i].Addr = addr
		if isCircuit(addr) {
			ranked[i].Delay = 2 * step
		} else if has(addr, ma.P_QUIC_V1) != manet.IsPublicAddr(addr) {
			ranked[i].Delay = step
		}
	}
	return ranked
}

// wrappingSecurity hands each connection to wrap before it is encrypted.
type wrappingSecurity struct {
	sec.SecureTransport
	wrap func(net.Conn) net.Conn
}

func (w wrappingSecurity) SecureInbound(ctx context.Context, c net.Conn, p peer.ID) (sec.SecureConn, error) {
	return w.SecureTransport.SecureInbound(ctx, w.wrap(c), p)
}

func (w wrappingSecurity) SecureOutbound(ctx context.Context, c net.Conn, p peer.ID) (sec.SecureConn, error) {
	return w.SecureTransport.SecureOutbound(ctx, w.wrap(c), p)
}
