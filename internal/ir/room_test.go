package ir

import (
	"errors"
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
