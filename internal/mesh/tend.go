package mesh

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/montemesh/montemesh/internal/member"
)

const (
	// chorePeriod is how soon a node notices what other processes did to its home.
	chorePeriod = 3 * time.Second
	// slept is the gap in the wall clock after which connections are doubted.
	slept = 15 * time.Second

	// crowd is how many idle neighbours a node keeps from any one network.
	crowd          = 24
	dismissalLasts = time.Minute

	bookRecord = member.SwarmFolder + "/peers"
)

// tend keeps the node connected until it closes.
func (m *Mesh) tend() {
	var punching holePuncher
	defer punching.close()
	m.spawn(m.searchLAN)
	timer := time.NewTimer(0)
	defer timer.Stop()
	lastPass, accompanied := time.Now(), time.Now()
	choresDue := lastPass.Add(time.Second)
	for {
		now := time.Now()
		// Round drops the monotonic clock, which stands still during sleep.
		if now.Round(0).Sub(lastPass) > slept {
			m.probe(news{})
		}
		if !now.Before(choresDue) {
			m.chores()
			// On the clock's beat, so that the nodes of one machine wake together.
			choresDue = now.Add(now.Truncate(chorePeriod).Add(chorePeriod).Sub(now))
		}
		links := m.snapshot()
		if slices.ContainsFunc(links, func(l link) bool { return !l.peer.Transient }) {
			accompanied = now
		}
		m.leaveCrowds(links)
		if !m.cfg.Bare {
			punching.update(m, links)
			m.keepCircuits(links)
		}
		next := choresDue
		if !m.isExpelled() {
			next = m.mend(now.Sub(accompanied), choresDue)
		}
		lastPass = now
		timer.Reset(time.Until(next))
		select {
		case <-m.ctx.Done():
			return
		case <-m.wake:
		case <-timer.C:
		}
	}
}

func (m *Mesh) chores() {
	if err := m.cfg.Self.Refresh(); err != nil {
		m.warnf("%v", err)
	}
	m.spawn(func() { m.review(m.ctx, false) })
	m.inheritSeat()
	if m.readAddrs() {
		m.events.push(Event{Kind: Moved})
		m.dropStranded()
		m.probe(m.moved())
	}
	m.askForContacts()
	m.thinCrowds()
	m.saveBook()
}

func (m *Mesh) moved() news { return news{Moved: new(contactOf(m.AddrInfo()))} }

// dropStranded closes connections from an address that the machine has lost.
func (m *Mesh) dropStranded() {
	own, err := manet.InterfaceMultiaddrs()
	for _, conn := range m.host.Network().Conns() {
		local := conn.LocalMultiaddr()
		if err == nil && has(local, ma.P_TCP) && !manet.IsIPLoopback(local) && !ma.Contains(own, local[:1]) {
			_ = conn.Close()
		}
	}
}

// probe tells every neighbour, and drops those that do not answer, long before
// the transport would.
func (m *Mesh) probe(n news) {
	m.book.forgive()
	for _, p := range m.Peers() {
		m.spawn(func() {
			if m.tell(m.ctx, p.ID, n) != nil {
				_ = m.host.Network().ClosePeer(p.ID)
			}
		})
	}
}

// askForContacts lets a node that is short of neighbours hear of members that
// have come, or moved, since it connected. It asks less as the link ages.
func (m *Mesh) askForContacts() {
	links := m.snapshot()
	if m.shortfall() == 0 || len(links) == 0 {
		return
	}
	l := links[rand.N(len(links))]
	if time.Since(l.asked) > min(time.Since(l.since)/2, maxRetry) {
		m.withLink(l.peer.ID, func(l *link) { l.asked = time.Now() })
		m.spawn(func() { _ = m.tell(m.ctx, l.peer.ID, news{Lonely: true}) }) // or it asks again
	}
}

// thinCrowds asks surplus neighbours to hang up. Only they know whether they
// have another way into the swarm. Some are kept from each network, in case its
// members reach only each other and us.
func (m *Mesh) thinCrowds() {
	links := m.snapshot()
	if len(links) <= crowd || m.cfg.Transient {
		return
	}
	kept := map[string]int{}
	for _, l := range links {
		if l.peer.Transient || m.inUse(l.peer.ID) {
			continue
		}
		site := networkOf(l.remote)
		if len(l.peer.Addrs) > 0 {
			site += networkOf(l.peer.Addrs[0])
		}
		if kept[site]++; kept[site] > crowd && time.Since(l.dismissed) > dismissalLasts {
			m.withLink(l.peer.ID, func(l *link) { l.dismissed = time.Now() })
			m.spawn(func() { _ = m.tell(m.ctx, l.peer.ID, news{Crowded: true}) }) // or it is asked again later
		}
	}
}

// leaveCrowds hangs up on the neighbours that asked for it, once others have
// taken their place.
func (m *Mesh) leaveCrowds(links []link) {
	others := 0
	for _, l := range links {
		if l.counts() && !l.peer.Circuit {
			others++
		}
	}
	for _, l := range links {
		onlyWayIn := func() bool { return l.carries && m.reach(l) > 0 }
		if l.unwelcome() && others >= residentDegree && !onlyWayIn() && !m.inUse(l.peer.ID) {
			_ = m.host.Network().ClosePeer(l.peer.ID)
		}
	}
}

// inUse reports whether a peer has any stream but the mesh's own.
func (m *Mesh) inUse(id peer.ID) bool {
	return slices.ContainsFunc(m.host.Network().ConnsToPeer(id), func(conn network.Conn) bool {
		return slices.ContainsFunc(conn.GetStreams(), func(s network.Stream) bool {
			return !strings.HasPrefix(string(s.Protocol()), "/meshsub/") && s.Protocol() != newsProtocol
		})
	})
}

func (m *Mesh) saveBook() {
	contacts := m.book.toSave()
	if contacts == nil || m.cfg.Self.Refresh() != nil || m.cfg.Self.Swarm().ID != m.swarm {
		return
	}
	if err := m.cfg.Home.Write(bookRecord, contacts); err != nil {
		m.warnf("cannot remember this node's peers: %v", withoutPath(err))
	}
}

// withoutPath lets warnf see that errors about different drafts are the same.
func withoutPath(err error) error {
	if path, ok := errors.AsType[*fs.PathError](err); ok {
		return path.Err
	}
	if link, ok := errors.AsType[*os.LinkError](err); ok {
		return link.Err
	}
	return err
}
