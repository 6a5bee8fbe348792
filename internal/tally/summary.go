package tally

import (
	"iter"
	"math"
	"math/big"
)

// A Summary is what a tally says about one output. Its figures are the same on every CPU. Mean, SD
// and StdErr are the float64s nearest to their exact values. A figure is NaN if there are too few
// values to define it, and infinite if it is beyond float64.
type Summary struct {
	N       uint64 // samples that gave a value
	Skipped uint64 // samples that gave none

	Mean     float64
	SD       float64 // divides by N − 1
	StdErr   float64 // SD / √N
	Min, Max float64

	// CI95 is a 95% confidence interval for the mean: Student's, or Wilson's if every value is
	// 0 or 1. It has some width even if there were no hits.
	CI95 [2]float64

	// Doubt, unless empty, says why the error bar should not be taken at face value.
	Doubt string
}

// HalfWidth is half the width of the interval.
func (s Summary) HalfWidth() float64 { return float64(s.CI95[1]/2) - float64(s.CI95[0]/2) }

// Summaries yields the statistics of each output in turn.
func (t *Tally) Summaries() iter.Seq2[int, Summary] {
	return func(yield func(int, Summary) bool) {
		w := borrowWorkspace()
		defer w.release()
		r := t.open()
		for output := range r.outputs {
			if r.moments(&w.moments); !yield(output, w.summarize(&w.moments, r.samples)) {
				return
			}
		}
	}
}

// Summary returns the statistics of an output, which are all NaN if the tally has no such output.
func (t *Tally) Summary(output int) Summary {
	w := borrowWorkspace()
	defer w.release()
	r := t.open()
	if output < 0 || output >= r.outputs {
		return w.summarize(new(moments), 0)
	}
	for range output + 1 {
		r.moments(&w.moments)
	}
	return w.summarize(&w.moments, r.samples)
}

func (w *workspace) summarize(m *moments, samples uint64) Summary {
	nan := math.NaN()
	s := Summary{N: m.n, Skipped: samples - m.n, Mean: nan, SD: nan, StdErr: nan, Min: nan, Max: nan, CI95: [2]float64{nan, nan}}
	if samples > 0 {
		s.Doubt = w.doubt(m)
	}
	if m.n == 0 {
		return s
	}
	mean := over(m.sum.rat(), m.n)
	s.Mean, _ = mean.Float64()
	s.Min, s.Max = m.min, m.max
	if m.n == 1 {
		return s
	}

	variance := over(over(w.scatter(m).rat(), m.n), m.n-1)
	stdErr := sqrt(over(variance, m.n))
	s.SD, _ = sqrt(variance).Float64()
	s.StdErr, _ = stdErr.Float64()
	if w.isProportion(m) {
		s.CI95 = proportionInterval(mean, m.n)
	} else {
		s.CI95 = studentInterval(mean, stdErr, m.n)
	}
	return s
}

// isProportion reports whether every value is 0 or 1.
func (w *workspace) isProportion(m *moments) bool {
	return (m.min == 0 || m.min == 1) && (m.max == 0 || m.max == 1) && w.interior(m).sign() == 0
}

func over(x *big.Rat, n uint64) *big.Rat {
	divisor := new(big.Rat).SetUint64(n)
	return divisor.Quo(x, divisor)
}

// sqrt returns a number so close to √x that both round to the same float64.
func sqrt(x *big.Rat) *big.Rat {
	// Take the integer root of x × 4^k. With enough bits in it, one more bit that says whether
	// anything was left over settles the rounding.
	const rootBits = 128
	var root dyadic
	k := max(0, rootBits-(x.Num().BitLen()-x.Denom().BitLen())/2)
	var square, remainder big.Int
	square.QuoRem(square.Lsh(x.Num(), uint(2*k)), x.Denom(), &remainder)
	root.mant.Sqrt(&square)
	inexact := remainder.Sign() != 0 || square.Cmp(new(big.Int).Mul(&root.mant, &root.mant)) != 0
	root.mant.Lsh(&root.mant, 1)
	root.exp = -k - 1
	if inexact {
		root.mant.SetBit(&root.mant, 0, 1)
	}
	return root.rat()
}
