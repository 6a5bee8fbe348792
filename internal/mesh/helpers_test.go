package mesh

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/network"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
)

const echoProtocol = "/test/echo/1"

func TestMain(m *testing.M) {
	if err := os.Setenv("MONTEMESH_MDNS", "off"); err != nil {
		panic(err)
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually allows for a machine that is very busy.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting until " + what)
		}
	}
}

func newHome(t testing.TB) Config {
	h := must(home.OpenScratch(t.TempDir()))
	return Config{Home: h, Self: must(member.Load(h))}
}

// again is another process's view of the same home.
func again(cfg Config) Config {
	h := must(home.OpenScratch(cfg.Home.Dir()))
	return Config{Home: h, Self: must(member.Load(h))}
}

func founded(t testing.TB) Config {
	t.Helper()
	cfg := newHome(t)
	check(t, Found(cfg.Home, cfg.Self, member.Profile{Name: "founder"}, false, Routes{Listen: []string{"127.0.0.1:0"}}))
	return cfg
}

func inviteFrom(cfg Config, terms member.Terms) string {
	return must(Invite(cfg.Home, cfg.Self, terms, nil)).String()
}

func joined(t testing.TB, invite, name string) Config {
	t.Helper()
	cfg := newHome(t)
	check(t, Join(cfg.Home, cfg.Self, invite, member.Profile{Name: name}, Routes{}))
	return cfg
}

func transient(cfg Config) Config {
	cfg.Transient = true
	return cfg
}

// testNode echoes streams, and records what it is told.
type testNode struct {
	*Mesh
	topic *Topic

	mu       sync.Mutex
	events   []Event
	warnings []string
	messages []Message
	callers  []Peer
}

func locked[T any](n *testNode, list *[]T) []T {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Clone(*list)
}

func recorder[T any](n *testNode, list *[]T) func(T) {
	return func(item T) {
		n.mu.Lock()
		defer n.mu.Unlock()
		*list = append(*list, item)
	}
}

func start(t testing.TB, cfg Config) *testNode {
	t.Helper()
	n := new(testNode)
	cfg.Warn = recorder(n, &n.warnings)
	var err error
	n.Mesh, err = Start(cfg)
	check(t, err)
	t.Cleanup(func() { check(t, n.Close()) })
	n.Watch(recorder(n, &n.events))
	n.topic = must(n.Subscribe("jobs", recorder(n, &n.messages)))
	n.Handle(echoProtocol, func(from Peer, s network.Stream) {
		defer s.Close()
		recorder(n, &n.callers)(from)
		_, _ = io.Copy(s, s)
	})
	n.Open()
	return n
}

func (n *testNode) knows(other *testNode) bool {
	_, ok := n.Peer(other.ID())
	return ok
}

func (n *testNode) meet(t testing.TB, others ...*testNode) {
	t.Helper()
	for _, other := range others {
		eventually(t, "two nodes connect", func() bool { return n.knows(other) && other.knows(n) })
	}
}

func (n *testNode) await(t testing.TB, kind EventKind) (found Event) {
	t.Helper()
	eventually(t, "an event comes", func() bool {
		return slices.ContainsFunc(locked(n, &n.events), func(e Event) bool { found = e; return e.Kind == kind })
	})
	return found
}

func (n *testNode) awaitWarning(t testing.TB, text string) {
	t.Helper()
	eventually(t, "a warning says "+text, func() bool { return strings.Contains(strings.Join(locked(n, &n.warnings), "\n"), text) })
}

func (n *testNode) echo(ctx context.Context, to *testNode, data []byte) ([]byte, error) {
	s, err := n.NewStream(ctx, to.ID(), echoProtocol)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	go func() {
		_, _ = s.Write(data)
		_ = s.CloseWrite()
	}()
	return io.ReadAll(s)
}

// announce publishes until every listener has heard.
func (n *testNode) announce(t testing.TB, text string, listeners ...*testNode) {
	t.Helper()
	var last time.Time
	eventually(t, "all hear "+text, func() bool {
		if time.Since(last) > 300*time.Millisecond {
			check(t, n.topic.Publish(t.Context(), []byte(text)))
			last = time.Now()
		}
		return !slices.ContainsFunc(listeners, func(l *testNode) bool {
			return !slices.ContainsFunc(locked(l, &l.messages), func(m Message) bool { return string(m.Data) == text })
		})
	})
}
