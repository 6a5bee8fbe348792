package main

import (
	"bytes"
	"os"
	"os/exec"
	"runtime"
)

// runNotify runs the user's --notify command in the system's shell. What it is told, it is told
// through its input and environment, so no text from a model or a peer becomes part of a command.
func runNotify(con *console, command, status, job, kind string, fields any) {
	if command == "" {
		return
	}
	cmd := exec.Command("/bin/sh", "-c", command)
	if runtime.GOOS == "windows" {
		cmd = exec.Command("cmd", "/C", command)
	}
	line, err := typedJSON(kind, fields)
	if err == nil {
		cmd.Env = append(os.Environ(), "MONTEMESH_STATUS="+status, "MONTEMESH_JOB="+job)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(line), con.stderr, con.stderr
		err = cmd.Run()
	}
	if err != nil {
		con.notef("warning: the --notify command failed: %v", err)
	}
}
