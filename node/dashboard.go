package node

import (
	"context"
	"errors"
	"time"

	"github.com/montemesh/montemesh/internal/dashboard"
	"github.com/montemesh/montemesh/internal/match"
	"github.com/montemesh/montemesh/internal/policy"
)

// A Dashboard serves pages about a node, its swarm and their jobs, on loopback.
type Dashboard = dashboard.Server

// OpenDashboard serves a dashboard until it is closed, which must come before the node is. A port of
// 0 takes the usual one if it is free, and otherwise any.
func (n *Node) OpenDashboard(port int) (*Dashboard, error) { return dashboard.Serve(source{n}, port) }

// Pause stops or goes on handing out the packets of a job that this node leads.
func (n *Node) Pause(id string, paused bool) error {
	name, err := parseCID(id)
	if err != nil {
		return err
	}
	journal := n.leads.Journal(name)
	if journal == nil || !journal.Leading() {
		return errors.New("only the node that leads a running job can pause it")
	}
	journal.SetPaused(paused)
	return nil
}

// Stats is what a node is doing, and what it has done since it opened.
type Stats struct {
	// Threads are those on offer now, and Connected the members that it is connected to.
	Threads   int `json:"threads"`
	Connected int `json:"connected"`
	// Working counts the jobs that it volunteers for, Leading those that it leads, and Following those
	// whose checkpoints it keeps.
	Working   int `json:"working"`
	Leading   int `json:"leading"`
	Following int `json:"following"`
	// Samples and Busy, which is thread time, include replays and duplicates.
	Samples uint64        `json:"samples"`
	Busy    time.Duration `json:"busy_nanoseconds"`
}

// Stats returns the node's figures.
func (n *Node) Stats() Stats {
	stats := Stats{Threads: n.host.Machine.Threads(), Connected: n.Connected()}
	stats.Samples, stats.Busy = n.host.Machine.Computed()
	if stats.Leading, stats.Following = n.leads.Attending(); n.volunteer != nil {
		stats.Working, _ = n.volunteer.Activity()
	}
	return stats
}

// source is a node as its dashboard uses it.
type source struct{ *Node }

func (s source) Job(ctx context.Context, id string) (*dashboard.Job, error) {
	return s.inspect(ctx, id)
}

func (s source) Swarm(ctx context.Context) *dashboard.Swarm {
	swarm := &dashboard.Swarm{
		Name: s.host.Self.Member().Name, Stats: s.Stats(), Jobs: s.leads.Jobs(ctx),
		CanPause: s.config.Volunteer, Paused: policy.Paused(s.home, time.Now()),
	}
	if s.link != nil {
		for _, peer := range s.link.Mesh.Peers() {
			if !peer.Transient {
				swarm.Peers = append(swarm.Peers, dashboard.Peer{ID: peer.ID.String(), Circuit: peer.Circuit, Node: match.NodeOf(peer)})
			}
		}
	}
	return swarm
}

func (s source) PauseMachine(paused bool) error {
	if paused {
		return policy.Pause(s.home, time.Time{})
	}
	return policy.Unpause(s.home)
}
