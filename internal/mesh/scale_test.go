//go:build unix

package mesh

import (
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/montemesh/montemesh/internal/member"
)

func processorTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkFiveHundredNodes starts a swarm in one process, lets it idle, and gossips across it.
func BenchmarkFiveHundredNodes(b *testing.B) {
	began, before := time.Now(), processorTime()
	first := founded(b)
	first.Bare = true
	founder := start(b, first)
	invite := must(founder.Invite(member.Terms{}))
	nodes := make([]*testNode, 500)
	var starting errgroup.Group
	starting.SetLimit(8)
	for i := range nodes {
		starting.Go(func() error {
			cfg := joined(b, invite, "")
			cfg.Bare = true
			nodes[i] = start(b, cfg)
			return nil
		})
	}
	check(b, starting.Wait())
	eventually(b, "all have neighbours", func() bool {
		return !slices.ContainsFunc(nodes, func(n *testNode) bool { return n.shortfall() > 0 })
	})
	b.ReportMetric(time.Since(began).Seconds(), "start-s")
	b.ReportMetric((processorTime() - before).Seconds(), "start-cpu-s")

	const idle = 15 * time.Second
	time.Sleep(idle)
	before = processorTime()
	time.Sleep(idle)
	b.ReportMetric(100*float64(processorTime()-before)/float64(idle), "idle-%core")
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/(1<<20), "MiB")
	b.ReportMetric(float64(len(founder.Peers())), "founder-links")

	began = time.Now()
	nodes[0].announce(b, "a job", nodes[1:]...)
	b.ReportMetric(time.Since(began).Seconds(), "gossip-s")
}
