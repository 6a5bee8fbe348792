package board

import (
	"context"
	"time"

	"github.com/montemesh/montemesh/protocol"
)

// An offer is repeated soon, in case the first went out before anyone listened, and then steadily.
// Every node pays for each repeat, so a job with many workers or listeners repeats less often.
const (
	firstRepeat   = 100 * time.Millisecond
	steadyRepeat  = 2 * time.Second
	repeatPerNode = 20 * time.Millisecond
	slowestRepeat = 10 * time.Second
	// A pool's members may have no path to their relay that runs through the pool alone, so its
	// offer goes to the whole swarm after a moment, and now and then.
	firstWidening  = 500 * time.Millisecond
	steadyWidening = 20 * time.Second
	// A crowd of neighbours gets an offer first, so that it is at work before it passes one around.
	crowd     = 256
	headStart = time.Second
)

// Progress is how far an offered job has come.
type Progress struct {
	Done  uint64
	Rate  float64
	Nodes int
}

// Post offers a submission's packets from this node, to a pool or to all, until withdraw is called.
func (b *Board) Post(s *Submission, pool string, term uint64, progress func() Progress) (withdraw func()) {
	posted, cancel := context.WithCancel(context.Background())
	offer := Offer{Submission: s, From: b.mesh.AddrInfo(), Pool: pool, Term: term}
	b.renew(&offer)
	b.link.Go(func(ctx context.Context) {
		b.link.Go(b.Refresh)
		if len(b.mesh.Peers()) >= crowd {
			_ = b.topics[pool].PublishNear(ctx, protocol.Append(nil, b.renew(&offer))) // gossip follows
			select {
			case <-time.After(headStart):
			case <-posted.Done():
			case <-ctx.Done():
			}
		}
		widen := time.Now().Add(firstWidening)
		for gap := firstRepeat; posted.Err() == nil && ctx.Err() == nil; gap = min(4*gap, steadyRepeat) {
			now := progress()
			offer.Done, offer.Rate = now.Done, now.Rate
			news := b.renew(&offer)
			if b.publish(ctx, pool, news); pool != "" && time.Now().After(widen) {
				b.publish(ctx, "", news)
				widen = time.Now().Add(steadyWidening)
			}
			nodes := max(now.Nodes, len(b.mesh.Peers())-audience)
			select {
			case <-time.After(min(max(gap, repeatPerNode*time.Duration(nodes)), slowestRepeat)):
			case <-b.moved():
			case <-posted.Done():
			case <-ctx.Done():
			}
		}
		offer.withdrawn = true
		b.publish(ctx, pool, b.renew(&offer))
	})
	return cancel
}

// renew gives one of this node's offers a new serial and puts it on the board.
func (b *Board) renew(o *Offer) *protocol.News {
	b.mu.Lock()
	b.serial++
	o.serial = b.serial
	b.mu.Unlock()
	o.From, o.made = b.mesh.AddrInfo(), time.Now()
	b.put(*o, true)
	return &protocol.News{Offers: []protocol.Offer{o.wire()}}
}
