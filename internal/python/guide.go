package python

import (
	"math"

	"github.com/montemesh/montemesh/internal/ir"
)

// Below this length, bisection is as quick as a guide, and above the other a guide leaves the cache.
const minGuided, maxGuided = 32, 1 << 20

// guide returns a guide table (Chen and Asau, 1974) for n slots from start, as intrinsics.pyi
// describes it, or None unless they are constant, finite floats in order.
func (l *lowerer) guide(of, start, n value) value {
	p, isPacked := of.(*packed)
	first, _ := start.(int64)
	length, _ := n.(int64)
	if !isPacked || l.setup || p.elem != floatKind || !isConstant(start) || length < minGuided || length > maxGuided {
		return none{}
	}
	words := p.cells()[first:][:length]
	l.spend(len(words) / 16)
	item := func(i int) float64 { return math.Float64frombits(words[i]) }
	low, buckets := item(0), 2*len(words)
	scale := float64(buckets-1) / (item(len(words)-1) - low)
	if !(scale > 0) || math.IsInf(scale, 0) {
		return none{}
	}
	// A value's place is from the first item of its bucket, or of a later one, to just past the last.
	firsts, span, next := &packed{elem: intKind, words: ir.Words(buckets)}, 0, 0
	for i := range words {
		if i > 0 && !(item(i-1) <= item(i)) {
			return none{}
		}
		bucket := int(min((item(i)-low)*scale, float64(buckets-1)))
		for ; next <= bucket; next++ {
			firsts.words[next] = uint64(i)
		}
		span = max(span, i+1-int(firsts.words[bucket]))
	}
	for bucket, i := range firsts.words {
		if bucket >= next {
			i = uint64(len(words))
		}
		firsts.words[bucket] = min(i, uint64(len(words)-span))
	}
	return tuple(firsts, int64(buckets), low, scale, int64(span))
}
