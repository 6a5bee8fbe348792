package main

import (
	"errors"
	"fmt"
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
	Message string `json:"message"`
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
	con.notef("error: %v", err)
	con.print("error", failure{Message: err.Error()}, "")
	return 1
}
