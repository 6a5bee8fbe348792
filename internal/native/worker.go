package native

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/rngstreams"
)

const (
	workerProtocol = "1"
	// maxLineBytes is the longest line that a worker may send.
	maxLineBytes = 1 << 20
)

// A Launch says how to start a long-lived worker.
type Launch struct {
	// Args has the program's full path first.
	Args []string
	// Env adds to the sandbox's environment, and Read to what it may read.
	Env, Read []string
	// Files go in the worker's folder beside the job's input files, by paths with slashes.
	Files map[string][]byte
	// Preface, if it is set, returns lines to send before a request that starts at that sample.
	Preface func(series *job.Series, first uint64) string
}

// StartWorker starts a program that speaks the worker protocol. It is for a [sim.Kind]'s Open, whose
// Check must include [sandbox.Check].
func StartWorker(ctx context.Context, site sim.Site, series job.Series, launch Launch) (sim.Sampler, error) {
	box, err := sandbox.Open(site, launch.Read...)
	if err != nil {
		return nil, err
	}
	for name, data := range launch.Files {
		err = errors.Join(err, sandbox.Put(box.Work, name, data, 0o600))
	}
	if err != nil {
		box.Close()
		return nil, err
	}
	return startWorker(ctx, box, series, launch)
}

// startWorker takes over the box.
func startWorker(ctx context.Context, box *sandbox.Box, series job.Series, launch Launch) (sim.Sampler, error) {
	command := sandbox.Command{Args: launch.Args, Env: launch.Env}
	w := &worker{box: box, model: series.Model, inputs: inputsOf(series), command: command, preface: launch.Preface}
	if err := w.start(ctx); err != nil {
		box.Close()
		return nil, err
	}
	return w, nil
}

// A worker is the node's side of the protocol in docs/programs.md.
type worker struct {
	box     *sandbox.Box
	model   job.Model
	inputs  map[string][]byte
	command sandbox.Command
	preface func(*job.Series, uint64) string

	in     io.Writer
	out    *bufio.Reader
	unsent bytes.Buffer
	series *job.Series // the last that it was told of
	raw    []byte
	// packs says that it has offered to pack its state, and asked that it has yet to answer a request to.
	packs, asked bool
}

func (w *worker) start(ctx context.Context) error {
	if err := shelve(w.box, w.inputs); err != nil {
		return err
	}
	if err := layOut(w.box, w.inputs); err != nil {
		return err
	}
	w.command.Talks, w.command.Env = true, append(w.command.Env, "MONTEMESH_WORKER="+workerProtocol)
	if err := w.box.Start(w.command); err != nil {
		return err
	}
	in, out := w.box.Channel()
	w.in, w.out = in, bufio.NewReaderSize(out, maxLineBytes)
	w.box.Attend(ctx, nil)
	word, rest, err := w.receive()
	if err != nil {
		return w.explain(err, false)
	}
	version, wishes, _ := strings.Cut(rest, " ")
	if word != "montemesh" || version != workerProtocol {
		return w.fault("it opened with %.40q, where this release expects \"montemesh %s\"", word+" "+rest, workerProtocol)
	}
	if slices.Contains(strings.Fields(wishes), "ziggurats") {
		tables, _ := binary.Append(nil, binary.LittleEndian, slices.Concat(rngstreams.NormalLayers()[:], rngstreams.ExponentialLayers()[:]))
		fmt.Fprintf(&w.unsent, "ziggurats %d\n%s", len(tables), tables)
	}
	return nil
}

func (w *worker) Close() { w.box.Close() }

// tell sends a request, after the series if that is news.
func (w *worker) tell(series *job.Series, first uint64, request string) error {
	if w.series != series {
		w.series = series
		key := rngstreams.NewKey(series.Seed, series.Stream)
		words := key.RoundKeys()[0]
		fmt.Fprintf(&w.unsent, "series %d %d %016x %016x\n", series.Seed, series.Stream, words[0], words[1])
		for _, name := range slices.Sorted(maps.Keys(series.Params)) {
			fmt.Fprintf(&w.unsent, "param %s %s\n", name, jsonOf(series.Params[name]))
		}
		for _, name := range series.Model.Program.Outputs {
			fmt.Fprintf(&w.unsent, "output %s\n", name)
		}
	}
	if w.preface != nil {
		w.unsent.WriteString(w.preface(series, first))
	}
	w.unsent.WriteString(request)
	_, err := w.unsent.WriteTo(w.in)
	if errors.Is(err, syscall.EPIPE) {
		return nil // what it said last, or how it ended, says more
	}
	return err
}

// receive returns the first word of the next line and the rest, unless the worker declines.
func (w *worker) receive() (word, rest string, err error) {
	line, err := w.out.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		return "", "", w.fault("it sent a line of over %d bytes", maxLineBytes)
	} else if err != nil {
		return "", "", err
	}
	word, rest, _ = strings.Cut(strings.TrimRight(string(line), "\r\n"), " ")
	if word == "decline" {
		return "", "", &sim.ProgramError{Err: fmt.Errorf("%s: %s", w.model.File, unescape(rest))}
	}
	return word, rest, nil
}

func unescape(text string) string { return strings.ReplaceAll(text, `\n`, "\n") }

func (w *worker) fault(format string, args ...any) error {
	return &sim.ProgramError{Err: fmt.Errorf("%s does not keep to the worker protocol: %s", w.model.File, fmt.Sprintf(format, args...))}
}

// explain turns the end of the worker's output into how the worker ended.
func (w *worker) explain(err error, inSample bool) error {
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	exit, err := w.box.Wait()
	if err != nil {
		return err
	}
	if inSample && !exit.Killed() {
		exit.Failure = cmp.Or(exit.Failure, "it ended without an answer")
		return &sim.Crash{Message: describe(exit)}
	}
	if exit.Failure = cmp.Or(exit.Failure, "it ended without an answer"); !exit.Killed() && w.model.Program.Kind == job.Worker {
		exit.Failure += "; a program that is not a worker needs --exec"
	}
	return &sim.ProgramError{Err: fmt.Errorf("%s: %s", w.model.File, describe(exit))}
}

// failure reads "SAMPLE LINE MESSAGE".
func (w *worker) failure(text string) error {
	failed := &sim.SampleError{File: w.model.File}
	fields := strings.SplitN(text, " ", 3)
	if _, err := fmt.Sscan(text, &failed.Sample, &failed.Line); err != nil || len(fields) < 3 {
		return w.fault("%.40q is not SAMPLE LINE MESSAGE", text)
	}
	failed.Message = unescape(fields[2])
	return failed
}

func (w *worker) Describe(ctx context.Context, series *job.Series) (outputs []string, defaults map[string]any, err error) {
	w.box.Attend(ctx, timeLimit(w.model, 1))
	defaults = map[string]any{}
	for err = w.tell(series, 0, "describe\n"); err == nil; {
		var word, rest string
		switch word, rest, err = w.receive(); {
		case err != nil:
		case word == "done":
			return outputs, defaults, nil
		case word == "fail":
			err = w.failure(rest)
		case word == "invalid":
			number, message, _ := strings.Cut(rest, " ")
			line, _ := strconv.Atoi(number) // 0 if it is unknown
			err = &sim.SourceError{File: w.model.File, Line: line, Column: 1, Message: unescape(message)}
		case word == "output" && len(outputs) == tally.MaxOutputs:
			err = &sim.SourceError{File: w.model.File, Message: fmt.Sprintf("a model has at most %d outputs", tally.MaxOutputs)}
		case word == "output":
			outputs = append(outputs, rest)
		case word == "param":
			name, text, _ := strings.Cut(rest, " ")
			if value, ok := scalarOf(text); ok {
				defaults[name] = value
			}
		default:
			err = w.fault("it answered describe with %.40q", word)
		}
	}
	return nil, nil, w.explain(err, false)
}

// jsonOf spells a parameter so that a float stays a float, with Python's words for those that JSON lacks.
func jsonOf(value any) string {
	switch value := value.(type) {
	case float64:
		return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(textOf(value))
	case []any:
		items := make([]string, len(value))
		for i, item := range value {
			items[i] = jsonOf(item)
		}
		return "[" + strings.Join(items, ",") + "]"
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // the other parameters are integers, bools and strings
	return strings.TrimSpace(text.String())
}

// scalarOf reads a number, a bool or a string in JSON.
func scalarOf(text string) (value any, ok bool) {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	_ = json.Unmarshal([]byte(text), &value) // what is not JSON stays nil
	switch value.(type) {
	case float64, bool, string:
		return value, true
	}
	return nil, false
}

var errTooLong = &sim.Crash{Message: "it ran for longer than --timeout allows"}

// timeLimit returns the check for a box that is computing so many samples.
func timeLimit(model job.Model, samples int) func(time.Duration) error {
	return func(ran time.Duration) error {
		if limit := model.Program.Timeout; limit > 0 && ran/time.Duration(samples) > limit {
			return errTooLong
		}
		return nil
	}
}
