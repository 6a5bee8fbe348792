package testnet

import (
	"context"
	"fmt"
	"sync"

	"github.com/montemesh/montemesh/node"
)

// A Peer is a node that can be made to fail.
type Peer struct {
	ID  string `json:"id"`            // its name in a result
	PID int    `json:"pid,omitempty"` // its process, if it has its own

	home string
	host host

	mu       sync.Mutex
	listener func(report)
}

// A host holds a node: a machine in this process, or a child process that holds a machine.
type host interface {
	// obey passes on an order without waiting for it to take effect.
	obey(order)
	setFrozen(bool)
	kill()
	// wait returns when nothing is left of a node that was killed.
	wait() error
}

// An order is one change to a machine.
type order struct {
	SlowBy   float64       // take this many times as long over each sample
	Tripwire uint64        // after this many more samples, report and wait for Release
	Release  bool          // remove the tripwire
	Lead     *node.Request // run this job, reporting its events and its end
	Plot     *plot         // lie from now on
	Freeze   bool          // for systems that cannot stop a process
	Thaw     bool
}

// A report is one piece of news from a machine.
type report struct {
	Ready   string // the node's ID, once it is connected
	Failure string // why it did not start
	Tripped bool
	Event   node.Event
	Ended   bool // the job that it was told to lead
}

func (n *Net) startPeer(ctx context.Context, spec spec) (*Peer, error) {
	peer := &Peer{home: spec.Home}
	if n.config.Processes {
		child, err := startProcess(ctx, spec, peer.hear)
		if err != nil {
			return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
		}
		peer.host, peer.ID, peer.PID = child, child.id, child.cmd.Process.Pid
	} else {
		m, err := joinMachine(ctx, spec, peer.hear)
		if err != nil {
			return nil, fmt.Errorf("starting %s: %w", spec.Name, err)
		}
		peer.host, peer.ID = m, m.node.ID()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.all = append(n.all, peer)
	return peer, nil
}

// Kill ends the peer without a goodbye. A process gets SIGKILL.
func (p *Peer) Kill() { p.host.kill() }

// Freeze stops the peer and leaves its connections open. A process gets SIGSTOP.
func (p *Peer) Freeze() { p.host.setFrozen(true) }

// Thaw wakes a frozen peer.
func (p *Peer) Thaw() { p.host.setFrozen(false) }

// Slow makes the peer take factor times as long over each sample. A factor of 1 restores its speed.
func (p *Peer) Slow(factor float64) { p.host.obey(order{SlowBy: factor}) }

// listen sends the peer's reports to listener, or nowhere if it is nil.
func (p *Peer) listen(listener func(report)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.listener = listener
}

func (p *Peer) hear(r report) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener != nil {
		p.listener(r)
	}
}
