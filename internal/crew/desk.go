package crew

import (
	"context"
	"slices"
	"sync"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

// A Desk sends each volunteer that arrives to the crew of its submission. The zero Desk is ready.
type Desk struct {
	mu       sync.Mutex
	counters []*counter
}

type counter struct {
	submission cid.Cid
	crew       func() *Crew
}

// Open sends a submission's volunteers to what crew returns, unless that is nil, until closed.
// Of two for one submission, the later is used.
func (d *Desk) Open(submission cid.Cid, crew func() *Crew) (closeIt func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	opened := &counter{submission, crew}
	d.counters = slices.Insert(d.counters, 0, opened)
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		d.counters = slices.DeleteFunc(d.counters, func(c *counter) bool { return c == opened })
	}
}

// Serve handles the Work protocol.
func (d *Desk) Serve(ctx context.Context, from mesh.Peer, conn *protocol.Conn) {
	hello, err := protocol.As[*protocol.Hello](conn.Next())
	if err != nil {
		return
	}
	if c := d.find(hello.Submission.Cid)(); c != nil {
		c.serve(ctx, from, conn, hello)
	}
	conn.End(&protocol.Bye{Reason: protocol.Absent})
}

func (d *Desk) find(submission cid.Cid) func() *Crew {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, c := range d.counters {
		if c.submission == submission {
			return c.crew
		}
	}
	return func() *Crew { return nil }
}
