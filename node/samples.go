package node

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/lead"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/tally"
)

// Tallies hold no single samples. But any sample can be computed again, so those that a user wants
// to see are, on this machine, once the job is finished.

// Kept is some consecutive samples of one point. Its slices last only for the call that gets it.
type Kept struct {
	Swept   map[string]any // the parameters that differ between the job's points
	Outputs []string
	// Values has each sample's outputs in turn, with NaN for any that was skipped.
	Values []float64
}

// revisit does what the options ask for that needs single samples.
func (n *Node) revisit(ctx context.Context, result *Result, outcome *lead.Outcome, options Options) (err error) {
	if options.Keep == nil && !options.Extremes || result.Status != Finished && result.Status != Imprecise {
		return nil
	}
	book, program, points := result.book, outcome.Program, outcome.Points
	defer program.Release()
	swept, rowsEach := sweptNames(points), len(result.Results)/len(points)
	for series, point := range points {
		if options.Extremes {
			err = findExtremes(ctx, program.NewRunner(nil), book, series, result.Results[series*rowsEach:][:len(point.Outputs)])
		}
		if err == nil && options.Keep != nil {
			kept := Kept{Swept: map[string]any{}, Outputs: point.Outputs}
			for _, name := range swept {
				kept.Swept[name] = point.Params[name]
			}
			err = n.keep(ctx, program, book, series, func(values []float64) error {
				kept.Values = values
				return options.Keep(kept)
			})
		}
		if err != nil {
			return fmt.Errorf("%w; the result is kept as %s", err, result.Receipt)
		}
	}
	return nil
}

// keep computes a series' samples again, a round of chunks at a time, and hands them over in order.
func (n *Node) keep(ctx context.Context, program *compute.Program, book *store.Book, series int, take func([]float64) error) error {
	model, err := program.Model(series)
	if err != nil {
		return err
	}
	const chunkValues = 1 << 16
	chunks := make([][]float64, max(n.host.Machine.Threads(), 1))
	whole := book.Range(series)
	size := max(min(chunkValues/uint64(len(model.Outputs())), book.Ledger.Count(whole)/uint64(len(chunks))), 1)
	for _, done := range ledger.Set(book.Ledger.Ranges()).Inside(whole) {
		for next, end := done.First-whole.First, done.End-whole.First; next < end; {
			var group errgroup.Group
			for i := range chunks {
				first, last := next, min(next+size, end)
				group.Go(func() (err error) {
					chunks[i], err = model.AppendValues(ctx, chunks[i][:0], first, last, book.Job.SkipErrors)
					return err
				})
				next = last
			}
			if err := group.Wait(); err != nil {
				return err
			}
			for _, chunk := range chunks {
				if err := take(chunk); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// findExtremes gives each row the lowest samples that have its min and its max. It takes the first
// leaf of the ledger that has the value, and halves that.
func findExtremes(ctx context.Context, runner sim.Runner, book *store.Book, series int, rows []Row) error {
	for leaf := range book.Ledger.Leaves(book.Range(series)) {
		columns := leaf.Tally.Columns()
		for output := range rows {
			row := &rows[output]
			for _, extreme := range []struct {
				value  *float64
				sample **uint64
			}{{row.Min, &row.MinSample}, {row.Max, &row.MaxSample}} {
				if extreme.value == nil || *extreme.sample != nil || !columns.HasBound(output, *extreme.value) {
					continue
				}
				position, err := bisect(ctx, runner, leaf.Range, func(t *tally.Tally) bool { return t.Columns().HasBound(output, *extreme.value) })
				if err != nil {
					return err
				}
				*extreme.sample = new(position - book.Job.Origin(series))
			}
		}
	}
	return nil
}

// bisect returns the lowest position in r that has something, given a test of whether a tally has it.
func bisect(ctx context.Context, runner sim.Runner, r ledger.Range, has func(*tally.Tally) bool) (uint64, error) {
	for r.Len() > 1 {
		middle := r.First + r.Len()/2
		lower, err := runner.Run(ctx, r.First, middle)
		if err != nil {
			return 0, err
		}
		if has(lower) {
			r.End = middle
		} else {
			r.First = middle
		}
	}
	return r.First, nil
}
