// Package event holds what a node reports while it works. Every view of a node, text, JSON or
// page, draws on these values. Text in them may come from other peers.
package event

import "time"

// An Event is one of the types in this package.
type Event interface{ event() }

// A Sink receives events. It must return quickly, and must not call back into the node.
type Sink func(Event)

// Started opens a run.
type Started struct {
	Job     string
	Seed    uint64
	Samples uint64 // asked for
	Resumed uint64 // taken from stored work
}

// Progress is the state of a run, a few times a second.
type Progress struct {
	Job     string
	Done    uint64
	Samples uint64
	Elapsed time.Duration
	Rate    float64 // samples a second, lately
	Peers   int     // nodes at work, this one included if it computes
	Threads int
	Stage   int   // of a study, from 1; 0 for its last stage and for other jobs
	Rows    []Row // the estimate so far
}

// Checkpoint says that a checkpoint was saved.
type Checkpoint struct {
	Job        string
	Checkpoint string
	Samples    uint64
}

// Warning is something that went wrong without stopping the work.
type Warning struct{ Text string }

// Notice is news worth a line, such as a run waiting for volunteers or a node taking over a job.
type Notice struct{ Text string }

// Volunteered says that this node began to work for another's job.
type Volunteered struct {
	Job, Name string
	Lead      string // the peer that hands it packets
}

// Released says that this node stopped working for a job.
type Released struct {
	Job, Name string
	Samples   uint64 // handed in
	Reason    string
}

func (Started) event()     {}
func (Progress) event()    {}
func (Checkpoint) event()  {}
func (Warning) event()     {}
func (Notice) event()      {}
func (Volunteered) event() {}
func (Released) event()    {}
