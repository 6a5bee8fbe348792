package mesh

import (
	"bytes"
	"crypto/rand"
	"errors"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/sec"
	"github.com/libp2p/go-libp2p/core/transport"
	"github.com/libp2p/go-libp2p/p2p/muxer/yamux"
	"github.com/libp2p/go-libp2p/p2p/net/upgrader"
	"github.com/libp2p/go-libp2p/p2p/security/noise"
	libp2pquic "github.com/libp2p/go-libp2p/p2p/transport/quic"
	"github.com/libp2p/go-libp2p/p2p/transport/quicreuse"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	ma "github.com/multiformats/go-multiaddr"
	"github.com/multiformats/go-multistream"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/member"
)

// plainDial connects as any other libp2p program would, with no handshake.
func plainDial(t *testing.T, to *testNode, addr ma.Multiaddr) transport.CapableConn {
	t.Helper()
	key, _, err := crypto.GenerateEd25519Key(rand.Reader)
	check(t, err)
	muxers := []upgrader.StreamMuxer{{ID: yamux.ID, Muxer: yamux.DefaultTransport}}
	upgrade := must(upgrader.New([]sec.SecureTransport{must(noise.New(noise.ID, key, muxers))}, muxers, nil, nil, nil))
	var over transport.Transport = must(tcp.NewTCPTransport(upgrade, nil, nil))
	if has(addr, ma.P_QUIC_V1) {
		sockets := must(quicreuse.NewConnManager([32]byte{}, [32]byte{}))
		t.Cleanup(func() { _ = sockets.Close() })
		over = must(libp2pquic.NewTransport(key, sockets, nil, nil, nil))
	}
	conn := must(over.Dial(t.Context(), addr, to.ID()))
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func TestNoProtocolAnswersAnOutsider(t *testing.T) {
	t.Parallel()
	founder := start(t, founded(t))
	protocols := founder.host.Mux().Protocols()
	if len(protocols) < 6 {
		t.Fatalf("only %v are served", protocols)
	}
	for _, addr := range founder.AddrInfo().Addrs {
		for _, id := range protocols {
			conn := plainDial(t, founder, addr)
			if multistream.SelectProtoOrFail(id, must(conn.OpenStream(t.Context()))) == nil {
				t.Errorf("%s answered at %s", id, addr)
			}
			if _, err := conn.AcceptStream(); err == nil {
				t.Errorf("the member opened a stream to an outsider at %s", addr)
			}
		}
	}
	if events := locked(founder, &founder.events); len(events) != 0 {
		t.Errorf("events: %v", events)
	}
}

func TestAnothersCardGetsOnlyARefusal(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder, genuine := start(t, first), start(t, joined(t, inviteFrom(first, member.Terms{}), "genuine"))
	stream := must(plainDial(t, founder, founder.AddrInfo().Addrs[0]).OpenStream(t.Context()))
	check(t, send(stream, greeting{Version: Version, Card: must(dagcbor.Marshal(genuine.ownCard()))}))
	var reply greeting
	check(t, receive(stream, maxNews, &reply))
	if reply.Refusal == 0 || reply.Card != nil || reply.News != nil {
		t.Errorf("reply = %+v", reply)
	}
}

func TestAnotherSwarmIsRefused(t *testing.T) {
	t.Parallel()
	founder, stranger := start(t, founded(t)), start(t, founded(t))
	if _, err := stranger.Connect(t.Context(), founder.AddrInfo()); !errors.Is(err, member.ErrOutsider) {
		t.Errorf("Connect = %v", err)
	}
}

func TestRevocationReachesSleepersAndTheRevoked(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder, invite := start(t, first), inviteFrom(first, member.Terms{})
	rogue, bystander, sleeper := start(t, joined(t, invite, "rogue")), start(t, joined(t, invite, "bystander")), start(t, joined(t, invite, "sleeper"))
	founder.meet(t, rogue, bystander, sleeper)
	sleeper.meet(t, bystander)
	check(t, sleeper.Close())

	command := start(t, transient(again(first)))
	command.meet(t, founder)
	if who, told, err := command.Revoke(t.Context(), rogue.ID().String()); err != nil || who.Name != "rogue" || told == 0 {
		t.Fatalf("Revoke = %+v, %d, %v", who, told, err)
	}
	bystander.await(t, Revoked)
	if err := rogue.await(t, Expelled).Err; !errors.Is(err, member.ErrRevoked) {
		t.Errorf("expelled for %v", err)
	}
	eventually(t, "the revoked node is alone", func() bool { return len(rogue.Peers()) == 0 })

	disguise := newHome(t)
	if _, err := JoinAndGreet(t.Context(), transient(disguise), invite, member.Profile{}, Routes{}); !errors.Is(err, member.ErrWithdrawn) || disguise.Self.InSwarm() {
		t.Errorf("joining again by the same invite: %v", err)
	}

	check(t, errors.Join(command.Close(), founder.Close()))
	woken := start(t, again(sleeper.cfg))
	woken.meet(t, bystander)
	if _, _, err := woken.cfg.Self.Verify("test", rogue.cfg.Self.Sign("test", nil)); !errors.Is(err, member.ErrRevoked) {
		t.Errorf("the sleeper's verdict: %v", err)
	}
}

func TestMembersConfirmNewcomersWhileTheFounderIsOff(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder := start(t, first)
	veteran := start(t, joined(t, inviteFrom(first, member.Terms{}), "veteran"))
	founder.meet(t, veteran)
	check(t, founder.Close())

	newcomer := newHome(t)
	alone, err := JoinAndGreet(t.Context(), transient(newcomer), inviteFrom(first, member.Terms{}), member.Profile{}, Routes{})
	check(t, errors.Join(alone, err))
	if deadline, err := newcomer.Self.Standing(); err != nil || !deadline.IsZero() {
		t.Errorf("Standing = %v, %v", deadline, err)
	}
}

func TestUnconfirmedMembersEndWithTheirInvite(t *testing.T) {
	t.Parallel()
	first := founded(t)
	cfg := newHome(t)
	// On a busy machine the invite may end sooner than the node can start.
	for lifetime := 500 * time.Millisecond; ; lifetime *= 2 {
		if Join(cfg.Home, cfg.Self, inviteFrom(first, member.Terms{Lifetime: lifetime}), member.Profile{}, Routes{}) != nil {
			continue
		}
		if late, err := Start(cfg); err == nil {
			defer late.Close()
			eventually(t, "the invite expires", func() bool { _, err := cfg.Self.Standing(); return err != nil })
			// It has not looked at its own clock yet, so only the founder stands in its way.
			if _, err := late.Connect(t.Context(), start(t, first).AddrInfo()); !errors.Is(err, RefusedError{member.ErrExpired}) {
				t.Errorf("Connect = %v", err)
			}
			return
		}
	}
}

func TestLeavingStopsARunningNode(t *testing.T) {
	t.Parallel()
	first := founded(t)
	founder, node := start(t, first), start(t, joined(t, inviteFrom(first, member.Terms{}), "leaver"))
	founder.meet(t, node)
	check(t, again(node.cfg).Self.Leave())
	if err := node.await(t, Expelled).Err; !errors.Is(err, errLeft) {
		t.Errorf("expelled for %v", err)
	}
	founder.await(t, Disconnected)
}

// tappedConn copies all that crosses a connection.
type tappedConn struct {
	net.Conn
	tap func([]byte)
}

func (c tappedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.tap(p[:n])
	return n, err
}

func (c tappedConn) Write(p []byte) (int, error) {
	c.tap(p)
	return c.Conn.Write(p)
}

func TestTrafficShowsNoText(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	var traffic []byte
	first := founded(t)
	first.Bare = true
	first.WrapConn = func(c net.Conn) net.Conn {
		return tappedConn{c, func(p []byte) { mu.Lock(); defer mu.Unlock(); traffic = append(traffic, p...) }}
	}
	founder := start(t, first)
	node := start(t, joined(t, must(founder.Invite(member.Terms{})), "secret-name"))
	founder.meet(t, node)
	model := strings.Repeat("def sample(rng)", 1000)
	must(node.echo(t.Context(), founder, []byte(model)))
	node.announce(t, model, founder)
	mu.Lock()
	defer mu.Unlock()
	if len(traffic) < 3*len(model) || slices.ContainsFunc([]string{"def sample", "secret-name"}, func(s string) bool { return bytes.Contains(traffic, []byte(s)) }) {
		t.Errorf("%d bytes crossed, and some can be read", len(traffic))
	}
}

// FuzzGreeting runs a peer's bytes through all that the handshake decodes.
func FuzzGreeting(f *testing.F) {
	first := founded(f)
	first.Bare = true
	founder := start(f, first)
	check(f, founder.Close()) // so that it dials nothing that it is told of
	var seed bytes.Buffer
	check(f, send(&seed, greeting{
		Version: Version,
		Card:    must(dagcbor.Marshal(founder.ownCard())),
		News:    must(dagcbor.Marshal(news{Contacts: []contact{contactOf(founder.AddrInfo())}, Revocations: [][]byte{{1}}, Confirmation: []byte{1}})),
	}))
	f.Add(seed.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		readAnswer(data, "")
		var g greeting
		var c card
		var n news
		if receive(bytes.NewReader(data), maxCard, &g) != nil {
			return
		}
		if dagcbor.Unmarshal(g.Card, &c) == nil {
			if _, err := founder.checkCard(c, peer.ID("someone else")); err == nil {
				t.Fatal("a card was accepted for another peer")
			}
			info := c.Contact.addrInfo()
			multiaddrsOf(endpointsOf(info.Addrs))
			for _, addr := range info.Addrs {
				splitCircuit(addr)
				networkOf(addr)
			}
		}
		if dagcbor.Unmarshal(g.News, &n) == nil {
			founder.learn(n.Revocations)
			founder.takeNews(n)
		}
	})
}
