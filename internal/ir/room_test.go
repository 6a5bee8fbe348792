package ir

import (
	"errors"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
)

// A machine that is too small must not fail the sample, which another machine can compute.
func TestMemoryPastTheProcessLimitIsRefused(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(512 << 20))
	b := NewBuilder(StepCeiling)
	b.Reserve(b.Int(MaxMemory), Site{})
	_, _, err := NewInterpreter(b.Finish([]*Value{b.Int(1)})).RunOnce(t.Context())
	if err == nil || errors.As(err, new(*Failure)) || !strings.Contains(err.Error(), "1024 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestThreadsShareTheProcessLimit(t *testing.T) {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(512 << 20))
	const words = 300 << 17
	first, err := newMemory(words)
	if _, second := newMemory(words); err != nil || second == nil {
		t.Errorf("two samples of 300 MiB got %v and %v", err, second)
	}
	runtime.KeepAlive(first)
	if _, err := newMemory(words); err != nil {
		t.Errorf("once the first has ended: %v", err)
	}
}
