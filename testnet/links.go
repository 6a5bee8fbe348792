package testnet

import (
	"bytes"
	"net"
	"sync"
	"time"
)

// links are one machine's ends of its connections.
type links struct {
	awake *gate
	delay time.Duration // of all that the machine sends

	mu   sync.Mutex
	open map[*link]bool
	dead bool
}

func (ls *links) wrap(conn net.Conn) net.Conn {
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if ls.dead {
		_ = conn.Close()
		return conn
	}
	l := &link{Conn: conn, owner: ls, closed: make(chan struct{})}
	if ls.open == nil {
		ls.open = map[*link]bool{}
	}
	ls.open[l] = true
	return l
}

// cut breaks every connection, present and future, with whatever is still on its way.
func (ls *links) cut() {
	ls.mu.Lock()
	open := ls.open
	ls.open, ls.dead = nil, true
	ls.mu.Unlock()
	for l := range open {
		_ = l.Conn.Close()
		_ = l.Close()
	}
}

// A link is a connection that stands still while its machine is frozen, and delays what it sends.
type link struct {
	net.Conn
	owner     *links
	closeOnce sync.Once
	closed    chan struct{}

	mu       sync.Mutex
	inFlight []parcel
}

// A parcel is bytes on their way, or with no bytes, the end of the connection.
type parcel struct {
	data []byte
	due  time.Time
}

func (l *link) Read(p []byte) (int, error) {
	n, err := l.Conn.Read(p)
	if !l.owner.awake.pass(l.closed) {
		return 0, net.ErrClosed
	}
	return n, err
}

func (l *link) Write(p []byte) (int, error) {
	if !l.owner.awake.pass(l.closed) {
		return 0, net.ErrClosed
	}
	if l.owner.delay == 0 || len(p) == 0 {
		return l.Conn.Write(p)
	}
	l.send(bytes.Clone(p))
	return len(p), nil
}

func (l *link) Close() error {
	l.closeOnce.Do(func() {
		close(l.closed)
		l.owner.mu.Lock()
		delete(l.owner.open, l)
		l.owner.mu.Unlock()
		if l.owner.delay > 0 {
			l.send(nil)
		}
	})
	if l.owner.delay > 0 {
		return nil
	}
	return l.Conn.Close()
}

func (l *link) send(data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inFlight = append(l.inFlight, parcel{data, time.Now().Add(l.owner.delay)})
	if len(l.inFlight) == 1 {
		go l.deliver(l.inFlight[0])
	}
}

// deliver runs while parcels are in flight, so an idle link costs no goroutine.
func (l *link) deliver(next parcel) {
	for {
		time.Sleep(time.Until(next.due))
		if _, err := l.Conn.Write(next.data); err != nil || next.data == nil {
			_ = l.Conn.Close()
		}
		l.mu.Lock()
		l.inFlight[0] = parcel{}
		if l.inFlight = l.inFlight[1:]; len(l.inFlight) == 0 {
			l.mu.Unlock()
			return
		}
		next = l.inFlight[0]
		l.mu.Unlock()
	}
}
