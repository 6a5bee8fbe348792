package volunteer

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/depot"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// maxReferrals is deeper than any tree of relays needs to be.
	maxReferrals = 16
	// referralTime is how long a relay may take to answer before its referrer is asked again.
	referralTime = 2 * time.Second
	// shortestSession keeps a peer that hangs up at once from being dialled without a pause.
	shortestSession = 100 * time.Millisecond
)

// A session is a node's work for one job, over one stream.
type session struct {
	*Volunteer
	offer board.Offer
	heard time.Time
	stop  context.CancelFunc
	ended chan error // has room for the first reason

	// These are set once, before the work starts.
	above peer.ID
	conn  *protocol.Conn
	task  crew.Task
	queue *compute.Queue

	joined  atomic.Bool // those are set
	samples atomic.Uint64
	mu      sync.Mutex
	relay   *crew.Crew
	over    bool
}

// run works for the job until the stream ends, and decides whether the offer is worth another try.
func (s *session) run(ctx context.Context) {
	submission, pause := s.offer.Submission, time.After(shortestSession)
	err := s.join(ctx)
	// The data is fetched away from the lead, so that its packets go to nodes that can start at once.
	if lack, lacks := errors.AsType[*dataError](err); lacks {
		if err = s.Depot.Fetch(ctx, submission, lack.blocks, lack.sender); err == nil {
			err = s.join(ctx)
		}
	}
	joined := err == nil
	if joined {
		defer s.Depot.Share(submission, s.task.Program.Job)()
		s.Events(event.Volunteered{Job: submission.Job.String(), Name: submission.Terms.Name, Lead: s.above.String()})
		err = s.work(ctx)
		s.Events(event.Released{Job: submission.Job.String(), Name: submission.Terms.Name, Samples: s.samples.Load(), Reason: err.Error()})
	}
	var bye *protocol.Bye
	switch saidBye := errors.As(err, &bye); {
	case ctx.Err() != nil:
	case saidBye && bye.Reason == protocol.Refused:
		s.refused.Add(submission.ID, s.Accepts(submission) == nil)
		s.Events(event.Notice{Text: fmt.Sprintf("not working for job %s: %v", submission.Job, bye)})
	case saidBye && bye.Reason == protocol.Excluded:
		// A relay's word holds for its pool alone, so its members go back to the lead.
		if !joined || s.above == s.offer.From.ID {
			s.excluded.Add(exclusionFrom(s.offer), true)
		}
		s.Events(event.Warning{Text: fmt.Sprintf("this machine was excluded: %v; check its memory and cooling", bye)})
	case !joined:
		s.Board.Drop(s.offer)
	case saidBye && (s.above == s.offer.From.ID || bye.Reason.EndsJob()):
		s.Board.DropAll(submission, s.offer.From.ID)
	default:
		select {
		case <-pause:
		case <-ctx.Done():
		}
	}
}

// A dataError says that the job's blocks have come, and name data that this node lacks.
type dataError struct {
	error
	blocks protocol.Bundle
	sender peer.ID
}

// join follows referrals down from the offer until some node takes this one on.
func (s *session) join(ctx context.Context) error {
	at := s.offer.From
	refer, err := s.greet(ctx, at, false)
	for hops := 1; refer != nil; hops++ {
		referrer := at
		if at, err = mesh.ParseAddress(refer.To); err == nil {
			limited, cancel := context.WithTimeout(ctx, referralTime)
			refer, err = s.greet(limited, at, hops == maxReferrals)
			cancel()
		}
		if err != nil || refer != nil && hops == maxReferrals {
			if refer, err = s.greet(ctx, referrer, true); refer != nil {
				return errors.New("the lead only refers this node on")
			}
		}
	}
	return err
}

// greet asks one node for work. It either sets the session up, or returns a referral or an error.
func (s *session) greet(ctx context.Context, to peer.AddrInfo, insist bool) (*protocol.Refer, error) {
	lead, conn, err := s.Link.Dial(ctx, to, protocol.Work, sched.Pulse)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, conn.Abort)()
	hello := &protocol.Hello{Submission: dagcbor.Link{Cid: s.offer.Submission.ID}, Capacity: s.capacity(), Insist: insist}
	hello.Clock, hello.Waited = s.Host.Stamp(), time.Since(s.heard)
	if err := s.Accepts(s.offer.Submission); err != nil {
		refusal := protocol.Refusal(err)
		hello.Declines = refusal.Text
		s.Link.Hangup(conn, hello)
		return nil, refusal
	}
	conn.Send(hello)
	blocks := protocol.Bundle{}
	m, err := conn.ReceiveBundle(blocks)
	if refer, referred := m.(*protocol.Refer); referred {
		s.Link.Hangup(conn)
		return refer, nil
	}
	welcome, err := protocol.As[*protocol.Welcome](m, err)
	if err != nil {
		s.Link.Hangup(conn)
		return nil, err
	}
	welcomed := time.Now()
	if errors.Is(s.Depot.Fill(s.offer.Submission, blocks), depot.ErrMissing) { // Load names any other fault
		s.Link.Hangup(conn)
		return nil, &dataError{depot.ErrMissing, blocks, to.ID}
	}
	named, err := job.Load(blocks.Get, s.offer.Submission.Job.Cid)
	if err != nil {
		s.Link.Hangup(conn)
		return nil, err
	}
	program, err := compute.NewProgram(named, s.Host.Site(named, s.offer.Submission, &lead))
	if err == nil && s.Relay == "" { // a relay need not run what its pool can
		err = program.Check()
	}
	if err != nil {
		bye := protocol.Refusal(err)
		s.Link.Hangup(conn, bye)
		return nil, bye
	}
	conn.SealWith(s.Host.Sealer(named, welcome))
	conn.Send(&protocol.Prepared{Clock: s.Host.Stamp(), Took: time.Since(welcomed)})
	s.above, s.conn = to.ID, conn
	s.task = crew.Task{Program: program, Terms: s.offer.Submission.Terms, Submission: s.offer.Submission, Events: s.Events}
	return nil, nil
}

func (s *session) capacity() protocol.Capacity {
	return protocol.Capacity{Threads: s.Host.Machine.Threads(), CanRelay: s.All}
}
