package crew

import (
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/montemesh/montemesh/internal/collect"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/protocol"
)

// maxParkedBytes bounds the states that a node holds for one job. A sample whose state finds no room
// starts again if it moves.
const maxParkedBytes = 1 << 30

// maxParcels bounds those that one volunteer has begun and not ended.
const maxParcels = 1 << 16

// A Cargo carries what a native program's samples have besides their numbers: the states of those that
// are unfinished, and the files of the others. It is a [sim.Courier] of positions for a volunteer's
// threads. Goroutines may share it.
type Cargo struct {
	// Files, unless it is nil, takes each piece to the submitter's folder or the node above. It may wait.
	Files func(context.Context, *protocol.Piece) error
	// Above is the node to which states are passed on, or nil in a lead.
	Above func(...protocol.Message)

	mu     sync.Mutex
	states map[uint64]*protocol.Parked
	size   int
}

// Keep holds a state for whoever computes its sample next.
func (c *Cargo) Keep(parked *protocol.Parked) {
	c.drop(ledger.Range{First: parked.Position, End: parked.Position + 1})
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.states == nil {
		c.states = map[uint64]*protocol.Parked{}
	}
	if c.states[parked.Position] == nil && c.size+len(parked.State) <= maxParkedBytes {
		c.states[parked.Position], c.size = parked, c.size+len(parked.State)
	}
}

// Parked returns the states that are held for a range. Nobody may change them.
func (c *Cargo) Parked(r ledger.Range) []*protocol.Parked {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Values(c.states)), func(p *protocol.Parked) bool {
		return p.Position < r.First || p.Position >= r.End
	})
}

func (c *Cargo) drop(r ledger.Range) (dropped []byte) {
	for _, parked := range c.Parked(r) {
		c.mu.Lock()
		if c.states[parked.Position] == parked {
			delete(c.states, parked.Position)
			c.size, dropped = c.size-len(parked.State), parked.State
		}
		c.mu.Unlock()
	}
	return dropped
}

// Park implements sim.Courier.
func (c *Cargo) Park(position uint64, state []byte) {
	if c.Above != nil {
		c.Above(parkedOf(position, state))
	}
}

func parkedOf(position uint64, state []byte) *protocol.Parked {
	if len(state) > job.MaxStateBytes {
		state = nil
	}
	return &protocol.Parked{Position: position, State: state}
}

// Unpark implements sim.Courier.
func (c *Cargo) Unpark(position uint64) []byte {
	return c.drop(ledger.Range{First: position, End: position + 1})
}

// Deliver implements sim.Courier.
func (c *Cargo) Deliver(ctx context.Context, position uint64, files sim.Files) error {
	if c.Files == nil {
		return nil
	}
	piece := protocol.Piece{Position: position, Parcel: rand.Uint64(), First: true}
	buffer := make([]byte, job.ChunkBytes)
	err := files(func(name string, content io.Reader) error {
		for piece.Name = name; ; {
			n, err := io.ReadFull(content, buffer)
			if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
				return err
			}
			piece.Data = buffer[:n]
			err = c.Files(ctx, &piece)
			if piece.First = false; err != nil || n < len(buffer) {
				return err
			}
		}
	})
	if err != nil {
		return err
	}
	return c.Files(ctx, &protocol.Piece{Position: position, Parcel: piece.Parcel, First: piece.First, Last: true})
}

// ownCourier serves a crew's own threads, whose replays neither leave a trace nor take another's word.
type ownCourier struct{ *Crew }

func (c ownCourier) Park(position uint64, state []byte) {
	c.handle(func(time.Duration) { c.park(c.host.ID, parkedOf(position, state)) })
}

func (c ownCourier) Unpark(position uint64) []byte {
	parked := c.task.Cargo.Parked(ledger.Range{First: position, End: position + 1})
	if len(parked) == 0 || !c.computes(c.host.ID, position) {
		return nil
	}
	return parked[0].State
}

func (c ownCourier) Deliver(ctx context.Context, position uint64, files sim.Files) error {
	if !c.computes(c.host.ID, position) {
		return nil
	}
	err := c.task.Cargo.Deliver(ctx, position, files)
	if err == nil {
		c.handle(func(time.Duration) { c.noteDelivery(position) })
	}
	return err
}

func (c *Crew) computes(worker string, position uint64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.scheduler.Computes(worker, position)
}

func (c *Crew) park(worker string, parked *protocol.Parked) {
	cargo := c.task.Cargo
	if cargo == nil || !c.scheduler.Computes(worker, parked.Position) {
		return
	}
	if cargo.Park(parked.Position, parked.State); len(parked.State) > 0 {
		cargo.Keep(parked)
	} else {
		sample := c.describe(ledger.Range{First: parked.Position, End: parked.Position + 1})
		c.warn("%s loses its progress, since its restart files take over %d MiB when compressed", sample, job.MaxStateBytes>>20)
	}
}

// sendParked gives a worker the states that go with a packet, ahead of it.
func (c *Crew) sendParked(worker string, packet sched.Packet) {
	for _, parked := range c.task.Cargo.Parked(packet.Range) {
		if c.scheduler.Computes(worker, parked.Position) {
			c.send(worker, parked)
		}
	}
}

// takePiece stores or passes on a piece of a volunteer's files, before its next message is read. So a
// volunteer sends no faster than they are written, and none pile up.
func (c *Crew) takePiece(ctx context.Context, r *remote, piece *protocol.Piece) error {
	cargo := c.task.Cargo
	if cargo == nil || cargo.Files == nil || len(r.parcels) > maxParcels {
		return &faultError{errors.New("it sent files that the job did not ask for")}
	}
	c.handle(func(now time.Duration) {
		if c.scheduler.Alive(now, r.id); piece.First && c.scheduler.Computes(r.id, piece.Position) {
			r.parcels[piece.Parcel] = piece.Position
		}
	})
	if position, wanted := r.parcels[piece.Parcel]; !wanted || position != piece.Position {
		return nil
	}
	err := cargo.Files(ctx, piece)
	if _, senders := errors.AsType[*collect.NameError](err); senders {
		return &faultError{err}
	} else if err != nil && c.relay == nil {
		c.handle(func(time.Duration) { c.end(err) })
	} else if err == nil && piece.Last {
		delete(r.parcels, piece.Parcel)
		c.handle(func(time.Duration) { c.noteDelivery(piece.Position) })
	}
	return err
}

func (c *Crew) noteDelivery(position uint64) {
	c.delivered.Add(ledger.Range{First: position, End: position + 1})
}

// unload drops the states that a report has overtaken. No result counts without its files, so a report
// whose files have not come is turned into one that hands its packet back.
func (c *Crew) unload(worker string, report sched.Report) sched.Report {
	cargo := c.task.Cargo
	if cargo == nil {
		return report
	}
	if f := report.Failure; f != nil {
		cargo.drop(ledger.Range{First: f.Sample, End: f.Sample + 1})
	}
	for _, part := range report.Parts {
		if cargo.Files != nil && !c.delivered.Contains(part.Range) && c.scheduler.Computes(worker, part.First) {
			c.send(worker, &protocol.Trim{Packet: report.Packet})
			return sched.Report{Packet: report.Packet, Last: true}
		}
		cargo.drop(part.Range)
	}
	return report
}
