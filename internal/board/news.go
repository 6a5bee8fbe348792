package board

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// audience is how many peers are told or asked directly, where gossip would be slow or unsure.
	audience = 16
	// straggle is how long the rest of an audience is waited for, once one has answered.
	straggle = 250 * time.Millisecond
)

func (o Offer) wire() protocol.Offer {
	return protocol.Offer{
		Submission: o.Submission.Signed, From: mesh.AddressOf(o.From), Pool: o.Pool, Term: o.Term,
		Serial: o.serial, Age: time.Since(o.made), Done: o.Done, Rate: o.Rate, Withdrawn: o.withdrawn,
	}
}

// hear takes in what is sound of a peer's news, and returns the cancels that the peer has missed.
func (b *Board) hear(teller mesh.Peer, news *protocol.News) (missed [][]byte) {
	for _, signed := range news.Cancels {
		_ = b.acceptCancel(signed) // it costs its teller nothing but the cancel
	}
	for _, offer := range news.Offers {
		from, err := mesh.ParseAddress(offer.From)
		if err != nil || from.ID == b.mesh.ID() || offer.Withdrawn && from.ID != teller.ID {
			continue
		}
		// A guest may relay, but not lead. Nor is it believed about others, which may be its own processes.
		if offer.Pool == "" && !teller.Member.Role.CanSubmit() {
			continue
		}
		s, err := b.Check(offer.Submission)
		if err != nil {
			continue
		}
		if cancel := b.cancelOf(s.ID); cancel != nil && !offer.Withdrawn {
			missed = append(missed, cancel)
			continue
		}
		b.put(Offer{
			Submission: s, From: from, Pool: offer.Pool, Term: offer.Term, Done: offer.Done, Rate: offer.Rate,
			serial: offer.Serial, made: time.Now().Add(-max(offer.Age, 0)), withdrawn: offer.Withdrawn,
		}, from.ID == teller.ID)
	}
	return missed
}

func (b *Board) news(cancels [][]byte) *protocol.News {
	news := &protocol.News{Cancels: cancels}
	offers := b.Offers()
	for _, o := range offers[:min(len(offers), protocol.MaxOffers)] {
		news.Offers = append(news.Offers, o.wire())
	}
	return news
}

// exchange gives a peer this board's news and takes in the peer's. It reports whether it could.
func (b *Board) exchange(ctx context.Context, with peer.AddrInfo, cancels [][]byte) bool {
	teller, conn, err := b.link.Dial(ctx, with, protocol.Board, protocol.Pulse)
	if err != nil {
		return false
	}
	defer b.link.Hangup(conn)
	conn.End(b.news(cancels))
	news, err := protocol.As[*protocol.News](conn.Next())
	if err == nil {
		b.hear(teller, news)
	}
	return err == nil
}

func (b *Board) answer(_ context.Context, from mesh.Peer, conn *protocol.Conn) {
	if news, err := protocol.As[*protocol.News](conn.Next()); err == nil {
		conn.End(b.news(b.hear(from, news)))
	}
}

// Refresh asks the nearest members what they know, for a node that has only just started.
func (b *Board) Refresh(ctx context.Context) { b.canvass(ctx, b.nearest(), nil) }

// nearest picks an audience among the connected peers.
func (b *Board) nearest() (picked []peer.AddrInfo) {
	peers := b.mesh.Peers()
	for _, i := range rand.Perm(len(peers))[:min(len(peers), audience)] {
		picked = append(picked, peers[i].AddrInfo())
	}
	return picked
}

// canvass exchanges news with many peers, without waiting long for a frozen one. It reports whether
// any answered.
func (b *Board) canvass(ctx context.Context, peers []peer.AddrInfo, cancels [][]byte) bool {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	hurry := sync.OnceFunc(func() { time.AfterFunc(straggle, cancel) })
	answers, answered := make(chan bool, len(peers)), false
	for _, with := range peers {
		b.link.Go(func(ctx context.Context) { answers <- b.exchange(ctx, with, cancels) })
	}
	for range peers {
		select {
		case ok := <-answers:
			if answered = answered || ok; ok {
				hurry()
			}
		case <-ctx.Done():
			return answered
		}
	}
	return answered
}

func (b *Board) publish(ctx context.Context, pool string, news *protocol.News) {
	_ = b.topics[pool].Publish(ctx, protocol.Append(nil, news)) // gossip may drop anything, and is repeated
}
