package node

import (
	"context"
	"time"
)

// Idle returns a channel that closes once the node has, for the whole of a period, neither
// worked for a job nor led or held a running one. It stops watching when ctx ends.
func (n *Node) Idle(ctx context.Context, period time.Duration) <-chan struct{} {
	idle := make(chan struct{})
	go func() {
		tick := time.NewTicker(min(period/10+time.Millisecond, time.Second))
		defer tick.Stop()
		since, seen := time.Now(), uint64(0)
		for time.Since(since) < period {
			select {
			case <-ctx.Done():
				return
			case <-tick.C:
			}
			busy, sessions := n.leads.Busy(), seen
			if n.volunteer != nil {
				var working int
				working, sessions = n.volunteer.Activity()
				busy = busy || working > 0
			}
			if busy || sessions != seen { // a short job may come and go between ticks
				since, seen = time.Now(), sessions
			}
		}
		close(idle)
	}()
	return idle
}
