package volunteer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/protocol"
)

var errStopped = errors.New("this node stopped")

// work computes packets until the stream or the context ends, and returns why it did.
func (s *session) work(ctx context.Context) error {
	if j := s.task.Program.Job; j.Series[0].Model.IsNative() {
		if s.task.Cargo = (&crew.Cargo{Above: s.conn}); j.Collects() {
			s.task.Cargo.Files = s.sendPiece
		}
	}
	s.queue = s.Host.OpenQueue(s.task, s.task.Cargo, compute.Config{Report: s.report, Resized: s.resized, Broken: s.broken})
	s.joined.Store(true)
	defer s.Host.Desk.Open(s.offer.Submission.ID, s.becomeRelay)()
	if s.Relay != "" {
		s.becomeRelay()
		defer s.Board.Post(s.offer.Submission, s.Relay, s.offer.Term, func() board.Progress { return board.Progress{} })()
	}
	closed := make(chan struct{})
	s.Link.Go(func(context.Context) {
		defer close(closed)
		defer s.conn.Close()
		s.end(s.listen())
	})

	why := errStopped
	select {
	case why = <-s.ended:
		s.queue.Close()
	case <-ctx.Done():
		s.queue.Evict()
	}
	s.dismissPool(why)
	s.conn.End(&protocol.Bye{Reason: protocol.Leaving})
	if s.task.Cargo != nil {
		// A node that is stopping would otherwise cut off the states that it has just saved.
		select {
		case <-closed:
		case <-time.After(protocol.Silence):
		}
	}
	return why
}

// sendPiece passes on some of a sample's files. If the stream has ended, the session is about to.
func (s *session) sendPiece(ctx context.Context, piece *protocol.Piece) error {
	if err := s.conn.SendPatiently(ctx, piece); !errors.Is(err, io.ErrClosedPipe) {
		return err
	}
	return nil
}

func (s *session) end(why error) {
	select {
	case s.ended <- why:
	default:
	}
}

// broken gives up a job that this machine cannot compute.
func (s *session) broken(err error) {
	refusal := crew.Refusal(err)
	s.conn.End(refusal)
	s.end(refusal)
}

// listen carries out the messages from above. Packets that were taken before the session became a
// relay stay in its own queue.
func (s *session) listen() error {
	var states crew.Arrivals
	for {
		m, err := s.conn.Next()
		if err != nil {
			return err
		}
		relay := s.currentRelay()
		switch m := m.(type) {
		case *protocol.Assign:
			take := s.queue.Take
			if relay != nil {
				take = relay.Take
			}
			if take(crew.ParsePacket(m)) > protocol.MaxHeldPackets {
				return fmt.Errorf("the lead sent over %d packets", protocol.MaxHeldPackets)
			}
		case *protocol.Trim:
			if last, dropped := s.queue.Trim(m.Packet, m.End); dropped {
				s.report(last, 0)
			} else if relay != nil {
				relay.Trim(m.Packet, m.End)
			}
		case *protocol.Parked:
			if s.task.Cargo == nil {
				return errors.New("the lead takes the model for a native program")
			}
			if state, err := states.Add(m); err != nil {
				return err
			} else if state != nil {
				s.task.Cargo.Keep(state)
			}
		case *protocol.Trace:
			if relay == nil {
				return errors.New("the lead takes this node for a relay")
			}
			relay.Trace(ledger.Range{First: m.First, End: m.End})
		default:
			return fmt.Errorf("the lead sent a %T, which no lead does", m)
		}
	}
}

// report sends a report above. Reports gather while as many packets are waiting, since the threads
// will be busy until the answer comes.
func (s *session) report(report sched.Report, waiting int) {
	for _, part := range report.Parts {
		s.samples.Add(part.Len())
	}
	m := crew.ReportMessage(report)
	m.Clock = s.Host.Stamp()
	s.conn.SendLazily(m, waiting)
}

func (s *session) resized() {
	s.Reconsider()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.relay == nil {
		s.conn.Send(new(s.capacity()))
	}
}

func (s *session) currentRelay() *crew.Crew {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.relay
}

// becomeRelay returns the session's pool, or nil if it is too late to have one.
func (s *session) becomeRelay() *crew.Crew {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.relay == nil && !s.over {
		s.relay = s.Host.Relay(s.task, crew.Above{Report: s.report, Send: s.conn.Send, Broken: s.broken})
	}
	return s.relay
}

// dismissPool tells the pool that the job is over, if it is, and otherwise to find another way in.
func (s *session) dismissPool(why error) {
	s.mu.Lock()
	s.over = true
	relay := s.relay
	s.mu.Unlock()
	if relay == nil {
		return
	}
	reason := protocol.Leaving
	if bye := (*protocol.Bye)(nil); errors.As(why, &bye) && bye.Reason.EndsJob() {
		reason = bye.Reason
	}
	relay.Dismiss(reason)
}
