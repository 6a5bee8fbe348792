package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/node"
)

// An exitStatus ends a command that has already said all that there is to say.
type exitStatus int

const (
	errStoppedShort exitStatus = 3
	errInterrupted  exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// A failure is an error as scripts see it.
type failure struct {
	Message string  `json:"message"`
	File    string  `json:"file,omitempty"`
	Line    int     `json:"line,omitempty"`
	Column  int     `json:"column,omitempty"`
	Sample  *uint64 `json:"sample,omitempty"`
	Job     string  `json:"job,omitempty"`
	Replay  string  `json:"replay,omitempty"` // the command that shows the failing sample
}

func describeFailure(err error) failure {
	f := failure{Message: err.Error()}
	if e, ok := errors.AsType[*sim.SourceError](err); ok {
		f.File, f.Line, f.Column = e.File, e.Line, e.Column
		if e.BeyondCompiler() {
			f.Message += "\nWith --engine python, any model but a study or a chain runs in CPython, more slowly but with all of Python and any package."
		}
	}
	if e, ok := errors.AsType[*sim.SampleError](err); ok {
		f.File, f.Line, f.Sample = e.File, e.Line, &e.Sample
	}
	if e, ok := errors.AsType[*node.JobError](err); ok {
		f.Job = e.Job
	}
	if f.Job != "" && f.Sample != nil {
		f.Replay = fmt.Sprintf("montemesh replay %s --sample %d", f.Job, *f.Sample)
		if f.Line == 0 || strings.Contains(f.Message, "\n") { // a program's own words
			f.Message += "\nTo run that sample alone: " + f.Replay
		} else {
			f.Message += "; to see its draws: " + f.Replay
		}
	}
	return f
}

// exit reports how a command ended and returns the exit status. No other code prints an error.
func (con *console) exit(err error) int {
	if err == nil && con.writeErr != nil {
		err = fmt.Errorf("the output was not written: %w", con.writeErr)
	}
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	f := describeFailure(err)
	con.notef("error: %s", f.Message)
	con.print("error", f, "")
	return 1
}
