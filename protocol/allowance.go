package protocol

import (
	"fmt"
	"sync/atomic"
	"time"
)

// Limits on the load that a peer may put on a node.
const (
	// MaxMessageRate is how many messages a second one stream is read at. A faster peer waits.
	MaxMessageRate = 250_000
	// MaxPendingBytes bounds the unfinished messages and bundles on all the streams of one Allowance.
	MaxPendingBytes = 2 * MaxBundleBytes
)

// An Allowance is shared by the streams that one member has opened, so that many of them take no
// more memory than a few. The zero Allowance is ready.
type Allowance struct{ pending atomic.Int64 }

// Share makes the Conn draw on an allowance. Call it before receiving.
func (c *Conn) Share(allowance *Allowance) { c.allowance = allowance }

// account brings the Conn's part of its allowance up to date.
func (c *Conn) account() error {
	pending := c.bundled + len(c.unread)
	total := c.allowance.pending.Add(int64(pending - c.accounted))
	if c.accounted = pending; total > MaxPendingBytes {
		return fmt.Errorf("the peer has over %d bytes under way", MaxPendingBytes)
	}
	return nil
}

// pace counts a message, and waits if the peer is ahead of MaxMessageRate.
func (c *Conn) pace() {
	const window = 10 * time.Millisecond
	if c.paced++; c.paced == int(MaxMessageRate*window/time.Second) {
		time.Sleep(window - time.Since(c.window))
		c.paced, c.window = 0, time.Now()
	}
}
