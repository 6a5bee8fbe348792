package mesh

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/montemesh/montemesh/internal/member"
)

const (
	newsProtocol = "/montemesh/news/1"
	newsTimeout  = 5 * time.Second
	maxNews      = 8 << 20
)

// news is what neighbours tell each other, on connecting and when it changes.
type news struct {
	Revocations  [][]byte  `cbor:",omitempty"`
	Confirmation []byte    `cbor:",omitempty"`
	Contacts     []contact `cbor:",omitempty"`
	// SeenAs is the receiver's address as the sender sees it.
	SeenAs []byte `cbor:",omitempty"`
	// Moved has the sender's new addresses.
	Moved *contact `cbor:",omitempty"`
	// Lonely asks the receiver for Contacts.
	Lonely bool `cbor:",omitempty"`
	// Crowded asks the receiver to hang up if it can do without the sender.
	Crowded bool `cbor:",omitempty"`
}

// tell returns once the peer has acted on the news.
func (m *Mesh) tell(ctx context.Context, to peer.ID, n news) error {
	ctx, cancel := context.WithTimeout(ctx, newsTimeout)
	defer cancel()
	s, err := m.NewStream(ctx, to, newsProtocol)
	if err != nil {
		return err
	}
	defer s.Close()
	defer context.AfterFunc(ctx, func() { _ = s.Reset() })()
	if err := send(s, n); err != nil {
		return err
	}
	if _, err := s.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (m *Mesh) serveNews(from Peer, s network.Stream) {
	var n news
	if errors.Join(s.SetDeadline(time.Now().Add(newsTimeout)), receive(s, maxNews, &n)) != nil {
		_ = s.Reset()
		return
	}
	if n.Crowded {
		m.withLink(from.ID, func(l *link) { l.crowded = time.Now() })
	}
	m.learn(n.Revocations)
	m.takeNews(n)
	if n.Moved != nil {
		from.Addrs = n.Moved.addrInfo().Addrs
		m.withLink(from.ID, func(l *link) { l.peer.Addrs = from.Addrs })
		if !from.Transient {
			m.book.met(from.AddrInfo())
		}
	}
	_ = s.Close()
	if n.Lonely {
		_ = m.tell(m.ctx, from.ID, news{Contacts: m.book.sample(from.ID)}) // or it asks again
	}
}

// takeNews acts on the parts that only a member is trusted with.
func (m *Mesh) takeNews(n news) {
	if n.Confirmation != nil {
		if err := m.cfg.Self.Adopt(n.Confirmation); err != nil {
			m.warnf("cannot keep a member's confirmation of this home: %v", withoutPath(err))
		}
	}
	for _, c := range n.Contacts[:min(len(n.Contacts), sampleSize)] {
		if info := c.addrInfo(); info.ID != m.ID() {
			m.book.heardOf(info)
		}
	}
	signal(m.wake)
}

func (m *Mesh) learn(revocations [][]byte) {
	before := m.cfg.Self.RevocationsDigest()
	err := m.cfg.Self.Learn(revocations)
	if m.cfg.Self.RevocationsDigest() == before {
		return
	}
	if err != nil {
		m.warnf("cannot keep a revocation: %v", withoutPath(err))
	}
	m.spawn(func() { m.review(m.ctx, false) })
}

// review drops the peers that are no longer members, and passes new revocations
// and confirmations to the rest. It returns how many have every revocation. Unless it
// is thorough or revocations have changed, it looks only at provisional members.
func (m *Mesh) review(ctx context.Context, thorough bool) int {
	m.reviewing.Lock()
	digest := m.cfg.Self.RevocationsDigest()
	changed := digest != m.reviewed
	m.reviewed = digest
	m.reviewing.Unlock()
	if changed {
		m.events.push(Event{Kind: Revoked})
	}
	expelled := m.checkOwnStanding()

	var telling sync.WaitGroup
	for _, l := range m.snapshot() {
		if !thorough && !changed && !expelled && !l.provisional {
			continue
		}
		if _, _, err := m.cfg.Self.Verify(cardPurpose, l.proof); err != nil || expelled {
			_ = m.host.Network().ClosePeer(l.peer.ID) // it learns why when it dials again
			continue
		}
		var n news
		if l.provisional {
			n.Confirmation = m.cfg.Self.Confirm(cardPurpose, l.proof)
		}
		if l.revocations != digest {
			n.Revocations = m.cfg.Self.Revocations()
		}
		if n.Confirmation == nil && n.Revocations == nil {
			continue
		}
		telling.Go(func() {
			if m.tell(ctx, l.peer.ID, n) != nil {
				return
			}
			m.withLink(l.peer.ID, func(l *link) {
				l.revocations, l.provisional = digest, l.provisional && n.Confirmation == nil
			})
		})
	}
	telling.Wait()
	// Another review, or another process of this home, may have told them first.
	return len(slices.DeleteFunc(m.snapshot(), func(l link) bool { return l.revocations != digest }))
}

// checkOwnStanding reports whether this home is out of the swarm.
func (m *Mesh) checkOwnStanding() bool {
	_, err := m.cfg.Self.Standing()
	if m.cfg.Self.Swarm().ID != m.swarm {
		err = errLeft
	} else if err != nil {
		err = withRemedy(err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil && m.expelled == nil {
		m.events.push(Event{Kind: Expelled, Err: err})
	}
	m.expelled = err
	return err != nil
}

var errLeft = errors.New("this home has left the swarm")

func (m *Mesh) isExpelled() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.expelled != nil
}

// Revoke expels the member with this name, ID or peer ID, and returns how many
// connected peers have taken that in. Call Explore first: members that this
// home has never met cannot be found, nor spared what rests on the expelled one.
func (m *Mesh) Revoke(ctx context.Context, who string) (member.Member, int, error) {
	found, err := m.cfg.Self.Find(who)
	if err != nil {
		return found, 0, err
	}
	if err := m.cfg.Self.Revoke(found.ID); err != nil {
		return found, 0, err
	}
	return found, m.review(ctx, true), nil
}
