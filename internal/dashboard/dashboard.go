// Package dashboard draws jobs and swarms as web pages: live from a server on loopback, or as a
// report in one file.
//
// Go turns a job's log into a view, in JSON, and the scripts under web/js paint it. Text in a view may
// come from users' files or other peers, so the scripts never treat it as markup.
package dashboard

import (
	"context"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/match"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/timeline"
)

// A Source is the node behind a dashboard. Goroutines share it.
type Source interface {
	Job(ctx context.Context, id string) (*Job, error)
	Swarm(ctx context.Context) *Swarm
	Pause(id string, paused bool) error
	Cancel(ctx context.Context, id string) error
	PauseMachine(paused bool) error
}

// A Job is all that a page shows of one.
type Job struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// State is running, finished, imprecise, stopped, cancelled or failed.
	State    string `json:"state"`
	Paused   bool   `json:"paused"`
	CanPause bool   `json:"canPause"`
	// Done and Samples are those of a stage if the job is Interim: a study short of its last one.
	Done    uint64 `json:"done"`
	Samples uint64 `json:"samples"`
	Interim bool   `json:"interim"`
	// Ceiling says that a precision or a time may end the job short of Samples.
	Ceiling bool `json:"ceiling"`
	// Result is the estimate so far, as --json prints a result.
	Result   any       `json:"result"`
	Commands []Command `json:"commands"`

	Model job.Model     `json:"-"`
	Log   *timeline.Log `json:"-"`
	// Book is the work on the result, unless the job is Interim or has Chains.
	Book    *store.Book `json:"-"`
	Outputs []string    `json:"-"`
	Chains  []Chains    `json:"-"`
	// Remote says that learning about the job takes messages to other members.
	Remote bool `json:"-"`
}

// A Command is a line for a shell.
type Command struct {
	Purpose string `json:"purpose"`
	Line    string `json:"line"`
}

// Chains is the course of one output in each of a few chains.
type Chains struct {
	Output string
	// Means has, for each chain, the mean of each Batch of steps, or NaN.
	Means [][]float64
	Batch float64
}

// A Swarm is a node and what it sees.
type Swarm struct {
	Name     string         `json:"name"`
	Stats    any            `json:"stats"`
	CanPause bool           `json:"canPause"`
	Paused   bool           `json:"paused"`
	Jobs     []lead.Listing `json:"jobs"`
	Peers    []Peer         `json:"peers"`
}

// A Peer is a member that the node is connected to.
type Peer struct {
	ID      string `json:"id"`
	Circuit bool   `json:"circuit"`
	match.Node
}
