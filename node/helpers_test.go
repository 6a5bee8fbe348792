package node

import (
	"context"
	"fmt"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/protocol"
)

// patience bounds every wait. No test depends on being faster than this.
const patience = time.Minute

const randomWalk = `
def sample(rng, steps=3, drift=0.0):
    x = 0.0
    for _ in range(steps):
        x += drift + rng.standard_normal()
    return {"end": x, "up": x > 0}
`

func request(source string, samples uint64) Request {
	model := Model{File: "model.py", Source: source, Function: "sample"}
	return Request{Series: []Series{{Model: model, Seed: 7}}, Samples: samples}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func open(t testing.TB, config Config) *Node {
	t.Helper()
	if config.Scratch = true; config.Home == "" {
		config.Home = t.TempDir()
	}
	n := must(Open(t.Context(), config))(t)
	t.Cleanup(func() { _ = n.Close() })
	return n
}

// truth is the digest of a request, computed by one thread in a home of its own.
func truth(t *testing.T, r Request) string {
	t.Helper()
	r.Options = Options{}
	return must(open(t, Config{Threads: 1}).Run(bounded(t), r))(t).Digest
}

func wantTruth(t *testing.T, r Request, got *Result) {
	t.Helper()
	if want := truth(t, r); got.Status != Finished || got.Digest != want || got.Samples != got.Requested {
		t.Fatalf("got %s with %d of %d samples and digest %s, want digest %s", got.Status, got.Samples, got.Requested, got.Digest, want)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// A log collects events.
type log struct {
	mu     sync.Mutex
	events []Event
}

func (l *log) add(e Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, e)
}

func (l *log) clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = nil
}

// await returns the first event of a type that matches, or any if matches is nil.
func await[E Event](t *testing.T, l *log, matches func(E) bool) (found E) {
	t.Helper()
	eventually(t, fmt.Sprintf("a %T comes", found), func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return slices.ContainsFunc(l.events, func(e Event) (ok bool) {
			found, ok = e.(E)
			return ok && (matches == nil || matches(found))
		})
	})
	return found
}

func someWork(c Checkpoint) bool { return c.Samples > 0 }

// A gate holds back the samples from a given one on until it is opened, and counts what is computed.
type gate struct {
	from     uint64
	opened   chan struct{}
	computed atomic.Uint64
}

func newGate(from uint64) *gate { return &gate{from: from, opened: make(chan struct{})} }

func (g *gate) wrap(inner Runner) Runner {
	return runnerFunc(func(ctx context.Context, first, end uint64) (*tally.Tally, error) {
		if end > g.from {
			select {
			case <-g.opened:
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		g.computed.Add(end - first)
		return inner.Run(ctx, first, end)
	})
}

type runnerFunc func(ctx context.Context, first, end uint64) (*tally.Tally, error)

func (f runnerFunc) Run(ctx context.Context, first, end uint64) (*tally.Tally, error) {
	return f(ctx, first, end)
}

// paced makes each call of a runner take a while, so that every node gets some of a job.
func paced(inner Runner) Runner {
	return runnerFunc(func(ctx context.Context, first, end uint64) (*tally.Tally, error) {
		time.Sleep(time.Millisecond)
		return inner.Run(ctx, first, end)
	})
}

// inBackground starts a call, and returns a function that waits for its result.
func inBackground(t *testing.T, call func() (*Result, error)) func() *Result {
	var result *Result
	var err error
	var done sync.WaitGroup
	done.Go(func() { result, err = call() })
	return func() *Result {
		t.Helper()
		done.Wait()
		return must(result, err)(t)
	}
}

// A swarm is nodes on loopback, all of which know the founder's address.
type swarm struct {
	t       testing.TB
	admin   *member.Self
	founder *peer
}

// A peer is a node that can lose its connections as if it were killed.
type peer struct {
	*Node
	log
	home string

	wires sync.Map
	dead  atomic.Bool
}

func newSwarm(t testing.TB, founder Config) *swarm {
	founder.Home, founder.Volunteer = t.TempDir(), true
	s := &swarm{t: t, admin: must(member.Load(must(home.OpenScratch(founder.Home))(t)))(t)}
	if err := s.admin.Found(member.Profile{Name: "founder"}, false); err != nil {
		t.Fatal(err)
	}
	s.founder = s.start(founder)
	return s
}

// admit returns the home of a new member.
func (s *swarm) admit(terms member.Terms) string {
	h := must(home.OpenScratch(s.t.TempDir()))(s.t)
	invite := must(s.founder.link.Mesh.Invite(terms))(s.t)
	if err := mesh.Join(h, must(member.Load(h))(s.t), invite, member.Profile{Name: "member"}, mesh.Routes{}); err != nil {
		s.t.Fatal(err)
	}
	return h.Dir()
}

// start opens a node, in a new member's home unless the config names one.
func (s *swarm) start(config Config) *peer {
	if config.Home == "" {
		config.Home = s.admit(member.Terms{})
	}
	p := &peer{home: config.Home}
	config.Events = p.add
	config.WrapConn = func(conn net.Conn) net.Conn {
		if p.wires.Store(conn, true); p.dead.Load() {
			_ = conn.Close()
		}
		return conn
	}
	p.Node = open(s.t, config)
	return p
}

func (s *swarm) volunteer(config Config) *peer {
	config.Volunteer = true
	return s.start(config)
}

// cut breaks every connection, and every new one until dead is cleared.
func (p *peer) cut() {
	p.dead.Store(true)
	for conn := range p.wires.Range {
		_ = conn.(net.Conn).Close()
	}
}

// kill stops the node before it can say a word.
func (p *peer) kill() {
	p.cut()
	_ = p.Close()
}

// impostor opens a stream to the founder from a member that runs no node.
func (s *swarm) impostor(config mesh.Config, id string) *protocol.Conn {
	config.Home, config.Bare = must(home.OpenScratch(s.admit(member.Terms{})))(s.t), true
	config.Self = must(member.Load(config.Home))(s.t)
	link := board.NewLink(must(mesh.Start(config))(s.t))
	link.Mesh.Open()
	_, conn, err := link.Dial(s.t.Context(), s.founder.link.Mesh.AddrInfo(), id, protocol.Pulse)
	s.t.Cleanup(func() {
		link.Hangup(conn)
		_ = link.Close()
	})
	return must(conn, err)(s.t)
}

// submission names the one job that the founder has on its board.
func (s *swarm) submission() dagcbor.Link {
	return dagcbor.Link{Cid: s.founder.leads.Board.Offers()[0].Submission.ID}
}
