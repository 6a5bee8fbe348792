package job

import (
	"errors"
	"fmt"
	"math/bits"
)

// Limits of one job.
const (
	MaxSamples     = 1 << 62   // in all of its series
	MaxSeed        = 1<<53 - 1 // the largest that JSON readers keep exactly
	MaxSeries      = 1 << 16
	MaxSourceBytes = 1 << 20 // its modules included
	// maxSeriesBytes is for the blocks of all its series, counting each as often as it is listed.
	maxSeriesBytes = 256 << 20
	MaxModules     = 100
	MaxPackets     = 1 << 20 // of an N-out-of-M job
)

// A Job asks for the same number of samples from each of its series.
//
// Its samples lie on one line of positions, series after series, so that one scheduler and one
// ledger serve any job. The positions of the first series are its sample numbers.
type Job struct {
	Series  []Series
	Samples uint64
	// Quorum, unless it is zero, lets timing choose which samples count.
	Quorum Quorum
	Plan   Plan
	// Asked is the statistics of a study, which are planned when its last stage is known.
	Asked Statistics
	// Root is the job that this one is a stage of, if any.
	Root *Named
	// Stop, unless it is zero, makes Samples a ceiling.
	Stop Stop
	// SkipErrors counts a sample that fails as skipped.
	SkipErrors bool
	Report     Report
}

// A Quorum offers Offered equal packets, of which the first Needed to finish make up the job's samples.
type Quorum struct {
	Needed  uint64 `cbor:"needed"`
	Offered uint64 `cbor:"offered"`
	// Auto holds back the packets that the completion rate does not call for.
	Auto bool `cbor:"auto"`
}

// HasQuorum reports whether the job is N-out-of-M.
func (j Job) HasQuorum() bool { return j.Quorum != Quorum{} }

// End is one past the last sample of a series that may count towards the job.
func (j Job) End() uint64 {
	if j.HasQuorum() {
		return j.Samples / j.Quorum.Needed * j.Quorum.Offered
	}
	return j.Samples
}

// Origin is the position of a series' sample 0.
func (j Job) Origin(series int) uint64 { return uint64(series) * j.stride() }

// Locate returns the series and the sample at a position.
func (j Job) Locate(position uint64) (series int, sample uint64) {
	return int(position / j.stride()), position % j.stride()
}

// stride is a power of two, so that a span keeps its alignment from job to job. It leaves a gap
// after each series, so that no finished span ever covers two.
func (j Job) stride() uint64 { return 1 << bits.Len64(j.End()) }

// Total is the number of samples in all of the job's series.
func (j Job) Total() uint64 { return j.Samples * uint64(len(j.Series)) }

// Validate says what, if anything, puts the job outside the limits.
func (j Job) Validate() error {
	if len(j.Series) == 0 || len(j.Series) > MaxSeries {
		return fmt.Errorf("a job has 1 to %d series, not %d", MaxSeries, len(j.Series))
	}
	if j.Samples == 0 && !j.Plan.Study || exceeds(j.Samples, uint64(len(j.Series))) {
		return fmt.Errorf("a job has 1 to 2^62 samples, not %d at each of %d points", j.Samples, len(j.Series))
	}
	links := 0
	for _, series := range j.Series {
		const linkBytes = 41
		if links += len(series.Data); links*linkBytes > maxSeriesBytes { // Name would take seconds to find that out
			return errSeriesTooLarge
		}
		if series.Seed > MaxSeed {
			return fmt.Errorf("the seed must be below 2^53, not %d", series.Seed)
		}
		size := len(series.Model.Source)
		for _, text := range series.Model.Modules {
			size += len(text)
		}
		if len(series.Model.Modules) > MaxModules {
			return errTooManyModules
		}
		if size > MaxSourceBytes {
			return fmt.Errorf("%s has %d bytes, and a model may have %d", series.Model.File, size, MaxSourceBytes)
		}
	}
	if err := checkDataBytes(j.DataBytes()); err != nil {
		return err
	}
	if err := errors.Join(j.validateStop(), j.Report.validate(), j.validatePlan(), j.validateProgram()); err != nil {
		return err
	}
	if j.HasQuorum() {
		return j.validateQuorum()
	}
	return nil
}

func (j Job) validateQuorum() error {
	needed, offered := j.Quorum.Needed, j.Quorum.Offered
	switch {
	case len(j.Series) != 1:
		return errors.New("N-out-of-M takes one parameter point")
	case needed == 0:
		return errors.New("N-out-of-M needs the number of packets, N")
	case offered < needed || offered > MaxPackets:
		return fmt.Errorf("%d packets need a maximum of %d to %d packets, not %d", needed, needed, MaxPackets, offered)
	case j.Samples%needed != 0:
		return fmt.Errorf("%d samples do not make %d equal packets, which N-out-of-M needs", j.Samples, needed)
	case exceeds(j.Samples/needed, offered):
		return fmt.Errorf("%d packets of %d samples pass the limit of 2^62 samples", offered, j.Samples/needed)
	}
	return nil
}

func exceeds(samples, times uint64) bool {
	high, low := bits.Mul64(samples, times)
	return high != 0 || low > MaxSamples
}

var (
	errTooManyModules = fmt.Errorf("a model may import %d modules of its own", MaxModules)
	errSeriesTooLarge = fmt.Errorf("the parameters, arguments and names of files of all the job's points take over %d MiB; run fewer points at once", maxSeriesBytes>>20)
)
