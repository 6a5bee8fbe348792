//go:build unix && !linux

package sandbox

import (
	"errors"
	"os"
)

func canConfine() error { return errors.New("only Linux can keep a program from the owner's files") }

func confine(spec) error { return nil }

func executable() string {
	path, _ := os.Executable() // starting "" fails
	return path
}

// Here a process that leaves its group cannot be found again.
func adoptOrphans() {}
func killOrphans()  {}
