package board

import (
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/time/rate"

	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

// farewell is how long a node that is closing waits for its last messages to arrive.
const farewell = 250 * time.Millisecond

// A home may open so many streams a second, and so many at once. One home may be a whole cluster.
const (
	streamRate  = 500
	streamBurst = 4000
)

// A visitor is the load that one home has put on this node.
type visitor struct {
	streams   *rate.Limiter
	allowance protocol.Allowance
}

// A Link carries the protocol's messages over a mesh, and owns the goroutines that do so.
type Link struct {
	Mesh *mesh.Mesh

	streamRate  rate.Limit
	streamBurst int

	visitors *lru.Cache[member.ID, *visitor]
	ctx      context.Context
	stop     context.CancelFunc
	mu       sync.Mutex
	closed   bool
	running  sync.WaitGroup
}

// NewLink takes over a mesh.
func NewLink(m *mesh.Mesh) *Link {
	ctx, stop := context.WithCancel(context.Background())
	visitors, _ := lru.New[member.ID, *visitor](maxEntries) // only a size below 1 is an error
	return &Link{Mesh: m, streamRate: streamRate, streamBurst: streamBurst, visitors: visitors, ctx: ctx, stop: stop}
}

// Go runs f on a goroutine that Close waits for. Once Close has begun, f's context has ended.
func (l *Link) Go(f func(context.Context)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		go f(l.ctx)
	} else {
		l.running.Go(func() { f(l.ctx) })
	}
}

// Handle serves a protocol. The Conn is closed when the handler returns.
func (l *Link) Handle(id string, pulse time.Duration, handler func(context.Context, mesh.Peer, *protocol.Conn)) {
	l.Accept(id, pulse, func(from mesh.Peer, conn *protocol.Conn) {
		l.Go(func(ctx context.Context) {
			defer conn.Close()
			handler(ctx, from, conn)
		})
	})
}

// Accept is Handle for a handler that sees to closing the Conn.
func (l *Link) Accept(id string, pulse time.Duration, handler func(mesh.Peer, *protocol.Conn)) {
	l.Mesh.Handle(id, func(from mesh.Peer, stream network.Stream) {
		v := &visitor{streams: rate.NewLimiter(l.streamRate, l.streamBurst)}
		if earlier, met, _ := l.visitors.PeekOrAdd(from.Member.ID, v); met {
			v = earlier
		}
		if !v.streams.Allow() {
			_ = stream.Reset() // it is refused either way
			return
		}
		conn := protocol.NewConn(stream, pulse)
		conn.Share(&v.allowance)
		handler(from, conn)
	})
}

// Dial opens a stream of a protocol, connecting first if need be.
func (l *Link) Dial(ctx context.Context, to peer.AddrInfo, id string, pulse time.Duration) (mesh.Peer, *protocol.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, protocol.Silence)
	defer cancel()
	remote, err := l.Mesh.Connect(ctx, to)
	if err != nil {
		return remote, nil, err
	}
	stream, err := l.Mesh.NewStream(ctx, to.ID, id)
	if err != nil {
		return remote, nil, err
	}
	return remote, protocol.NewConn(stream, pulse), nil
}

// Hangup closes a Conn without waiting for its peer.
func (l *Link) Hangup(conn *protocol.Conn, last ...protocol.Message) {
	conn.End(last...)
	l.Go(func(context.Context) { conn.Close() })
}

// Close gives the streams a moment to end, closes the mesh and waits for the goroutines.
func (l *Link) Close() error {
	l.mu.Lock()
	l.closed = true
	l.mu.Unlock()
	l.stop()
	ended := make(chan struct{})
	go func() {
		l.running.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(farewell):
	}
	err := l.Mesh.Close()
	<-ended
	return err
}
