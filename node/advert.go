package node

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/match"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/trust"
	"github.com/montemesh/montemesh/protocol"
)

// advert returns what the node tells each member that it meets.
func (n *Node) advert(tags []string) ([]byte, error) {
	advert := protocol.Advert{
		Numerics: job.Numerics, Volunteer: n.config.Volunteer, Pool: n.config.Pool,
		Cores: runtime.NumCPU(), Memory: math.Round(float64(home.TotalMemory())/(1<<30)*10) / 10,
		OS: runtime.GOOS, Arch: runtime.GOARCH, ISA: n.isa,
	}
	var err error
	if advert.Tags, err = match.ParseTags(tags); err != nil {
		return nil, err
	}
	if advert.Speed, err = speed(); err != nil {
		return nil, err
	}
	return dagcbor.Marshal(advert)
}

// accepts returns the test of the jobs that the machine works for. The owner's own always pass.
func accepts(self *member.Self, trusted *trust.List, text string) (func(*board.Submission) error, error) {
	condition, err := match.ParseCondition[match.Job](text)
	if err != nil {
		return nil, fmt.Errorf("accept: %w", err)
	}
	return func(s *board.Submission) error {
		if err := condition.Check(s.Facts()); err != nil && s.By.ID != self.ID() {
			return fmt.Errorf("the node's owner declines the job, as %w", err)
		}
		if s.Native {
			return trusted.Check(s.By)
		}
		return nil
	}, nil
}

// speed is the millions of samples a second that one thread computes of a lognormal. It is the best
// of a few short runs, which a busy machine disturbs the least.
var speed = sync.OnceValues(func() (float64, error) {
	const source, samples, runs = "import math\ndef sample(rng): return math.exp(rng.standard_normal())", 1 << 15, 8
	model, err := sim.Compile(Series{Model: Model{File: "speed.py", Source: source, Function: "sample"}, MaxSteps: job.DefaultMaxSteps})
	if err != nil {
		return 0, err
	}
	runner, best := model.NewRunner(), time.Hour
	for range runs {
		start := time.Now()
		if _, err := runner.Run(context.Background(), 0, samples); err != nil {
			return 0, err
		}
		best = min(best, max(time.Since(start), time.Microsecond))
	}
	return math.Ceil(samples / best.Seconds() / 1e6), nil
})
