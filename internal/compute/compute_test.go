package compute

import (
	"context"
	"math"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// A sleeper is a job whose samples take a millisecond each of a fake clock.
type sleeper struct {
	*Queue
	mu      sync.Mutex
	samples uint64
	closed  int // packets
}

func (s *sleeper) Run(ctx context.Context, first, end uint64) (*tally.Tally, error) {
	for range end - first {
		select {
		case <-time.After(time.Millisecond):
		case <-ctx.Done():
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

func (s *sleeper) Witness() uint64 { return 0 }

func (s *sleeper) report(r sched.Report, _ int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range r.Parts {
		s.samples += part.Len()
	}
	if r.Last {
		s.closed++
	}
}

func (s *sleeper) counts() (samples uint64, closed int) {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.samples, s.closed
}

// start gives a machine a job of so many packets of 128 samples, in parts of grain.
func start(t *testing.T, m *Machine, submitter string, priority, packets int, grain uint64) *sleeper {
	s := &sleeper{}
	s.Queue = m.Open(Config{
		Submitter: submitter, Priority: priority, NewRunner: func() sim.Witnessed { return s },
		Report: s.report, Resized: func() {}, Broken: func(err error) { t.Error(err) },
	})
	t.Cleanup(s.Close)
	for i := range uint64(packets) {
		s.Take(sched.Packet{ID: i, Range: ledger.Range{First: 128 * i, End: 128 * (i + 1)}, Grain: grain, Step: grain})
	}
	return s
}

func TestSubmittersShareEquallyHoweverManyJobsTheyHave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMachine(4)
		jobs := []*sleeper{start(t, m, "ada", 0, 5000, 1), start(t, m, "bo", 0, 5000, 128), start(t, m, "bo", 0, 5000, 64), start(t, m, "bo", 0, 5000, 8)}
		time.Sleep(30 * time.Second)
		for i, want := range []float64{1. / 2, 1. / 6, 1. / 6, 1. / 6} {
			samples, _ := jobs[i].counts()
			if got := float64(samples) / (4 * 30_000); math.Abs(got-want) > 0.01 {
				t.Errorf("job %d had %.3f of the machine, want %.3f", i, got, want)
			}
		}
	})
}

func TestPriorityOrdersOnlyItsSubmittersJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMachine(2)
		other, urgent, idle := start(t, m, "ada", 0, 1000, 16), start(t, m, "bo", 9, 1000, 16), start(t, m, "bo", 0, 1000, 16)
		time.Sleep(10 * time.Second)
		theirs, _ := other.counts()
		high, _ := urgent.counts()
		if low, _ := idle.counts(); theirs < 9500 || high < 9500 || low > 128 {
			t.Errorf("the jobs computed %d, %d and %d samples", theirs, high, low)
		}
	})
}

func TestShortJobGetsAheadOfALongOneButSavesUpLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMachine(2)
		long := start(t, m, "ada", 0, 10_000, 64)
		time.Sleep(time.Minute)
		before, _ := long.counts()
		short := start(t, m, "bo", 0, 16, 16) // a second of the whole machine
		time.Sleep(2 * time.Second)
		after, _ := long.counts()
		if _, closed := short.counts(); closed != 16 || after-before < 1500 {
			t.Errorf("after 2 s, %d of its 16 packets are done, and the long job has computed %d samples", closed, after-before)
		}
	})
}

func TestEndlessPartHoldsUpNoOtherJob(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMachine(1)
		endless := start(t, m, "ada", 0, 0, 0)
		endless.Take(sched.Packet{Range: ledger.Range{End: 1 << 40}, Grain: 1 << 40, Step: 1 << 40})
		time.Sleep(time.Second)
		short := start(t, m, "bo", 0, 8, 16) // a second
		time.Sleep(2 * time.Second)
		_, handedBack := endless.counts()
		if _, closed := short.counts(); closed != 8 || handedBack != 0 {
			t.Errorf("the short job finished %d packets of 8, and the endless one dropped %d", closed, handedBack)
		}
	})
}

func TestThreadsThatAreTakenAwayHandBackAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := NewMachine(3)
		job := start(t, m, "ada", 0, 10, 32)
		time.Sleep(40 * time.Millisecond)
		m.SetThreads(1)
		if samples, closed := job.counts(); samples != 2*32 || closed != 9 {
			t.Errorf("%d packets came back, with %d samples", closed, samples)
		}
		m.SetThreads(0)
		if samples, closed := job.counts(); samples != 3*32 || closed != 10 {
			t.Errorf("%d packets came back, with %d samples", closed, samples)
		}
	})
}

func TestEveryTrimmedPacketStillEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		job := start(t, NewMachine(1), "ada", 0, 3, 32)
		time.Sleep(40 * time.Millisecond)
		_, running := job.Trim(0, 0)
		_, shortened := job.Trim(1, 128+64)
		if last, dropped := job.Trim(2, 0); running || shortened || !dropped || !last.Last || last.Packet != 2 {
			t.Errorf("dropped: %v, %v and %v, the last with %+v", running, shortened, dropped, last)
		}
		time.Sleep(time.Second)
		if samples, closed := job.counts(); samples != 32+64 || closed != 2 {
			t.Errorf("%d packets came back, with %d samples", closed, samples)
		}
	})
}
