package mesh

import (
	"testing"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/member"
)

// The messages go straight to the validator, since gossip may drop a flood before that.
func TestOneHomesGossipIsRationedAcrossItsProcesses(t *testing.T) {
	t.Parallel()
	cfg := founded(t)
	loud := joined(t, inviteFrom(cfg, member.Terms{}), "loud")
	listener, first, second := start(t, cfg), start(t, loud), start(t, again(loud))
	quiet := start(t, joined(t, inviteFrom(cfg, member.Terms{}), "quiet"))
	passes := func(n *testNode) bool {
		raw := &pb.Message{From: []byte(n.ID()), Data: must(dagcbor.Marshal(rumour{Card: n.ownCard()}))}
		return listener.topic.validate(t.Context(), n.ID(), &pubsub.Message{Message: raw})
	}

	began, passed := time.Now(), 0
	for passes([]*testNode{first, second}[passed%2]) {
		if passed++; passed > gossipBurst+int(gossipRate*time.Since(began).Seconds()) {
			t.Fatalf("%d messages have passed in %v", passed, time.Since(began))
		}
	}
	if passed < gossipBurst {
		t.Errorf("only %d messages passed", passed)
	}
	if !passes(quiet) {
		t.Error("another home is held up too")
	}
	eventually(t, "the loud home is heard again", func() bool { return passes(first) })
}
