package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/collect"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
)

// Run runs a job to its end. If ctx ends first, Run saves a checkpoint and returns the estimate so far.
func (n *Node) Run(ctx context.Context, request Request) (*Result, error) {
	j := job.Job{Series: slices.Clone(request.Series), Samples: request.Samples}
	var err error
	for i := range j.Series {
		series := &j.Series[i]
		if series.Params, err = plainParams(series.Params); err != nil {
			return nil, err
		}
		if series.Model.Function == "" && series.Model.Program == nil {
			series.Model.Function = sim.EntryPoint(series.Model.Source)
		}
		series.Generator = cmp.Or(series.Generator, series.Model.Generator())
		series.MaxSteps = cmp.Or(series.MaxSteps, job.DefaultMaxSteps)
		series.Numerics = cmp.Or(series.Numerics, job.Numerics)
		if request.Independent {
			series.Stream ^= series.PointStream()
		}
	}
	if err = request.addPlan(&j); err != nil {
		return nil, err
	}
	if j.Quorum, err = request.quorum(); err != nil {
		return nil, err
	}
	site := n.host.OwnSite()
	site.Alone = n.link == nil
	if err := compute.Describe(ctx, site, &j); err != nil {
		return nil, err
	}
	if err := request.addStatistics(&j); err != nil {
		return nil, err
	}
	return n.runFor(ctx, j, request.Options, nil)
}

func (r Request) quorum() (job.Quorum, error) {
	quorum := job.Quorum{Needed: uint64(max(r.Packets, 0)), Offered: uint64(max(r.MaxPackets, 0))}
	if r.MaxPackets == AutoPackets {
		// Enough for half of all packets to be lost. Past that, lost packets are issued again.
		quorum.Offered, quorum.Auto = min(2*quorum.Needed+16, job.MaxPackets), true
	}
	err := sched.Config{Samples: r.Samples, Packets: quorum.Needed, MaxPackets: quorum.Offered}.Validate()
	if err != nil || quorum.Offered <= quorum.Needed {
		return job.Quorum{}, err
	}
	return quorum, nil
}

// Resume goes on from a job's or a checkpoint's CID, follows the job if another member leads it,
// or returns its result if it is finished. The request has no series. Options that it leaves out
// stay as they were, and a job that ran with Config.Local stays on this machine.
func (n *Node) Resume(ctx context.Context, id string, request Request) (*Result, error) {
	name, err := parseCID(id)
	if err != nil {
		return nil, err
	}
	n.leads.AwaitOthers(ctx, name, serial(request.Events))
	found, err := n.leads.Find(ctx, name, false)
	if err != nil {
		return nil, err
	}
	if err := found.Snapshot.Replayable(); err != nil {
		return nil, err
	}
	j := cmp.Or(found.Job.Root, found.Job).Job
	if j.Plan.Steps > 0 && request.Samples > 0 {
		return nil, errors.New("chains are extended with --steps, not --samples")
	} else if j.Plan.Steps == 0 && request.Chains.Steps > 0 {
		return nil, errors.New("only chains have --steps; extend this job with --samples")
	}
	steps := cmp.Or(request.Chains.Steps, j.Plan.Steps)
	found.ByRoot = found.Job.RootID().Cid == name || steps != j.Plan.Steps
	j.Plan.Steps = steps
	j.Samples = cmp.Or(request.Samples, j.Samples)
	j.SkipErrors = j.SkipErrors || request.SkipErrors
	return n.runFor(ctx, j, request.Options, found)
}

func (n *Node) run(ctx context.Context, j job.Job, options Options, found *lead.Found) (*Result, error) {
	began := time.Now()
	named, err := j.Name()
	if err != nil {
		return nil, err
	}
	var before job.Terms
	if found != nil {
		before = found.Terms
		options.Command = cmp.Or(options.Command, n.store.Remarks(cmp.Or(found.Job.Root, found.Job).ID).Command)
	}
	_ = n.store.Remark(named.ID, options.Command, nil) // a checkpoint that cannot be saved has its warning
	request := lead.Request{
		Job: named, Terms: options.terms(before, n.config.Local), Fresh: options.Fresh, Detach: options.Detach,
		Found: found, Events: serial(options.Events), Journal: options.journal,
	}
	defer n.leads.Publish(named.ID, options.journal)()
	if named.Collects() {
		request.Folder = n.folderOf(named, options, found)
	} else if options.Folder != "" {
		return nil, errors.New("--into is for a job that has --collect")
	}
	if named.HasStages() {
		return n.runStages(ctx, request, options)
	}
	outcome, err := n.leads.Run(ctx, request)
	if err != nil && outcome != nil {
		failed := jobError(outcome, err)
		if id, err := cid.Decode(failed.Job); err == nil && found == nil && named.Series[0].Model.IsNative() {
			_ = n.host.Trust.SetJob(id, true) // it may be a series; without this, replay asks for trust
		}
		return nil, failed
	} else if err != nil {
		return nil, err
	}
	result := n.result(outcome, began)
	result.Folder = request.Folder
	result.Metrics.Measures = options.journal.Log().Index().Measures()
	if err := n.revisit(ctx, result, outcome, options); err != nil {
		return nil, err
	}
	return result, nil
}

// folderOf returns where a job's files go: where the options say, or else where they went before.
func (n *Node) folderOf(j *job.Named, options Options, found *lead.Found) string {
	if options.Folder == "" && found != nil {
		options.Folder = n.store.Folder(found.Job.ID)
	}
	return cmp.Or(options.Folder, collect.DefaultPath(j))
}

// terms returns the options, with the earlier terms in place of those left out.
func (o Options) terms(before job.Terms, local bool) job.Terms {
	if len(o.Orgs) == 0 {
		o.Orgs = before.Orgs
	}
	return job.Terms{
		Require:   cmp.Or(o.Require, before.Require),
		Orgs:      o.Orgs,
		ShareData: o.ShareData || before.ShareData,
		Rank:      cmp.Or(o.Rank, before.Rank),
		MaxPeers:  cmp.Or(o.MaxPeers, before.MaxPeers),
		Name:      cmp.Or(o.Name, before.Name),
		Factor:    cmp.Or(o.Factor, before.Factor),
		Packets:   cmp.Or(uint64(max(o.Packets, 0)), before.Packets),
		Width:     cmp.Or(uint64(max(o.Width, 0)), before.Width),
		Audit:     cmp.Or(o.Audit, max(before.Audit, 0)), // nobody else's word turns audits off
		Tolerance: o.Tolerance,                           // nor loosens them
		Priority:  cmp.Or(o.Priority, before.Priority),
		Local:     local || before.Local,
	}
}

// A Replay is one sample, computed again.
type Replay struct {
	Job     string
	Sample  uint64
	Outputs []string // the names of Trace.Outputs
	Trace   Trace
}

// Replay computes one sample again, given the CID of its series or of a job or checkpoint with one
// series. If the sample fails, Replay returns the draws with the error.
func (n *Node) Replay(ctx context.Context, id string, sample uint64) (*Replay, error) {
	name, err := parseCID(id)
	if err != nil {
		return nil, err
	}
	found := &lead.Found{}
	if series, err := job.LoadSeries(n.store.Get, name); err == nil {
		found.Job = &job.Named{Job: job.Job{Series: []Series{series}}, ID: name, SeriesIDs: []cid.Cid{name}}
	} else if found, err = n.leads.Find(ctx, name, false); err != nil {
		return nil, err
	} else if err := found.Snapshot.Replayable(); err != nil {
		return nil, err
	}
	named := found.Job
	if len(named.Series) > 1 {
		return nil, fmt.Errorf("job %s has %d parameter points or chains: run the point that you want alone, with the same seed, and replay that job", named.ID, len(named.Series))
	}
	program, err := compute.NewProgram(named, n.leads.Site(found))
	if err != nil {
		return nil, err
	}
	defer program.Release()
	model, err := program.Model(0)
	if err != nil {
		return nil, err
	}
	trace, err := model.Replay(ctx, sample)
	return &Replay{Job: named.ID.String(), Sample: sample, Outputs: model.Outputs(), Trace: trace}, err
}

// Verify checks a receipt, or a job's latest checkpoint, by computing Options.Audit of it again. By
// default it replays as much as a lead does, and then more for up to a second.
func (n *Node) Verify(ctx context.Context, id string, options Options) (*Result, error) {
	began := time.Now()
	found, err := n.findCheckpoint(ctx, id)
	if err != nil {
		return nil, err
	}
	snapshot := found.Snapshot
	if err := snapshot.Replayable(); err != nil {
		return nil, err
	}
	if snapshot.Job.Root != nil {
		return n.verifyStages(ctx, snapshot, options)
	}
	outcome, err := n.leads.Verify(ctx, snapshot, n.leads.Site(found), job.Terms{Audit: options.Audit, Tolerance: options.Tolerance}, serial(options.Events))
	if err != nil {
		return nil, err
	}
	result := n.result(outcome, began)
	if result.Replayed = outcome.Replayed; !snapshot.Final {
		result.Status = Unfinished
	}
	return result, nil
}

// findCheckpoint returns the checkpoint that has the CID, or the latest of the job that has it.
func (n *Node) findCheckpoint(ctx context.Context, id string) (*lead.Found, error) {
	name, err := parseCID(id)
	if err != nil {
		return nil, err
	}
	found, err := n.leads.Find(ctx, name, true)
	if err != nil {
		return nil, err
	}
	if found.Snapshot == nil {
		return nil, errors.New("no checkpoint of the job is whole")
	}
	return found, nil
}

// Jobs lists the swarm's running jobs, then this home's others.
func (n *Node) Jobs(ctx context.Context) ([]JobInfo, error) { return n.leads.Jobs(ctx), ctx.Err() }

// Cancel ends the running submissions of a job. Only their submitter or an admin may.
func (n *Node) Cancel(ctx context.Context, id string) error {
	name, err := parseCID(id)
	if err != nil {
		return err
	}
	return n.leads.Cancel(ctx, name)
}

func parseCID(text string) (cid.Cid, error) {
	id, err := cid.Decode(strings.TrimSpace(text))
	if err != nil {
		return id, fmt.Errorf("%q is not a CID: copy the whole word that starts with bafy", text)
	}
	return id, nil
}
