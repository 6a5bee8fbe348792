package crew

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/builds"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/timeline"
	"github.com/montemesh/montemesh/internal/trust"
)

// laneWidth is how many samples cost the lane engine no more than one.
const laneWidth = 16

// A Host is what a node gives to every job that it works on.
type Host struct {
	// ID names this node's threads in a ledger.
	ID      string
	Self    *member.Self
	Machine *compute.Machine
	FanIn   int
	// WrapRunner, if set, wraps each runner.
	WrapRunner func(sim.Runner) sim.Runner
	// Clock, if set, is the one that stamps this node's messages.
	Clock func() time.Time
	Desk  Desk
	// Bans keeps out the members that this home has caught.
	Bans *member.Bans
	// Trust says whose native programs may run.
	Trust  *trust.List
	Builds *builds.Shop
}

// Site returns what the machine allows a job, given who signed its submission, which may be nil. The
// lead is nil unless this node volunteers.
func (h *Host) Site(j *job.Named, submission *board.Submission, lead *mesh.Peer) sim.Site {
	site := h.Trust.Site(j, submission.Signer(j))
	site.Builds = h.Builds.For(submission, lead)
	if j.Series[0].Model.IsNative() && (lead != nil || !site.Own) {
		site.Memory /= int64(max(h.Machine.Threads(), 1)) // the owner's cap is for all of them together
	}
	return site
}

// OwnSite returns what the machine allows a model that its owner has just brought.
func (h *Host) OwnSite() sim.Site {
	site := h.Trust.OwnSite()
	site.Builds = h.Builds.For(nil, nil)
	return site
}

// A Task is one job as a node works on it.
type Task struct {
	Program *compute.Program
	Terms   job.Terms
	// Submission is nil for a job that stays on this machine.
	Submission *board.Submission
	// Cargo is nil unless the model is a native program.
	Cargo  *Cargo
	Events event.Sink
	// Log is where a lead records the job.
	Log *timeline.Recorder
}

// Config returns the task's choices as the scheduler takes them.
func (t Task) Config() sched.Config {
	j := t.Program.Job
	config := sched.Config{
		Factor: t.Terms.Factor, Width: cmp.Or(t.Terms.Width, laneWidth), Batch: 20 * sim.Width,
		Samples: j.Samples, Packets: t.Terms.Packets,
		Audit: t.Terms.AuditShare(audit.DefaultShare), Witness: t.Program.Witness, Agree: t.Program.Agreement(t.Terms),
	}
	if model, err := t.Program.Model(0); err == nil {
		config.Outputs = model.Columns()
	}
	if j.Series[0].Model.Program != nil {
		config.Width, config.Batch = cmp.Or(t.Terms.Width, 1), 1
	}
	if j.HasQuorum() {
		config.Packets, config.MaxPackets, config.AutoPackets = j.Quorum.Needed, j.Quorum.Offered, j.Quorum.Auto
	}
	return config
}

// config is the task's, with what only this node may know or choose.
func (h *Host) config(task Task) sched.Config {
	config := task.Config()
	config.FanIn = h.FanIn
	_, _ = rand.Read(config.Secret[:]) // it never fails
	return config
}

// Validate says what is wrong with the task's terms, in the user's words.
func (t Task) Validate() error {
	if points := len(t.Program.Job.Series); t.Terms.Packets > 0 && points > 1 {
		return fmt.Errorf("--packets is for one parameter point, and this sweep has %d", points)
	}
	if !(t.Terms.Tolerance >= 0) {
		return errors.New("--tolerance cannot be negative")
	}
	return cmp.Or(board.CheckTerms(t.Terms), t.Config().Validate())
}

// NewRunner returns a runner of the program's positions.
func (h *Host) NewRunner(program *compute.Program, courier sim.Courier) sim.Witnessed {
	runner := program.NewRunner(courier)
	if h.WrapRunner == nil {
		return runner
	}
	return wrapped{h.WrapRunner(runner), runner}
}

// wrapped runs through a wrapper, and bears witness to what the runner inside it really did.
type wrapped struct {
	sim.Runner
	inner sim.Witnessed
}

func (w wrapped) Witness() uint64 { return w.inner.Witness() }

// OpenQueue gives a task its share of the machine. The config needs its callbacks alone.
func (h *Host) OpenQueue(task Task, courier sim.Courier, config compute.Config) *compute.Queue {
	if task.Cargo == nil {
		courier = nil
	}
	config.NewRunner = func() sim.Witnessed { return h.NewRunner(task.Program, courier) }
	config.Priority, config.Closed, config.Patience = task.Terms.Priority, task.Program.Release, task.Program.Patience()
	if task.Submission != nil {
		config.Submitter = task.Submission.By.ID.String()
	}
	return h.Machine.Open(config)
}
