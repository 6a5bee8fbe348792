// Package board is a node's view of the swarm's jobs: who offers packets of which, and which have
// been cancelled.
//
// Leads gossip their offers, and members that have just met exchange theirs. Either may drop
// anything, so offers are repeated and expire. Readers wait for Changed and then look again.
// A Board may be shared by goroutines.
package board

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/ipfs/go-cid"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// lifetime is how long an offer stands without being repeated.
	lifetime = 40 * time.Second
	// maxEntries bounds the offers that a board remembers.
	maxEntries = 4096
)

// An Offer says where a job's packets are to be had.
type Offer struct {
	Submission *Submission
	From       peer.AddrInfo
	// Pool is set if the offer is for the members of that pool alone.
	Pool string
	Term uint64
	Done uint64
	Rate float64

	serial    uint64
	made      time.Time
	withdrawn bool
	firstHand bool
}

// Outranks reports whether o's lead stays when two leads of one submission meet.
func (o Offer) Outranks(other Offer) bool { return compareOffers(o, other) < 0 }

func compareOffers(a, b Offer) int {
	return cmp.Or(cmp.Compare(b.Term, a.Term), cmp.Compare(a.From.ID, b.From.ID))
}

func (o Offer) stands() bool { return !o.withdrawn && time.Since(o.made) < lifetime }

type key struct {
	submission cid.Cid
	from       peer.ID
	pool       string
}

func (o Offer) key() key { return key{o.Submission.ID, o.From.ID, o.Pool} }

// A Board holds the offers that a node has heard or made.
type Board struct {
	mesh    *mesh.Mesh
	self    *member.Self
	home    *home.Home
	link    *Link
	topics  map[string]*mesh.Topic // by pool; "" is the topic of all jobs
	checked *lru.Cache[string, *Submission]
	cancels *lru.Cache[cid.Cid, []byte] // nil for a submission that is known to have none

	mu      sync.Mutex
	offers  map[key]Offer
	serial  uint64
	changed chan struct{}
	move    chan struct{} // closed when this node's addresses change
}

// New returns the board of a mesh that has yet to open. It follows the named pools too.
func New(link *Link, self *member.Self, h *home.Home, pools ...string) (*Board, error) {
	b := &Board{
		mesh: link.Mesh, self: self, home: h, link: link,
		topics: map[string]*mesh.Topic{}, offers: map[key]Offer{}, changed: make(chan struct{}), move: make(chan struct{}),
	}
	b.checked, _ = lru.New[string, *Submission](maxEntries) // only a size below 1 is an error
	b.cancels, _ = lru.New[cid.Cid, []byte](maxEntries)
	for _, pool := range append(pools, "") {
		if b.topics[pool] != nil {
			continue
		}
		name := protocol.JobsTopic
		if pool != "" {
			name = protocol.PoolTopic(pool)
		}
		var err error
		if b.topics[pool], err = b.mesh.Subscribe(name, b.onGossip); err != nil {
			return nil, err
		}
	}
	link.Handle(protocol.Board, protocol.Pulse, b.answer)
	b.mesh.Watch(b.onEvent)
	return b, nil
}

// Changed returns a channel that is closed at the next change.
func (b *Board) Changed() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.changed
}

func (b *Board) moved() <-chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.move
}

// announce wakes the readers. The caller has the lock.
func (b *Board) announce() {
	close(b.changed)
	b.changed = make(chan struct{})
}

// Offers returns the offers that stand, this node's too. Those of later terms come first.
func (b *Board) Offers() []Offer {
	b.mu.Lock()
	offers := slices.Collect(maps.Values(b.offers))
	b.mu.Unlock()
	offers = slices.DeleteFunc(offers, func(o Offer) bool { return !o.stands() || b.Ended(o.Submission) })
	slices.SortFunc(offers, compareOffers)
	return offers
}

// Leads returns the offers of the other nodes that lead a submission, the one that should stay first.
func (b *Board) Leads(s *Submission) []Offer {
	return slices.DeleteFunc(b.Offers(), func(o Offer) bool {
		return o.Submission.ID != s.ID || o.Pool != "" || o.From.ID == b.mesh.ID()
	})
}

// Drop sets aside an offer that led nowhere, unless it has been repeated since.
func (b *Board) Drop(o Offer) {
	b.withdraw(func(other Offer) bool { return other.key() == o.key() && other.serial <= o.serial })
}

// DropAll sets aside a peer's offers of a submission, until it repeats them.
func (b *Board) DropAll(s *Submission, from peer.ID) {
	b.withdraw(func(o Offer) bool { return o.Submission.ID == s.ID && o.From.ID == from })
}

func (b *Board) withdraw(matches func(Offer) bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for k, o := range b.offers {
		if !o.withdrawn && matches(o) {
			o.withdrawn = true
			b.offers[k] = o
			b.announce()
		}
	}
}

// put records an offer. Only its maker's own word replaces one with a later serial.
func (b *Board) put(o Offer, firstHand bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	old, known := b.offers[o.key()]
	if known && o.serial <= old.serial && (old.firstHand || !firstHand) {
		return
	}
	if !known {
		maps.DeleteFunc(b.offers, func(_ key, o Offer) bool { return time.Since(o.made) > lifetime })
	}
	if known || len(b.offers) < maxEntries || o.From.ID == b.mesh.ID() {
		o.firstHand = firstHand
		b.offers[o.key()] = o
		b.announce()
	}
}

func (b *Board) onGossip(m mesh.Message) {
	message, _, _ := protocol.Decode(m.Data)
	news, ok := message.(*protocol.News)
	if !ok {
		return
	}
	// A lead that offers a cancelled job has not heard. Those connected to it say so.
	if cancels := b.hear(m.From, news); len(cancels) > 0 {
		if _, connected := b.mesh.Peer(m.From.ID); connected {
			b.link.Go(func(ctx context.Context) { b.exchange(ctx, m.From.AddrInfo(), cancels) })
		}
	}
}

func (b *Board) onEvent(e mesh.Event) {
	switch e.Kind {
	case mesh.Connected:
		if slices.ContainsFunc(b.Offers(), func(o Offer) bool { return o.From.ID != e.Peer.ID }) {
			b.link.Go(func(ctx context.Context) { b.exchange(ctx, e.Peer.AddrInfo(), nil) })
		}
	case mesh.Disconnected:
		b.withdraw(func(o Offer) bool { return o.From.ID == e.Peer.ID })
	case mesh.Moved:
		b.mu.Lock()
		defer b.mu.Unlock()
		close(b.move)
		b.move = make(chan struct{})
	case mesh.Revoked:
		b.checked.Purge()
		b.mu.Lock()
		defer b.mu.Unlock()
		b.announce()
	}
}
