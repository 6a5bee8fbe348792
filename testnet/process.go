package testnet

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/montemesh/montemesh/node"
)

// childMark is set in a child's environment. The child reads a spec and then orders from its
// input, writes reports to its output, and ends with its input.
const childMark = "MONTEMESH_TESTNET_CHILD"

var calledMain atomic.Bool

// Main must come first in the main or TestMain of a program that uses Config.Processes.
// In a child process it runs the child's node and never returns.
func Main() {
	calledMain.Store(true)
	if os.Getenv(childMark) == "" {
		return
	}
	serveParent(os.Stdin, os.Stdout)
	os.Exit(0)
}

var registerTypes = sync.OnceFunc(func() {
	for _, value := range []any{
		node.Started{}, node.Progress{}, node.Checkpoint{}, node.Warning{}, node.Notice{}, node.Volunteered{}, node.Released{}, []any{},
	} {
		gob.Register(value)
	}
})

// A sender writes messages to the other process, and drops those that it is no longer there to read.
type sender struct {
	mu      sync.Mutex
	pipe    io.Writer
	encoded bytes.Buffer
	encoder *gob.Encoder
}

func newSender(pipe io.Writer) *sender {
	registerTypes()
	s := &sender{pipe: pipe}
	s.encoder = gob.NewEncoder(&s.encoded)
	return s
}

func (s *sender) send(message any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.encoder.Encode(message); err != nil {
		panic(err) // dropping it would leave a run without its faults, and looking fine
	}
	_, _ = s.pipe.Write(s.encoded.Bytes())
	s.encoded.Reset()
}

func serveParent(in io.Reader, out io.Writer) {
	orders, reports := gob.NewDecoder(in), newSender(out)
	var spec spec
	if orders.Decode(&spec) != nil {
		return
	}
	m, err := joinMachine(context.Background(), spec, func(r report) {
		if progress, ok := r.Event.(node.Progress); ok {
			progress.Rows = nil // their parameters may be of any type
			r.Event = progress
		}
		reports.send(r)
	})
	if err != nil {
		reports.send(report{Failure: err.Error()})
		return
	}
	reports.send(report{Ready: m.node.ID()})
	for {
		var next order
		if orders.Decode(&next) != nil {
			return
		}
		m.obey(next)
	}
}

// A process is a child that holds one machine.
type process struct {
	cmd    *exec.Cmd
	id     string
	orders *sender
	gone   chan struct{}
}

func startProcess(ctx context.Context, spec spec, hear func(report)) (*process, error) {
	if !calledMain.Load() {
		return nil, errors.New("a program must call testnet.Main before it gives peers their own processes")
	}
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &process{cmd: exec.Command(program), gone: make(chan struct{})}
	p.cmd.Env, p.cmd.Stderr, p.cmd.SysProcAttr = append(os.Environ(), childMark+"=1"), os.Stderr, childAttributes()
	in, err := p.cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	p.orders = newSender(in)
	ready := make(chan error, 1)
	go p.supervise(ctx, spec, ready, hear)
	if err := <-ready; err != nil {
		<-p.gone
		return nil, err
	}
	return p, nil
}

// supervise runs the child from start to end. The context bounds the start alone.
func (p *process) supervise(ctx context.Context, spec spec, ready chan<- error, hear func(report)) {
	defer close(p.gone)
	// Linux signals a child when the thread that started it ends, so this thread must outlast it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	out, err := p.cmd.StdoutPipe()
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		ready <- err
		return
	}
	defer func() {
		p.kill()
		_ = p.cmd.Wait() // it always ends by force
	}()
	p.orders.send(spec)
	reports := gob.NewDecoder(out)
	p.id, err = p.awaitReady(ctx, reports)
	for ready <- err; err == nil; {
		var next report
		if err = reports.Decode(&next); err == nil {
			hear(next)
		}
	}
}

func (p *process) awaitReady(ctx context.Context, reports *gob.Decoder) (id string, err error) {
	defer context.AfterFunc(ctx, p.kill)()
	var first report
	switch err := reports.Decode(&first); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", fmt.Errorf("its process ended: %w", err)
	case first.Failure != "":
		return "", errors.New(first.Failure)
	}
	return first.Ready, nil
}

func (p *process) obey(o order) { p.orders.send(o) }

func (p *process) kill() { _ = p.cmd.Process.Kill() }

func (p *process) wait() error {
	<-p.gone
	return nil
}
