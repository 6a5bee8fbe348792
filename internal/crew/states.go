package crew

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/protocol"
)

// maxParkedBytes bounds the states that a node holds for one job, and those on their way over one
// stream. A sample whose state finds no room starts again if it moves.
const maxParkedBytes = 1 << 30

// A State is where an unfinished sample stands. Nobody changes one.
type State struct {
	Position uint64
	Data     []byte // empty if it is too large to send
}

func stateOf(position uint64, data []byte) *State {
	if len(data) > job.MaxStateBytes {
		data = nil
	}
	return &State{position, data}
}

func at(position uint64) ledger.Range { return ledger.Range{First: position, End: position + 1} }

// Send writes the state in blocks, and returns when they are on their way or the stream has ended.
func (s *State) Send(conn *protocol.Conn) {
	parcel := rand.Uint64()
	for block := range slices.Chunk(s.Data, job.ChunkBytes) {
		if conn.SendPatiently(context.Background(), &protocol.Parked{Position: s.Position, Parcel: parcel, Data: block}) != nil {
			return
		}
	}
	conn.Send(&protocol.Parked{Position: s.Position, Parcel: parcel, Last: true})
}

// Arrivals puts together the states that come over one stream. The zero value is ready.
type Arrivals struct {
	parcels map[uint64][]byte
	size    int
}

// Add takes a block, and returns its state if that is now whole.
func (a *Arrivals) Add(m *protocol.Parked) (*State, error) {
	if a.parcels == nil {
		a.parcels = map[uint64][]byte{}
	}
	if a.size += len(m.Data); a.size > maxParkedBytes || len(a.parcels) > maxParcels {
		return nil, errors.New("it has begun to send too many states")
	}
	if a.parcels[m.Parcel] = append(a.parcels[m.Parcel], m.Data...); !m.Last {
		return nil, nil
	}
	data := a.parcels[m.Parcel]
	delete(a.parcels, m.Parcel)
	a.size -= len(data)
	return stateOf(m.Position, data), nil
}

// Keep holds a state for whoever computes its sample next.
func (c *Cargo) Keep(state *State) {
	c.mu.Lock()
	defer c.mu.Unlock()
	states, size := append(slices.DeleteFunc(slices.Clone(c.states), state.replaces), state), 0
	for _, s := range states {
		size += len(s.Data)
	}
	if size <= maxParkedBytes && len(state.Data) > 0 {
		c.states = states
	}
}

func (s *State) replaces(other *State) bool { return s.Position == other.Position }

// States returns those that are held for a range.
func (c *Cargo) States(r ledger.Range) (states []*State) {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, s := range c.states {
		if r.Contains(at(s.Position)) {
			states = append(states, s)
		}
	}
	return states
}

func (c *Cargo) drop(r ledger.Range) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.states = slices.DeleteFunc(c.states, func(s *State) bool { return r.Contains(at(s.Position)) })
}

// Park implements sim.Courier.
func (c *Cargo) Park(position uint64, data []byte) {
	if c.Above != nil {
		stateOf(position, data).Send(c.Above)
	}
}

// Unpark implements sim.Courier.
func (c *Cargo) Unpark(position uint64) []byte {
	defer c.drop(at(position))
	return c.dataAt(position)
}

func (c *Cargo) dataAt(position uint64) []byte {
	if states := c.States(at(position)); len(states) > 0 {
		return states[0].Data
	}
	return nil
}

func (c ownCourier) Park(position uint64, data []byte) { c.park(c.host.ID, stateOf(position, data)) }

func (c ownCourier) Unpark(position uint64) []byte {
	if data := c.task.Cargo.dataAt(position); data != nil && c.computes(c.host.ID, position) {
		return data
	}
	return nil
}

// takeState takes a block of a volunteer's state, unless it is a stranger's, whose bytes no other
// machine's program should read.
func (c *Crew) takeState(r *remote, m *protocol.Parked) error {
	if c.task.Cargo == nil || c.task.Submission.IsStranger(r.peer) {
		return nil
	}
	state, err := r.states.Add(m)
	if err != nil {
		return &faultError{err}
	}
	if state != nil {
		c.park(r.id, state)
	}
	return nil
}

// park keeps a worker's state, and passes it on above.
func (c *Crew) park(worker string, state *State) {
	if !c.computes(worker, state.Position) {
		return
	}
	c.task.Cargo.Keep(state)
	if c.task.Cargo.Park(state.Position, state.Data); len(state.Data) == 0 {
		c.handle(func(time.Duration) {
			c.warn("%s loses its progress, since its restart files take over %d MiB when compressed", c.describe(at(state.Position)), job.MaxStateBytes>>20)
		})
	}
}

// assign gives a volunteer a packet. If states go with it, it is held back until they have been sent.
func (c *Crew) assign(worker string, packet sched.Packet) {
	states := slices.DeleteFunc(c.task.Cargo.States(packet.Range), func(s *State) bool { return !c.scheduler.Computes(worker, s.Position) })
	r, m := c.remotes[worker], assignMessage(packet)
	if len(states) == 0 || r == nil {
		c.send(worker, m)
		return
	}
	r.heldBack = append(r.heldBack, m)
	go func() {
		for _, state := range states {
			state.Send(r.conn)
		}
		c.handle(func(time.Duration) {
			r.heldBack = slices.DeleteFunc(r.heldBack, func(other *protocol.Assign) bool { return other == m })
			r.conn.Send(m)
		})
	}()
}

// trim shortens a volunteer's packet, wherever that is.
func (c *Crew) trim(worker string, packet, end uint64) {
	if r := c.remotes[worker]; r != nil {
		for _, m := range r.heldBack {
			if m.Packet == packet {
				m.End = min(m.End, max(end, m.First))
			}
		}
	}
	c.send(worker, &protocol.Trim{Packet: packet, End: end})
}
