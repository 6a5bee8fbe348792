// Package lead sees a job through to its end.
//
// At any moment a node either leads a job or follows its lead. A lead hands out packets through a
// crew, and saves checkpoints to its own disk and to its followers. A follower stores them, and
// leads when the lead vanishes. That needs no consensus: two leads waste work but agree, and when
// they meet, one gives its work to the other and follows.
package lead

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/depot"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

// A node frees the room that nothing holds once it has run for a while, and then now and again.
const (
	firstTidy    = 30 * time.Second
	tidyInterval = 5 * time.Minute
)

// Config is the parts of a node that leading needs.
type Config struct {
	Host   *crew.Host
	Store  *store.Store
	Self   *member.Self
	Events event.Sink

	// The rest is unset on a node that is off the network.
	Link  *board.Link
	Board *board.Board
	Depot *depot.Depot
	// Help has this node's threads work for a job that another node leads.
	Help func(*board.Submission) (stop func())
	// Holder lets other members' jobs be held here, and taken over.
	Holder bool
	// Accepts says why the machine's owner declines a job, if so.
	Accepts func(*board.Submission) error
	// Relay names a pool to which the jobs that this node leads are offered too.
	Relay string
}

// A Service runs a node's own jobs and holds those of others. It may be shared by goroutines.
type Service struct {
	Config
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	runs     map[cid.Cid]*run     // by submission
	journals map[cid.Cid]*Journal // by job
}

// Start sets the service's handlers on a mesh that has yet to open.
func Start(config Config) *Service {
	s := &Service{Config: config, runs: map[cid.Cid]*run{}, journals: map[cid.Cid]*Journal{}}
	s.ctx, s.stop = context.WithCancel(context.Background())
	if s.Link != nil {
		s.Link.Handle(protocol.Work, protocol.Pulse, s.Host.Desk.Serve)
		s.Link.Handle(protocol.Watch, protocol.Pulse, s.serveWatch)
		s.Link.Handle(protocol.Recall, protocol.Pulse, s.serveRecall)
		s.Link.Accept(protocol.Hold, protocol.Pulse, s.serveHold)
	}
	if s.Holder {
		s.spawn(s.holdAgain)
	}
	s.spawn(s.tidy)
	return s
}

// Close saves every job, hands those of others on to their holders, and waits for that.
func (s *Service) Close() {
	s.mu.Lock()
	s.stop()
	s.mu.Unlock()
	s.running.Wait()
}

// Busy reports whether the node leads or follows a job that is running.
func (s *Service) Busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.runs) > 0
}

func (s *Service) isGuest() bool { return !s.Self.Member().Role.CanSubmit() }

// enter counts a call that Close must wait for, unless Close has begun.
func (s *Service) enter() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ctx.Err() != nil {
		return false
	}
	s.running.Add(1)
	return true
}

func (s *Service) spawn(f func()) bool {
	if !s.enter() {
		return false
	}
	go func() {
		defer s.running.Done()
		f()
	}()
	return true
}

func (s *Service) tidy() {
	for gap := firstTidy; sleep(s.ctx, gap); gap = tidyInterval {
		if err := s.Tidy(); err != nil {
			s.Events(event.Warning{Text: "cannot tidy the home: " + err.Error()})
		}
	}
}

// Tidy frees the room of what nobody can want any more.
func (s *Service) Tidy() error {
	if s.Board == nil {
		return s.Store.Tidy()
	}
	return errors.Join(s.releaseExpelled(), s.Store.Tidy(), s.Board.Tidy())
}

// claim makes r this node's one run of its submission, and returns the context that it runs in.
// A run that a user waits for displaces one that none does.
func (s *Service) claim(ctx context.Context, r *run) (_ context.Context, release func(), ok bool) {
	ctx, r.displace = context.WithCancel(ctx)
	unlink := context.AfterFunc(s.ctx, r.displace)
	r.released = make(chan struct{})
	release = func() {
		unlink()
		r.displace()
		s.mu.Lock()
		defer s.mu.Unlock()
		if r.Submission != nil && s.runs[r.Submission.ID] == r {
			delete(s.runs, r.Submission.ID)
		}
		close(r.released)
	}
	for r.Submission != nil {
		s.mu.Lock()
		other := s.runs[r.Submission.ID]
		if other == nil {
			s.runs[r.Submission.ID] = r
		}
		s.mu.Unlock()
		if other == nil {
			break
		}
		if !r.awaited || other.awaited {
			release()
			return nil, nil, false
		}
		other.displace()
		<-other.released
		r.term = max(r.term, other.term)
		r.learn(crew.Foreign{Snapshot: other.latest, From: cmp.Or(other.from, s.Self.ID().String())})
	}
	return ctx, release, true
}

// sleep reports whether d passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
