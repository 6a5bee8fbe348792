package compute

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

// Config says what a Queue computes, and for whom. The queue holds no lock while it calls back.
type Config struct {
	Submitter string
	Priority  int
	NewRunner func() sim.Witnessed
	// Report gets each report, and the number of packets that have yet to start.
	Report func(report sched.Report, waiting int)
	// Resized says that the machine's number of threads has changed.
	Resized func()
	// Broken gets a runner's error that is no fault of the model. The packet is handed back.
	Broken func(error)
	// Closed, if set, is called when the threads have stopped.
	Closed func()
	// Patience, unless it is 0, is how long a thread that is taken away keeps its part.
	Patience time.Duration
}

// A Queue computes one job's packets, in order, one on each thread.
type Queue struct {
	machine *Machine
	config  Config
	share   *share
	running sync.WaitGroup

	mu        sync.Mutex
	changed   sync.Cond
	size      int // the most threads; 0 once closed
	threads   []*thread
	idle      int
	packets   []sched.Packet
	evictions *time.Timer // set while threads are suspended
}

// A thread is a goroutine of a queue. The queue's lock guards its packet.
type thread struct {
	index   int
	turn    turn
	busyFor time.Duration // with the last part
	runner  sim.Witnessed
	retired bool
	gate    atomic.Pointer[chan struct{}] // set while it is suspended, and closed when it no longer is

	busy      bool
	packet    uint64
	progress  sched.Progress
	ctx       context.Context
	interrupt context.CancelCauseFunc
	yielding  context.Context // ctx, as the runner sees it
}

// Open returns an empty queue, which must be closed.
func (m *Machine) Open(config Config) *Queue {
	q := &Queue{machine: m, config: config}
	q.changed.L = &q.mu
	q.mu.Lock()
	defer q.mu.Unlock()
	var threads int
	q.share, threads = m.add(q)
	q.size = max(threads, 1)
	return q
}

// Take adds a packet, and returns how many have yet to start.
func (q *Queue) Take(packet sched.Packet) (waiting int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.packets = append(q.packets, packet)
	q.staff()
	if q.changed.Signal(); q.evictions != nil {
		q.changed.Broadcast() // the one that woke may be suspended
	}
	return len(q.packets)
}

// staff starts threads for the packets that no idle one will take.
func (q *Queue) staff() {
	for len(q.threads) < q.size && q.idle < len(q.packets) {
		t := &thread{index: len(q.threads), turn: turn{machine: q.machine, share: q.share, granted: make(chan struct{}, 1)}}
		q.threads = append(q.threads, t)
		q.idle++
		q.running.Go(func() { q.work(t) })
	}
}

// Trim makes a packet end at end. If that leaves nothing of one that has yet to start, Trim returns
// its last report, and does not call back.
func (q *Queue) Trim(packet, end uint64) (last sched.Report, dropped bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, t := range q.threads {
		if t.busy && t.packet == packet && t.progress.Trim(end) {
			t.interrupt(nil)
		}
	}
	i := slices.IndexFunc(q.packets, func(p sched.Packet) bool { return p.ID == packet })
	if i < 0 {
		return last, false
	}
	if q.packets[i].End = min(q.packets[i].End, end); !q.packets[i].Empty() {
		return last, false
	}
	q.packets = slices.Delete(q.packets, i, i+1)
	return sched.Report{Packet: packet, Last: true}, true
}

// Close stops the threads, which report the parts that they have finished, and waits for them.
func (q *Queue) Close() { q.close(nil) }

// Evict is Close for a job that goes on elsewhere, so that samples under way first save what they can.
func (q *Queue) Evict() { q.close(sim.ErrEvicted) }

func (q *Queue) close(cause error) {
	q.machine.remove(q)
	q.mu.Lock()
	q.size = 0
	q.retire(0, cause)
	q.giveWay(0)
	q.mu.Unlock()
	if q.running.Wait(); q.config.Closed != nil {
		q.config.Closed()
	}
}

func (q *Queue) resize() {
	var returned []sched.Packet
	q.mu.Lock()
	if threads := q.machine.Threads(); q.size > 0 {
		if threads < q.size {
			returned, q.packets = q.packets, nil
		}
		if q.size = max(threads, 1); q.config.Patience > 0 {
			q.giveWay(threads)
		} else {
			q.retire(threads, nil)
		}
		q.staff()
	}
	q.mu.Unlock()
	q.config.Resized()
	for _, packet := range returned {
		q.config.Report(sched.Report{Packet: packet.ID, Last: true}, 0)
	}
}

// retire ends all but so many threads.
func (q *Queue) retire(keep int, cause error) {
	keep = min(keep, len(q.threads))
	for _, t := range q.threads[keep:] {
		t.retired = true
		if t.busy {
			t.progress.Trim(0)
			t.interrupt(cause)
		} else {
			q.idle--
		}
	}
	q.threads = q.threads[:keep]
	q.changed.Broadcast()
}

func (q *Queue) work(t *thread) {
	t.runner = q.config.NewRunner()
	q.mu.Lock()
	defer q.mu.Unlock()
	for !t.retired {
		if len(q.packets) == 0 || t.suspended() {
			t.turn.release()
			q.changed.Wait()
			continue
		}
		q.begin(t)
		q.compute(t)
	}
	t.turn.release()
	if t.interrupt != nil {
		t.interrupt(nil)
	}
}

func (q *Queue) begin(t *thread) {
	t.busy, t.packet, t.progress = true, q.packets[0].ID, sched.Start(q.packets[0])
	q.packets = q.packets[1:]
	q.idle--
	if t.ctx == nil || t.ctx.Err() != nil {
		t.ctx, t.interrupt = context.WithCancelCause(context.Background())
		t.yielding = &yielding{t.ctx, t}
	}
}

// compute works through the thread's packet. It has the lock, except while it waits, runs or reports.
func (q *Queue) compute(t *thread) {
	var wasted time.Duration
	for span := t.progress.Next(); !span.Empty(); span = t.progress.Next() {
		q.mu.Unlock()
		result, err := q.run(t, span.First, span.End)
		q.mu.Lock()
		if failed := (*sim.SampleError)(nil); errors.As(err, &failed) {
			t.progress.Fail(failed.Sample, failed)
		} else if err != nil {
			wasted = t.busyFor
			break
		} else if t.progress.Add(result, t.runner.Witness(), t.busyFor) {
			q.report(t, t.progress.Report())
		}
	}
	if t.busy = false; !t.retired {
		q.idle++
	}
	last := t.progress.Close()
	last.Wasted = wasted
	q.report(t, last)
}

func (q *Queue) run(t *thread, first, end uint64) (*tally.Tally, error) {
	if t.busyFor = 0; !t.takeTurn(t.ctx.Done()) {
		return nil, t.ctx.Err()
	}
	before := t.turn.used()
	result, err := t.runner.Run(t.yielding, first, end)
	t.busyFor = t.turn.used() - before
	if q.machine.busy.Add(int64(t.busyFor)); err == nil {
		q.machine.samples.Add(end - first)
	}
	if failed := (*sim.SampleError)(nil); err != nil && t.ctx.Err() == nil && !errors.As(err, &failed) {
		q.config.Broken(err)
	}
	return result, err
}

func (q *Queue) report(t *thread, report sched.Report) {
	report.Thread = t.index
	waiting := len(q.packets)
	q.mu.Unlock()
	defer q.mu.Lock()
	q.config.Report(report, waiting)
}
