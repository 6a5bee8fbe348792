package testnet

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/node"
)

// A Lie is a way of returning wrong results.
type Lie string

// The lies.
const (
	// Gross moves every result far from the truth.
	Gross Lie = "gross"
	// Once is Gross for one part alone, after a quarter of the peer's equal share of the job.
	Once Lie = "once"
	// Slight moves every result by a thousandth of its standard error, which no statistic can see.
	Slight Lie = "slight"
	// SkippedWork computes half of each part and counts it twice.
	SkippedWork Lie = "skipped-work"
	// WrongStream computes other samples than those asked for.
	WrongStream Lie = "wrong-stream"
	// HonestAtFirst is Slight after a quarter of the peer's equal share of the job.
	HonestAtFirst Lie = "honest-at-first"
	// InLeague is Slight, with every liar telling the same lies. Their replays bear each other out,
	// and accuse the honest.
	InLeague Lie = "in-league"
	// FalseCheckpoint has a liar lead the job and invent its result, from which Lead then resumes.
	FalseCheckpoint Lie = "false-checkpoint"
)

// Lies lists every Lie.
var Lies = []Lie{Gross, Once, Slight, SkippedWork, WrongStream, HonestAtFirst, InLeague, FalseCheckpoint}

func (l Lie) check() error {
	if l != "" && !slices.Contains(Lies, l) {
		return fmt.Errorf("no lie is called %q: choose from %v", l, Lies)
	}
	return nil
}

// A plot is what a peer is told to do.
type plot struct {
	Lie Lie
	// HonestFor is how many samples it computes before it begins.
	HonestFor uint64
}

// A liar stands between a machine's runners and its node.
type liar struct {
	mu    sync.Mutex
	plot  plot
	slant float64 // how far a slight lie goes, in standard errors
}

func (l *liar) begin(p plot) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.plot, l.slant = p, 1e-3; p.Lie != InLeague {
		l.slant *= 1 + rand.Float64()
	}
}

// next returns the lie to tell about so many samples, if any.
func (l *liar) next(samples uint64) (_ Lie, slant float64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.plot.HonestFor >= samples {
		l.plot.HonestFor -= samples
		return "", 0
	}
	if l.plot.HonestFor = 0; l.plot.Lie == Once {
		l.plot.Lie = ""
		return Gross, 0
	}
	return l.plot.Lie, l.slant
}

// run computes a span, whose length is a power of two, and lies about it if it should.
func (l *liar) run(ctx context.Context, honest node.Runner, first, end uint64) (*tally.Tally, error) {
	n := end - first
	lie, slant := l.next(n)
	switch {
	case lie == SkippedWork && n > 1:
		half, err := honest.Run(ctx, first, first+n/2)
		return repeat(half, n), err
	case lie == WrongStream && first >= n:
		return honest.Run(ctx, first-n, first)
	case lie == FalseCheckpoint:
		one, err := honest.Run(ctx, first, first+1)
		return repeat(shifted(one, 1), n), err
	case lie == Gross:
		slant = 1e6
	}
	truth, err := honest.Run(ctx, first, end)
	if lie == "" || err != nil {
		return truth, err
	}
	return repeat(shifted(truth, slant), n), nil
}

// shifted returns one or two samples with the spread of t, and its mean moved by so many standard errors.
func shifted(t *tally.Tally, by float64) *tally.Tally {
	if t == nil {
		return nil
	}
	forged := tally.NewAccumulator(t.Outputs())
	for output := range t.Outputs() {
		s := t.Summary(output)
		mean, spread, step := finite(s.Mean), finite(s.SD), finite(s.StdErr)
		if step == 0 {
			step = 1e-3 * max(math.Abs(mean), 1)
		}
		mean += by * step
		forged.Add(output, []float64{finite(mean - spread), finite(mean + spread)}[:min(t.Samples(), 2)])
	}
	return forged.Take()
}

func finite(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return 0
	}
	return x
}

// repeat doubles a tally until it counts n samples.
func repeat(t *tally.Tally, n uint64) *tally.Tally {
	for t != nil && t.Samples() < n {
		t, _ = tally.Merge(t, t) // a tally always merges with itself
	}
	return t
}
