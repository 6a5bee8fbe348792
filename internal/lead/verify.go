package lead

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/montemesh/montemesh/internal/audit"
	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/tally"
)

// verifyTime is how long Verify goes on replaying beyond the default share, so that a small receipt
// is checked in full.
const verifyTime = time.Second

// Verify computes some of a checkpoint's samples again, and compares the tallies bit for bit. Of the
// terms it uses Audit and Tolerance.
func (s *Service) Verify(ctx context.Context, snapshot *store.Snapshot, site sim.Site, terms job.Terms, events event.Sink) (*Outcome, error) {
	program, err := compute.NewProgram(snapshot.Job, site)
	if err != nil {
		return nil, err
	}
	defer program.Release()
	outcome := &Outcome{State: store.Running, Snapshot: snapshot}
	if snapshot.Final {
		outcome.State = store.Finished
	}
	if outcome.Points, err = program.Points(); err != nil {
		return nil, err
	}
	book := snapshot.Book()
	if outcome.Credits, err = book.Credits(); err != nil {
		return nil, fmt.Errorf("the receipt is wrong: %w", err)
	}
	unsigned := snapshot.Samples
	for _, credit := range outcome.Credits {
		unsigned -= credit.Samples
	}
	if unsigned > 0 {
		events(event.Warning{Text: fmt.Sprintf("%d of the %d samples are credited to peers that have not signed for them", unsigned, snapshot.Samples)})
	}
	if err := checkQuorum(crew.Task{Program: program}, book); err != nil {
		return nil, err
	}

	leaves, chosen := audit.Choose(slices.Collect(book.Ledger.Leaves(ledger.All)), terms.AuditShare(audit.DefaultShare))
	began := time.Now()
	wanted := func(i int) bool {
		return i < chosen || i < len(leaves) && terms.Audit == 0 && time.Since(began) < verifyTime
	}
	var next, replayed atomic.Uint64
	progress := replayProgress(snapshot, events)
	group, ctx := errgroup.WithContext(ctx)
	for range max(s.Host.Machine.Threads(), 1) {
		group.Go(func() error {
			runner := s.Host.NewRunner(program, nil)
			for i := next.Add(1) - 1; wanted(int(i)); i = next.Add(1) - 1 {
				if err := replay(ctx, runner, book, leaves[i], program.Agreement(terms)); err != nil {
					return err
				}
				replayed.Add(leaves[i].Len())
				progress(leaves[i].Len())
			}
			return nil
		})
	}
	err = group.Wait()
	outcome.Replayed = replayed.Load()
	return outcome, err
}

func replay(ctx context.Context, runner sim.Runner, book *store.Book, leaf ledger.Leaf, agree func(a, b *tally.Tally) bool) error {
	replayed, err := runner.Run(ctx, leaf.First, leaf.End)
	if err != nil || agree(leaf.Tally, replayed) {
		return err
	}
	_, first := book.Job.Locate(leaf.First)
	if book.Job.Series[0].Model.IsNative() {
		return fmt.Errorf("the receipt does not replay here: for samples %d to %d, which it credits to %s, the program differs by more than --tolerance",
			first, first+leaf.Len()-1, leaf.Shares[0].Author)
	}
	return fmt.Errorf("the receipt is wrong: samples %d to %d, which it credits to %s, replay to another tally",
		first, first+leaf.Len()-1, leaf.Shares[0].Author)
}

// checkQuorum makes sure that an N-out-of-M job counts whole packets, and not samples of its choosing.
func checkQuorum(task crew.Task, book *store.Book) error {
	if !book.Job.HasQuorum() {
		return nil
	}
	size := task.Config().FixedPacket(0).Len()
	for _, done := range book.Ledger.Ranges() {
		if done.First%size != 0 || done.End%size != 0 {
			return fmt.Errorf("the receipt is wrong: samples %d to %d are not whole packets", done.First, done.End-1)
		}
	}
	return nil
}

// replayProgress returns a function that counts replayed samples, and reports now and then.
func replayProgress(snapshot *store.Snapshot, events event.Sink) func(samples uint64) {
	var mu sync.Mutex
	began := time.Now()
	progress := event.Progress{Job: snapshot.Job.ID.String(), Samples: snapshot.Samples}
	return func(samples uint64) {
		mu.Lock()
		defer mu.Unlock()
		if progress.Done += samples; time.Since(began) > progress.Elapsed+progressInterval {
			progress.Elapsed = time.Since(began)
			progress.Rate = float64(progress.Done) / progress.Elapsed.Seconds()
			events(progress)
		}
	}
}
