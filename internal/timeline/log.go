// Package timeline keeps the event log of a job, and derives from it the life-lines, the measures
// of efficiency and the account of lost time.
//
// The log follows the layered model of PicsouGrid (Stokes-Rees and others): the job, each relay,
// each node and each thread passes through five stages, each READY, ACTIVE and then DONE. Its size
// is bounded however long the job runs: it gives up detail, and never a total.
//
// The package reads no clock. A Recorder may be shared by goroutines, and a Log is never changed.
// Text in a log may come from other peers.
package timeline

import (
	"fmt"
	"time"
)

// A Stage is one of the five that work passes through at each layer.
type Stage uint8

// The stages, in order.
const (
	Create Stage = iota
	Bind
	Prepare
	Execute
	Clear
)

func (s Stage) String() string {
	return [...]string{"CREATE", "BIND", "PREPARE", "EXECUTE", "CLEAR"}[s]
}

// A Phase says how far a stage has come.
type Phase uint8

// The phases, in order.
const (
	Ready Phase = iota
	Active
	Done
)

func (p Phase) String() string { return [...]string{"READY", "ACTIVE", "DONE"}[p] }

// A State is a phase of a stage.
type State struct {
	Stage Stage
	Phase Phase
}

// gone is the state of a unit that has left.
var gone = State{Clear, Done}

func (s State) String() string { return fmt.Sprintf("%v.%v", s.Stage, s.Phase) }

// An Ending says how a unit's part in a job ended.
type Ending uint8

// The endings. Lost, Refused, Excluded and Failed are failures.
const (
	_ Ending = iota
	Finished
	Stopped
	Cancelled
	Left     // it said goodbye while the job went on
	Cut      // the relay or the lead that recorded it went away
	Lost     // it vanished or fell silent
	Refused  // it cannot do the job, or broke the protocol
	Excluded // it returned a wrong result
	Failed
)

func (e Ending) String() string {
	return [...]string{"", "finished", "stopped", "cancelled", "left", "cut off", "lost", "refused", "excluded", "failed"}[e]
}

// IsFailure reports whether something went wrong.
func (e Ending) IsFailure() bool { return e >= Lost }

// A Step is a unit's entry into a state.
type Step struct {
	State
	// Ending is set in CLEAR.DONE.
	Ending Ending
	At     time.Duration
}

// Steps are in the order of their times.
type Steps []Step

// A Unit is the job, or a peer's part in it under one lead or relay.
type Unit struct {
	// Number is 0 for the job, and otherwise above that of the Parent, which handed it packets.
	Number, Parent int
	// ID is empty in the unit that stands for all those that were forgotten.
	ID, Name string
	// Threads is how many it last offered, and Pool the most nodes that it has had below it.
	Threads, Pool int
	// Running is how many packets it is computing.
	Running int
	// Steps leaves out the moves between EXECUTE.READY and EXECUTE.ACTIVE of a peer, which Work has.
	Steps Steps
	// Offer has the thread time that the unit offered.
	Offer Track
	// Work has a track for each thread, or just one if they are not told apart.
	Work []Track
}

// State returns the state of the unit's latest step.
func (u *Unit) State() State {
	if len(u.Steps) == 0 {
		return gone
	}
	return u.Steps[len(u.Steps)-1].State
}

// Present reports whether the unit has yet to leave.
func (u *Unit) Present() bool { return u.State() != gone }

// Ending says how the unit left, or is 0 while it is present.
func (u *Unit) Ending() Ending {
	if len(u.Steps) == 0 {
		return 0
	}
	return u.Steps[len(u.Steps)-1].Ending
}

// HasThreads reports whether each track of Work is one thread's.
func (u *Unit) HasThreads() bool { return u.Pool == 0 && u.ID != "" && len(u.Work) >= u.Threads }

// A Note is a remark on the job, such as a warning.
type Note struct {
	At   time.Duration
	Text string
}

// An Estimate is where some outputs stood at one time.
type Estimate struct {
	At time.Duration
	// Values has a mean and the ends of its 95% interval for each of Log.Outputs, or nil.
	Values []*[3]float64
}

// A Log is the history of a job. Its times count from the job's start, on the lead's clock, and
// leave out the time between one run of the job and the next.
type Log struct {
	// Began is in Unix milliseconds.
	Began int64
	Now   time.Duration
	// Units are in the order of their numbers, so the job is first.
	Units []*Unit
	Notes []Note

	Outputs   []string
	Estimates []Estimate
	// Answer is the CID of the job, or of the stage of it, that the estimates are from.
	Answer string
}

// Job returns the unit of the job itself.
func (l *Log) Job() *Unit { return l.Units[0] }
