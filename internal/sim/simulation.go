package sim

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/montemesh/montemesh/internal/job"
)

// A Simulation is a series that is ready to compute, whatever the kind of its model. A [*Model] is
// that of compiled Python, and a [Pool] makes one of any other [Kind].
type Simulation interface {
	Outputs() []string
	Columns() int
	Params() []Param
	NewRunner() Witnessed
	NewLenientRunner() Witnessed
	AppendValues(ctx context.Context, values []float64, first, end uint64, lenient bool) ([]float64, error)
	Replay(ctx context.Context, sample uint64) (Trace, error)
}

// A Kind runs the models of one [job.Kind]. The series that it is given stand for all of their job's,
// which differ only in parameters and streams.
type Kind interface {
	// Check says why this machine cannot run a model. It runs none of the model's code.
	Check(site Site, series job.Series) error
	// Open starts an instance of a model. The context bounds the start alone.
	Open(ctx context.Context, site Site, series job.Series) (Sampler, error)
}

// A Sampler is one instance of a model, which one goroutine uses at a time.
type Sampler interface {
	// Sample fills in a batch. It calls ctx.Err at least every few milliseconds, and may be kept
	// waiting there. After any error but a *SampleError, the sampler is only closed.
	Sample(ctx context.Context, batch Request) error
	Close()
}

// A Describer is a Sampler that can name its model's outputs, and its parameters with their defaults.
type Describer interface {
	Describe(ctx context.Context, series *job.Series) (outputs []string, defaults map[string]any, err error)
}

// A Request asks for a batch: some consecutive samples of a series.
type Request struct {
	// Series is the same pointer for all batches of one series.
	Series *job.Series
	First  uint64
	// Values takes each sample's outputs in turn, with NaN for any that is skipped.
	Values []float64
	// Courier is nil if the samples are only being checked or shown.
	Courier Courier
}

// Len is the number of samples.
func (b Request) Len() int { return len(b.Values) / len(b.Series.Model.Program.Outputs) }

// A Site is what a machine allows the models of one job.
type Site struct {
	// Trusted lets native code run, and Distrust says why not.
	Trusted  bool
	Distrust error
	// Own says that the job is this home's, and Alone that no other machine will see it.
	Own, Alone bool

	Builds Builds

	// Home is the folder with the node's keys, which no program may reach.
	Home string
	// The rest is the owner's settings for programs.
	Scratch      string
	Tools        map[string]string
	Read         []string
	Memory, Disk int64
	Unconfined   bool
}

// Builds has the executables of programs that came as source.
type Builds interface {
	// Get returns what a recipe, or its hash, makes. It calls build if nobody has, unless cannot says why not.
	Get(ctx context.Context, recipe []byte, cannot error, build func() ([]byte, error)) ([]byte, error)
	// Shared reports whether other machines may supply one.
	Shared() bool
}

// A Yielder is a context whose Err may keep its caller waiting, so that others get the thread.
type Yielder interface {
	// Due reports whether it would now.
	Due() bool
}

// ErrEvicted is the cause with which a context ends if its sample is to go on elsewhere.
var ErrEvicted = errors.New("the sample was evicted")

// A Courier carries what samples have besides their numbers, to and from their lead.
type Courier interface {
	// Park keeps the state of an unfinished sample, and Unpark gives it to whoever goes on with it.
	Park(sample uint64, state []byte)
	Unpark(sample uint64) []byte
	// Deliver sends a sample's output files to the submitter.
	Deliver(ctx context.Context, sample uint64, files Files) error
}

// Files calls take with each of some files, until that fails.
type Files func(take func(name string, content io.Reader) error) error

// A Carrier is a Runner that has use for a courier.
type Carrier interface{ Carry(Courier) }

// A ProgramError is a failure that may be the machine's fault or the program's. Only other machines
// can tell.
type ProgramError struct{ Err error }

func (e *ProgramError) Error() string { return e.Err.Error() }

// A Crash is the end of a sampler at some sample of its batch.
type Crash struct{ Message string }

func (c *Crash) Error() string { return c.Message }

// Outputs returns the names of a series' outputs.
func Outputs(series job.Series) ([]string, error) {
	if p := series.Model.Program; p != nil {
		return p.Outputs, nil
	}
	model, err := Compile(series)
	if err != nil {
		return nil, err
	}
	return model.Outputs(), nil
}

func (s Site) permits(model job.Model) error {
	switch {
	case s.Trusted || !model.IsNative():
		return nil
	case s.Distrust != nil:
		return s.Distrust
	}
	return fmt.Errorf("%s is a native program, and nobody whom this machine's owner trusts has signed it", model.File)
}
