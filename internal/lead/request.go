package lead

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// detachTime is how long a member has to take a job over from its submitter.
	detachTime = 10 * time.Second
	// chunkTime is added to that for each chunk of data.
	chunkTime = 4 * time.Second
	// cancelTime is how long an interrupted run waits for members to hear of it.
	cancelTime = 300 * time.Millisecond
)

var errClosed = errors.New("the node is closed")

// A Request asks for a job's result.
type Request struct {
	Job   *job.Named
	Terms job.Terms
	// Fresh forbids the use of stored work.
	Fresh bool
	// Detach leaves the job to the swarm.
	Detach bool
	// Folder takes the files of a job that collects them.
	Folder string
	// Found is what Find knows of the job, if the request resumes it.
	Found  *Found
	Events event.Sink
	// Journal gets the job's log. Interim marks a stage whose tallies are not the estimates asked for.
	Journal *Journal
	Interim bool
}

// An Outcome is where a request left its job.
type Outcome struct {
	// State is Running only for a job that was left to the swarm.
	State    store.State
	Snapshot *store.Snapshot
	Points   []compute.Point
	// Program is what Run ran.
	Program *compute.Program
	Figures protocol.Figures
	Interim bool // as in Request
	Terms   job.Terms
	// Resumed counts the samples that were not computed for this request.
	Resumed uint64
	// Replayed counts those that Verify computed again.
	Replayed uint64
	local    bool // the job has no submission
	// Credits says whose signatures Verify found to cover which author's samples.
	Credits map[string]store.Credit
}

// Run sees a job through until it ends or the context does. A job that fails after it has started
// has an outcome as well as an error.
func (s *Service) Run(ctx context.Context, request Request) (*Outcome, error) {
	if !s.enter() {
		return nil, errClosed
	}
	defer s.running.Done()
	if request.Found == nil && !request.Fresh && s.leftRunning(request) {
		request.Found, _ = s.Find(ctx, request.Job.ID, false) // without it the job is submitted again
	}
	r, err := s.prepare(request)
	if r != nil && r.folder != nil {
		defer r.folder.Close()
	}
	if err != nil {
		return nil, err
	}
	unlock, _ := s.Store.Lead(r.job.ID)
	defer unlock()
	ctx, release, ok := s.claim(ctx, r)
	if !ok {
		return nil, fmt.Errorf("this node is already running job %s", r.job.ID)
	}
	defer release()

	r.journal.follow(r.latest, r.began, false)
	r.showLatest()
	state, stored := store.Finished, r.trusted.Final
	if !stored {
		_ = r.save(store.Running, false) // it warns
	}
	r.Events(event.Started{Job: r.job.ID.String(), Seed: r.job.Series[0].Seed, Samples: r.job.Total(), Resumed: r.resumed})
	if !stored {
		state, err = r.pursue(ctx, request.Detach)
	}
	return r.outcome(state), err
}

func (r *run) outcome(state store.State) *Outcome {
	return &Outcome{
		State: state, Snapshot: r.latest, Points: r.points, Program: r.Program, Figures: r.figures, Resumed: r.resumed,
		Terms: r.Terms, Interim: r.interim, local: r.Submission == nil,
	}
}

// leftRunning reports whether this home made the same request before, and never saw it end. The
// swarm may still be at it, or have the result.
func (s *Service) leftRunning(request Request) bool {
	return s.Link != nil && slices.ContainsFunc(s.Store.Records(request.Job.ID), func(r store.Record) bool {
		return r.For == "" && r.State == store.Running && len(r.Submission) > 0 && reflect.DeepEqual(r.Terms, request.Terms)
	})
}

// prepare compiles the job, gathers its stored work and decides under which submission it runs.
func (s *Service) prepare(request Request) (r *run, err error) {
	r = &run{Service: s, job: request.Job, awaited: true, began: time.Now(), journal: request.Journal, interim: request.Interim}
	r.Task = crew.Task{Terms: request.Terms, Events: r.journal.noting(request.Events), Log: r.journal.recorder}
	site, err := s.siteOf(request)
	if err != nil {
		return nil, err
	}
	if r.Program, err = compute.NewProgram(r.job, site); err != nil {
		return nil, err
	}
	if r.points, err = r.Program.Points(); err != nil {
		return nil, err
	}
	if err := r.Validate(); err != nil {
		return nil, err
	}
	r.compiled = time.Now()
	r.gather(request)
	found := request.Found
	if r.fresh = request.Fresh; r.job.Collects() {
		found = nil // no other lead has its folder
		if err := r.openFolder(request); err != nil {
			return nil, err
		}
	}
	switch local := s.Link == nil || r.Terms.Local; {
	case r.trusted.Samples == r.job.Total():
		r.Submission = found.submissionOf(r.job)
	case local && request.Detach:
		return nil, errors.New("--detach leaves a job to a swarm, and this job is for this machine alone")
	case local && s.Host.Machine.Threads() == 0 && !r.latest.Final:
		return nil, errors.New("--threads 0 leaves all the work to a swarm, and this job is for this machine alone")
	case local:
	case found.submissionOf(r.job) != nil && !request.Fresh && (found.serves(r.Terms) || r.latest.Final):
		r.Submission, r.Terms, r.term = found.submission, found.submission.Terms, found.term
		r.Terms.Audit, r.Terms.Tolerance = request.Terms.Audit, request.Terms.Tolerance
	default:
		r.submitted = true
		r.Submission, err = s.Board.Submit(r.job, r.Terms)
	}
	return r, err
}

// siteOf returns what the machine allows a request's job. Going on with another's native program would
// put this home's signature on it, so that takes the trust which running it does.
func (s *Service) siteOf(request Request) (sim.Site, error) {
	site := s.Host.OwnSite()
	if found := request.Found; found != nil {
		site = s.Site(found)
	}
	site.Alone = s.Link == nil || request.Terms.Local
	if site.Distrust != nil || !site.Own || !request.Job.Series[0].Model.IsNative() {
		return site, site.Distrust
	}
	return site, s.Host.Trust.SetJob(request.Job.ID, true)
}

// Site returns what the machine allows a job that was found.
func (s *Service) Site(found *Found) sim.Site {
	site := s.Host.Site(found.Job, found.submission, nil)
	site.Alone = true
	return site
}

// gather sets the checkpoint that the run starts from.
func (r *run) gather(request Request) {
	book := store.NewBook(r.job)
	var stored crew.Foreign
	var damage error
	if !request.Fresh {
		var own *store.Book
		if own, stored.Snapshot, stored.From, damage = r.Store.OwnLatest(r.job); own != nil && stored.From == "" {
			book, r.trusted = own, stored.Snapshot
		}
		if r.trusted == nil || !r.trusted.Final {
			damage, r.trusted = errors.Join(damage, r.Store.Reuse(book)), nil
		}
	}
	if r.trusted == nil {
		r.trusted = book.Snapshot(false)
	}
	if damage != nil {
		r.Events(event.Warning{Text: fmt.Sprintf("passing over damaged work: %v", damage)})
	}
	if r.latest = r.trusted; stored.From != "" {
		r.learn(stored)
	}
	if found := request.Found; found != nil && found.Snapshot != nil && found.From != "" && !request.Fresh {
		if found.Job.ID == r.job.ID {
			r.learn(found.Foreign)
		} else if !r.job.HasQuorum() && book.Absorb(found.Snapshot.Book()) == nil {
			r.learn(crew.Foreign{Snapshot: book.Snapshot(false), From: found.From})
		}
	}
	r.resumed = r.latest.Samples
}

// pursue leads or follows the job for a user who waits, and tidies up after an interruption.
func (r *run) pursue(ctx context.Context, detach bool) (state store.State, err error) {
	state = store.Running
	var lead *leadStream
	if r.Submission != nil && !r.submitted && !r.latest.Final && r.trusted.Samples < r.job.Total() {
		state, lead = r.seek(ctx, 0)
	}
	switch {
	case state != store.Running:
	case detach && lead != nil:
		r.Link.Hangup(lead.conn)
	case detach && r.latest.Samples < r.job.Total():
		state, err = r.detach(ctx)
	default:
		state, err = r.attend(ctx, lead)
	}
	switch {
	case state == store.Cancelled && !r.journal.cancelled.Load():
		_ = r.save(state, true) // it warns
	case state != store.Stopped && state != store.Cancelled || r.Submission == nil:
	case r.submitted || r.abandoned || state == store.Cancelled:
		_ = r.save(state, true) // it warns
		limited, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTime)
		defer cancel()
		_, _ = r.Board.Cancel(limited, r.Submission) // a submitter may cancel, and has told those at work
	default:
		r.Events(event.Notice{Text: fmt.Sprintf("the job goes on in the swarm; `montemesh cancel %s` ends it", r.job.ID)})
	}
	return state, err
}

// detach returns once another member holds the job and has been asked to lead it.
func (r *run) detach(ctx context.Context) (store.State, error) {
	copies := r.newFollowers(func(crew.Foreign) {})
	search, giveUp := context.WithTimeout(ctx, detachTime+chunkTime*time.Duration(len(r.job.Chunks())))
	defer giveUp()
	r.Link.Go(func(context.Context) {
		defer giveUp()
		for _, widen := range []func(context.Context) error{r.Link.Mesh.Settle, r.Link.Mesh.Explore} {
			_ = widen(search) // whyNone says what that means here
			for copies.recruit() && sleep(search, recruitInterval) {
			}
		}
	})
	var err error
	select {
	case <-copies.firstHeld:
		copies.dismiss(protocol.Leaving)
		return store.Running, nil
	case <-search.Done():
		if ctx.Err() == nil {
			err = fmt.Errorf("no member took the job: %w", copies.whyNone())
		}
	}
	copies.dismiss(protocol.Cancelled)
	return store.Stopped, err
}

// serves reports whether the job's last submission should go on: it is being led, or nothing about
// it is to change.
func (f *Found) serves(terms job.Terms) bool {
	return f.led || f.running && reflect.DeepEqual(terms, f.submission.Terms)
}

func (f *Found) submissionOf(j *job.Named) *board.Submission {
	if f == nil || f.Job.ID != j.ID {
		return nil
	}
	return f.submission
}
