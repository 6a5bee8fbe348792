package sched_test

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/tally"
)

// A mesh is one simulated job.
type mesh struct {
	world
	model  model
	config sched.Config

	latency, jitter time.Duration
	// The chances that a message is lost, a report is sent twice, and a packet is refused.
	loss, repetition, refusal float64
	// tamper changes a relay's report.
	tamper          func(sched.Report)
	checkInvariants bool
	immortalLead    bool

	leader *node
	book   *ledger.Ledger
	peers  []*node
	links  []*link
	store  store
	saved  cid.Cid

	winner   *node
	computed uint64
	excluded map[string]bool
	rejected bool
	err      error
}

type store map[cid.Cid][]byte

func (s store) get(id cid.Cid) ([]byte, error) { return s[id], nil }

func (s store) save(book *ledger.Ledger) cid.Cid {
	root, fresh := book.Save()
	for _, block := range fresh {
		s[block.CID] = block.Data
	}
	return root
}

func newMesh(seed, samples uint64, cost time.Duration) *mesh {
	m := &mesh{
		world:    world{rng: rand.New(rand.NewPCG(seed, 1))},
		model:    model{stride: max(samples/256, 1), cost: cost, seed: seed << 8},
		config:   sched.Config{Samples: samples, Outputs: 1, Witness: witness},
		latency:  200 * time.Microsecond,
		store:    store{},
		excluded: map[string]bool{},
	}
	for i := range m.config.Secret {
		m.config.Secret[i] = byte(m.rng.Uint32())
	}
	return m
}

func (m *mesh) fail(format string, args ...any) {
	if m.err == nil {
		m.err = fmt.Errorf("at %v: %w", m.now, fmt.Errorf(format, args...))
	}
}

func (m *mesh) newNode(id string, threads int) *node {
	return &node{mesh: m, id: id, threads: threads, slowness: 1, rate: 1, epoch: m.upTo(48*time.Hour) - 24*time.Hour}
}

// addPeers adds volunteers, which join at once.
func (m *mesh) addPeers(count, threads int) []*node {
	for range count {
		n := m.newNode(fmt.Sprint("peer", len(m.peers)), threads)
		m.peers = append(m.peers, n)
		n.later(0, n.join)
	}
	return m.peers[len(m.peers)-count:]
}

// startLead starts the job, or takes it over from the last checkpoint.
func (m *mesh) startLead(threads int) {
	lead := m.newNode(fmt.Sprint("lead", m.now), threads)
	book := ledger.New()
	s := sched.New(m.config, book, lead.clock())
	if m.config.MaxPackets == 0 {
		s.Want(ledger.Range{End: m.config.Samples})
	}
	if m.saved.Defined() {
		checkpoint, err := ledger.Load(m.saved, m.store.get)
		if err != nil {
			m.fail("%v", err)
			return
		}
		s.Adopt(lead.clock(), m.leader.id, checkpoint)
	}
	m.leader, m.book = lead, book
	lead.lead(s)
}

// killLead has another node take over from the lead's present checkpoint, after a delay.
func (m *mesh) killLead(checkpointAge, delay time.Duration) {
	lead := m.leader
	m.saved = m.store.save(m.book)
	m.after(checkpointAge, func() {
		if !lead.dead {
			lead.crash()
			m.after(delay, func() { m.startLead(lead.threads) })
		}
	})
}

// run plays the job to its end, and says what is wrong with the result.
func (m *mesh) run(limit time.Duration) error {
	for m.winner == nil && m.err == nil {
		if m.step(); m.now > limit {
			m.fail("the job has not ended: %d of %d samples are done", m.book.Samples(), m.config.Samples)
		}
	}
	if m.err == nil {
		m.checkResult()
	}
	return m.err
}

func (m *mesh) checkResult() {
	want := []ledger.Range{{End: m.config.Samples}}
	failure := m.winner.boss.Failure()
	if m.config.MaxPackets > 0 && failure == nil {
		want = m.book.Ranges()
	}
	if sample, fails := m.model.firstFailure(want[0]); fails || failure != nil {
		if !fails || failure == nil || failure.Sample != sample {
			m.fail("the job's failure is %+v, and the model's are %v", failure, m.model.failing)
		}
		return
	}
	var total *tally.Tally
	for _, r := range want {
		total, _ = tally.Merge(total, m.model.tally(r))
		if size := m.config.Samples / max(m.config.Packets, 1); m.config.MaxPackets > 0 && (r.First%size != 0 || r.End%size != 0) {
			m.fail("%v is not whole packets", r)
		}
	}
	if m.book.Samples() != m.config.Samples || !m.book.Total().Equal(total) {
		m.fail("the result, of %d samples, is not the fault-free one, of %d", m.book.Samples(), m.config.Samples)
	}
}

func (m *mesh) stats() sched.Stats { return m.leader.boss.Stats(m.leader.clock()) }

// A link is a stream. Like a real one it keeps its messages in order, though they overtake those
// of other streams, and when one is lost so are all that follow.
type link struct {
	parent, child *node
	boss          *sched.Scheduler
	// busyUntil is when the last message in each direction arrives.
	busyUntil [2]time.Duration
	broken    bool
}

func (l *link) send(direction int, to *node, deliver func()) {
	m := to.mesh
	if m.loss > 0 && m.chance(m.loss) {
		l.cut()
	}
	if l.broken {
		return
	}
	l.busyUntil[direction] = max(l.busyUntil[direction], m.now+m.latency+m.upTo(m.jitter))
	to.later(l.busyUntil[direction]-m.now, func() {
		to.messages++
		deliver()
	})
}

func (l *link) toChild(deliver func()) {
	l.send(0, l.child, func() {
		if l.child.up == l {
			deliver()
		}
	})
}

func (l *link) toParent(deliver func(*sched.Scheduler, time.Duration)) {
	l.send(1, l.parent, func() {
		if l.parent.down[l.child.id] == l && l.parent.boss == l.boss {
			deliver(l.boss, l.parent.clock())
			l.parent.poke()
		}
	})
}

func (l *link) report(report sched.Report) {
	deliver := func(s *sched.Scheduler, _ time.Duration) { l.parent.merge(s, l.child.id, report) }
	l.toParent(deliver)
	if l.child.chance(l.child.repetition) {
		l.toParent(deliver)
	}
}

// partition holds up the link's messages.
func (l *link) partition(d time.Duration) {
	for i := range l.busyUntil {
		l.busyUntil[i] = max(l.busyUntil[i], l.child.now+d)
	}
}

// cut breaks the link. Each end notices after its own delay, which can be long.
func (l *link) cut() {
	if l.broken {
		return
	}
	l.broken = true
	m := l.child.mesh
	l.parent.later(m.upTo(oneOf(&m.world, time.Millisecond, 40*time.Second)), l.closeAtParent)
	l.child.later(m.upTo(time.Second), func() {
		if l.child.up == l {
			l.child.orphaned()
		}
	})
}

func (l *link) closeAtParent() {
	if p := l.parent; p.down[l.child.id] == l {
		delete(p.down, l.child.id)
		l.boss.Leave(p.clock(), l.child.id)
		p.poke()
	}
}
