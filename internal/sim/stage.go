package sim

import (
	"context"
	"encoding/binary"
	"math"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/tally"
)

// EntryPoint returns the function that a source is run by, unless the user names one.
func EntryPoint(source string) string {
	kinds := python.Functions(source)
	_, hasSample := kinds["sample"]
	switch {
	case kinds["study"] == python.StudyKind:
		return "study"
	case kinds["chain"] == python.ChainKind && !hasSample:
		return "chain"
	}
	return "sample"
}

// KindOf says how a model's function is run.
func KindOf(model job.Model) python.Kind {
	if model.Program != nil {
		return python.SampleKind
	}
	return python.Functions(model.Source)[model.Function]
}

// Study runs the driver of a series, as [python.Study] does.
func Study(series job.Series, compute func(python.Stage) ([]float64, error)) (python.Stage, error) {
	params, err := paramsOf(series)
	if err != nil {
		return python.Stage{}, err
	}
	return python.Study(sourceOf(series), params, compute)
}

// A recorder runs samples one at a time, and keeps a record of each in the tally.
type recorder struct {
	*runner
	// record computes a sample. It returns its outputs, and its record.
	record func(ctx context.Context, sample uint64) ([]float64, []byte, error)
}

// recorded returns r, or a recorder around it if its stage calls for one.
func recorded(r *runner) Witnessed {
	if r.model.stage.Keep {
		return recorder{r, r.keepOutputs}
	}
	if r.model.stage.Steps > 0 {
		return recorder{r, r.advanceChain}
	}
	return r
}

func (r recorder) Run(ctx context.Context, first, end uint64) (*tally.Tally, error) {
	defer r.totals.Reset()
	var records []tally.Record
	size := 0
	for sample := first; sample < end; sample++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		outputs, data, err := r.record(ctx, sample)
		if err != nil {
			return nil, err
		}
		if size += len(data); size > tally.MaxRecordBytes {
			return nil, &SampleError{Sample: sample, File: r.model.file, Message: "the stage keeps too much"}
		}
		for i, value := range outputs {
			if math.IsNaN(value) || math.IsInf(value, 0) {
				r.totals.Skip(i, 1)
			} else {
				r.totals.Add(i, outputs[i:i+1])
			}
		}
		records = append(records, tally.Record{Sample: sample, Data: data})
	}
	r.first, r.end = first, end
	return r.totals.Take().WithRecords(records), nil
}

// keepOutputs records a sample's outputs, as little-endian float64s.
func (r *runner) keepOutputs(ctx context.Context, sample uint64) ([]float64, []byte, error) {
	outputs, err := r.runOne(ctx, sample)
	if err != nil {
		return nil, nil, err
	}
	data, err := binary.Append(nil, binary.LittleEndian, outputs)
	return outputs, data, err
}
