package sim

import (
	"context"
	"math"
	"slices"

	"github.com/montemesh/montemesh/internal/ir"
)

// MaxTracedDraws is how many draws a replay shows.
const MaxTracedDraws = 10_000

// A Trace is what one sample drew and returned.
type Trace struct {
	Draws []Draw
	// Cut says that the sample drew more than MaxTracedDraws.
	Cut bool
	// Outputs has NaN for each that was skipped, and Skipped says that all were.
	Outputs []float64
	Skipped bool
}

// A Draw is a "uniform", "normal" or "exponential" in its standard form, or 64 "bits", which are
// shown as a share of 2^64.
type Draw struct {
	Kind  string
	Line  int
	Value float64
}

// Replay computes one sample again. With a *SampleError, the trace has the draws up to the failure.
func (m *Model) Replay(ctx context.Context, sample uint64) (Trace, error) {
	var trace Trace
	tracing, stop := context.WithCancel(ctx)
	defer stop()
	outputs, err := ir.NewInterpreter(m.source.Program).With(m.sequence()).Run(tracing, m.key, sample, func(kind ir.Op, bits uint64, line int) {
		if trace.Cut = len(trace.Draws) == MaxTracedDraws; trace.Cut {
			stop()
			return
		}
		value := math.Float64frombits(bits)
		if m.classic != nil {
			kind = ir.DrawUniform
		} else if kind == ir.DrawBits {
			value = float64(bits>>11) / (1 << 53)
		}
		trace.Draws = append(trace.Draws, Draw{kind.String(), line, value})
	})
	if trace.Cut { // the rest needs no trace, and compiled code is far faster
		outputs, err = (&runner{model: m}).runOne(ctx, sample)
	}
	trace.Outputs = outputs
	trace.Skipped = err == nil && allSkipped(outputs)
	return trace, m.locate(err, sample)
}

func allSkipped(outputs []float64) bool {
	return !slices.ContainsFunc(outputs, func(v float64) bool { return !math.IsNaN(v) })
}
