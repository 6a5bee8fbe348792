// Package node is the Go API of montemesh: it runs Monte Carlo jobs on this machine and on the
// swarm that its home has joined, and volunteers for the jobs of others.
//
// The answer to a job depends on the job alone: peers, threads, packet sizes and failures never
// change a bit of it. A Node is safe for concurrent use.
package node

import (
	"net"
	"time"

	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/input"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/internal/timeline"
)

// What a job is made of.
type (
	// A Model is the user's code. Without a Function, Run picks one as the command line does.
	Model = job.Model
	// A Program is the part of a Model that is not compiled Python, and Kind says what sort.
	Program = job.Program
	Kind    = job.Kind
	// A Series is all that fixes the samples. Run fills in a zero Generator, MaxSteps or Numerics.
	// Its Params may be any of Go's bools, numbers and strings, and slices of them.
	Series = job.Series
	// Params holds the values of a model's parameters.
	Params = event.Params
	// Data is a table or an array. Under a name in Series.Data, it is that parameter's value.
	Data = job.Data
	// A Row is the estimate of one output at one parameter point.
	Row = event.Row
	// A Bar is one bin of a histogram.
	Bar = event.Bar
	// A Runner computes ranges of samples on one thread.
	Runner = sim.Runner
	// A Trace is what one sample drew and returned.
	Trace = sim.Trace
	// A Draw is one random number of a Trace.
	Draw = sim.Draw
	// A SampleError is the failure of a sample.
	SampleError = sim.SampleError
	// A SourceError is a fault in a model's source or parameters.
	SourceError = sim.SourceError
)

// What Run fills in, and runners return. Callers seldom need these.
type (
	// A Stage is the part of a Series that a study or a chain sets.
	Stage = job.Stage
	// Tallied is the part of a Series that follows from a request's Statistics.
	Tallied = job.Tallied
	// Bins are those of a Tallied.
	Bins = job.Bins
	// A Tally is the exact summary of some samples.
	Tally = tally.Tally
)

// ReadData reads a table from a CSV or TSV file, or an array from a .npy file.
func ReadData(path string) (*Data, error) { return input.ReadData(path) }

// What a node reports while it works.
type (
	// An Event is one of the types below.
	Event = event.Event
	// Started opens a run.
	Started = event.Started
	// Progress is the state of a run, about ten times a second.
	Progress = event.Progress
	// Checkpoint says that a checkpoint was saved.
	Checkpoint = event.Checkpoint
	// Warning is something that went wrong without stopping the work.
	Warning = event.Warning
	// Notice is news worth a line.
	Notice = event.Notice
	// Volunteered says that this node began to work for another's job.
	Volunteered = event.Volunteered
	// Released says that this node stopped working for a job.
	Released = event.Released
)

// Config says how a node runs.
type Config struct {
	// Home is the folder that holds the node's key, swarm and blocks.
	Home string
	// Threads is how many threads compute. With 0 the node leads and relays only.
	Threads int
	// Local keeps the node off the network. So does a home that has joined no swarm.
	Local bool
	// Volunteer makes the node work for the swarm's jobs, hold their checkpoints and take over
	// from a lead that vanishes.
	Volunteer bool
	// Listen has the addresses to listen on, as host:port or multiaddresses, in place of the home's.
	Listen []string
	// Announce has other addresses at which this node can be reached, and Via others at which it
	// can reach a member.
	Announce, Via []string
	// Pool makes a volunteer work only for the relay of that name.
	Pool string
	// Relay makes a volunteer pass packets on to the pool of that name.
	Relay string
	// Tags describe the node to the expressions of jobs, each as NAME or NAME=VALUE. They add to the home's.
	Tags []string
	// Accept is a condition on the jobs that a volunteer works for, in place of the home's.
	Accept string
	// FanIn is how many volunteers a lead or relay serves itself before it sends newcomers on to
	// them. Zero means DefaultFanIn.
	FanIn int
	// Events receives what happens outside any one call of Run or Resume, one event at a time.
	Events func(Event)

	// WrapRunner, if set, wraps each runner that the node's threads use.
	WrapRunner func(Runner) Runner
	// WrapConn, if set, wraps each of the node's TCP connections.
	WrapConn func(net.Conn) net.Conn
	// Clock, if set, is the clock by which the node says when it did its work.
	Clock func() time.Time
	// Scratch is for many short-lived nodes on one machine: the node flushes nothing to disk, and
	// uses TCP on loopback alone.
	Scratch bool
}

// DefaultFanIn is the default of Config.FanIn.
const DefaultFanIn = 512

// A Request is a job and the way to run it.
type Request struct {
	// Series has one series for each parameter point.
	Series []Series
	// Samples is the number of samples of each series. For Resume it is optional, and extends the job.
	// For a study it is that of the last stage, and 0 leaves it to the study.
	Samples uint64
	// Independent gives each series a Stream that follows from its parameters, so that points share
	// no draws.
	Independent bool
	// MaxPackets makes the job N-out-of-M, with Options.Packets as N. AutoPackets picks it.
	MaxPackets int
	// SkipErrors counts a sample that fails as skipped. Resume takes it too.
	SkipErrors bool
	// Chains is for a model that yields, in place of Samples.
	Chains Chains
	// With a Precision or a MaxTime, Samples is an optional ceiling.
	Statistics
	Options
}

// AutoPackets is the MaxPackets that follows from the share of the job's packets that finish.
const AutoPackets = -1

// Options are the choices that never change a job's answer.
type Options struct {
	Name    string // shown by Jobs
	Fresh   bool   // reuse no stored work
	Factor  int    // first packets for each thread; 0 means the default
	Packets int    // a fixed number of equal packets; 0 lets packets follow measured speed
	// Width is how many samples cost no more than one, if WrapRunner changes that from the engine's 16.
	Width int
	// Audit is the share of other nodes' work that is replayed: 0 for the default, NoAudit for none.
	Audit float64
	// Tolerance is how far a replay of a native program may differ, as a share of its values: 0 for 1e-6.
	Tolerance float64
	Priority  int  // orders one submitter's jobs; the highest runs first
	Detach    bool // return as soon as another member holds the job

	// Require is a condition on the nodes that may have the job's model, and Orgs, unless it is
	// empty, lists their organisations.
	Require string
	Orgs    []string
	// ShareData lets a job that has data go to guests and to an open swarm.
	ShareData bool
	// MaxPeers, unless 0, limits the job to the volunteers that Rank scores highest.
	MaxPeers int
	Rank     string

	// MaxTime, unless 0, ends the run early. Its result is then that of a job of fewer samples.
	MaxTime time.Duration
	// Extremes finds which samples gave each output's min and max.
	Extremes bool
	// Folder takes the files of a program that collects them. Left out, it is named after the job.
	Folder string
	// Keep, if set, receives the outputs of every sample of a finished job, in order.
	Keep func(Kept) error `json:"-"`

	// Command has the arguments of `montemesh run` that define the job, but for its seed and samples.
	// It stays in this home, for the job's report.
	Command string
	// Note opens the job's log, and so is on its dashboard and in its report.
	Note string

	// Events receives the run's events, one at a time, and must return quickly.
	Events func(Event)

	journal *lead.Journal
}

// NoAudit is the Options.Audit that takes every node's word.
const NoAudit = job.NoAudit

// Status says how a run ended.
type Status string

// The ways in which a run ends without an error.
const (
	Finished    Status = "finished"
	Interrupted Status = "interrupted" // its context ended; the result is the estimate so far
	Cancelled   Status = "cancelled"   // by Cancel, on any node; the result is the estimate so far
	Detached    Status = "detached"    // left to the swarm; the result has no rows
	Imprecise   Status = "imprecise"   // it reached its ceiling or its time before its precision
	OutOfTime   Status = "out of time" // MaxTime came before its samples were done
	Unfinished  Status = "unfinished"  // Verify was given a true checkpoint that is not a receipt
)

// A Result is what a run found.
type Result struct {
	Status Status `json:"status"`
	Job    string `json:"job"`
	// Receipt names the final checkpoint, or the latest if the run did not finish.
	Receipt string `json:"receipt"`
	Seed    uint64 `json:"seed"`
	// Samples counts the samples merged, and Requested those asked for.
	Samples   uint64 `json:"samples"`
	Requested uint64 `json:"requested"`
	// Digest is a hash of the exact tallies: equal digests mean equal bits.
	Digest  string `json:"digest"`
	Results []Row  `json:"results"`
	// Resumed counts the samples taken from stored work, and Replayed those that Verify computed again.
	Resumed  uint64   `json:"resumed"`
	Replayed uint64   `json:"replayed,omitempty"`
	Seconds  float64  `json:"seconds"`
	ISA      string   `json:"isa"`
	Peers    []Peer   `json:"peers"`
	Excluded []string `json:"excluded"`
	Metrics  Metrics  `json:"metrics"`
	Warnings []string `json:"warnings"`
	// Folder has the files that were collected.
	Folder string `json:"folder,omitempty"`
	// Native says that the model ran as a program, so that getting the same bits everywhere rests on it.
	Native bool `json:"native,omitempty"`
	// Further, unless 0, is the Request.Samples, or for chains the Chains.Steps, with which Resume goes on
	// from a run that stopped short.
	Further  uint64 `json:"-"`
	OfChains bool   `json:"-"`

	book *store.Book
}

// A Peer is a node that contributed to a result.
type Peer struct {
	ID      string `json:"id"`
	Samples uint64 `json:"samples"`
	Pool    int    `json:"pool,omitempty"` // a relay's number of sub-simulators
	// Verify sets these: the home whose signature the receipt has, and how many of Samples that covers.
	Member string `json:"member,omitempty"`
	Signed uint64 `json:"signed,omitempty"`
}

// Metrics measures the work behind a result, through all of the job's stages and leads.
type Metrics struct {
	Measures
	// Packets counts the packets handed out.
	Packets uint64 `json:"packets"`
	// Replayed counts the samples that the lead's audits computed again.
	Replayed uint64 `json:"replayed"`
}

type (
	// Measures are occupancy, throughput, efficiency and the shares of lost time.
	Measures = timeline.Measures
	// Losses are shares of the thread time on offer.
	Losses = timeline.Losses
)

// JobInfo describes a job that the swarm is running or that this home has run.
type JobInfo = lead.Listing
