package crew

import (
	"cmp"
	"errors"
	"time"

	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/timeline"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// surveyInterval is how often the log is told who is computing.
	surveyInterval = 100 * time.Millisecond
	// poolInterval is how often a relay tells the node above what its pool has done.
	poolInterval = 250 * time.Millisecond
)

var epoch = time.Now()

// Stamp reads the clock that this node puts on its messages. Only the differences mean anything.
func (h *Host) Stamp() int64 {
	if h.Clock != nil {
		return int64(h.Clock().Sub(epoch))
	}
	return int64(time.Since(epoch))
}

// at turns the scheduler's time into the log's.
func (c *Crew) at(now time.Duration) time.Time { return c.start.Add(now) }

// logOwn records that this machine's threads have joined, with nothing to prepare.
func (c *Crew) logOwn(now time.Duration) {
	at := c.at(now)
	own := timeline.Arrival{ID: c.host.ID, Threads: c.host.Machine.Threads(), Heard: at, Asked: at}
	if c.host.Self != nil {
		own.Name = cmp.Or(c.host.Self.Member().Name, "local")
	}
	c.log.Join(at, own)
	c.log.Prepared(own.ID, at, at)
}

func (c *Crew) logArrival(now time.Duration, r *remote, hello *protocol.Hello) {
	asked := r.skew.Correct(hello.Clock, c.at(now))
	c.log.Join(c.at(now), timeline.Arrival{
		ID: r.id, Name: r.peer.Member.Name, Threads: hello.Capacity.Threads, Pool: hello.Capacity.Pool,
		Heard: asked.Add(-hello.Waited), Asked: asked,
	})
}

// logEvent is eventOf for the messages that only the log needs, or nil for any other.
func (c *Crew) logEvent(r *remote, m protocol.Message) func(now time.Duration) error {
	switch m := m.(type) {
	case *protocol.Prepared:
		return func(now time.Duration) error {
			ready := r.skew.Correct(m.Clock, c.at(now))
			c.log.Prepared(r.id, ready.Add(-max(m.Took, 0)), ready)
			return nil
		}
	case *protocol.Pool:
		news, err := timeline.Decode(m.Log)
		return func(now time.Duration) error {
			if err == nil {
				c.log.Graft(r.skew.Correct(m.Clock, c.at(now)), r.id, news)
			}
			return err
		}
	}
	return nil
}

// merge gives the scheduler a report that was made at the given time, and logs what came of it.
func (c *Crew) merge(now time.Duration, id string, report sched.Report, made time.Time) error {
	report = c.unload(id, report)
	err := c.scheduler.Report(now, id, report)
	spent := c.scheduler.Spent()
	effort := timeline.Effort{
		Useful: spent.Useful.Seconds(), Audit: spent.Audit.Seconds(), Samples: float64(spent.Samples),
		Duplicate: max(spent.Duplicate, 0).Truncate(time.Microsecond).Seconds() + max(report.Wasted, 0).Seconds(),
	}
	if effort != (timeline.Effort{}) {
		c.log.Work(made, id, report.Thread, effort)
	}
	if spent.Spare {
		c.log.Running(c.at(now), id, spent.Running)
	}
	return err
}

// survey tells the log who is computing, since a long sample is not reported until it ends.
func (c *Crew) survey(now time.Duration) {
	if now < c.surveyed+surveyInterval {
		return
	}
	c.surveyed = now
	for id, packets := range c.scheduler.Running() {
		c.log.Running(c.at(now), id, packets)
	}
}

// endingOf says how a volunteer left, given why its stream ended.
func endingOf(err error) timeline.Ending {
	if _, fault := errors.AsType[*faultError](err); fault {
		return timeline.Refused
	} else if _, said := errors.AsType[*protocol.Bye](err); said {
		return timeline.Left
	}
	return timeline.Lost
}

// sendPoolLog tells the node above what a relay's pool has done: now and then, and before the report
// that leaves it no packets, with which the job may end.
func (c *Crew) sendPoolLog(now time.Duration, runsDry bool) {
	if !runsDry && now < c.relay.logged+poolInterval {
		return
	}
	c.relay.logged = now
	if news := c.log.Drain(time.Now()); news != nil {
		c.relay.above.Send(&protocol.Pool{Clock: c.host.Stamp(), Log: news.Encode()})
	}
}

// recorder returns the task's log, or one that nobody reads.
func (t Task) recorder() *timeline.Recorder { return cmp.Or(t.Log, timeline.NewRecorder(time.Now())) }
