package plan

import (
	"encoding/binary"
	"errors"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/python"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
)

var errRecords = errors.New("a stage's result is damaged: run again with --fresh --audit 1 to find the peer that sent it")

// Study takes a step for each stage that leads up to a study's result, at one parameter point after
// another. It returns the last stage, which has the result at every point and has yet to be run.
func Study(root *job.Named, step Step) (job.Job, error) {
	last := root.Job
	last.Plan, last.Asked, last.Root, last.Series = job.Plan{}, job.Statistics{}, root, nil
	for _, point := range root.Series {
		result, err := sim.Study(point, func(stage python.Stage) ([]float64, error) {
			tallies, err := step(job.Job{
				Series: []job.Series{seriesOf(point, stage)}, Samples: stage.Samples, Root: root, SkipErrors: root.SkipErrors && !stage.Keep,
			})
			if err != nil {
				return nil, err
			}
			if stage.Keep {
				return keptOutputs(tallies[0], stage)
			}
			if tallies[0].Outputs() != stage.Outputs {
				return nil, errRecords
			}
			return tallies[0].AppendMeans(nil), nil
		})
		if err != nil {
			return job.Job{}, err
		}
		result.Keep = false
		if last.Series = append(last.Series, seriesOf(point, result)); root.Samples == 0 {
			last.Samples = max(last.Samples, result.Samples)
		}
	}
	return last, nil
}

func seriesOf(point job.Series, stage python.Stage) job.Series {
	part := "stage"
	if stage.Shared {
		part = "shared"
	}
	point.Stream, point.Stage = label(point, part, stage.Stream), job.Stage{Call: stage.Call, Keep: stage.Keep}
	return point
}

func keptOutputs(t *tally.Tally, stage python.Stage) ([]float64, error) {
	records := t.Records()
	if uint64(len(records)) != stage.Samples {
		return nil, errRecords
	}
	numbers := make([]float64, len(records)*stage.Outputs)
	for i, record := range records {
		row := numbers[i*stage.Outputs:][:stage.Outputs]
		if _, err := binary.Decode(record.Data, binary.LittleEndian, row); err != nil || record.Sample != uint64(i) {
			return nil, errRecords
		}
	}
	return numbers, nil
}
