// Package sched decides who computes which samples. A run on one machine, a lead and a relay all
// drive this one state machine.
//
// It has no socket, disk, clock or goroutine. A driver calls one method for each event, with the
// time on its own monotonic clock, and then carries out what Actions returns:
//
//	s := sched.New(config, book, now)
//	s.Want(ledger.Range{End: samples})
//	s.Join(now, sched.Worker{ID: self, Threads: threads, Local: true})
//	for !s.Done() {
//		// Wait for one of: Join, Leave, Report or Alive; or until s.Wake(), for Tick.
//		for _, action := range s.Actions(now) { ... }
//	}
//
// Goroutines must not share a Scheduler.
package sched

import (
	"time"

	"github.com/montemesh/montemesh/internal/ledger"
)

const (
	// Pulse is the longest that a remote worker which holds packets may go without a message.
	// One that has nothing to report says that it is alive.
	Pulse = 200 * time.Millisecond
	// MaxParts is the most parts in one report.
	MaxParts = 64
	// reportBytes is the size at which a report takes no more parts, so that it fits one message.
	reportBytes = 4 << 20
	// MaxThreads is the most threads that one worker may stand for.
	MaxThreads = 1 << 24
)

// A Worker is a node that takes packets. It computes up to Threads of them at once, one on each
// thread, in the order given.
type Worker struct {
	// ID names the worker in every event, and as an author in the ledger.
	ID      string
	Threads int
	// Pool is the number of nodes below a relay, whose Threads include theirs.
	Pool int
	// Local marks this process's own threads, which are trusted and never go quiet.
	Local bool
	// CanRelay says that other workers may be sent to this one.
	CanRelay bool
}

// A Packet is a range offered to one worker, which works through it with a Progress.
type Packet struct {
	ID uint64
	ledger.Range
	// Grain is the most samples in one part, and Step the number in the first.
	Grain, Step uint64
}

// A Report carries the next parts of a packet, in ascending order.
type Report struct {
	Packet uint64
	Parts  []ledger.Part
	// Busy is the thread time that the parts took.
	Busy time.Duration
	// Witness is the exclusive or of the parts' witnesses; see Config.Witness.
	Witness uint64
	// Last says that the worker has dropped the packet: it is finished, trimmed away, failed or
	// refused. Every packet ends with such a report, unless its worker leaves.
	Last bool
	// Failure is set when a sample of the packet failed.
	Failure *Failure
	// Thread is the one that made the report, and Wasted its time on a part that was cancelled.
	// They are for the driver's accounts.
	Thread int
	Wasted time.Duration
}

func (r *Report) full() bool {
	n := len(r.Parts)
	return n == MaxParts || n > 0 && n*r.Parts[n-1].Tally.Size() >= reportBytes
}

// A Failure is a sample that the model cannot compute.
type Failure struct {
	Sample uint64
	Err    error
}

// An Action is something for the driver to do: an Assign, a Trim, a Convict or a Reject.
type Action interface{ isAction() }

// Assign gives a worker a packet.
type Assign struct {
	Worker string
	Packet Packet
}

// Trim tells a worker that a packet now ends at End. An End of 0 cancels it.
type Trim struct {
	Worker string
	Packet uint64
	End    uint64
}

// Convict says that the local replay of Range differs from the worker's result. All the worker's
// results have been dropped, and it should be told why.
type Convict struct {
	Worker string
	Range  ledger.Range
	// Excluded says that it has left the job. If not, it is a relay, which gets no packets until it
	// has traced the result and given an Account.
	Excluded bool
	// Relay says that its pool may be to blame, so it should not be remembered as a liar.
	Relay bool
}

// Reject says that the local replay of Range differs from an adopted checkpoint. All that came in
// that node's checkpoints has been dropped, and no more will be adopted from it.
type Reject struct {
	From  string
	Range ledger.Range
}

// An Account is what a relay has found out about results that it has already reported.
type Account struct {
	// Retracted holds the samples in which a caught member of its pool had a hand.
	Retracted []ledger.Range
	// Caught names those members. The node above reports them, and acts on nobody's word.
	Caught []string
	// Traced answers a Convict, and Found says that a member of the pool was to blame.
	Traced, Found bool
}

func (Assign) isAction()  {}
func (Trim) isAction()    {}
func (Convict) isAction() {}
func (Reject) isAction()  {}
