package native

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sim"
)

// A worker that can is asked for its state every so often, and less often the larger that is.
const (
	packEvery       = 2 * time.Second
	packTimePerByte = 10 * time.Microsecond
)

// errPackDue interrupts the wait for a worker's next message.
var errPackDue = errors.New("it is time to ask for the state")

// A run is a worker's progress through one batch.
type run struct {
	*worker
	sim.Request
	heard int // values
	// ran is how long it has had, and packAt when its state is next due.
	ran, packAt time.Duration
	listening   bool // between messages
}

func (w *worker) Sample(ctx context.Context, batch sim.Request) error {
	r := &run{worker: w, Request: batch, packAt: packEvery}
	limit := timeLimit(w.model, batch.Len())
	w.box.Attend(ctx, func(ran time.Duration) error {
		if r.ran = ran; r.listening && r.canPack() && !w.asked && ran > r.packAt {
			return errPackDue
		}
		return limit(ran)
	})
	err := r.begin()
	for err == nil && r.heard < len(batch.Values) {
		if err = r.hear(); errors.Is(err, errPackDue) {
			err = r.askToPack()
		}
	}
	if r.listening && r.canPack() && beginEviction(ctx, w.box, err) {
		for failure := r.askToPack(); failure == nil && w.asked && r.heard < len(batch.Values); {
			failure = r.hear()
		}
	}
	w.asked = false // a request that is left over means nothing outside a run
	reached := batch.First + uint64(r.heard*batch.Len()/len(batch.Values))
	if failed, ok := errors.AsType[*sim.SampleError](err); ok && failed.Sample != reached {
		return w.fault("sample %d was due when it said: %v", reached, failed)
	}
	return w.explain(err, true)
}

// canPack holds for a batch of one, which is how long samples come. In a larger one, the samples
// before that which is packed would be lost anyway.
func (r *run) canPack() bool { return r.packs && r.Courier != nil && r.Len() == 1 }

func (r *run) begin() error {
	request := fmt.Sprintf("run %d %d\n", r.First, r.Len())
	if r.Courier != nil && r.model.Program.Kind == job.Worker {
		if state := r.Courier.Unpark(r.First); state != nil {
			request = fmt.Sprintf("unpack %d\n%s%s", len(state), state, request)
		}
	}
	return r.tell(r.Series, r.First, request)
}

func (r *run) askToPack() error {
	if r.asked {
		return nil
	}
	r.asked = true
	return r.tell(r.Series, r.First, "pack\n")
}

// hear takes in one message.
func (r *run) hear() error {
	r.listening = true
	if _, err := r.out.Peek(1); err != nil {
		return err
	}
	r.listening = false
	word, rest, err := r.receive()
	if err != nil {
		return err
	}
	var sample uint64
	var size int
	switch due := r.Values[r.heard:]; {
	case word == "fail":
		return r.failure(rest)
	case word == "packs":
		r.packs = true
	case word == "values" && scan(rest, &size) && size >= 0 && size%8 == 0 && size <= 8*len(due):
		r.raw = slices.Grow(r.raw[:0], size)[:size]
		_, err = io.ReadFull(r.out, r.raw)
		for i := range size / 8 {
			due[i] = math.Float64frombits(binary.LittleEndian.Uint64(r.raw[8*i:]))
		}
		r.heard += size / 8
	case word == "state" && scan(rest, &sample, &size) && size > job.MaxStateBytes:
		return &sim.ProgramError{Err: fmt.Errorf("%s packs a state of %d bytes, and the limit is %d MiB", r.model.File, size, job.MaxStateBytes>>20)}
	case word == "state" && scan(rest, &sample, &size) && size > 0 && r.asked && sample == r.First:
		state := make([]byte, size)
		if _, err = io.ReadFull(r.out, state); err == nil {
			r.Courier.Park(sample, state)
		}
		r.asked, r.packAt = false, r.ran+packEvery+time.Duration(size)*packTimePerByte
	default:
		return r.fault("it sent %.40q when %d bytes of values were due", strings.TrimSpace(word+" "+rest), 8*len(due))
	}
	return err
}

func scan(text string, numbers ...any) bool {
	_, err := fmt.Sscan(text, numbers...)
	return err == nil
}
