package sched_test

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/tally"
)

var (
	schedules = flag.Uint64("schedules", 1000, "how many fault schedules to simulate")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first fault schedule")
)

var laws = []func(float64) float64{
	nil,
	func(u float64) float64 { return math.Pow(u, -1/1.1) },  // infinite variance
	func(u float64) float64 { return math.Floor(u + 0.01) }, // a rare event
	func(float64) float64 { return 0.2345 },
}

// chaos makes a job of a few seconds on a small mesh, and a schedule of faults to strike it.
func chaos(seed uint64, auditShares ...float64) *mesh {
	m := newMesh(seed, 1, 0)
	w := &m.world
	peers := 1 + m.rng.IntN(7)
	length := 100*time.Millisecond + m.upTo(time.Second)
	m.model.cost = oneOf(w, 2*time.Nanosecond, 10*time.Microsecond, time.Millisecond, 10*time.Millisecond, 100*time.Millisecond)
	if m.chance(0.05) {
		m.model.cost = 10 * time.Second
	}
	m.config.Samples = uint64(peers)*uint64(length/m.model.cost) + 1 + m.rng.Uint64N(uint64(peers))
	m.config.Factor, m.config.FanIn = oneOf(w, 0, 1, 16), oneOf(w, 0, 0, 2, 3)
	m.config.Width, m.config.Audit = oneOf[uint64](w, 1, 16), oneOf(w, auditShares...)
	m.config.Batch = max(m.config.Width*oneOf[uint64](w, 1, 512), uint64(2*time.Millisecond/m.model.cost))
	switch packets := min(1+m.rng.Uint64N(40), m.config.Samples); m.rng.IntN(8) {
	case 0:
		m.config.Packets = packets
	case 1:
		m.config.Samples -= m.config.Samples % packets
		m.config.Packets, m.config.MaxPackets, m.config.AutoPackets = packets, packets+1+m.rng.Uint64N(10), m.chance(0.5)
		if m.chance(0.2) {
			m.model.failing = []uint64{m.rng.Uint64N(m.config.Samples)}
		}
	case 2:
		first := m.rng.Uint64N(m.config.Samples)
		m.model.failing = []uint64{first, first + 1 + m.rng.Uint64N(m.config.Samples/4+1), first + m.config.Samples/2 + 2}
	}
	m.model.stride = max(m.config.Samples/64, 1)
	m.model.value, m.model.stall = oneOf(w, laws...), oneOf(w, 0, 0, 0, 2*time.Second)
	m.latency = oneOf(w, 100*time.Microsecond, 5*time.Millisecond, 50*time.Millisecond)
	m.jitter = oneOf(w, 0, m.latency, 300*time.Millisecond)
	m.checkInvariants = true

	m.startLead(m.rng.IntN(3))
	for range peers {
		n := m.addPeers(1, oneOf(w, 1, 1, 2, 4))[0]
		n.slowness, n.rate = oneOf(w, 1, 1, 1.6, 0.3, 10), oneOf(w, 1, 1, 0.9, 1.1)
		if len(m.peers) > 1 && m.chance(0.2) {
			n.via = m.peers[m.rng.IntN(len(m.peers)-1)]
		}
	}
	m.peers[0].slowness = 1

	// The faults stop in the end, and the first peer never dies, so the job has to finish.
	stormy := max(length, 2*m.model.cost)
	m.loss, m.repetition, m.refusal = oneOf(w, 0, 0, 0.01), oneOf(w, 0, 0.1), oneOf(w, 0, 0, 0.1)
	m.after(stormy, func() { m.loss, m.refusal = 0, 0 })
	for range m.rng.IntN(8) {
		m.after(m.upTo(stormy), m.strike)
	}
	return m
}

func (m *mesh) strike() {
	victim := oneOf(&m.world, m.peers...)
	d := m.upTo(oneOf(&m.world, time.Second, 5*time.Second))
	switch kind := m.rng.IntN(9); {
	case kind == 0 && victim != m.peers[0]:
		victim.crash()
	case kind == 1 && victim != m.peers[0] && m.leader.threads > 0:
		victim.freeze(time.Hour)
	case kind == 2:
		victim.freeze(d)
	case kind == 3 && victim.up != nil:
		victim.up.partition(d)
	case kind == 4 && victim.up != nil:
		victim.up.cut()
	case kind == 5:
		m.leader.freeze(d)
	case kind == 6 && !m.immortalLead:
		m.killLead(m.upTo(300*time.Millisecond), m.upTo(time.Second))
	case kind == 7:
		victim.epoch += m.upTo(time.Hour)
	case kind == 8:
		m.leader.epoch += m.upTo(time.Hour)
	}
}

// Whatever goes wrong, each sample counts exactly once, the job ends, and nobody honest is blamed.
func TestFaultSchedules(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*schedules; seed++ {
		m := chaos(seed, 0, audit.DefaultShare, audit.DefaultShare, 0.3)
		err := m.run(time.Hour)
		if err == nil && (len(m.excluded) > 0 || m.rejected) {
			err = fmt.Errorf("honest nodes were blamed: %v", m.excluded)
		}
		if err != nil {
			t.Fatalf("%v\nreplay it with: go test ./internal/sched -run TestFaultSchedules -schedules 1 -seed %d", err, seed)
		}
	}
}

// Two leads that have worked apart, each in its own way, keep all that either has done.
func TestTwoLeadsMergeTheirWork(t *testing.T) {
	for seed := range uint64(20) {
		var meshes [2]*mesh
		var union ledger.Set
		for i := range meshes {
			m := newMesh(seed, 1_000_003, 10*time.Microsecond)
			m.config.Audit = audit.DefaultShare
			m.startLead(1)
			m.addPeers(3+4*i, 1)[0].freeze(time.Duration(i) * time.Hour)
			for m.book.Samples() < 400_000 {
				m.step()
			}
			for _, r := range m.book.Ranges() {
				union.Add(r)
			}
			meshes[i] = m
		}
		m := meshes[0]
		m.leader.boss.Adopt(m.leader.clock(), "other", meshes[1].book)
		if got := m.book.Ranges(); !slices.Equal(got, union) {
			t.Fatalf("seed %d: merged %v, want %v", seed, got, union)
		}
		mustRun(t, m)
	}
}

// The figures come from binomial sums in exact rational arithmetic.
func TestAutomaticM(t *testing.T) {
	for _, c := range []struct {
		n    uint64
		rate float64
		want uint64
	}{{1, 0.5, 7}, {10, 0.999, 10}, {100, 0.9, 120}, {200, 0.6, 370}} {
		if got := sched.PacketsNeeded(c.n, c.rate); got != c.want {
			t.Errorf("%d packets at a rate of %v: got %d, want %d", c.n, c.rate, got, c.want)
		}
	}
}

// The simulator is worth nothing unless it notices a wrong merge: here, one half counted twice.
func TestSimulatorCatchesABrokenMerge(t *testing.T) {
	m := newMesh(1, 1<<20, 10*time.Microsecond)
	m.config.FanIn = 2
	m.tamper = func(report sched.Report) {
		for i, part := range report.Parts {
			if part.Len() > 1 {
				half := m.model.tally(ledger.Range{First: part.First, End: part.First + part.Len()/2})
				report.Parts[i].Tally, _ = tally.Merge(half, half)
			}
		}
	}
	m.startLead(0)
	m.addPeers(6, 1)
	if err := m.run(time.Minute); err == nil || m.winner == nil {
		t.Fatalf("want a finished job with a wrong result, got %v", err)
	}
}
