package node

import (
	"context"
	"errors"
)

// A Runner computes ranges of one series on one thread.
type Runner any

// A Trace is one sample's draws and outputs.
type Trace struct{}

// A Replay is one sample, computed again.
type Replay struct {
	Job     string
	Sample  uint64
	Outputs []string // the names of Trace.Outputs
	Trace   Trace
}

// A JobError is the failure of a job that had started. Err is often a sample's error.
type JobError struct {
	Job string
	Err error
}

func (e *JobError) Error() string { return e.Err.Error() }
func (e *JobError) Unwrap() error { return e.Err }

// A Node is one process's presence in a home and, if the home has joined one, its swarm.
type Node struct{}

// Open starts a node. The context bounds the start alone.
func Open(context.Context, Config) (*Node, error) { return nil, errors.ErrUnsupported }

// Close hands back the node's packets, saves what it leads and waits for its goroutines.
func (n *Node) Close() error { return nil }

// ID is the name under which the node appears in Result.Peers.
func (n *Node) ID() string { return "" }

// Addrs returns the multiaddresses that the node listens on.
func (n *Node) Addrs() []string { return nil }

// Connected counts the members that the node is connected to.
func (n *Node) Connected() int { return 0 }

// SetThreads changes how many threads compute. With 0 the node hands back its packets.
func (n *Node) SetThreads(int) {}

// Run runs a job to its end. If ctx ends first, Run saves a checkpoint and returns the estimate so far.
func (n *Node) Run(context.Context, Request) (*Result, error) { return nil, errors.ErrUnsupported }

// Resume goes on from a job's or a checkpoint's CID, follows the job if another member leads it,
// or returns its result if it is finished. The request has no series.
func (n *Node) Resume(context.Context, string, Request) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// Replay computes one sample of a job again. If the sample fails, it returns the draws with the error.
func (n *Node) Replay(context.Context, string, uint64) (*Replay, error) {
	return nil, errors.ErrUnsupported
}

// Verify checks a receipt by replay.
func (n *Node) Verify(context.Context, string, Options) (*Result, error) {
	return nil, errors.ErrUnsupported
}

// Jobs lists the swarm's running jobs, then this home's others.
func (n *Node) Jobs(context.Context) ([]JobInfo, error) { return nil, errors.ErrUnsupported }

// Cancel ends the running submissions of a job that this home may cancel.
func (n *Node) Cancel(context.Context, string) error { return errors.ErrUnsupported }
