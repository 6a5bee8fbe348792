package crew

import (
	"maps"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/sched"
)

// SetPaused stops or goes on handing out packets. The workers stay, and finish those that they hold.
func (c *Crew) SetPaused(paused bool) {
	c.handle(func(now time.Duration) {
		c.paused = paused
		c.joinOwn(now)
		for _, id := range slices.Sorted(maps.Keys(c.remotes)) {
			c.join(now, c.remotes[id].worker(c.remotes[id].capacity))
		}
	})
}

// join tells the scheduler and the log what a worker offers, which in a pause is nothing.
func (c *Crew) join(now time.Duration, worker sched.Worker) {
	if c.paused {
		worker.Threads = 0
	}
	c.scheduler.Join(now, worker)
	c.log.Resize(c.at(now), worker.ID, worker.Threads, worker.Pool)
}
