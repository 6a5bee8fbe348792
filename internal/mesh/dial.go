package mesh

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/peerstore"
	"github.com/libp2p/go-libp2p/core/sec"
	"github.com/libp2p/go-libp2p/p2p/net/swarm"
	ma "github.com/multiformats/go-multiaddr"
)

// How many neighbours a node dials. Others that dial it come on top.
const (
	residentDegree  = 4
	transientDegree = 16
	explorerDegree  = 1024
)

// Connect dials a peer, unless it is connected already.
func (m *Mesh) Connect(ctx context.Context, info peer.AddrInfo) (Peer, error) {
	if p, ok := m.Peer(info.ID); ok {
		return p, nil
	}
	store, backoff := m.host.Peerstore(), m.host.swarm.Backoff()
	for _, addr := range info.Addrs {
		// The circuit transport would try a carrier's addresses one by one.
		if carrier, route, ok := splitCircuit(addr); ok {
			store.AddAddrs(carrier.ID, carrier.Addrs, peerstore.TempAddrTTL)
			backoff.Clear(carrier.ID)
			addr = route
		}
		store.AddAddr(info.ID, addr, peerstore.TempAddrTTL)
	}
	backoff.Clear(info.ID) // the book paces dials, and knows when a machine has woken
	if _, err := m.host.swarm.DialPeer(ctx, info.ID); err != nil {
		return Peer{}, clearestCause(err)
	}
	m.relink(info.ID) // the connection may be a moment ahead of its notification
	p, ok := m.Peer(info.ID)
	if !ok {
		return Peer{}, errors.New("it hung up")
	}
	return p, nil
}

// clearestCause picks, from the failures at a peer's addresses, the one that
// came nearest to success.
func clearestCause(err error) error {
	if refused, ok := errors.AsType[RefusedError](err); ok {
		return refused
	}
	if version, ok := errors.AsType[VersionError](err); ok {
		return version
	}
	if dial, ok := errors.AsType[*swarm.DialError](err); ok {
		for _, failure := range dial.DialErrors {
			if err = failure.Cause; has(failure.Address, ma.P_TCP) {
				break
			}
		}
	}
	timeout, isNetwork := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errConnectionRefused):
		return errClosedPort
	case errors.Is(err, errHostUnreachable), errors.Is(err, errNetworkUnreachable):
		return errNoRoute
	case errors.Is(err, swarm.ErrNoGoodAddresses):
		return errNoAddress
	case isNetwork && timeout.Timeout():
		return errSilent
	}
	return err
}

// Why a dial fails, in words for people.
var (
	errClosedPort = errors.New("nothing is listening there")
	errNoRoute    = errors.New("this machine has no route there")
	errNoAddress  = errors.New("the name does not resolve")
	errSilent     = errors.New("no answer")
)

// dialFailed hears of each address that fails, without waiting for the rest.
func (m *Mesh) dialFailed(id peer.ID, addr ma.Multiaddr, err error) {
	if other, ok := errors.AsType[sec.ErrPeerIDMismatch](err); ok {
		m.book.answered(id, addr, other.Actual, err)
		signal(m.wake)
	} else if errors.Is(err, errConnectionRefused) {
		m.book.answered(id, addr, "", errClosedPort)
	}
}

// mend starts the dials that are due, and returns when more may be.
func (m *Mesh) mend(alone time.Duration, latest time.Time) time.Time {
	n := need{linked: m.linked(), more: m.shortfall(), alone: alone, hurry: m.wantedDegree() > residentDegree}
	attempts, next := m.book.plan(m.ctx, n, latest)
	for _, a := range attempts {
		m.spawn(func() {
			defer a.done(nil)
			_, err := m.Connect(a.ctx, a.info)
			if errors.Is(err, context.Canceled) {
				err = context.Cause(a.ctx)
			}
			m.book.finished(a.entry, a.info.ID, err)
			if refused, ok := errors.AsType[RefusedError](err); ok && a.entry.seed != "" && !m.checkOwnStanding() {
				m.warnf("%s", Attempt{a.entry.seed, refused})
			}
			signal(m.wake)
		})
	}
	return next
}

// shortfall is how many more neighbours the node wants.
func (m *Mesh) shortfall() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	more := m.wantedDegree()
	for _, l := range m.links {
		if l.counts() {
			more--
		}
	}
	return max(more, 0)
}

// linked is the set of peers not worth dialling: those connected, and this one.
func (m *Mesh) linked() map[peer.ID]bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	linked := map[peer.ID]bool{m.ID(): true}
	for id := range m.links {
		linked[id] = true
	}
	return linked
}

// Settle waits until the first dials, and those of the peers that they led to,
// have been answered or have gone quiet. If no member was reached, it says why.
func (m *Mesh) Settle(ctx context.Context) error { return m.settle(ctx, 0, settleLimit) }

const settleLimit = 5 * time.Second

// settle waits for at least the least time, and gives up after limit with nobody.
func (m *Mesh) settle(ctx context.Context, least, limit time.Duration) error {
	const quiet = 700 * time.Millisecond // longer than a dial takes to fall back to a circuit
	poll := time.NewTicker(5 * time.Millisecond)
	defer poll.Stop()
	for start := time.Now(); ; {
		m.mend(0, start)
		linked := m.linked()
		busy, progress, seeds := m.book.survey(linked)
		reached := len(linked) > 1
		waited := min(time.Since(start), time.Since(progress))
		switch {
		case time.Since(start) < least:
		case reached && (!busy || waited > quiet):
			return nil
		case !reached && (!busy && (waited > 2*lanWait || !m.usesLAN()) || waited > limit):
			return m.whyAlone(seeds)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-poll.C:
		}
	}
}

// Explore is Settle, but connects to every member that it can learn of.
func (m *Mesh) Explore(ctx context.Context) error {
	m.explorers.Add(1)
	defer m.explorers.Add(-1)
	// Long enough for answers from the local network, and for calls from nodes
	// that were waiting at this home's address.
	return m.settle(ctx, lanWait+eagerRetry/2, settleLimit)
}

func (m *Mesh) wantedDegree() int {
	if m.explorers.Load() > 0 {
		return explorerDegree
	}
	return int(m.degree.Load())
}

// ErrAlone is wrapped by Settle's error when no member answers.
var ErrAlone = errors.New("no other member can be reached")

func (m *Mesh) whyAlone(seeds []Attempt) error {
	if m.checkOwnStanding() {
		_, err := m.cfg.Self.Standing()
		return withRemedy(err)
	}
	alone := ErrAlone
	for _, seed := range seeds {
		if seed.Err != nil {
			alone = fmt.Errorf("%w; %s: %w", alone, seed.Address, seed.Err)
		}
	}
	return alone
}

func (a Attempt) String() string {
	if a.Err == nil {
		return a.Address + ": a member answers"
	}
	return fmt.Sprintf("%s: %v", a.Address, a.Err)
}
