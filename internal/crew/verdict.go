package crew

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/protocol"
)

// convict tells a volunteer, and this node's user, that a replay has proved one of its results wrong.
func (c *Crew) convict(now time.Duration, verdict sched.Convict) {
	peer := c.met[verdict.Worker]
	evidence := fmt.Sprintf("its result for %s differs from a replay", c.describe(verdict.Range))
	if c.log.Discredit(c.at(now), verdict.Worker, verdict.Excluded); !verdict.Excluded {
		c.send(verdict.Worker, &protocol.Trace{First: verdict.Range.First, End: verdict.Range.End})
		c.warn("computing the work of the relay %s again, while it looks for the cause in its pool: %s", board.NameOf(peer), evidence)
		return
	}
	if c.task.isNative() {
		c.setAside(now, peer, verdict)
		return
	}
	c.warn("excluded %s, and computing its work again: %s", board.NameOf(peer), evidence)
	evidence = fmt.Sprintf("in job %s, %s", c.task.Program.Job.ID, evidence)
	bye := &protocol.Bye{Reason: protocol.Excluded, Text: protocol.Clip(evidence)}
	c.shun(verdict.Worker, bye)

	// A home answers for all its processes, or a liar would just start another. This node's own
	// home may be a whole cluster's, which one faulty machine should not cost.
	home := peer.Member.ID
	if verdict.Relay || !c.host.Bans.Covers(home) {
		return
	}
	c.shunned[home.String()] = bye
	for _, id := range slices.Sorted(maps.Keys(c.met)) {
		if c.met[id].Member.ID == home && id != verdict.Worker {
			c.scheduler.Exclude(now, id)
			c.log.Discredit(c.at(now), id, true)
			c.shun(id, bye)
		}
	}
	c.afterwards = append(c.afterwards, func() {
		if err := c.host.Bans.Add(member.Ban{Member: peer.Member, Peer: verdict.Worker, Reason: evidence}); err != nil {
			c.task.Events(event.Warning{Text: fmt.Sprintf("cannot remember that %s was excluded: %v", board.NameOf(peer), err)})
		}
	})
}

func (c *Crew) shun(id string, bye *protocol.Bye) {
	c.shunned[id], c.refusals[id] = bye, bye.Text
	if r := c.remotes[id]; r != nil {
		delete(c.remotes, id)
		r.conn.End(bye)
	}
}

func (c *Crew) rejected(verdict sched.Reject) {
	c.hasRejected = true
	c.warn("dropped the checkpoint that %s signed, and computing its work again: its tally of %s differs from a replay",
		verdict.From, c.describe(verdict.Range))
}

// HasRejected reports whether an adopted checkpoint has been dropped. Call it within Inspect.
func (c *Crew) HasRejected() bool { return c.hasRejected }

func (c *Crew) warn(format string, args ...any) {
	warning := event.Warning{Text: fmt.Sprintf(format, args...)}
	c.afterwards = append(c.afterwards, func() { c.task.Events(warning) })
}

// describe names a range of positions as the user knows them.
func (c *Crew) describe(r ledger.Range) string {
	_, first := c.task.Program.Job.Locate(r.First)
	if r.Len() == 1 {
		return fmt.Sprint("sample ", first)
	}
	return fmt.Sprintf("samples %d to %d", first, first+r.Len()-1)
}
