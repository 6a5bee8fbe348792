package crew

import (
	"errors"
	"fmt"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/protocol"
)

// A native program may fail, or round differently, through no fault of the machine that runs it. Such
// a machine is set aside for the one job, and nothing is held against it.

// latecomers is how long a program that has failed on every machine so far waits for another.
const latecomers = 2 * time.Second

// asides is what a crew knows of the machines that it has set aside.
type asides struct {
	// own says why this machine's threads are out of the job, or is nil.
	own error
	// failure is the program's latest, at failedAt.
	failure  error
	failedAt time.Duration
}

func (t Task) isNative() bool { return t.Program.Job.Series[0].Model.IsNative() }

// ownBroke takes an error from this machine's threads. Others may yet manage a native program.
func (c *Crew) ownBroke(now time.Duration, err error) {
	if !c.task.isNative() || c.task.Submission == nil {
		c.end(err)
		return
	}
	if c.asides.own != nil {
		return
	}
	if _, failed := errors.AsType[*sim.ProgramError](err); failed {
		c.asides.failure, c.asides.failedAt = err, now
	}
	c.asides.own = err
	c.scheduler.StopChecking()
	c.joinOwn(now)
	c.warn("this machine only leads the job, and cannot check the others' results: %v", err)
}

// Refusal returns the goodbye of a volunteer whose threads have met an error.
func Refusal(err error) *protocol.Bye {
	bye := protocol.Refusal(err)
	_, bye.ProgramFailed = errors.AsType[*sim.ProgramError](err)
	return bye
}

// setAside is convict for a native program.
func (c *Crew) setAside(now time.Duration, peer mesh.Peer, verdict sched.Convict) {
	why := fmt.Errorf("its result for %s differs from this machine's by more than --tolerance; "+
		"a program must draw from its sample's seed or stream alone", c.describe(verdict.Range))
	c.warn("set aside %s, and computing its work again: %v", board.NameOf(peer), why)
	c.shun(verdict.Worker, protocol.Refusal(why))
	c.asides.failure, c.asides.failedAt = why, now
}

// failEverywhere ends the job if its program has failed, and no machine that came is left to try it.
func (c *Crew) failEverywhere(now time.Duration) {
	if c.asides.failure == nil || now-c.asides.failedAt < latecomers || c.ownThreads() > 0 {
		return
	}
	for id := range c.met {
		if c.refusals[id] == "" {
			return
		}
	}
	c.end(&sim.ProgramError{Err: fmt.Errorf("the program has failed on every machine that tried it: %w", c.asides.failure)})
}

func (c *Crew) ownThreads() int {
	if c.asides.own != nil {
		return 0
	}
	return c.host.Machine.Threads()
}
