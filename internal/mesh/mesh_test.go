package mesh

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
)

func TestStreamsAndGossipNameTheirSender(t *testing.T) {
	t.Parallel()
	first := founded(t)
	cfg := joined(t, inviteFrom(first, member.Terms{Role: member.Guest, Organisation: "physics"}), "laptop")
	cfg.About = []byte("8 threads")
	laptop := start(t, cfg) // before the founder, for whom it must wait
	founder := start(t, first)
	laptop.meet(t, founder)

	if got := must(laptop.echo(t.Context(), founder, []byte("hello"))); string(got) != "hello" {
		t.Errorf("echo = %q", got)
	}
	laptop.announce(t, "a job", founder)
	want := member.Member{ID: cfg.Self.ID(), Role: member.Guest, Name: "laptop", Organisation: "physics"}
	for _, p := range []Peer{locked(founder, &founder.callers)[0], locked(founder, &founder.messages)[0].From, founder.await(t, Connected).Peer} {
		if p.ID != laptop.ID() || p.Member != want || string(p.About) != "8 threads" || len(p.Addrs) == 0 {
			t.Errorf("the sender is %+v", p)
		}
	}
	if own := locked(laptop, &laptop.messages); len(own) != 0 {
		t.Errorf("a node heard its own message: %v", own)
	}

	check(t, laptop.Close())
	if gone := founder.await(t, Disconnected).Peer; gone.ID != laptop.ID() {
		t.Errorf("disconnected from %s", gone.ID)
	}
}

func TestVolunteersFindALeadAfterTheFounderIsGone(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder, invite := start(t, first), inviteFrom(first, member.Terms{})
	var volunteers []*testNode
	for i := range 8 {
		volunteers = append(volunteers, start(t, joined(t, invite, fmt.Sprint("volunteer", i))))
	}
	founder.meet(t, volunteers...)
	submitter := joined(t, invite, "submitter")
	visit := start(t, transient(submitter))
	visit.meet(t, volunteers...)
	check(t, errors.Join(visit.Close(), founder.Close()))

	// One home has only its memory of peers, and the other its running node.
	for i, cfg := range []Config{again(submitter), again(volunteers[3].cfg)} {
		lead := start(t, transient(cfg))
		lead.announce(t, fmt.Sprint("job", i), volunteers...)
		check(t, lead.Close())
	}
}

func TestRestartedNodesFindEachOther(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder, invite := start(t, first), inviteFrom(first, member.Terms{})
	a, b := start(t, joined(t, invite, "a")), start(t, joined(t, invite, "b"))
	a.meet(t, founder, b)
	check(t, errors.Join(founder.Close(), a.Close(), b.Close()))
	start(t, again(a.cfg)).meet(t, start(t, again(b.cfg)))
}

func TestSharedAndCopiedHomesMakeSeparatePeers(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder := start(t, first)
	original := joined(t, inviteFrom(first, member.Terms{}), "twin")
	used := start(t, original)
	founder.meet(t, used)
	check(t, used.Close())

	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS(original.Home.Dir())))
	copied := Config{Home: must(home.OpenScratch(dir))}
	one, two, three := start(t, again(original)), start(t, again(original)), start(t, again(copied))
	one.meet(t, two)
	founder.meet(t, one, two, three)
	for _, p := range founder.Peers() {
		if p.Member.ID != original.Self.ID() {
			t.Errorf("peer %s belongs to %s", p.ID, p.Member.ID)
		}
	}
}

func TestNodeInheritsTheInvitesAddress(t *testing.T) {
	t.Parallel()
	first := founded(t)
	invite := inviteFrom(first, member.Terms{})
	run := start(t, transient(first))
	node := start(t, again(first))
	check(t, run.Close())
	start(t, joined(t, invite, "late")).meet(t, node)
}

func TestPortInUse(t *testing.T) {
	t.Parallel()
	squatter := must(net.Listen("tcp", "127.0.0.1:0"))
	defer squatter.Close()
	taken := []string{squatter.Addr().String()}
	byFlag, byInit := founded(t), newHome(t)
	byFlag.Listen = taken
	check(t, Found(byInit.Home, byInit.Self, member.Profile{}, false, Routes{Listen: taken}))
	for _, cfg := range []Config{byFlag, byInit} {
		if _, err := Start(cfg); err == nil || !strings.Contains(err.Error(), "is already in use") {
			t.Errorf("Start = %v", err)
		}
	}
	start(t, transient(byInit)) // a run can do with any port
}

func TestBothEndsNameBothVersions(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder := start(t, first)
	cfg := joined(t, inviteFrom(first, member.Terms{}), "newer")
	cfg.Version = 7
	newer := start(t, cfg)
	founder.awaitWarning(t, "version 7, and this node version 1")
	newer.awaitWarning(t, "version 1, and this node version 7")
	if founder.knows(newer) || newer.knows(founder) {
		t.Error("they connected")
	}
}

func TestEachTransportCarriesStreams(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder, invite := start(t, first), inviteFrom(first, member.Terms{})
	target := start(t, joined(t, invite, "target"))
	target.await(t, Moved)
	addrs := target.AddrInfo().Addrs
	if len(addrs) != 4 {
		t.Fatalf("want TCP, QUIC and a circuit over each, not %v", addrs)
	}
	for _, addr := range addrs {
		// With a dead invite and no place in others' books, the caller has no other way to meet the target.
		dead := must(first.Self.Invite(member.Terms{})).String()
		cfg := joined(t, dead, "caller")
		cfg.Listen = []string{"127.0.0.1:0"}
		caller := start(t, transient(cfg))
		caller.degree.Store(0)
		p, err := caller.Connect(t.Context(), peer.AddrInfo{ID: target.ID(), Addrs: []ma.Multiaddr{addr}})
		if err != nil || p.Circuit != isCircuit(addr) || caller.knows(founder) != isCircuit(addr) {
			t.Fatalf("at %s: %+v, %v", addr, p, err)
		}
		// More than a default circuit may carry.
		if got := must(caller.echo(t.Context(), target, make([]byte, 1<<20))); len(got) != 1<<20 {
			t.Errorf("at %s: %d bytes came back", addr, len(got))
		}
		check(t, caller.Close())
	}
}

func TestConnectionsStayBounded(t *testing.T) {
	t.Parallel()
	first := founded(t)
	first.Bare = true
	founder := start(t, first)
	invite := must(founder.Invite(member.Terms{}))
	var nodes []*testNode
	for range 2 * crowd {
		cfg := joined(t, invite, "")
		cfg.Bare = true
		nodes = append(nodes, start(t, cfg))
	}
	eventually(t, "the founder has shed its crowd", func() bool {
		for _, n := range nodes {
			if neighbours := len(n.Peers()); neighbours < residentDegree || neighbours > crowd {
				return false
			}
		}
		return len(founder.Peers()) <= crowd
	})
	nodes[0].announce(t, "a job", append(nodes[1:], founder)...)
}

func TestANeighbourHearsWhatIsPublishedNear(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder := start(t, first)
	laptop := start(t, joined(t, inviteFrom(first, member.Terms{}), "laptop"))
	laptop.announce(t, "far", founder)
	check(t, laptop.topic.PublishNear(t.Context(), []byte("near")))
	eventually(t, "the founder hears it", func() bool {
		return slices.ContainsFunc(locked(founder, &founder.messages), func(m Message) bool { return string(m.Data) == "near" })
	})
}
