package native

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/internal/sim"
)

const (
	// printed is the file that takes a command's standard output, unless the job names one.
	printed = "montemesh.stdout"
	// resultBytes is how much of the end of a command's output is searched for its numbers.
	resultBytes = 16 << 20
)

// Commands is the kind of an unmodified program, which is run once for each sample.
type Commands struct{}

// Check implements [sim.Kind].
func (Commands) Check(site sim.Site, series job.Series) error { return canRun(site, series) }

// Open implements [sim.Kind].
func (Commands) Open(ctx context.Context, site sim.Site, series job.Series) (sim.Sampler, error) {
	box, path, err := install(ctx, site, series.Model)
	if err != nil {
		return nil, err
	}
	c := &command{box: box, path: path, model: series.Model, inputs: inputsOf(series), numbers: newReader(series.Model.Program.Outputs)}
	if err := shelve(box, c.inputs); err != nil {
		box.Close()
		return nil, err
	}
	return c, nil
}

type command struct {
	box     *sandbox.Box
	path    string
	model   job.Model
	inputs  map[string][]byte
	numbers reader
}

func (c *command) Close() { c.box.Close() }

func (c *command) Sample(ctx context.Context, batch sim.Request) error {
	sample := batch.First
	for outputs := range slices.Chunk(batch.Values, len(c.model.Program.Outputs)) {
		err := c.run(ctx, batch, sample, outputs)
		if fault, ok := errors.AsType[*sampleFault](err); ok {
			return &sim.SampleError{Sample: sample, File: c.model.File, Message: fault.Error()}
		} else if err != nil {
			return err
		}
		sample++
	}
	return nil
}

// A sampleFault is the failure of one run of the command, after which its box is still of use.
type sampleFault struct{ error }

func (c *command) run(ctx context.Context, batch sim.Request, sample uint64, outputs []float64) error {
	p := c.model.Program
	if sample >= MaxSeeds {
		return &sampleFault{errors.New("a command has a seed of its own for only 2^31 - 2 samples")}
	}
	values := valuesOf(batch.Series, sample)
	args, err := c.prepare(values)
	if err == nil && batch.Courier != nil {
		if state := batch.Courier.Unpark(sample); state != nil && unpackRestart(c.box, p, state) != nil {
			args, err = c.prepare(values) // from the start, it gives the same
		}
	}
	if err != nil {
		return err
	}
	stdout := p.Stdout
	if p.Results == "" {
		stdout = cmp.Or(stdout, printed)
	}
	c.box.Attend(ctx, timeLimit(c.model, 1))
	exit, err := c.box.Run(sandbox.Command{Args: args, Stdin: p.Stdin, Stdout: stdout})
	switch {
	case len(p.Restart) > 0 && batch.Courier != nil && beginEviction(ctx, c.box, err):
		c.evict(sample, batch.Courier)
		return err
	case errors.Is(err, errTooLong):
		c.box.Attend(ctx, nil)
		c.box.Signal("KILL")
		_, err = c.box.Wait()
		return cmp.Or[error](err, &sampleFault{errTooLong})
	case err != nil:
		return err
	case exit.Killed():
		return &sim.ProgramError{Err: fmt.Errorf("%s: sample %d: %s", c.model.File, sample, describe(exit))}
	case exit.Failure != "":
		if exit.Log == "" && stdout != "" {
			end, _ := readEnd(c.box, stdout, 1<<10) // it only adds to the message
			exit.Log = strings.TrimSpace(strings.ToValidUTF8(string(end), ""))
		}
		return &sampleFault{errors.New(describe(exit))}
	}
	if err := c.readOutputs(cmp.Or(p.Results, stdout), outputs); err != nil {
		exit.Failure = err.Error()
		return &sampleFault{errors.New(describe(exit))}
	}
	if len(p.Collect) == 0 || batch.Courier == nil {
		return nil
	}
	return batch.Courier.Deliver(ctx, sample, filesIn(c.box, p.Collects))
}

func (c *command) readOutputs(name string, outputs []float64) error {
	p := c.model.Program
	files, size, err := c.weighCollected()
	switch {
	case err != nil:
		return err
	case p.CountsFiles && files == 0:
		return fmt.Errorf("it wrote nothing that matches %s", strings.Join(p.Collect, " or "))
	case p.CountsFiles:
		outputs[0], outputs[1] = float64(files), float64(size)
		return nil
	}
	text, err := readEnd(c.box, name, resultBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("it did not write %s", name)
	} else if err != nil {
		return err
	}
	return c.numbers.read(string(text), outputs)
}

// weighCollected counts the files that go back to the submitter, unless they are past the limits.
func (c *command) weighCollected() (files int, size int64, err error) {
	if len(c.model.Program.Collect) == 0 {
		return 0, 0, nil
	}
	err = walkFiles(c.box, c.model.Program.Collects, func(_ string, entry fs.DirEntry) error {
		info, err := entry.Info()
		if err != nil {
			return err
		}
		files, size = files+1, size+info.Size()
		return job.CheckCollected(files, size)
	})
	return files, size, err
}

// evict has the command save itself, and parks its files. One that does not end in time may be half
// way through writing them, so its sample goes on from an earlier state.
func (c *command) evict(sample uint64, courier sim.Courier) {
	c.box.Signal(c.model.Program.EvictSignal)
	if _, err := c.box.Wait(); err != nil {
		return
	}
	if state, err := packRestart(c.box, c.model.Program); err == nil && state != nil {
		courier.Park(sample, state)
	}
}

// prepare gives a sample a fresh folder, and returns its arguments.
func (c *command) prepare(values map[string]string) (args []string, err error) {
	inputs := maps.Clone(c.inputs)
	decks := map[string][]byte{}
	for _, name := range c.model.Program.Templates {
		decks[name] = []byte(fill(string(inputs[name]), values))
		delete(inputs, name)
	}
	err = errors.Join(c.box.Clear(), layOut(c.box, inputs))
	for name, text := range decks {
		err = errors.Join(err, sandbox.Put(c.box.Work, name, text, 0o700))
	}
	args = []string{c.path}
	for _, word := range c.model.Program.Command[1:] {
		args = append(args, fill(word, values))
	}
	return args, err
}
