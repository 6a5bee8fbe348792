package crew

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/montemesh/montemesh/internal/collect"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/protocol"
)

// maxParcels bounds those that one volunteer has begun and not ended.
const maxParcels = 1 << 16

// A Cargo carries what a native program's samples have besides their numbers: the states of those that
// are unfinished, and the files of the others. It is a [sim.Courier] of positions for a volunteer's
// threads. Goroutines may share it.
type Cargo struct {
	// Files, unless it is nil, takes each piece to the submitter's folder or the node above. It may wait.
	Files func(context.Context, *protocol.Piece) error
	// Above is the node to which states are passed on, or nil in a lead.
	Above *protocol.Conn

	mu     sync.Mutex
	states []*State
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
	c.delivered.Add(at(position))
}

// unload drops the states that a report has overtaken. No result counts without its files, so a report
// whose files have not come is turned into one that hands its packet back.
func (c *Crew) unload(worker string, report sched.Report) sched.Report {
	cargo := c.task.Cargo
	if cargo == nil {
		return report
	}
	if f := report.Failure; f != nil {
		cargo.drop(at(f.Sample))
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
