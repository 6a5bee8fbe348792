// Package builds has a program that came as source built once for each platform.
//
// A volunteer asks its lead, which either has the executable or lets one asker build it while the
// others wait. An executable is code that no submitter has signed, so a node takes one only from a
// member that its owner trusts, and otherwise builds its own. Goroutines may share a Shop.
package builds

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/trust"
	"github.com/montemesh/montemesh/protocol"
)

const (
	folder = "builds"
	poll   = 20 * time.Millisecond
	// patience is how long a lead keeps a volunteer waiting for another's build.
	patience = time.Minute
)

// A Shop is one node's executables.
type Shop struct {
	home  *home.Home
	self  member.ID
	trust *trust.List
	link  *board.Link // nil off the network

	mu       sync.Mutex
	building map[order]bool
}

// An order names an executable. One submitter's never serves another.
type order struct {
	submitter member.ID
	key       string
}

func (o order) name() string { return o.key + "." + o.submitter.String() }

// New returns the shop of the home whose key is self.
func New(h *home.Home, self member.ID, trusted *trust.List) *Shop {
	return &Shop{home: h, self: self, trust: trusted, building: map[order]bool{}}
}

// Serve shares executables on a mesh that has yet to open.
func (s *Shop) Serve(link *board.Link, b *board.Board) {
	s.link = link
	link.Handle(protocol.Build, protocol.Pulse, func(ctx context.Context, from mesh.Peer, conn *protocol.Conn) {
		ask, err := protocol.As[*protocol.AskBuild](conn.Next())
		if err != nil {
			return
		}
		if submission, err := b.Check(ask.Submission); err == nil && submission.Allows(from) == nil {
			s.answer(ctx, from, conn, order{submission.By.ID, dagcbor.Raw(ask.Recipe).CID.String()}, ask.CanBuild)
		}
	})
}

func (s *Shop) answer(ctx context.Context, from mesh.Peer, conn *protocol.Conn, o order, canBuild bool) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	executable, done, err := s.await(limited, o, canBuild)
	if err != nil || executable != nil {
		conn.Send(message(executable))
		return
	}
	defer done()
	if conn.Send(&protocol.Built{}); s.trust.Check(from.Member) == nil {
		defer context.AfterFunc(ctx, conn.Abort)()
		s.store(o, receive(conn))
	}
}

// message carries an executable, unless that is too large to.
func message(executable []byte) *protocol.Built {
	if executable == nil || len(executable) > protocol.MaxPayloadBytes {
		return &protocol.Built{}
	}
	return &protocol.Built{ID: dagcbor.Link{Cid: dagcbor.Raw(executable).CID}, Executable: executable}
}

func receive(conn *protocol.Conn) []byte {
	built, err := protocol.As[*protocol.Built](conn.Next())
	if err != nil || home.Check(built.ID.Cid, built.Executable) != nil {
		return nil
	}
	return built.Executable
}

// await returns the executable or else, if the caller wants it, the turn to get it.
func (s *Shop) await(ctx context.Context, o order, wantsTurn bool) (executable []byte, done func(), err error) {
	// A thread that waits here offers its place to others whenever it asks for the context's error.
	for ; ctx.Err() == nil; time.Sleep(poll) {
		s.mu.Lock()
		free := !s.building[o]
		executable = s.stored(o)
		if free && wantsTurn && executable == nil {
			s.building[o] = true
			done = func() {
				s.mu.Lock()
				defer s.mu.Unlock()
				delete(s.building, o)
			}
		}
		if s.mu.Unlock(); executable != nil || done != nil {
			return executable, done, nil
		}
	}
	return nil, nil, ctx.Err()
}

func (s *Shop) stored(o order) []byte {
	var id dagcbor.Link
	if s.home.Read(folder+"/"+o.name(), &id) != nil {
		return nil
	}
	executable, _ := s.home.Get(id.Cid) // what has been evicted is built again
	return executable
}

// store keeps a spare copy, within its submitter's quota.
func (s *Shop) store(o order, executable []byte) {
	block := dagcbor.Raw(executable)
	holding := home.Holding{Name: "build-" + o.name(), For: o.submitter.String(), Expendable: true, Blocks: []cid.Cid{block.CID}}
	if executable != nil && s.home.Hold(holding, block) == nil {
		_ = s.home.Write(folder+"/"+o.name(), dagcbor.Link{Cid: block.CID}) // without it, it is built again
	}
}

// For returns the builds of one job. The submission is nil for a job that this home runs itself, and
// the lead is nil unless this node volunteers.
func (s *Shop) For(submission *board.Submission, lead *mesh.Peer) sim.Builds {
	c := customer{Shop: s, submitter: s.self, submission: submission}
	if submission != nil {
		c.submitter = submission.By.ID
	}
	if lead != nil && s.trust.Check(lead.Member) == nil {
		c.lead = lead
	}
	return c
}

type customer struct {
	*Shop
	submitter  member.ID
	submission *board.Submission
	lead       *mesh.Peer // nil unless it is trusted
}

func (c customer) Shared() bool { return c.lead != nil }

func (c customer) Get(ctx context.Context, recipe []byte, cannot error, build func() ([]byte, error)) ([]byte, error) {
	o := order{c.submitter, dagcbor.Raw(recipe).CID.String()}
	executable, done, err := c.await(ctx, o, true)
	if done == nil {
		return executable, err
	}
	defer done()
	conn, executable := c.ask(ctx, &protocol.AskBuild{Recipe: recipe, CanBuild: cannot == nil})
	if conn != nil {
		defer c.link.Hangup(conn)
	}
	if executable == nil {
		if err := errors.Join(ctx.Err(), cannot); err != nil {
			return nil, err
		}
		if executable, err = build(); err != nil {
			return nil, err
		}
		if conn != nil {
			conn.Send(message(executable))
		}
	}
	c.store(o, executable)
	return executable, nil
}

// ask returns the stream to the lead, if there is one, and the executable if the lead has it.
func (c customer) ask(ctx context.Context, ask *protocol.AskBuild) (*protocol.Conn, []byte) {
	if c.lead == nil {
		return nil, nil
	}
	// Only this goroutine may ask the runner's context for its error, and the dial has others.
	_, conn, err := c.link.Dial(context.WithoutCancel(ctx), c.lead.AddrInfo(), protocol.Build, protocol.Pulse)
	if err != nil {
		return nil, nil
	}
	ask.Submission = c.submission.Signed
	conn.Send(ask)
	answer := make(chan []byte, 1)
	go func() { answer <- receive(conn) }()
	for {
		select {
		case executable := <-answer:
			return conn, executable
		case <-time.After(poll):
			if ctx.Err() != nil {
				conn.Abort()
			}
		}
	}
}
