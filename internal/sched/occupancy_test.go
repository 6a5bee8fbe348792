package sched_test

import (
	"flag"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
)

var treeNodes = flag.Int("nodes", 1200, "how many nodes to simulate in a tree")

// evenJob is a job that would take equal peers so long if no time were lost.
func evenJob(peers int, length, cost time.Duration) *mesh {
	m := newMesh(1, uint64(peers)*uint64(length/cost), cost)
	m.config.Audit = audit.DefaultShare
	m.startLead(0)
	m.addPeers(peers, 1)
	return m
}

func mustRun(t *testing.T, m *mesh) {
	t.Helper()
	if err := m.run(24 * time.Hour); err != nil {
		t.Fatal(err)
	}
}

// Threads stay busy on useful work, by the simulated wall clock. Replays
// take threads like any other work, except on the lead, which offers none.
func TestOccupancy(t *testing.T) {
	const length = 20 * time.Second
	slowThird := func(m *mesh) {
		for _, n := range m.peers[:len(m.peers)/3] {
			n.slowness = 1.6
		}
	}
	far := func(m *mesh) { m.latency = 50 * time.Millisecond }
	for _, c := range []struct {
		name  string
		peers int
		cost  time.Duration
		vary  func(*mesh)
		want  float64
	}{
		{"10 peers, samples of 2 ns", 10, 2, nil, 0.98},
		{"100 peers", 100, 10 * time.Millisecond, nil, 0.97},
		{"100 peers, samples of 10 s", 100, 10 * time.Second, nil, 0.9},
		{"500 peers, a third slower", 500, 10 * time.Millisecond, slowThird, 0.95},
		{"100 peers, 100 ms round trips", 100, 10 * time.Millisecond, far, 0.95},
	} {
		t.Run(c.name, func(t *testing.T) {
			m := evenJob(c.peers, max(length, 30*c.cost), c.cost)
			if c.vary != nil {
				c.vary(m)
			}
			mustRun(t, m)
			capacity := 0.0
			for _, n := range m.peers {
				capacity += 1 / n.slowness
			}
			wall := float64(m.config.Samples) * float64(c.cost) / capacity / float64(m.now)
			if t.Logf("occupancy %.3f; %d messages to the lead", wall, m.leader.messages); wall < c.want {
				t.Errorf("want at least %.2f", c.want)
			}
		})
	}
}

// A peer that freezes with its connection open costs under a second, whenever it happens.
func TestFrozenPeerDelaysTheEndLittle(t *testing.T) {
	for _, cost := range []time.Duration{2, time.Millisecond} {
		for _, milliseconds := range []int{1, 2, 3500, 3900, 3990} {
			at := time.Duration(milliseconds) * time.Millisecond
			m := evenJob(10, 4*time.Second, cost)
			m.after(at, func() { m.peers[3].freeze(time.Hour) })
			mustRun(t, m)
			// The other nine also have to do its share of what was left.
			fair := 4*time.Second + (4*time.Second-at)/9
			if delay := m.now - fair; delay > 750*time.Millisecond {
				t.Errorf("samples of %v, frozen at %v: the end is %v late", cost, at, delay)
			}
		}
	}
}

// Peers that answer but get no processor time cannot hold up the one that works.
func TestStarvedPeersDelayTheEndLittle(t *testing.T) {
	for _, cost := range []time.Duration{2, 20 * time.Microsecond, 10 * time.Millisecond} {
		m := newMesh(1, uint64(2*time.Second/cost), cost)
		m.startLead(0)
		for _, n := range m.addPeers(10, 1)[1:] {
			n.slowness = 1e9
		}
		mustRun(t, m)
		if t.Logf("2 s of samples of %v took %v", cost, m.now); m.now > 3*time.Second {
			t.Error("that is too long")
		}
	}
}

// A few samples that take 3 s among others of 1 ms hold up neither the rest nor the end.
func TestVeryUnevenSamples(t *testing.T) {
	m := evenJob(10, 20*time.Second, time.Millisecond)
	m.model.stall, m.model.stride = 3*time.Second, 200
	m.leader.slowness = 0.001
	_, work := m.model.run(ledger.Range{End: m.config.Samples}, 0)
	mustRun(t, m)
	t.Logf("%v of work on 10 peers took %v", work, m.now)
	if m.now > work/10+m.model.stall+500*time.Millisecond {
		t.Error("that is more than one slow sample longer than it had to")
	}
}

// A mesh of any size becomes a tree in which no node serves more than the fan-in.
func TestTreeBoundsTheLoadOnEachNode(t *testing.T) {
	m := newMesh(1, uint64(*treeNodes)*40, time.Second)
	m.config.FanIn = 16
	if *treeNodes > 16*16*16 {
		m.config.FanIn = 0
	}
	m.startLead(0)
	m.addPeers(*treeNodes, 1)
	mustRun(t, m)
	children, messages := 0, 0
	for _, n := range append(m.peers, m.leader) {
		children, messages = max(children, len(n.down)), max(messages, n.messages)
	}
	rate, occupancy := float64(messages)/m.now.Seconds(), 40/m.now.Seconds()
	t.Logf("%d nodes: at most %d children and %.0f messages a second; occupancy %.3f", *treeNodes, children, rate, occupancy)
	if children > 64 || rate > 1000 || occupancy < 0.8 {
		t.Error("want at most 64 children and 1000 messages a second, and an occupancy of 0.8")
	}
}
