package sandbox

import (
	"errors"
	"os/exec"
	"slices"
)

func supported() error {
	return errors.New("native programs do not run on Windows itself: start montemesh under WSL, or leave the job to other nodes with --threads 0")
}

func canConfine() error { return supported() }

func self(string, spec) *exec.Cmd { return &exec.Cmd{Err: supported()} }

// IsSignal reports whether other systems have a signal of that name, among those that suit eviction.
func IsSignal(name string) bool {
	return slices.Contains([]string{"HUP", "INT", "QUIT", "TERM", "USR1", "USR2", "XCPU"}, name)
}
