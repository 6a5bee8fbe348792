package mesh

import (
	"context"
	"fmt"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"golang.org/x/time/rate"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/member"
)

// MaxMessage is the most bytes that one Publish may carry.
const MaxMessage = 64 << 10

// One home's gossip is passed on at so many messages a second, after so many at once.
const (
	gossipRate  = 100
	gossipBurst = 1000
)

// Message is something that another member published.
type Message struct {
	// From is the author, who need not be connected.
	From Peer
	Data []byte
}

// rumour is a Message on the wire. Gossipsub signs it with the author's peer key.
type rumour struct {
	_    struct{} `cbor:",toarray"`
	Card card
	Data []byte
	// Near asks the author's neighbours not to pass it on.
	Near bool
}

func newGossip(m *Mesh) (*pubsub.PubSub, error) {
	m.gossipers, _ = lru.New[member.ID, *rate.Limiter](maxEntries) // only a size below 1 is an error
	// Messages are rare and neighbours few, so each goes to every subscribed
	// neighbour. Grafting would make a new link wait for a heartbeat, pruning would
	// cut off those whose only link is to us, and heartbeats are most of what an
	// idle node would do.
	params := pubsub.DefaultGossipSubParams()
	params.HeartbeatInterval, params.HistoryLength, params.HistoryGossip = time.Minute, 1, 1
	noGrafting := func(pubsub.GossipSubFeature, protocol.ID) bool { return false }
	return pubsub.NewGossipSub(m.ctx, m.host,
		pubsub.WithGossipSubParams(params),
		pubsub.WithGossipSubProtocols([]protocol.ID{pubsub.GossipSubID_v11}, noGrafting),
		pubsub.WithFloodPublish(true),
		pubsub.WithMaxMessageSize(MaxMessage+2*maxCard),
		pubsub.WithValidateWorkers(1),
		pubsub.WithValidateQueueSize(256))
}

// Topic is a subscription. Gossip may drop any message.
type Topic struct {
	mesh     *Mesh
	topic    *pubsub.Topic
	messages *pubsub.Subscription
	handle   func(Message)
}

// Subscribe calls handler with each message that others publish on a topic, one
// at a time, until the Mesh closes. A Mesh has at most one subscription to a topic.
func (m *Mesh) Subscribe(name string, handler func(Message)) (*Topic, error) {
	var handling sync.Mutex
	t := &Topic{mesh: m, handle: func(message Message) {
		handling.Lock()
		defer handling.Unlock()
		handler(message)
	}}
	var err error
	if t.topic, err = m.gossip.Join(name); err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", name, err)
	}
	if err = m.gossip.RegisterTopicValidator(name, t.validate, pubsub.WithValidatorInline(true)); err == nil {
		t.messages, err = t.topic.Subscribe(pubsub.WithBufferSize(256))
	}
	if err != nil {
		return nil, fmt.Errorf("subscribe to %s: %w", name, err)
	}
	m.spawn(func() { t.read(m.ctx) })
	return t, nil
}

// validate passes on only what a member in good standing wrote, and not too much of it.
func (t *Topic) validate(_ context.Context, _ peer.ID, raw *pubsub.Message) bool {
	m := t.mesh
	if raw.GetFrom() == m.ID() {
		return true
	}
	var r rumour
	if dagcbor.Unmarshal(raw.Data, &r) != nil || len(r.Data) > MaxMessage {
		return false
	}
	author, err := m.checkCard(r.Card, raw.GetFrom())
	if err != nil {
		return false
	}
	pace := rate.NewLimiter(gossipRate, gossipBurst)
	if earlier, met, _ := m.gossipers.PeekOrAdd(author.Member.ID, pace); met {
		pace = earlier
	}
	if !pace.Allow() {
		return false
	}
	message := Message{From: author, Data: r.Data}
	if raw.ValidatorData = message; r.Near {
		t.handle(message) // gossipsub delivers only what it also passes on
	}
	return !r.Near
}

func (t *Topic) read(ctx context.Context) {
	for {
		raw, err := t.messages.Next(ctx)
		if err != nil {
			return
		}
		if message, ok := raw.ValidatorData.(Message); ok {
			t.handle(message)
		}
	}
}

// Publish sends data to the subscribers that other subscribers connect us to.
func (t *Topic) Publish(ctx context.Context, data []byte) error {
	return t.publish(ctx, rumour{Data: data})
}

// PublishNear sends data only to the subscribers that are connected to us.
func (t *Topic) PublishNear(ctx context.Context, data []byte) error {
	return t.publish(ctx, rumour{Data: data, Near: true})
}

func (t *Topic) publish(ctx context.Context, r rumour) error {
	if len(r.Data) > MaxMessage {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", len(r.Data), MaxMessage)
	}
	r.Card = t.mesh.ownCard()
	raw, err := dagcbor.Marshal(r)
	if err != nil {
		return err
	}
	return t.topic.Publish(ctx, raw)
}
