package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/montemesh/montemesh/node"
)

type threadsLine struct{ Threads int }

// The one volunteer is paused in the middle of a job, and takes it up again unblamed.
func TestAVolunteerObeysItsOwner(t *testing.T) {
	t.Parallel()
	owner := t.TempDir()
	swarm := finish[ready](start(t, owner, "swarm", "init", "--listen", "127.0.0.1:0"), "invite")
	const settings = "[volunteer]\nthreads = 3\nmemory = '1 MB'\npause-when-busy = false\npause-on-battery = false\n"
	if err := os.WriteFile(filepath.Join(owner, "settings.toml"), []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	finish[any](start(t, owner, "pause"), "paused")
	volunteer := start(t, owner, "node", "--memory", "1GB")
	if threads := next[threadsLine](volunteer, "ready").Threads; threads != 0 {
		t.Fatalf("a paused home's node starts on %d threads", threads)
	}
	checkLowPriority(t, volunteer.cmd.Process.Pid)
	order := func(command string, want int) {
		finish[any](start(t, owner, command), command+"d")
		if threads := next[threadsLine](volunteer, "threads").Threads; threads != want {
			t.Fatalf("%d threads after %s, want %d", threads, command, want)
		}
	}

	lead := joinedHome(t, swarm)
	run := startRun(t, lead, []string{"asian", "--seed", "7", "--samples", "1e12"}, "--threads", "0")
	order("unpause", 3)
	before := nextCheckpointWithWork(run)
	order("pause", 0)
	order("unpause", 3)
	for next[checkpoint](run, "checkpoint").Samples == before.Samples {
		t.Log("waiting for the work to go on")
	}
	run.signal(os.Interrupt)
	partial := next[node.Result](run, "result")
	if len(partial.Peers) != 1 || partial.Samples <= before.Samples || len(partial.Excluded) != 0 {
		t.Errorf("after %d samples and a pause, the job has %+v", before.Samples, partial)
	}
}

func checkLowPriority(t *testing.T, pid int) {
	t.Helper()
	tasks, err := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid))
	if err != nil {
		t.Fatal(err)
	}
	for _, task := range tasks {
		thread, _ := strconv.Atoi(task.Name())
		// The system call returns 20 − nice.
		if priority, err := unix.Getpriority(unix.PRIO_PROCESS, thread); err == nil && priority != 1 {
			t.Errorf("thread %d has nice %d, want 19", thread, 20-priority)
		}
	}
}
