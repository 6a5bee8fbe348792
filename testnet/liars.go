package testnet

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/montemesh/montemesh/node"
)

const (
	// honestShare is how much of an equal share of the job a liar that begins honestly gets right.
	honestShare = 0.25
	// liarsTime is the longest that a job is held up for its liars to join.
	liarsTime = 10 * time.Second
)

// corrupt makes peers lie. share is the samples in an equal share of the job.
func (t *trial) corrupt(liars []*Peer, lie Lie, share float64) {
	turns := []Lie{Slight, Gross, SkippedWork, WrongStream}
	for i, peer := range liars {
		p := plot{Lie: lie}
		switch lie {
		case "":
			p.Lie = turns[i%len(turns)]
		case HonestAtFirst, Once:
			p.HonestFor = uint64(honestShare * share)
		default:
		}
		peer.host.obey(order{Plot: &p})
		t.emit(node.Notice{Text: fmt.Sprintf("%s lies: %s", peer.ID, p.Lie)})
	}
}

// awaitLiars holds every peer at its first samples until each liar has some, so that the liars take
// part however short the job is. The function returned calls that off.
func (t *trial) awaitLiars(liars []*Peer) (remove func()) {
	begun, done := make(chan struct{}, len(liars)), make(chan struct{})
	for _, peer := range t.net.peers {
		if slices.Contains(liars, peer) {
			peer.listen(func(report) { begun <- struct{}{} })
		}
		peer.host.obey(order{Tripwire: 1})
	}
	ctx, cancel := context.WithTimeout(context.Background(), liarsTime)
	go func() {
		defer close(done)
		for range liars {
			select {
			case <-begun:
			case <-ctx.Done():
			}
		}
		t.removeTripwires()
	}()
	return func() {
		cancel()
		<-done
	}
}

// forge has a liar lead the job to its end while the other peers are held.
func (t *trial) forge(ctx context.Context, forger *Peer, request node.Request) error {
	for _, peer := range t.net.peers {
		if peer != forger {
			peer.host.obey(order{Tripwire: 1})
		}
	}
	defer t.removeTripwires()
	request.Audit = node.NoAudit
	select {
	case <-t.delegate(forger, request):
		t.emit(node.Notice{Text: "a false result was made by " + forger.ID})
	case <-ctx.Done():
	}
	return ctx.Err()
}
