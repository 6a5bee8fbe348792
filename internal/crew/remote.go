package crew

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/match"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/timeline"
	"github.com/montemesh/montemesh/protocol"
)

// maxRefusals bounds what a crew remembers of the volunteers that it turned away.
const maxRefusals = 4096

// A remote is a volunteer at the other end of a stream.
type remote struct {
	id       string
	peer     mesh.Peer
	rank     float64
	stream   uint64
	conn     *protocol.Conn
	unsent   []protocol.Message
	heldBack []*protocol.Assign // until their states have been sent
	// These belong to the goroutine that listens. Parcels has the position of each that is coming in.
	parcels map[uint64]uint64
	states  Arrivals

	capacity protocol.Capacity
	skew     timeline.Skew
}

func (r *remote) worker(capacity protocol.Capacity) sched.Worker {
	return sched.Worker{ID: r.id, Threads: capacity.Threads, Pool: capacity.Pool, CanRelay: capacity.CanRelay}
}

// serve gives a volunteer packets until it or the job goes.
func (c *Crew) serve(ctx context.Context, peer mesh.Peer, conn *protocol.Conn, hello *protocol.Hello) {
	r := &remote{id: peer.ID.String(), peer: peer, stream: newStreamID(), conn: conn, parcels: map[uint64]uint64{}}
	if err := c.task.Submission.Suits(peer); err != nil || hello.Declines != "" {
		_, unmet := errors.AsType[*match.Unmet](err)
		c.refuse(r, cmp.Or(err, errors.New(hello.Declines)), err != nil && !unmet || err == nil && c.task.Submission.Native)
		return
	}
	if why := c.host.Bans.Reason(peer.Member.ID); why != "" {
		conn.End(&protocol.Bye{Reason: protocol.Excluded, Text: protocol.Clip(why)})
		c.noteRefusal(r, fmt.Errorf("%s; `montemesh swarm forgive %s` lets it back", why, peer.Member.ID.Short()), true)
		return
	}
	r.rank = c.task.Submission.Rank(peer)
	admitted := false
	c.handle(func(now time.Duration) { admitted = c.admit(now, r, hello) })
	if !admitted {
		conn.End(&protocol.Bye{Reason: protocol.Absent})
		return
	}
	var fault *faultError
	err := c.listen(ctx, r)
	if errors.As(err, &fault) {
		c.refuse(r, fault, true)
	}
	c.handle(func(now time.Duration) {
		if fault != nil && c.task.isNative() {
			if bye, ok := errors.AsType[*protocol.Bye](fault.error); ok && bye.ProgramFailed {
				c.asides.failure, c.asides.failedAt = bye, now
			}
		}
		if c.remotes[r.id] == r {
			c.leave(now, r, endingOf(err))
		}
	})
}

// admit takes a volunteer on, or refers it to a relay.
func (c *Crew) admit(now time.Duration, r *remote, hello *protocol.Hello) bool {
	if bye := cmp.Or(c.shunned[r.id], c.shunned[r.peer.Member.ID.String()]); bye != nil {
		r.conn.End(bye)
		return false
	}
	if old := c.remotes[r.id]; old != nil {
		c.leave(now, old, timeline.Lost)
	}
	if !c.makeRoom(now, r) {
		return false
	}
	if !hello.Insist {
		if via := c.remotes[c.scheduler.Place(now)]; via != nil {
			r.conn.End(&protocol.Refer{To: mesh.AddressOf(via.peer.AddrInfo())})
			return false
		}
	}
	c.remotes[r.id], c.met[r.id] = r, r.peer
	delete(c.refusals, r.id)
	for _, m := range append(protocol.Blocks(c.task.Program.Job.Blocks), &protocol.Welcome{Stream: r.stream}) {
		c.send(r.id, m)
	}
	c.logArrival(now, r, hello)
	r.capacity = hello.Capacity
	c.join(now, r.worker(r.capacity))
	return true
}

// makeRoom keeps a lead to the job's limit on peers, by sending away one that ranks below the newcomer.
func (c *Crew) makeRoom(now time.Duration, newcomer *remote) bool {
	if limit := c.task.Terms.MaxPeers; limit <= 0 || len(c.remotes) < limit || c.relay != nil {
		return true
	}
	lowest := slices.MinFunc(slices.Collect(maps.Values(c.remotes)), func(a, b *remote) int { return cmp.Compare(a.rank, b.rank) })
	if lowest.rank >= newcomer.rank {
		return false
	}
	c.leave(now, lowest, timeline.Left)
	lowest.conn.End(&protocol.Bye{Reason: protocol.Absent, Text: "a node that ranks higher took its place"})
	return true
}

func (c *Crew) leave(now time.Duration, r *remote, ending timeline.Ending) {
	delete(c.remotes, r.id)
	c.log.Leave(c.at(now), r.id, ending)
	c.scheduler.Leave(now, r.id)
}

// refuse sends a volunteer away for good, and tells it why. Only a fault is worth a warning here.
func (c *Crew) refuse(r *remote, why error, fault bool) {
	r.conn.End(protocol.Refusal(why))
	c.noteRefusal(r, why, fault)
}

func (c *Crew) noteRefusal(r *remote, why error, fault bool) {
	c.mu.Lock()
	news := c.refusals[r.id] == "" && len(c.refusals) < maxRefusals
	if news {
		c.refusals[r.id] = fmt.Sprintf("%s: %v", r.peer.Member.Name, why)
	}
	c.mu.Unlock()
	if news && fault {
		c.task.Events(event.Warning{Text: fmt.Sprintf("the job goes on without %s: %v", board.NameOf(r.peer), why)})
	}
}

// Refusals says why each volunteer that was turned away was.
func (c *Crew) Refusals() map[string]string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.refusals)
}

// A faultError is a reason not to work with a volunteer again in this job.
type faultError struct{ error }

// listen feeds the scheduler with a volunteer's messages, a batch at a time. No report counts before
// its seal has come.
func (c *Crew) listen(ctx context.Context, r *remote) error {
	var batch []func(now time.Duration) error
	sealed := 0 // how many of the batch may be applied
	for {
		m, err := r.conn.Receive()
		switch block := m.(type) {
		case *protocol.Piece:
			m, err = &protocol.Alive{}, c.takePiece(ctx, r, block)
		case *protocol.Parked:
			m, err = &protocol.Alive{}, c.takeState(r, block)
		}
		if bye := (*protocol.Bye)(nil); errors.As(err, &bye) && bye.Reason == protocol.Refused {
			err = &faultError{bye}
		} else if err == nil {
			if batch = append(batch, c.eventOf(r, m)); r.conn.Unsealed() {
				continue
			}
			if sealed = len(batch); r.conn.More() {
				continue
			}
		}
		c.handle(func(now time.Duration) {
			for _, apply := range batch[:sealed] {
				if c.remotes[r.id] != r {
					err = errors.New("the volunteer has opened another stream")
					return
				}
				if fault := apply(now); fault != nil {
					err = &faultError{fault}
					return
				}
			}
		})
		if batch, sealed = batch[:0], 0; err != nil {
			return err
		}
	}
}

// eventOf decodes a message outside the lock, and returns what to do with it inside.
func (c *Crew) eventOf(r *remote, m protocol.Message) func(now time.Duration) error {
	switch m := m.(type) {
	case *protocol.Report:
		report, err := parseReport(m)
		return func(now time.Duration) error {
			if err != nil {
				return err
			}
			return c.merge(now, r.id, report, r.skew.Correct(m.Clock, c.at(now)))
		}
	case *protocol.Seal:
		seal := r.sealOf(m)
		return func(time.Duration) error {
			if c.seals != nil {
				c.seals.latest[r] = seal
			}
			return nil
		}
	case *protocol.Capacity:
		return func(now time.Duration) error {
			r.capacity = *m
			c.join(now, r.worker(*m))
			return nil
		}
	case *protocol.Account:
		account := parseAccount(m)
		return func(now time.Duration) error {
			c.scheduler.Account(now, r.id, account)
			return nil
		}
	case *protocol.Alive:
		return func(now time.Duration) error {
			c.scheduler.Alive(now, r.id)
			return nil
		}
	}
	if apply := c.logEvent(r, m); apply != nil {
		return apply
	}
	return func(time.Duration) error { return fmt.Errorf("it sent a %T, which no volunteer does", m) }
}

// send keeps a message for the next flush, so that a volunteer gets its share of a batch in one piece.
func (c *Crew) send(id string, m protocol.Message) {
	if r := c.remotes[id]; r != nil {
		if len(r.unsent) == 0 {
			c.addressed = append(c.addressed, r)
		}
		r.unsent = append(r.unsent, m)
	}
}

func (c *Crew) flush() {
	for _, r := range c.addressed {
		r.conn.Send(r.unsent...)
		r.unsent = r.unsent[:0]
	}
	c.addressed = c.addressed[:0]
}
