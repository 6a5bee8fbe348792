package sim

import (
	"context"
	"time"
)

// Whether samples with a memory run faster in lanes depends on their arrays' sizes and on the
// cache. Both engines give the same bits, so a runner simply times them.
type race struct {
	wide, narrow pace
}

type pace struct {
	spent     time.Duration
	perSample float64 // nanoseconds
	longest   uint64  // range
}

const (
	// An engine that seems a little slower gets this fraction of the time, to show otherwise.
	trialShare = 32
	// trialSamples is how many samples at the end of a wide range try the scalar engine.
	trialSamples = 8
)

// record believes a good time at once and a bad one slowly, since a short range, a cold cache or a
// busy machine can only make an engine look slower than it is.
func (p *pace) record(start time.Time, samples uint64) {
	took := time.Since(start)
	perSample := float64(took) / float64(max(samples, 1))
	if p.spent > 0 {
		perSample = min(perSample, 1.1*p.perSample)
	}
	p.spent, p.perSample, p.longest = p.spent+took, perSample, max(p.longest, samples)
}

// isDueATrial gives an engine the less time, the further it is behind its rival.
func (p *pace) isDueATrial(rival *pace) bool {
	return float64(p.spent)*max(p.perSample, rival.perSample)*trialShare <= float64(rival.spent)*rival.perSample
}

func (r *runner) runFaster(ctx context.Context, first, end uint64) error {
	wide, narrow := &r.race.wide, &r.race.narrow
	untried := wide.longest < Width/2 && end-first >= 4*wide.longest // lanes have yet to be filled
	if untried || wide.perSample <= narrow.perSample || narrow.spent == 0 || wide.isDueATrial(narrow) {
		cut := end
		if narrow.isDueATrial(wide) {
			cut -= trialSamples
		}
		if err := r.runWide(ctx, first, cut); err != nil || cut == end {
			return err
		}
		first = cut
	}
	return r.runNarrow(ctx, first, end)
}
