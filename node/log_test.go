package node

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/tally"
)

func logOf(t *testing.T, n *Node, path string) []LogEvent {
	t.Helper()
	log := must(n.Log(bounded(t), path))(t)
	return log.Events(0, log.Duration())
}

// wantAccounts checks that a result's log has all of its samples, and that its shares add up.
func wantAccounts(t *testing.T, n *Node, result *Result) {
	t.Helper()
	log, m := must(n.Log(bounded(t), result.Job))(t), result.Metrics
	if stored := log.Measures(0, log.Duration()); stored != m.Measures {
		t.Errorf("the result has %+v, and its log %+v", m.Measures, stored)
	}
	if samples := m.Throughput * log.Duration().Seconds(); math.Abs(samples-float64(result.Samples)) > 1e-3 {
		t.Errorf("the log has %v of %d samples", samples, result.Samples)
	}
	if sum := m.Occupancy + m.Lost.Startup + m.Lost.Idle + m.Lost.Duplicates + m.Lost.Audits; math.Abs(sum-1) > 1e-9 {
		t.Errorf("the shares of %+v add up to %v", m, sum)
	}
}

// A peer's work must lie where this test saw it happen: no earlier, and before the lead had the result.
func TestALifeLineIsInItsPlaceWhateverThePeersClock(t *testing.T) {
	for _, offset := range []time.Duration{time.Hour, -24 * time.Hour} {
		var mu sync.Mutex
		var worked [2]time.Time // when the peer's one packet began and ended
		skewed := func() time.Time { return time.Now().Add(offset) }
		s := newSwarm(t, Config{Relay: "pool", Clock: func() time.Time { return time.Now().Add(-3 * offset) }})
		member := s.volunteer(Config{Threads: 1, Pool: "pool", Clock: skewed, WrapRunner: func(inner Runner) Runner {
			return runnerFunc(func(ctx context.Context, first, end uint64) (*tally.Tally, error) {
				mu.Lock()
				defer mu.Unlock()
				worked[0] = time.Now()
				time.Sleep(300 * time.Millisecond)
				defer func() { worked[1] = time.Now() }()
				return inner.Run(ctx, first, end)
			})
		}})
		lead, r := s.start(Config{}), request(randomWalk, 1)
		var started time.Time
		r.Audit, r.Events = NoAudit, func(e Event) {
			if _, ok := e.(Started); ok {
				started = time.Now()
			}
		}
		result := must(lead.Run(bounded(t), r))(t)
		wantAccounts(t, lead.Node, result)

		events := logOf(t, lead.Node, result.Job+"/EXECUTE.ACTIVE")
		i := slices.IndexFunc(events, func(e LogEvent) bool { return e.Peer == member.ID() && strings.Contains(e.Path, "/thread[0]/") })
		if i < 0 || !strings.Contains(events[i].Path, "/relay[2]/node[") {
			t.Fatalf("the member's work is not in %+v", events)
		}
		mu.Lock()
		work := events[i]
		if work.Seconds < worked[0].Sub(started).Seconds()-0.1 || work.Seconds+work.Useful > result.Seconds || work.Useful < 0.3 {
			t.Errorf("with a clock %v off, %+v is not the work from %v to %v", offset, work, worked[0].Sub(started), worked[1].Sub(started))
		}
		mu.Unlock()
	}
}

func TestTheLogOutlastsALead(t *testing.T) {
	g := newGate(600)
	s := newSwarm(t, Config{Threads: 1, WrapRunner: g.wrap})
	first, r := s.start(Config{}), request(randomWalk, 1000)
	r.Packets, r.Audit, r.Events = 10, NoAudit, first.add
	go func() { _, _ = first.Run(t.Context(), r) }() // it is killed
	job := await[Started](t, &first.log, nil).Job
	eventually(t, "the holder has the log of some work", func() bool {
		log, err := s.founder.Log(t.Context(), job)
		return err == nil && log.Measures(0, log.Duration()).Throughput > 0
	})
	first.kill()
	await(t, &s.founder.log, func(n Notice) bool { return strings.HasPrefix(n.Text, "leading job") })
	close(g.opened)

	other := s.start(Config{})
	wantTruth(t, r, must(other.Resume(bounded(t), job, Request{Options: Options{Audit: NoAudit}}))(t))
	var story []string
	for _, e := range logOf(t, other.Node, job) {
		if e.Peer == "" && e.Ending+e.Note != "" {
			story = append(story, e.Ending+e.Note)
		}
	}
	if len(story) < 3 || !slices.Equal(story[:3], []string{"lost", "founder went on with the job from a checkpoint", "finished"}) {
		t.Errorf("a third member reads %q", story)
	}
}

func TestPauseAndCancelALocalJob(t *testing.T) {
	n, events, r := open(t, Config{Threads: 2, WrapRunner: paced}), &log{}, request(randomWalk, 1e15)
	r.Events = events.add
	wait := inBackground(t, func() (*Result, error) { return n.Run(bounded(t), r) })
	job := await(t, events, func(p Progress) bool { return p.Done > 0 }).Job
	if err := n.Pause(job, true); err != nil {
		t.Fatal(err)
	}
	// The threads finish the packets that they hold, and then the count stands still.
	var paused uint64
	eventually(t, "the job stands still", func() bool {
		before := n.Stats().Samples
		time.Sleep(300 * time.Millisecond)
		paused = n.Stats().Samples
		return paused == before
	})
	if err := n.Pause(job, false); err != nil {
		t.Fatal(err)
	}
	await(t, events, func(p Progress) bool { return p.Done > paused })
	if err := n.Cancel(bounded(t), job); err != nil {
		t.Fatal(err)
	}
	result := wait()
	if wantAccounts(t, n, result); result.Status != Cancelled {
		t.Errorf("the job is %s", result.Status)
	}
	if err := n.Pause(job, true); err == nil {
		t.Error("a job that is over can be paused")
	}
}
