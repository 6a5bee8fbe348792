package node

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/estimate"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/sim/plan"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/tally"
)

// HasStages reports whether the request's model is a study or a chain, which need no Samples.
func (r Request) HasStages() bool { return r.kind() != python.SampleKind }

// IsChain reports whether the request's model yields, and so takes Chains.
func (r Request) IsChain() bool { return r.kind() == python.ChainKind }

func (r Request) kind() python.Kind {
	if len(r.Series) == 0 {
		return python.SampleKind
	}
	return sim.KindOf(r.Series[0].Model)
}

// addPlan gives the job the plan that its model calls for.
func (r Request) addPlan(j *job.Job) error {
	kind := r.kind()
	if j.Plan.Study = kind == python.StudyKind; kind == python.ChainKind {
		return r.addChains(j)
	}
	if r.Chains != (Chains{}) {
		return errors.New("--chains, --steps and --burn-in are for a model that yields, as in 'def chain(rng):'; to set a parameter, use --set")
	}
	return nil
}

// Reasons for a walk to end before its plan does.
var (
	errHalted  = errors.New("the walk has gone far enough")
	errTainted = errors.New("an earlier stage has the work of a liar")
)

// A walk takes a job with stages through them, one ordinary job after another.
type walk struct {
	*Node
	// request is for the root.
	request lead.Request
	began   time.Time
	// take sees one stage through.
	take func(context.Context, lead.Request) (*lead.Outcome, error)

	started bool
	// stages counts those begun, and atResult says that the latest is a study's last.
	stages   int
	atResult bool
	outcome  *lead.Outcome // of the latest
	chains   *chainWalk    // nil for a study
	// passedFound and lost say that the stage being resumed has been met, and that nobody had a later one.
	passedFound, lost bool

	// authors has the stages that each peer has worked on, and tainted those that must be done afresh.
	authors  map[string][]cid.Cid
	tainted  map[cid.Cid]bool
	excluded map[string]bool
	// caught is the stage that exposed a liar. It stands if the walk leads to it again.
	caught *lead.Outcome
}

func (n *Node) newWalk(request lead.Request) *walk {
	return &walk{
		Node: n, request: request, began: time.Now(),
		authors: map[string][]cid.Cid{}, tainted: map[cid.Cid]bool{}, excluded: map[string]bool{},
	}
}

// runStages is run for a job with stages.
func (n *Node) runStages(ctx context.Context, request lead.Request, options Options) (*Result, error) {
	if request.Detach {
		return nil, errors.New("--detach is not for studies or chains, since their submitter starts each stage")
	}
	w := n.newWalk(request)
	cancelled := false
	w.take = func(ctx context.Context, stage lead.Request) (*lead.Outcome, error) {
		// A short stage ends before it looks.
		if cancelled = w.outcome != nil && request.Journal.Cancelled(); cancelled {
			return nil, errHalted
		}
		return n.leads.Run(ctx, stage)
	}
	end := n.leads.Walk(request.Job.ID, request.Journal)
	if err := w.toEnd(ctx); err != nil {
		end(store.Failed)
		return nil, err
	}
	if cancelled {
		w.outcome.State = store.Cancelled
	}
	end(w.outcome.State)
	result := w.result()
	result.Metrics.Measures = request.Journal.Log().Index().Measures()
	if err := n.revisit(ctx, result, w.outcome, options); err != nil {
		return nil, err
	}
	return result, nil
}

// verifyStages checks a checkpoint and every stage that leads up to it. Those that no member has any
// more are computed again.
func (n *Node) verifyStages(ctx context.Context, snapshot *store.Snapshot, options Options) (*Result, error) {
	w := n.newWalk(lead.Request{
		Job: snapshot.Job.Root, Terms: job.Terms{Audit: options.Audit, Local: true},
		Found: &lead.Found{Job: snapshot.Job, ByRoot: true}, Events: serial(options.Events), Journal: lead.NewJournal(),
	})
	w.started = true
	met := false
	w.take = func(ctx context.Context, stage lead.Request) (*lead.Outcome, error) {
		switch {
		case met:
			return nil, errHalted
		case stage.Job.ID == snapshot.Job.ID:
			met = true
			return n.leads.Verify(ctx, snapshot, sim.Site{}, stage.Terms, stage.Events)
		case stage.Found != nil && stage.Found.Snapshot != nil && stage.Found.Snapshot.Final:
			// So many stages cannot each take a second more.
			stage.Terms.Audit = stage.Terms.AuditShare(audit.DefaultShare)
			return n.leads.Verify(ctx, stage.Found.Snapshot, sim.Site{}, stage.Terms, stage.Events)
		}
		return n.leads.Run(ctx, stage)
	}
	if err := errors.Join(w.toEnd(ctx), ctx.Err()); err != nil {
		return nil, err
	}
	if !met {
		return nil, fmt.Errorf("the receipt is wrong: job %s does not lead to its stage", snapshot.Job.Root.ID)
	}
	result := w.result()
	if result.Status != Finished && result.Status != Imprecise {
		result.Status = Unfinished
	}
	return result, nil
}

// toEnd walks the plan until it ends or a stage stops short.
func (w *walk) toEnd(ctx context.Context) error {
	step := func(stage job.Job) ([]*tally.Tally, error) { return w.step(ctx, stage) }
	for {
		follow := w.followStudy
		if w.request.Job.Plan.Steps > 0 {
			follow = w.followChains
		}
		err := follow(step)
		if errors.Is(err, errHalted) {
			return nil
		} else if !errors.Is(err, errTainted) {
			return err
		}
		w.request.Events(Notice{Text: "going back to the stages that the excluded peers worked on"})
	}
}

func (w *walk) followStudy(step plan.Step) error {
	w.stages, w.atResult = 0, false
	last, err := plan.Study(w.request.Job, step)
	if err == nil {
		err = estimate.Statistics(w.request.Job.Asked).Plan(&last)
	}
	if err == nil {
		w.atResult = true
		_, err = step(last)
	}
	return err
}

func (w *walk) step(ctx context.Context, stage job.Job) ([]*tally.Tally, error) {
	named, err := stage.Name()
	if err != nil {
		return nil, err
	}
	w.stages++
	w.chains.begin(named)
	request := w.request
	request.Job, request.Events, request.Fresh = named, w.relay, request.Fresh || w.tainted[named.ID]
	request.Found, request.Interim = w.find(ctx, named), !w.atResult
	delete(w.tainted, named.ID)
	outcome := w.caught
	if outcome != nil && outcome.Snapshot.Job.ID == named.ID {
		w.caught = nil
	} else {
		outcome, err = w.take(ctx, request)
	}
	switch {
	case errors.Is(err, errHalted):
		w.atResult, w.outcome.State = false, store.Stopped
		return nil, err
	case err != nil && outcome != nil && outcome.State == store.Failed:
		return nil, jobError(outcome, w.chains.blame(err))
	case err != nil:
		return nil, err
	}
	book := outcome.Snapshot.Book()
	w.chains.end(book, outcome)
	if w.outcome = outcome; outcome.State != store.Finished {
		return nil, errHalted
	}
	if w.noteAuthors(book, outcome.Figures.Excluded) {
		w.caught = outcome
		return nil, errTainted
	}
	tallies := make([]*tally.Tally, len(named.Series))
	for i := range tallies {
		tallies[i] = book.Tally(i)
	}
	return tallies, nil
}

// find returns what this home and the swarm have of a stage of a job that is being resumed.
func (w *walk) find(ctx context.Context, stage *job.Named) *lead.Found {
	resumed := w.request.Found
	if resumed == nil || w.lost {
		return nil
	}
	if slices.Equal(stage.SeriesIDs, resumed.Job.SeriesIDs) {
		w.passedFound = true
		return resumed
	}
	// If the job is being extended, its stages ran under another root.
	before := stage.Job
	before.Root = resumed.Job.Root
	named, err := before.Name()
	if err != nil {
		return nil
	}
	found, _ := w.leads.Find(ctx, named.ID, false) // without it the stage is computed
	w.lost = found == nil && w.passedFound
	return found
}

// noteAuthors records who worked on a stage, and reports whether a peer that was caught lying in it
// worked on an earlier one.
func (w *walk) noteAuthors(book *store.Book, excluded []string) (tainted bool) {
	for _, liar := range excluded {
		w.excluded[liar] = true
		for _, stage := range w.authors[liar] {
			w.tainted[stage], tainted = true, true
		}
		delete(w.authors, liar)
	}
	for author := range book.Ledger.Authors() {
		if !w.excluded[author] {
			w.authors[author] = append(w.authors[author], book.Job.ID)
		}
	}
	return tainted
}

// relay passes on a stage's events as the root's.
func (w *walk) relay(event Event) {
	root := w.request.Job.ID.String()
	switch e := event.(type) {
	case Started:
		if w.started {
			return
		}
		e.Job, w.started = root, true
		event = e
	case Checkpoint:
		if e.Job = root; w.chains != nil {
			e.Samples = w.chains.keptAt(w.store, e.Checkpoint)
		}
		event = e
	case Progress:
		if e.Job = root; w.chains != nil {
			w.chains.describe(&e)
		} else if !w.atResult {
			e.Stage, e.Rows = w.stages, nil
		}
		event = e
	}
	w.request.Events(event)
}

// result is that of the latest stage, with no estimates unless they are the ones asked for.
func (w *walk) result() *Result {
	result := w.Node.result(w.outcome, w.began)
	result.Job, result.Excluded = w.request.Job.ID.String(), slices.AppendSeq([]string{}, maps.Keys(w.excluded))
	slices.Sort(result.Excluded)
	if result.Replayed = w.outcome.Replayed; w.chains != nil {
		w.chains.complete(result)
	} else if !w.atResult {
		result.book = store.NewBook(w.request.Job)
		result.Results, result.Peers = []Row{}, []Peer{}
		result.Samples, result.Resumed, result.Requested = 0, 0, w.request.Job.Total()
		result.Warnings = []string{"the study has not reached its last stage, so there is no estimate yet"}
	}
	return result
}
