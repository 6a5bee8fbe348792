// Package crew drives a scheduler: it tells it what this machine's threads and the volunteers
// report, and carries out its actions. A run on one machine, a lead and a relay each have a Crew.
//
// A Crew has no goroutine of its own. Whoever brings an event handles it under the crew's lock, and
// nothing done under that lock waits for a peer or a disk.
package crew

import (
	"fmt"
	"sync"
	"time"

	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/timeline"
	"github.com/montemesh/montemesh/protocol"
)

// A Crew is a scheduler and its workers.
type Crew struct {
	host  *Host
	task  Task
	start time.Time
	done  chan struct{}

	mu        sync.Mutex
	scheduler *sched.Scheduler
	ladder    *ladder // nil in a relay, and for N-out-of-M
	seals     *seals  // nil in a relay
	relay     *relay  // nil in a lead
	queue     *compute.Queue
	remotes   map[string]*remote
	addressed []*remote         // those with unsent messages
	refusals  map[string]string // why each volunteer that is not at work was turned away
	// met holds every volunteer that was admitted, since one may be convicted after it has gone.
	met map[string]mesh.Peer
	// shunned says why each volunteer, or each home, is out of this job.
	shunned     map[string]*protocol.Bye
	asides      asides
	delivered   ledger.Set // the samples whose files have come
	hasRejected bool
	afterwards  []func() // what waits for the lock to be released
	packets     uint64
	log         *timeline.Recorder
	surveyed    time.Duration
	paused      bool
	timer       *time.Timer
	alarm       time.Duration // when the timer goes off, or 0
	ended       bool          // done is closed
	err         error
	bye         *protocol.Bye // set once the crew is dismissed
}

// Lead starts to compute all that the book lacks. Until Dismiss, use the book only within Inspect.
// The foreign checkpoint, which may be nil, is adopted first.
func (h *Host) Lead(task Task, book *store.Book, foreign *Foreign) *Crew {
	config := h.config(task)
	config.FanIn = max(config.FanIn, task.Terms.MaxPeers)
	var rungs *ladder
	if config.MaxPackets <= config.Packets {
		rungs = newLadder(book, &config)
	}
	scheduler := sched.New(config, book.Ledger, 0)
	rungs.start(scheduler)
	if foreign != nil {
		theirs := foreign.Snapshot.Book()
		rungs.makeRoomFor(theirs)
		scheduler.Adopt(0, foreign.From, theirs.Ledger)
		book.AddSeals(foreign.Snapshot.Seals)
	}
	return h.muster(task, &Crew{scheduler: scheduler, ladder: rungs, seals: newSeals(book, h.ID)})
}

// muster completes a crew that has what is particular to a lead or a relay, and starts it.
func (h *Host) muster(task Task, c *Crew) *Crew {
	c.host, c.task, c.start, c.done = h, task, time.Now(), make(chan struct{})
	c.log, c.remotes, c.refusals = task.recorder(), map[string]*remote{}, map[string]string{}
	c.met, c.shunned = map[string]mesh.Peer{}, map[string]*protocol.Bye{}
	c.handle(func(now time.Duration) {
		c.timer = time.AfterFunc(time.Hour, func() { c.handle(c.tick) })
		c.queue = h.OpenQueue(task, ownCourier{c}, compute.Config{
			Report:  func(r sched.Report, _ int) { c.handle(func(now time.Duration) { c.reportOwn(now, r) }) },
			Resized: func() { c.handle(c.joinOwn) },
			Broken:  func(err error) { c.handle(func(now time.Duration) { c.ownBroke(now, err) }) },
		})
		c.logOwn(now)
		if err := task.Program.Check(); err != nil && (c.relay != nil || !c.scheduler.Done()) {
			c.ownBroke(now, err)
		}
		c.joinOwn(now)
	})
	return c
}

// handle applies one event or a batch of them, and then does all that the scheduler asks.
func (c *Crew) handle(apply func(now time.Duration)) {
	c.mu.Lock()
	defer c.unlock()
	// A finished book is about to become the receipt, so nothing may be retracted from it.
	if c.bye != nil || c.ended && c.err == nil {
		return
	}
	now := time.Since(c.start)
	apply(now)
	for c.act(now) {
	}
	for c.relay == nil && !c.ended && c.scheduler.Done() {
		if !c.ladder.climb() {
			c.end(nil)
		}
		for c.act(now) {
		}
	}
	if wake := c.scheduler.Wake(); c.alarm == 0 || wake < c.alarm {
		c.alarm = wake
		c.timer.Reset(wake - now)
	}
}

// unlock releases the lock, and then does what was waiting for that.
func (c *Crew) unlock() {
	chores := c.afterwards
	c.afterwards = nil
	c.mu.Unlock()
	for _, chore := range chores {
		chore()
	}
}

// act carries out the scheduler's actions, and reports whether they have given it more to do.
func (c *Crew) act(now time.Duration) (again bool) {
	if c.relay != nil {
		c.reportAbove(now)
	}
	var dropped []sched.Report
	var verdicts []sched.Convict
	for _, action := range c.scheduler.Actions(now) {
		switch a := action.(type) {
		case sched.Assign:
			if c.packets++; a.Worker == c.host.ID {
				c.queue.Take(a.Packet)
			} else {
				c.assign(a.Worker, a.Packet)
			}
		case sched.Trim:
			if a.Worker != c.host.ID {
				c.trim(a.Worker, a.Packet, a.End)
			} else if last, ok := c.queue.Trim(a.Packet, a.End); ok {
				dropped = append(dropped, last)
			}
		case sched.Convict:
			verdicts = append(verdicts, a)
		case sched.Reject:
			c.rejected(a)
		}
	}
	for _, verdict := range verdicts {
		c.convict(now, verdict)
	}
	c.flush()
	for _, last := range dropped {
		c.reportOwn(now, last)
	}
	return len(dropped)+len(verdicts) > 0
}

func (c *Crew) tick(now time.Duration) {
	c.alarm = 0
	c.scheduler.Tick(now)
	c.failEverywhere(now)
	c.survey(now)
}

func (c *Crew) joinOwn(now time.Duration) {
	c.join(now, sched.Worker{ID: c.host.ID, Threads: c.ownThreads(), Local: true})
}

func (c *Crew) reportOwn(now time.Duration, report sched.Report) {
	if c.seals != nil {
		for _, part := range report.Parts {
			c.seals.own.Samples += part.Len()
		}
	}
	if err := c.merge(now, c.host.ID, report, c.at(now)); err != nil {
		c.end(fmt.Errorf("this machine's runner returned an impossible result: %w", err))
	}
}

func (c *Crew) end(err error) {
	if !c.ended {
		c.ended, c.err = true, err
		c.log = Task{}.recorder() // the job's may pass to its next stage before this crew is dismissed
		close(c.done)
		if c.relay != nil {
			c.relay.above.Broken(err)
		}
	}
}

// Done is closed when the job is finished or has failed.
func (c *Crew) Done() <-chan struct{} { return c.done }

// Err says why the job failed, once Done is closed. A *sim.SampleError in it names a position.
func (c *Crew) Err() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if failure := c.scheduler.Failure(); c.err == nil && failure != nil {
		return failure.Err
	}
	return c.err
}

// A Foreign is a checkpoint that another node sent.
type Foreign struct {
	Snapshot *store.Snapshot
	// From names the home that signed it.
	From string
}

// Adopt merges the work of another lead of the same job.
func (c *Crew) Adopt(foreign Foreign) {
	other := foreign.Snapshot.Book().Ledger
	c.handle(func(now time.Duration) {
		c.scheduler.Adopt(now, foreign.From, other)
		c.seals.book.AddSeals(foreign.Snapshot.Seals)
	})
}

// Inspect calls look while the book stands still.
func (c *Crew) Inspect(look func(protocol.Figures)) {
	c.mu.Lock()
	defer c.unlock()
	stats := c.scheduler.Stats(time.Since(c.start))
	if c.task.isNative() {
		stats.Excluded = nil // they were only set aside
	}
	look(protocol.Figures{
		Rate: stats.Rate, Threads: stats.Threads, Workers: stats.Workers,
		Packets: c.packets, Replayed: stats.Replayed, Pools: stats.Pools, Excluded: stats.Excluded,
	})
}

// Unaudited names the signer of an adopted checkpoint that has yet to pass its audit, or is "".
// Call it within Inspect.
func (c *Crew) Unaudited() string { return c.scheduler.Unaudited() }

// Dismiss stops the threads, keeping the parts that they have finished, and sends the volunteers away.
func (c *Crew) Dismiss(reason protocol.Reason) {
	if reason == protocol.Finished || reason == protocol.Failed {
		c.queue.Close()
	} else {
		c.queue.Evict()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.bye == nil {
		c.bye = &protocol.Bye{Reason: reason}
		c.timer.Stop()
		for _, r := range c.remotes {
			r.conn.End(c.bye)
		}
	}
}
