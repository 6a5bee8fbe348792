package crew

import (
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/protocol"
)

// Above is how a relay reaches the node above it. None of these may block.
type Above struct {
	// Report sends a report, and may gather up to batch of them first.
	Report func(report sched.Report, batch int)
	Send   func(...protocol.Message)
	// Broken says that this machine cannot compute the job.
	Broken func(error)
}

// A relay is the side of a crew that faces the node above it.
type relay struct {
	*sched.Relay
	above    Above
	held     int // packets from above
	capacity protocol.Capacity
	logged   time.Duration // when its log last went above
}

// Relay starts a crew that leads the packets it takes in a pool, and reports merged parts above.
func (h *Host) Relay(task Task, above Above) *Crew {
	r := &relay{Relay: sched.NewRelay(h.config(task), 0), above: above}
	return h.muster(task, &Crew{scheduler: r.Scheduler, relay: r})
}

// Take gives a relay a packet from above, and returns how many it holds.
func (c *Crew) Take(packet sched.Packet) (held int) {
	c.handle(func(time.Duration) {
		c.relay.held++
		c.relay.Take(packet)
		held = c.relay.held
	})
	return held
}

// Trim ends a packet from above early.
func (c *Crew) Trim(packet, end uint64) {
	c.handle(func(time.Duration) { c.relay.Trim(packet, end) })
}

// Trace has a relay find out who in its pool is to blame for a wrong result, and say so above.
func (c *Crew) Trace(wrong ledger.Range) {
	c.handle(func(time.Duration) { c.relay.Trace(wrong) })
}

func (c *Crew) reportAbove(now time.Duration) {
	r := c.relay
	if account, ok := r.Accounts(); ok {
		r.above.Send(accountMessage(account))
	}
	for _, report := range r.Reports(now) {
		if report.Last {
			r.held--
		}
		c.sendPoolLog(now, r.held == 0)
		r.above.Report(report, r.held/2)
	}
	c.sendPoolLog(now, false)
	threads, pool := r.Capacity()
	if capacity := (protocol.Capacity{Threads: threads, Pool: pool, CanRelay: true}); capacity != r.capacity {
		r.capacity = capacity
		r.above.Send(&capacity)
	}
}
