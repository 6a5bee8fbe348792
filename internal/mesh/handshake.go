package mesh

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/transport"
	ma "github.com/multiformats/go-multiaddr"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/member"
)

// The handshake is three greetings on a connection's first stream:
//
//	dialler:  its card
//	listener: its card and its news, or a refusal
//	dialler:  its news, or a refusal
//
// So a listener tells a stranger nothing but its version, and both ends have
// each other's revocations before any other stream opens.

const (
	maxCard     = 64 << 10
	cardPurpose = "peer"
)

// greeting keeps these fields in every version, so that any two can name both.
type greeting struct {
	Version int
	Refusal int    `cbor:",omitempty"` // 1 + an index into refusals
	Card    []byte `cbor:",omitempty"`
	News    []byte `cbor:",omitempty"`
}

// card introduces a process.
type card struct {
	Proof     []byte // its peer ID, signed by its home
	Contact   contact
	About     []byte
	Transient bool
	// Revocations is the digest of those that it knows.
	Revocations [16]byte
}

// refusals are sent as numbers, since a stranger's text is not fit to print.
var refusals = []error{errors.New("its proof of membership is not valid"), member.ErrOutsider, member.ErrExpired, member.ErrRevoked, member.ErrWithdrawn}

// RefusedError says that the other end would not admit this home.
type RefusedError struct{ Reason error }

func (e RefusedError) Error() string { return "it refuses this home: " + e.Reason.Error() }
func (e RefusedError) Unwrap() error { return e.Reason }

// VersionError says that the other end speaks another version.
type VersionError struct{ Ours, Theirs int }

func (e VersionError) Error() string {
	return fmt.Sprintf("it speaks protocol version %d, and this node version %d", e.Theirs, e.Ours)
}

func (m *Mesh) ownCard() card {
	return card{
		Proof:       m.cfg.Self.Sign(cardPurpose, []byte(m.ID())),
		Contact:     contactOf(m.AddrInfo()),
		About:       m.cfg.About,
		Transient:   m.cfg.Transient,
		Revocations: m.cfg.Self.RevocationsDigest(),
	}
}

// checkCard returns the peer that a card describes, if it is id and a member.
func (m *Mesh) checkCard(c card, id peer.ID) (Peer, error) {
	who, signedID, err := m.cfg.Self.Verify(cardPurpose, c.Proof)
	if err != nil {
		return Peer{}, err
	}
	if peer.ID(signedID) != id || len(c.About) > MaxAbout {
		return Peer{}, refusals[0]
	}
	return Peer{ID: id, Member: who, Addrs: c.Contact.addrInfo().Addrs, About: c.About, Transient: c.Transient}, nil
}

// handshake is one end's state.
type handshake struct {
	*Mesh
	conn   transport.CapableConn
	stream network.MuxedStream
}

// call is the dialler's side.
func (m *Mesh) call(ctx context.Context, conn transport.CapableConn) (*link, error) {
	stream, err := conn.OpenStream(ctx)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	h := handshake{m, conn, stream}
	if err := h.greet(nil, m.ownCard(), nil); err != nil {
		return nil, err
	}
	reply, heard, err := h.hear(maxNews)
	if err != nil {
		return nil, err
	}
	l, err := h.vet(reply)
	if err != nil {
		return nil, err
	}
	l.dialled = true
	l.seenAs, _ = ma.NewMultiaddrBytes(heard.SeenAs)
	m.takeNews(heard)
	return l, h.greet(nil, nil, h.newsFor(l))
}

// answer is the listener's side.
func (m *Mesh) answer(_ context.Context, conn transport.CapableConn) (*link, error) {
	stream, err := conn.AcceptStream()
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	h := handshake{m, conn, stream}
	first, _, err := h.hear(maxCard)
	if _, differs := errors.AsType[VersionError](err); differs {
		return nil, h.refuse(err)
	} else if err != nil {
		return nil, err
	}
	l, err := h.vet(first)
	if err != nil {
		return nil, err
	}
	if err := h.greet(nil, m.ownCard(), h.newsFor(l)); err != nil {
		return nil, err
	}
	_, heard, err := h.hear(maxNews)
	if err != nil {
		return nil, err
	}
	m.takeNews(heard)
	return l, nil
}

// greet sends a greeting with those parts that are not nil.
func (h handshake) greet(refusal error, card, news any) (err error) {
	g := greeting{Version: h.cfg.Version}
	if refusal != nil {
		g.Refusal = 1 + max(0, slices.IndexFunc(refusals, func(known error) bool { return errors.Is(refusal, known) }))
	}
	if card != nil {
		g.Card, err = dagcbor.Marshal(card)
	}
	if news != nil && err == nil {
		g.News, err = dagcbor.Marshal(news)
	}
	if err != nil {
		return err
	}
	return send(h.stream, g)
}

// hear reads a greeting. It learns its revocations at once, since they need no
// trust in the sender and may concern it, or us.
func (h handshake) hear(limit int64) (g greeting, n news, err error) {
	if err := receive(h.stream, limit, &g); err != nil {
		return g, n, fmt.Errorf("no montemesh handshake: %w", err)
	}
	if g.Version != h.cfg.Version {
		err := VersionError{Ours: h.cfg.Version, Theirs: g.Version}
		h.warnf("not working with the node at %s: %v; upgrade the older one", hostOf(h.conn.RemoteMultiaddr()), err)
		return g, n, err
	}
	if g.News != nil {
		if err := dagcbor.Unmarshal(g.News, &n); err != nil {
			return g, n, err
		}
		h.learn(n.Revocations)
	}
	if g.Refusal > 0 && g.Refusal <= len(refusals) {
		return g, n, RefusedError{refusals[g.Refusal-1]}
	}
	return g, n, nil
}

// vet checks the other end's card, and refuses it aloud if need be.
func (h handshake) vet(g greeting) (*link, error) {
	var theirs card
	if err := dagcbor.Unmarshal(g.Card, &theirs); err != nil {
		return nil, h.refuse(err)
	}
	p, err := h.checkCard(theirs, h.conn.RemotePeer())
	if err == nil && h.isExpelled() {
		err = member.ErrOutsider
	}
	if err != nil {
		return nil, h.refuse(err)
	}
	if !p.Transient {
		h.book.met(p.AddrInfo()) // now, so that two who call at once hear of each other
	}
	if err := h.cfg.Self.Enrol(cardPurpose, theirs.Proof, p.ID.String()); err != nil {
		h.warnf("cannot add to the roster of members: %v", withoutPath(err))
	}
	return &link{peer: p, proof: theirs.Proof, revocations: theirs.Revocations, remote: h.conn.RemoteMultiaddr(), since: time.Now()}, nil
}

func (h handshake) refuse(reason error) error {
	var proof any
	if errors.Is(reason, member.ErrRevoked) || errors.Is(reason, member.ErrWithdrawn) {
		proof = news{Revocations: h.cfg.Self.Revocations()}
	}
	if h.greet(reason, nil, proof) == nil {
		// Closing at once could discard the refusal unsent.
		_ = h.stream.SetReadDeadline(time.Now().Add(2 * time.Second))
		_, _ = io.CopyN(io.Discard, h.stream, 1)
	}
	return fmt.Errorf("this home refuses it: %w", reason)
}

func (h handshake) newsFor(l *link) news {
	n := news{
		SeenAs:       h.conn.RemoteMultiaddr().Bytes(),
		Confirmation: h.cfg.Self.Confirm(cardPurpose, l.proof),
		Contacts:     h.book.sample(l.peer.ID),
	}
	l.provisional = n.Confirmation == nil && !h.cfg.Self.Settled(l.peer.Member.ID)
	if digest := h.cfg.Self.RevocationsDigest(); digest != l.revocations {
		n.Revocations, l.revocations = h.cfg.Self.Revocations(), digest
	}
	return n
}
