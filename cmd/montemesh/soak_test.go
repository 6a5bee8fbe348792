//go:build soak && linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

var (
	soakTime  = flag.Duration("soak.time", 30*time.Minute, "how long jobs keep arriving")
	soakNodes = flag.Int("soak.nodes", 50, "how many nodes run, each in a process")
	soakGap   = flag.Duration("soak.gap", 5*time.Second, "about the time between jobs, and half that between faults")
	soakDir   = flag.String("soak.dir", "", "a new folder in which to leave the homes, logs and profiles")
)

// Every fifth node is an elder, which is never killed, so that a leak has time to show.
const elderEvery = 5

// jobsEach is the most jobs that one submitter waits for at once.
const jobsEach = 2

// The cap is small, so that the stores fill up within the soak as they would within a year.
const soakSettings = `
[store]
cap = "600 kB"
[volunteer]
threads = 1
pause-when-busy = false
`

var soakJobs = [][]string{
	{"european", "--samples", "3e6"},
	{"european", "--samples", "1e5", "--set", "strike=90,100,110"},
	{"european", "--precision", "0.02"},
	{"european", "--samples", "500", "--packets", "500"},
	{"slab", "--samples", "5e5"},
	{"sir", "--samples", "200", "--quantiles", "0.5", "--packets", "4"},
	{"asian", "--samples", "1e5"},
	{"asian", "--samples", "3e6"}, // long enough to be cut short between checkpoints
}

// A soak is a swarm of processes under a steady load of jobs and faults.
type soak struct {
	t       *testing.T
	dir     string
	running []atomic.Pointer[os.Process] // by node

	jobs, nodesKilled, nodesFrozen, leadsKilled, takeovers atomic.Int64
}

// TestSoak checks every digest, and that the nodes' memory, goroutines, files and disk stay flat.
func TestSoak(t *testing.T) {
	s := &soak{t: t, dir: *soakDir, running: make([]atomic.Pointer[os.Process], *soakNodes)}
	if s.dir == "" {
		s.dir = t.TempDir()
	}
	submitters := s.found()
	alive, stop := context.WithCancel(t.Context())
	var nodes, work sync.WaitGroup
	defer nodes.Wait()
	defer stop()
	for i := range *soakNodes {
		nodes.Go(func() { s.keepRunning(alive, i) })
	}

	ctx, cancel := context.WithTimeout(alive, *soakTime)
	defer cancel()
	for _, home := range slices.Repeat(submitters, jobsEach) {
		work.Go(func() {
			for pause(ctx, rand.N(2*jobsEach*time.Duration(len(submitters))**soakGap)) {
				s.submit(home)
			}
		})
	}
	work.Go(func() {
		for pause(ctx, rand.N(4**soakGap)) {
			work.Go(func() { s.strike(ctx, rand.N(*soakNodes)) })
		}
	})
	history := s.watch(ctx)
	work.Wait()
	t.Logf("%d jobs gave the right digest; %d nodes and %d leads were killed, %d nodes were frozen, and nodes took the lead %d times",
		s.jobs.Load(), s.nodesKilled.Load(), s.leadsKilled.Load(), s.nodesFrozen.Load(), s.takeovers.Load())
	wantFlat(t, history)
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func (s *soak) home(name string) string { return filepath.Join(s.dir, name) }
func nodeName(i int) string             { return fmt.Sprint("node-", i) }
func isElder(i int) bool                { return i%elderEvery == 1 }

// found makes the homes of a swarm whose founder is as mortal as any, and returns those that submit.
func (s *soak) found() (submitters []string) {
	invite := finish[ready](start(s.t, s.home(nodeName(0)), "swarm", "init", "--listen", "127.0.0.1:0"), "invite").Invite
	submitters = []string{"ada", "bo", "cy"}
	names := slices.Clone(submitters)
	for i := range *soakNodes - 1 {
		names = append(names, nodeName(i+1))
	}
	for _, name := range names {
		finish[any](start(s.t, s.home(name), "swarm", "join", invite, "--name", name, "--listen", "127.0.0.1:0"), "joined")
	}
	for _, name := range append(names, nodeName(0)) {
		if err := os.WriteFile(filepath.Join(s.home(name), "settings.toml"), []byte(soakSettings), 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
	return submitters
}

func (s *soak) command(ctx context.Context, home string, args ...string) *exec.Cmd {
	// Nodes take the lowest priority, and on a busy machine submitters would starve them.
	cmd := exec.CommandContext(ctx, "nice", slices.Concat([]string{"-n", "19", "montemesh"}, args)...)
	cmd.Env = append(os.Environ(), "MONTEMESH_MDNS=off", "MONTEMESH_HOME="+s.home(home))
	return cmd
}

// keepRunning starts a node again whenever it is killed. Any other end is a fault.
func (s *soak) keepRunning(ctx context.Context, i int) {
	log, err := os.Create(s.home(nodeName(i)) + ".log")
	if err != nil {
		s.t.Error(err)
		return
	}
	defer log.Close()
	for pause(ctx, rand.N(time.Second)) {
		cmd := s.command(ctx, nodeName(i), "node")
		if isElder(i) {
			cmd.Env = append(cmd.Env, censusVariable+"="+s.home(nodeName(i)))
		}
		stderr, _ := cmd.StderrPipe() // Start fails too
		if err := cmd.Start(); err != nil {
			break
		}
		s.running[i].Store(cmd.Process)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			fmt.Fprintln(log, lines.Text())
			if strings.Contains(lines.Text(), "excluded") {
				s.t.Errorf("%s: %s", nodeName(i), lines.Text())
			}
			if strings.Contains(lines.Text(), "leading job") && s.takeovers.Add(1)%3 == 0 && !isElder(i) {
				s.leadsKilled.Add(1)
				time.AfterFunc(rand.N(200*time.Millisecond), func() { _ = cmd.Process.Kill() })
			}
		}
		if err := cmd.Wait(); !wasKilled(cmd) && ctx.Err() == nil {
			s.t.Errorf("%s ended by itself (%v); see %s", nodeName(i), err, log.Name())
		}
	}
}

func wasKilled(cmd *exec.Cmd) bool {
	return cmd.ProcessState != nil && cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
}

// strike kills a node, or freezes it for longer than its peers wait. Signals miss one that is down.
func (s *soak) strike(ctx context.Context, i int) {
	switch process := s.running[i].Load(); {
	case process == nil:
	case isElder(i) || rand.N(5) == 0:
		s.nodesFrozen.Add(1)
		_ = process.Signal(syscall.SIGSTOP)
		pause(ctx, rand.N(15*time.Second))
		_ = process.Signal(syscall.SIGCONT)
	default:
		s.nodesKilled.Add(1)
		_ = process.Kill()
	}
}

// submit sees one job through. A quarter are detached, and a quarter lose their lead.
func (s *soak) submit(home string) {
	job := slices.Concat([]string{"run"}, soakJobs[rand.N(len(soakJobs))], []string{"--seed", fmt.Sprint(rand.N(1 << 40))})
	want, err := s.call("oracle", 0, job...)
	var got answer
	if job = append(job, "--threads", "0"); err == nil {
		switch rand.N(4) {
		case 0:
			got, err = s.call(home, 0, append(job, "--detach")...)
		case 1:
			got, err = s.call(home, 1+rand.N(time.Second), job...)
		default:
			got, err = s.call(home, 0, job...)
		}
	}
	if err == nil && got.Digest == "" {
		got, err = s.call(home, 0, "resume", got.Job, "--threads", "0")
	}
	if err != nil || got.Digest != want.Digest || len(got.Excluded) > 0 {
		s.t.Errorf("%s: %v gave %+v, and %s alone: %v", home, job, got, want.Digest, err)
		return
	}
	s.jobs.Add(1)
}

type answer struct {
	Job, Digest string
	Excluded    []string
}

// call runs a command to its end or, unless life is 0, kills it that long after its first line.
func (s *soak) call(home string, life time.Duration, args ...string) (a answer, err error) {
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	cmd := s.command(ctx, home, append(args, "--json")...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGQUIT) } // so that it says where it is stuck
	stdout, _ := cmd.StdoutPipe()                                            // Start fails too
	if err := cmd.Start(); err != nil {
		return a, err
	}
	for lines := json.NewDecoder(stdout); lines.Decode(&a) == nil; life = 0 {
		if life > 0 {
			time.AfterFunc(life, func() { _ = cmd.Process.Kill() })
		}
	}
	if err = cmd.Wait(); wasKilled(cmd) {
		s.leadsKilled.Add(1)
	} else if err != nil {
		return a, fmt.Errorf("%v: %w\n%s", args, err, &stderr)
	}
	return a, nil
}
