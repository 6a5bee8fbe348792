package mesh

import (
	"context"
	"io"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/transport"
	ma "github.com/multiformats/go-multiaddr"
)

const (
	handshakeTimeout = 30 * time.Second
	// maxStrangers bounds the handshakes under way on one listener.
	maxStrangers = 1024
)

// gate is a transport that yields only connections to members. libp2p never
// sees any other, so no protocol of its own or ours can answer an outsider.
type gate struct {
	transport.Transport
	mesh *Mesh
}

// admitted is a connection that has passed the handshake. It carries its link
// to Mesh.connected among its statistics, under linkKey.
type admitted struct {
	transport.CapableConn
	link *link
}

type linkKey struct{}

func (c admitted) Stat() network.ConnStats {
	return network.ConnStats{Stats: network.Stats{Extra: map[any]any{linkKey{}: c.link}}}
}

func (g gate) Dial(ctx context.Context, addr ma.Multiaddr, id peer.ID) (transport.CapableConn, error) {
	conn, err := g.Transport.Dial(ctx, addr, id)
	if err != nil {
		g.mesh.dialFailed(id, addr, err)
		return nil, err
	}
	// In hole punching both ends dial, and agree on which plays the listener.
	punching, isClient, _ := network.GetSimultaneousConnect(ctx)
	return g.admit(ctx, conn, !punching || isClient)
}

func (g gate) admit(ctx context.Context, conn transport.CapableConn, dialled bool) (transport.CapableConn, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	stop := context.AfterFunc(ctx, func() { _ = conn.Close() })
	handshake := g.mesh.answer
	if dialled {
		handshake = g.mesh.call
	}
	link, err := handshake(ctx, conn)
	if !stop() {
		return nil, ctx.Err()
	}
	if err != nil {
		_ = conn.Close()
		return nil, err
	}
	return admitted{conn, link}, nil
}

func (g gate) Listen(addr ma.Multiaddr) (transport.Listener, error) {
	inner, err := g.Transport.Listen(addr)
	if err != nil {
		return nil, err
	}
	l := &gatedListener{Listener: inner, members: make(chan transport.CapableConn)}
	l.ctx, l.cancel = context.WithCancel(context.Background()) // only the host may end Accept
	g.mesh.spawn(func() { l.screen(g) })
	return l, nil
}

func (g gate) Close() error {
	if closer, ok := g.Transport.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}

type gatedListener struct {
	transport.Listener
	ctx     context.Context
	cancel  context.CancelFunc
	members chan transport.CapableConn
}

// screen shakes hands with each caller, many at once.
func (l *gatedListener) screen(g gate) {
	select {
	case <-g.mesh.opened:
	case <-l.ctx.Done():
		return
	}
	slots := make(chan struct{}, maxStrangers)
	for {
		slots <- struct{}{}
		conn, err := l.Listener.Accept()
		if err != nil {
			return
		}
		started := g.mesh.spawn(func() {
			defer func() { <-slots }()
			l.pass(g, conn)
		})
		if !started {
			_ = conn.Close()
			return
		}
	}
}

func (l *gatedListener) pass(g gate, conn transport.CapableConn) {
	conn, err := g.admit(l.ctx, conn, false)
	if err != nil {
		return
	}
	select {
	case l.members <- conn:
	case <-l.ctx.Done():
		_ = conn.Close()
	}
}

func (l *gatedListener) Accept() (transport.CapableConn, error) {
	select {
	case conn := <-l.members:
		return conn, nil
	case <-l.ctx.Done():
		return nil, transport.ErrListenerClosed
	}
}

func (l *gatedListener) Close() error {
	l.cancel()
	return l.Listener.Close()
}
