package sched_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/ledger"
)

const slight = 1e-9

// watchedJob is a job on ten peers with the default checks, for a lead that computes nothing.
func watchedJob(seed uint64, length, cost time.Duration, share float64) *mesh {
	m := newMesh(seed, 10*uint64(length/cost), cost)
	m.config.Audit = share
	m.startLead(0)
	m.addPeers(10, 1)
	return m
}

func (m *mesh) blamed() []string {
	var names []string
	for _, n := range m.peers {
		if m.excluded[n.id] {
			names = append(names, n.id)
		}
	}
	return names
}

// Three liars among ten are always caught when they lie in most of their work. They are in league:
// each tells the same lies, so a liar's replay confirms another liar and accuses the honest.
func TestLiarsAreCaught(t *testing.T) {
	for name, corrupt := range map[string]func(*node){
		"gross":  func(n *node) { n.lie = func(ledger.Range) float64 { return 1e6 } },
		"slight": func(n *node) { n.lie = func(ledger.Range) float64 { return slight } },
		"in three parts of five": func(n *node) {
			n.lie = func(span ledger.Range) float64 { return slight * math.Floor(n.model.uniform(span.First, 2)+0.6) }
		},
		"skipped work": func(n *node) {
			n.slowness, n.lie = 0.01, func(ledger.Range) float64 { return slight }
		},
		"honest at first": func(n *node) {
			n.lie = func(span ledger.Range) float64 {
				return slight * math.Floor(float64(span.First)/float64(n.config.Samples)+0.6)
			}
		},
		"false failure": func(n *node) { n.accuses = true },
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(100) {
				m := watchedJob(seed, []time.Duration{time.Second / 10, time.Second}[seed%2], time.Microsecond, audit.DefaultShare)
				if seed%4 >= 2 {
					m.leader.slowness = 10 // so that it leaves most replays to others
				}
				for _, n := range m.peers[2:5] {
					corrupt(n)
				}
				if err := m.run(time.Hour); err != nil || !slices.Equal(m.blamed(), []string{"peer2", "peer3", "peer4"}) {
					t.Fatalf("seed %d: blamed %v: %v", seed, m.blamed(), err)
				}
			}
		})
	}
}

// Under any schedule of faults, a peer that always lies spoils nothing and gets no honest node
// excluded by the lead. The lead survives and liars do not relay, because a lie that is a small
// part of a checkpoint or of a relay's work is a rare one.
func TestLiarsAmongFaults(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*schedules; seed++ {
		m := chaos(seed, audit.DefaultShare)
		m.immortalLead, m.model.failing = true, nil
		for i, n := range m.peers[1:min(3, len(m.peers))] {
			if !slices.ContainsFunc(m.peers, func(other *node) bool { return other.via == n }) {
				n.lie = func(ledger.Range) float64 { return 1e-3 * float64(1+i) }
			}
		}
		err := m.run(time.Hour)
		for _, n := range m.peers {
			if n.lie == nil && m.leader.shunned[n.id] {
				err = fmt.Errorf("%s is honest, and was excluded", n.id)
			}
		}
		if err != nil {
			t.Fatalf("%v\nreplay it with: go test ./internal/sched -run TestLiarsAmongFaults -schedules 1 -seed %d", err, seed)
		}
	}
}

// lieOnce makes a node move one value of its nth part.
func (n *node) lieOnce(nth int, shift float64) {
	n.lie = func(ledger.Range) float64 {
		if nth--; nth == -1 {
			return shift
		}
		return 0
	}
}

// Li and Mascagni's case: one result in 1,000 is 89,782 where the others are near 104.
func TestOneGrossResultIsCaught(t *testing.T) {
	for seed := range uint64(10) {
		m := newMesh(seed, 1000, 10*time.Millisecond)
		m.model.stride, m.model.value = 1, func(u float64) float64 { return 104 + math.Erfinv(2*u-1) }
		m.config.Packets, m.config.Audit = 1000, audit.DefaultShare
		m.startLead(0)
		m.addPeers(10, 1)[7].lieOnce(int(seed)*10, 89782-104)
		if err := m.run(time.Hour); err != nil || !slices.Equal(m.blamed(), []string{"peer7"}) {
			t.Fatalf("seed %d: blamed %v: %v", seed, m.blamed(), err)
		}
	}
}

// One part from the wrong stream gives itself away, with next to no replays.
func TestWrongWitnessIsCaughtAtOnce(t *testing.T) {
	m := watchedJob(1, time.Second, 100*time.Millisecond, 1e-9)
	n, parts := m.peers[7], 0
	n.lie = func(ledger.Range) float64 {
		if parts++; parts < 5 {
			return 0
		}
		n.stream = 1
		return slight
	}
	for len(m.excluded) == 0 && m.winner == nil {
		m.step()
	}
	if replayed := m.stats().Replayed; !slices.Equal(m.blamed(), []string{"peer7"}) || replayed > 2 {
		t.Errorf("blamed %v after replaying %d samples", m.blamed(), replayed)
	}
	mustRun(t, m)
}

func TestFullAuditCatchesOneSlightLie(t *testing.T) {
	for seed := range uint64(50) {
		m := watchedJob(seed, 100*time.Millisecond, time.Microsecond, 1)
		m.peers[7].lieOnce(int(seed), slight)
		if err := m.run(time.Hour); err != nil || !slices.Equal(m.blamed(), []string{"peer7"}) {
			t.Fatalf("seed %d: blamed %v: %v", seed, m.blamed(), err)
		}
	}
}

// A relay finds the liars in its pool, and is not blamed for them.
func TestRelayAnswersForItsPool(t *testing.T) {
	for seed := range uint64(20) {
		m := watchedJob(seed, 2*time.Second, time.Microsecond, audit.DefaultShare)
		for i, n := range m.peers[2:] {
			n.via = m.peers[[]int{0, 0, 0, 1, 1, 5, 5, 5}[i]]
		}
		for _, i := range []int{2, 3, 8} {
			m.peers[i].lie = func(ledger.Range) float64 { return slight }
		}
		if err := m.run(time.Hour); err != nil || !slices.Equal(m.blamed(), []string{"peer2", "peer3", "peer8"}) {
			t.Fatalf("seed %d: blamed %v: %v", seed, m.blamed(), err)
		}
	}
}

func TestLyingRelayIsExcluded(t *testing.T) {
	for seed := range uint64(20) {
		m := watchedJob(seed, 2*time.Second, time.Microsecond, audit.DefaultShare)
		m.peers[1].via, m.peers[2].via = m.peers[0], m.peers[0]
		m.peers[0].lie = func(ledger.Range) float64 { return slight }
		// Its own replays are wrong too, so it turns on its pool, which the lead does not believe.
		if err := m.run(time.Hour); err != nil || !slices.Equal(m.stats().Excluded, []string{"peer0"}) {
			t.Fatalf("seed %d: excluded %v: %v", seed, m.stats().Excluded, err)
		}
	}
}

func TestFalseCheckpointIsRejected(t *testing.T) {
	for seed := range uint64(100) {
		m := watchedJob(seed, 200*time.Millisecond, time.Microsecond, audit.DefaultShare)
		forged := ledger.New()
		for first := uint64(0); first < m.config.Samples/2; first += 1024 {
			span := ledger.Range{First: first, End: first + 1024}
			result, _ := m.model.run(span, slight*math.Floor(m.rng.Float64()+0.6))
			if _, err := forged.Add(ledger.Part{Range: span, Tally: result}.By("peer0")); err != nil {
				t.Fatal(err)
			}
		}
		m.leader.boss.Adopt(m.leader.clock(), "forger", forged)
		if err := m.run(time.Hour); err != nil || !m.rejected || len(m.excluded) > 0 {
			t.Fatalf("seed %d: rejected is %v, blamed %v: %v", seed, m.rejected, m.blamed(), err)
		}
	}
}

// The default checks replay under 3% of a 30 s job, whatever the law of the samples.
func TestChecksAreCheap(t *testing.T) {
	for _, cost := range []time.Duration{2, 300 * time.Millisecond} {
		for i, law := range laws {
			t.Run(fmt.Sprint(cost, " law ", i), func(t *testing.T) {
				const runs = 3
				share := 0.0
				for seed := range uint64(runs) {
					m := watchedJob(seed, 30*time.Second, cost, audit.DefaultShare)
					m.model.value, m.model.stride = law, max(m.config.Samples/20_000, 1)
					mustRun(t, m)
					share += float64(m.stats().Replayed) / float64(m.config.Samples) / runs
				}
				t.Logf("%.2f%% was replayed", 100*share)
				if share >= 0.03 || share < 0.01 {
					t.Error("want between 1% and 3%")
				}
			})
		}
	}
}
