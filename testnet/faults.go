package testnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"github.com/montemesh/montemesh/node"
)

// Faults are what goes wrong during a run. Each strikes other peers, picked by the job's seed.
// Peers are slow or lie from the start. The other faults strike when the first peer has done 40% of an
// equal share of the job, and they last beyond the run.
type Faults struct {
	Kill, Freeze, Slow, Liars int
	// Lie is what the liars do. Left out, they take turns at the lies that a volunteer can tell.
	Lie Lie
	// SlowBy is how many times as long a slow peer takes. Zero means DefaultSlowBy.
	SlowBy float64
	// KillLead has one more node lead the job. It is killed and its home deleted, and Lead resumes the job.
	KillLead bool
}

// DefaultSlowBy is the default of Faults.SlowBy.
const DefaultSlowBy = 1.6

const (
	strikeAtShare       = 0.4
	firstCheckpointTime = 5 * time.Second
)

// Check says why the faults cannot strike a testnet of so many peers.
func (f Faults) Check(peers int) error {
	switch {
	case min(f.Kill, f.Freeze, f.Slow) < 0 || f.Kill+f.Freeze+f.Slow > peers:
		return fmt.Errorf("cannot kill %d, freeze %d and slow %d of %d peers", f.Kill, f.Freeze, f.Slow, peers)
	case f.Liars < 0 || f.Liars > 0 && (f.Kill+f.Freeze+f.Liars >= peers || f.Kill+f.Freeze+f.Slow+f.Liars > peers):
		return fmt.Errorf("%d peers are too few for %d liars, the other faults and an honest peer to finish the job", peers, f.Liars)
	case f.Lie != "" && f.Liars == 0:
		return fmt.Errorf("the lie %q needs a liar to tell it", f.Lie)
	case f.Lie == FalseCheckpoint && f.KillLead:
		return errors.New("a false checkpoint comes from a lying lead, which cannot be killed as well")
	case f.Kill+f.Freeze == peers:
		return fmt.Errorf("killing %d and freezing %d of %d peers leaves none to finish the job", f.Kill, f.Freeze, peers)
	case f.SlowBy != 0 && !(f.SlowBy >= 1):
		return fmt.Errorf("a slow peer takes at least 1 times as long, not %g", f.SlowBy)
	}
	return f.Lie.check()
}

// Run runs a job as node.Node.Run does, under the faults. It tells of them in notices among the
// request's events. Only one Run with faults may be under way at a time.
func (n *Net) Run(ctx context.Context, request node.Request, faults Faults) (*node.Result, error) {
	if err := faults.Check(len(n.peers)); err != nil {
		return nil, err
	}
	if len(request.Series) == 0 {
		return nil, errors.New("the request has no series")
	}
	t := &trial{net: n, sink: request.Events, struck: make(chan struct{}), saved: make(chan struct{}, 1)}
	request.Events = t.emit
	if n.config.Pace > 0 {
		request.Width = 1 // a paced sample takes as long alone as among others
		request.Note = EmulationWarning(n.config.Pace)
	}

	victims := n.Peers()
	rand.New(rand.NewPCG(request.Series[0].Seed, 0)).Shuffle(len(victims), func(i, j int) {
		victims[i], victims[j] = victims[j], victims[i]
	})
	t.killed, victims = victims[:faults.Kill], victims[faults.Kill:]
	t.frozen, victims = victims[:faults.Freeze], victims[faults.Freeze:]
	liars, victims := victims[:faults.Liars], victims[faults.Liars:]
	for _, peer := range victims[:faults.Slow] {
		peer.Slow(cmp.Or(faults.SlowBy, DefaultSlowBy))
	}
	if faults.KillLead {
		var err error
		if t.doomedLead, err = n.startDoomedLead(ctx); err != nil {
			return nil, err
		}
	}
	share := float64(request.Samples) * float64(len(request.Series)) / float64(len(n.peers)+n.config.LeadThreads)
	t.corrupt(liars, faults.Lie, share)
	run := n.Lead().Run
	if faults.Lie == FalseCheckpoint {
		if err := t.forge(ctx, liars[0], request); err != nil {
			return nil, err
		}
		run = t.resume
	}
	if request.Series[0].Model.IsNative() {
		if err := n.introduce(t.doomedLead); err != nil {
			return nil, err
		}
	}
	if faults.Kill+faults.Freeze > 0 || faults.KillLead {
		defer t.setTripwires(max(uint64(strikeAtShare*share), 1))()
	} else if len(liars) > 0 {
		defer t.awaitLiars(liars)()
	}
	if faults.KillLead {
		run = t.outliveLead
	}
	result, err := run(ctx, request)
	if err == nil && n.config.Pace > 0 {
		result.Warnings = append(result.Warnings, EmulationWarning(n.config.Pace))
	}
	return result, err
}

// EmulationWarning is what Run adds to the warnings of a paced testnet's result.
func EmulationWarning(pace time.Duration) string {
	return fmt.Sprintf("this is an emulation: peers sleep so that each sample takes %v, and times say nothing of the model's speed", pace)
}

func (n *Net) startDoomedLead(ctx context.Context) (*Peer, error) {
	spec := n.spec("doomed-lead")
	spec.Threads = n.config.LeadThreads
	return n.startPeer(ctx, spec)
}

// A trial is one run under faults.
type trial struct {
	net            *Net
	killed, frozen []*Peer
	doomedLead     *Peer
	struck         chan struct{}
	saved          chan struct{} // holds a token once a checkpoint has been saved

	mu   sync.Mutex
	sink func(node.Event)
	job  string
}

// emit passes on events one at a time, and opens the run only once however many nodes lead it.
func (t *trial) emit(event node.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if started, ok := event.(node.Started); ok {
		if t.job != "" {
			return
		}
		t.job = started.Job
	}
	if _, ok := event.(node.Checkpoint); ok && len(t.saved) == 0 {
		t.saved <- struct{}{}
	}
	if t.sink != nil {
		t.sink(event)
	}
}

// setTripwires strikes when a peer has computed so many samples. The function returned calls that off.
func (t *trial) setTripwires(samples uint64) (remove func()) {
	tripped, removed, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	trip := sync.OnceFunc(func() { close(tripped) })
	for _, peer := range t.net.peers {
		peer.listen(func(report) { trip() })
		peer.host.obey(order{Tripwire: samples})
	}
	if t.doomedLead != nil {
		t.doomedLead.host.obey(order{Tripwire: samples}) // it must not finish the job alone
	}
	go func() {
		defer close(done)
		select {
		case <-tripped:
			t.strike()
		case <-removed:
		}
		t.removeTripwires()
	}()
	return func() {
		close(removed)
		<-done
	}
}

func (t *trial) removeTripwires() {
	for _, peer := range t.net.peers {
		peer.listen(nil)
		peer.host.obey(order{Release: true})
	}
}

func (t *trial) strike() {
	for _, peer := range t.killed {
		peer.Kill()
		t.emit(node.Notice{Text: "killed " + peer.ID})
	}
	for _, peer := range t.frozen {
		peer.Freeze()
		t.emit(node.Notice{Text: "froze " + peer.ID})
	}
	if t.doomedLead != nil {
		// A short job gets here before any other node holds it. Its peers wait at their tripwires.
		select {
		case <-t.saved:
		case <-time.After(firstCheckpointTime):
		}
		t.doomedLead.Kill()
		t.emit(node.Notice{Text: "killed the lead, " + t.doomedLead.ID})
	}
	close(t.struck)
}

// delegate has a peer lead the job. The channel is closed when it has stopped.
func (t *trial) delegate(lead *Peer, request node.Request) <-chan struct{} {
	ended := make(chan struct{})
	lead.listen(func(r report) {
		if r.Ended {
			close(ended)
		} else if r.Event != nil {
			t.emit(r.Event)
		}
	})
	lead.host.obey(order{Lead: &request})
	return ended
}

// resume has the testnet's own lead go on with a job that another node began.
func (t *trial) resume(ctx context.Context, request node.Request) (*node.Result, error) {
	return t.net.Lead().Resume(ctx, t.job, node.Request{Options: request.Options})
}

// outliveLead has the doomed lead begin the job, and the testnet's own lead finish it.
func (t *trial) outliveLead(ctx context.Context, request node.Request) (*node.Result, error) {
	doomed := t.doomedLead
	ended := t.delegate(doomed, request)
	select {
	case <-t.struck:
	case <-ended:
	case <-ctx.Done():
	}
	doomed.Kill()
	if err := errors.Join(doomed.host.wait(), os.RemoveAll(doomed.home), ctx.Err()); err != nil {
		return nil, err
	}
	select {
	case <-t.struck:
		return t.resume(ctx, request)
	default:
		// The job failed before the lead did. Running it here brings out the error.
		return t.net.Lead().Run(ctx, request)
	}
}
