package audit

import (
	"math"
	"slices"
)

const (
	// window is how many recent parts the test compares with, and leastWindow the fewest that will do.
	window      = 128
	leastWindow = 16
	// screened is the most outputs that are tested; a model with more has them picked evenly.
	screened = 32
	// maxTrying is how many suspects are replayed at once. The rest wait, since a confirmed one may
	// clear them; and past maxSuspects only the random replays look at them.
	maxTrying   = 4
	maxSuspects = 1024
	// widening is how far beyond a confirmed outlier the test moves.
	widening = 2
	// madToSD turns a median absolute deviation into the standard deviation of a normal law.
	madToSD = 1.4826
)

// An observation is a part's means.
type observation struct {
	Claim
	means []float64
	// cleared is set once the part has been tested, or picked for replay anyway.
	cleared bool
}

// A baseline is what the parts say of one output. By the central limit theorem, a part of n samples
// has a mean near centre, with a standard deviation of spread/√n.
type baseline struct {
	centre, spread float64
	// confirmed is the largest deviation that has turned out to be true.
	confirmed float64
}

// A screen finds outliers (Li and Mascagni's partial result validation). It uses medians, which
// outliers cannot drag towards themselves while they are under half of the window.
type screen struct {
	recent    []*observation
	baselines []baseline
	seen      int
	refitAt   int
	// limit is the normal quantile for the parts seen so far.
	limit    float64
	suspects []*observation
	trying   int
}

func (s *screen) add(claim Claim, picked bool) {
	means := claim.Tally.AppendMeans(nil)
	if all := len(means); all > screened {
		for i := range screened {
			means[i] = means[i*all/screened]
		}
		means = slices.Clone(means[:screened])
	}
	o := &observation{Claim: claim, means: means, cleared: picked}
	s.recent = append(s.recent[max(0, len(s.recent)+1-window):], o)
	if s.seen++; s.seen >= max(s.refitAt, leastWindow) {
		s.refit()
	} else if s.baselines != nil {
		s.test(o)
	}
}

// finish tests the parts of a job too short to have filled the least window.
func (s *screen) finish() {
	if s.baselines == nil && len(s.recent) >= 3 {
		s.refit()
	}
}

// refit estimates the baselines afresh, and tests the parts that were waiting for them.
func (s *screen) refit() {
	s.refitAt = s.seen + min(s.seen/2, 4*window)
	if s.baselines == nil {
		s.baselines = make([]baseline, len(s.recent[0].means))
	}
	// Confidence 1 − 1/(10n) for n parts, shared between the outputs.
	s.limit = math.Sqrt2 * math.Erfcinv(1/(10*float64(s.refitAt)*float64(len(s.baselines))))
	for output := range s.baselines {
		b := &s.baselines[output]
		b.centre = s.median(func(o *observation) float64 { return o.mean(output) })
		b.spread = madToSD * s.median(func(o *observation) float64 { return o.deviation(output, b.centre) })
	}
	for _, o := range s.recent {
		s.test(o)
	}
}

// median ignores NaN, which stands for a part with no values.
func (s *screen) median(of func(*observation) float64) float64 {
	values := make([]float64, 0, window)
	for _, o := range s.recent {
		if x := of(o); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[len(values)/2]
}

func (o *observation) mean(output int) float64 {
	if output >= len(o.means) {
		return math.NaN()
	}
	return o.means[output]
}

// deviation is the part's distance from a centre, scaled to one sample.
func (o *observation) deviation(output int, centre float64) float64 {
	return math.Abs(o.mean(output)-centre) * math.Sqrt(float64(o.Len()))
}

func (s *screen) test(o *observation) {
	if !o.cleared && s.isOutlier(o) && len(s.suspects) < maxSuspects {
		s.suspects = append(s.suspects, o)
	}
	o.cleared = true
}

func (s *screen) isOutlier(o *observation) bool {
	for output, b := range s.baselines {
		if o.deviation(output, b.centre) > max(s.limit*b.spread, widening*b.confirmed) {
			return true
		}
	}
	return false
}

// next returns a suspect to replay now, or nil.
func (s *screen) next() *observation {
	for len(s.suspects) > 0 && s.trying < maxTrying {
		o := s.suspects[0]
		if s.suspects = s.suspects[1:]; s.isOutlier(o) {
			s.trying++
			return o
		}
	}
	return nil
}

// widen accepts a suspect that was right, and with it all that are not much further out.
func (s *screen) widen(o *observation) {
	for output := range s.baselines {
		b := &s.baselines[output]
		if d := o.deviation(output, b.centre); d > max(s.limit*b.spread, b.confirmed) {
			b.confirmed = d
		}
	}
}

// forget drops claims that have been withdrawn, so that they neither are tried nor bend the baselines.
func (s *screen) forget(void func(Claim) bool) {
	isVoid := func(o *observation) bool { return void(o.Claim) }
	s.recent, s.suspects = slices.DeleteFunc(s.recent, isVoid), slices.DeleteFunc(s.suspects, isVoid)
	s.refitAt = 0
}
