package protocol

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"
)

const (
	// Silence is how long a Conn waits for its peer before it gives up.
	Silence = 5 * time.Second
	// Pulse is the usual longest gap between a Conn's messages.
	Pulse = time.Second

	// patience is the longest that SendLazily keeps a message back.
	patience = 10 * time.Millisecond
	// linger is how long a peer has to answer the end of a stream with its own.
	linger = time.Second
	// maxUnsent bounds what piles up for a peer that does not read.
	maxUnsent = 2 * MaxBundleBytes
	// writeSize keeps the Silence for one write from being a limit on the speed of a link.
	writeSize = 32 << 10
	readSize  = 4 << 10
)

// A Stream is the part of a libp2p stream that a Conn uses.
type Stream interface {
	io.ReadWriteCloser
	CloseWrite() error
	Reset() error
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

// A Conn carries messages over a stream. Sending never blocks, so no peer can stall a sender: a
// goroutine writes whatever has gathered in one piece.
//
// Any goroutine may send. One goroutine receives, and calls Close when it has done.
type Conn struct {
	stream Stream

	// These belong to the receiver.
	unread             []byte
	allowance          *Allowance
	bundled, accounted int // bytes
	paced              int // messages since window
	window             time.Time
	heard              recorder

	mu      sync.Mutex
	unsent  []byte
	said    recorder
	sign    func(Transcript) *Seal
	lazy    int // messages that SendLazily has kept back
	due     *time.Timer
	ended   bool
	wake    chan struct{}
	written chan struct{}
}

// NewConn takes over a stream, and sends Alive on it whenever it has sent nothing for pulse.
func NewConn(stream Stream, pulse time.Duration) *Conn {
	c := &Conn{
		stream: stream, allowance: &Allowance{},
		due: time.NewTimer(pulse), wake: make(chan struct{}, 1), written: make(chan struct{}),
	}
	go c.write(pulse)
	return c
}

// Send queues messages and has them written at once. After End it does nothing.
func (c *Conn) Send(messages ...Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue(messages...)
	c.flush()
}

// SendPatiently is Send for a caller with much to send. It first waits until what has gathered is small.
func (c *Conn) SendPatiently(ctx context.Context, m Message) error {
	for ; ctx.Err() == nil; time.Sleep(time.Millisecond) {
		c.mu.Lock()
		ended, room := c.ended, len(c.unsent) < writeSize
		if room {
			c.queue(m)
			c.flush()
		}
		if c.mu.Unlock(); ended {
			return io.ErrClosedPipe
		} else if room {
			return nil
		}
	}
	return ctx.Err()
}

// SendLazily queues a message, to be written when batch of them have gathered or within 10 ms.
func (c *Conn) SendLazily(m Message, batch int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue(m)
	if c.lazy++; c.lazy >= batch {
		c.flush()
	} else if c.lazy == 1 {
		c.due.Reset(patience)
	}
}

// End sends the last messages, and ends the stream once the peer has had time to read them.
func (c *Conn) End(last ...Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queue(last...)
	c.seal()
	c.ended = true
	c.flush()
}

// Abort makes the receiver fail at once. Closing would not: on a new stream it first waits for the
// peer to agree to the protocol, which a frozen one never does.
func (c *Conn) Abort() { _ = c.stream.Reset() }

// Close ends the stream and waits, briefly, for the peer to do the same. A process that exits after
// that loses no message.
func (c *Conn) Close() {
	c.unread, c.bundled = nil, 0
	_ = c.account() // it can only fall
	c.End()
	<-c.written
	_ = c.stream.SetReadDeadline(time.Now().Add(linger)) // if the stream is broken, so is the read
	_, _ = io.Copy(io.Discard, c.stream)
	_ = c.stream.Close()
}

func (c *Conn) queue(messages ...Message) {
	for _, m := range messages {
		if c.ended {
			return
		}
		report, isReport := m.(*Report)
		if !isReport || c.said.unsealed > sealBytes {
			c.seal()
		}
		start := len(c.unsent)
		if c.unsent = Append(c.unsent, m); isReport {
			c.said.add(report, c.unsent[start:])
		}
	}
	if len(c.unsent) > maxUnsent {
		c.unsent, c.ended = nil, true
	}
}

func (c *Conn) flush() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *Conn) write(pulse time.Duration) {
	defer close(c.written)
	var batch []byte
	for ended := false; !ended; {
		idle := false
		select {
		case <-c.wake:
		case <-c.due.C:
			idle = true
		}
		c.mu.Lock()
		if idle && len(c.unsent) == 0 {
			c.queue(&Alive{})
		}
		c.seal()
		batch, c.unsent, c.lazy, ended = c.unsent, batch[:0], 0, c.ended
		c.due.Reset(pulse)
		c.mu.Unlock()

		for piece := range slices.Chunk(batch, writeSize) {
			_ = c.stream.SetWriteDeadline(time.Now().Add(Silence)) // if the stream is broken, so is the write
			if _, err := c.stream.Write(piece); err != nil {
				c.End()
				return // the receiver still gets what the peer sent, and then the failure
			}
		}
		if cap(batch) > writeSize {
			batch = nil
		}
	}
	_ = c.stream.CloseWrite() // if the stream is broken, the peer knows as much
}

// Receive returns the next message, Alive included. A Bye is returned as the error.
func (c *Conn) Receive() (Message, error) {
	for {
		m, n, err := Decode(c.unread)
		if m != nil {
			if err := c.hear(m, c.unread[:n]); err != nil {
				return nil, err
			}
		}
		if c.unread = c.unread[n:]; n > max(writeSize, len(c.unread)) {
			c.unread = slices.Clone(c.unread) // lets go of the room that the message took
		}
		if bye, ok := m.(*Bye); ok {
			return nil, bye
		}
		if m != nil || err != nil {
			c.pace()
			return m, err
		}
		if err := c.read(); err != nil {
			return nil, err
		}
	}
}

// More reports whether the next message has already arrived, so that a receiver can act once on a batch.
func (c *Conn) More() bool {
	_, end, _ := frame(c.unread)
	return end > 0
}

// Await waits until the peer has sent anything at all.
func (c *Conn) Await() error {
	if len(c.unread) > 0 {
		return nil
	}
	return c.read()
}

// Next is Receive without the Alives.
func (c *Conn) Next() (Message, error) {
	for {
		m, err := c.Receive()
		if _, alive := m.(*Alive); !alive {
			return m, err
		}
	}
}

func (c *Conn) read() error {
	// Room grows with what has come, not with what a peer says will come.
	if cap(c.unread)-len(c.unread) < readSize/4 {
		c.unread = slices.Grow(c.unread, max(readSize, len(c.unread)))
	}
	_ = c.stream.SetReadDeadline(time.Now().Add(Silence)) // if the stream is broken, so is the read
	n, err := c.stream.Read(c.unread[len(c.unread):cap(c.unread)])
	c.unread = c.unread[:len(c.unread)+n]
	if n > 0 {
		return c.account()
	}
	return err
}

// As returns a received message as the type that the protocol calls for at this point.
func As[M Message](m Message, err error) (M, error) {
	want, ok := m.(M)
	if !ok && err == nil {
		err = fmt.Errorf("the peer sent a %T in place of a %T", m, want)
	}
	return want, err
}
