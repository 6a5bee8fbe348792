//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/montemesh/montemesh/node"
	"github.com/montemesh/montemesh/testnet"
)

// pacedJob takes a paced swarm half a minute, and a machine on its own no time. So a test can stop
// it in the middle and then finish it, however fast the machine is.
var pacedJob = []string{"european", "--seed", "7", "--samples", "60000"}

type ready struct {
	Peer, Invite string
	Peers        []*testnet.Peer
}

type checkpoint struct {
	Checkpoint string
	Samples    uint64
}

func pacedSwarm(t *testing.T) ready {
	return next[ready](start(t, t.TempDir(), "testnet", "up", "--peers", "2", "--paced", "1ms"), "ready")
}

func joinedHome(t *testing.T, swarm ready) string {
	home := t.TempDir()
	finish[any](start(t, home, "swarm", "join", swarm.Invite), "joined")
	return home
}

func startRun(t *testing.T, home string, job []string, flags ...string) *program {
	return start(t, home, slices.Concat([]string{"run"}, job, flags)...)
}

func digestAlone(t *testing.T, job []string) string {
	return finish[node.Result](startRun(t, t.TempDir(), job), "result").Digest
}

func nextCheckpointWithWork(p *program) (saved checkpoint) {
	for saved.Samples == 0 {
		saved = next[checkpoint](p, "checkpoint")
	}
	return saved
}

func (p *program) signal(signal os.Signal) {
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

func TestThreeHomesFormASwarmAndGiveTheLocalDigest(t *testing.T) {
	t.Parallel()
	founder := t.TempDir()
	swarm := finish[ready](start(t, founder, "swarm", "init", "--listen", "127.0.0.1:0"), "invite")
	first := start(t, founder, "node", "--threads", "1", "--pause-when-busy=false")
	ids := []string{next[ready](first, "ready").Peer}
	second := start(t, t.TempDir(), "node", "--threads", "1", "--pause-when-busy=false", "--join", swarm.Invite)
	ids = append(ids, next[ready](second, "ready").Peer)
	lead := joinedHome(t, swarm)

	// One volunteer may finish a small job before the other hears of it, so the job grows until both take part.
	for samples := 1_000_000; ; samples *= 4 {
		job := []string{"european", "--seed", "7", "--samples", fmt.Sprint(samples)}
		result := finish[node.Result](startRun(t, lead, job, "--threads", "0", "--fresh"), "result")
		if want := digestAlone(t, job); result.Digest != want {
			t.Fatalf("the swarm's digest is %s, and this machine's %s", result.Digest, want)
		}
		if slices.ContainsFunc(result.Peers, func(p node.Peer) bool { return !slices.Contains(ids, p.ID) }) {
			t.Fatalf("%v computed, and the volunteers are %v", result.Peers, ids)
		}
		if len(result.Peers) == 2 {
			break
		}
	}

	first.signal(syscall.SIGTERM)
	second.signal(os.Interrupt)
	if got := []int{first.wait(), second.wait()}; !slices.Equal(got, []int{0, 130}) {
		t.Errorf("SIGTERM and Ctrl-C ended nodes with %v", got)
	}
}

func TestAPortInUseIsNamed(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	port := fmt.Sprint(taken.Addr().(*net.TCPAddr).Port)
	p := start(t, joinedHome(t, pacedSwarm(t)), "node", "--listen", "/ip4/127.0.0.1/tcp/"+port)
	if message := next[failure](p, "error").Message; !strings.Contains(message, port) || p.wait() != 1 {
		t.Errorf("status %d, with %q", p.wait(), message)
	}
}

func TestCtrlCPrintsTheEstimateSoFarAndHowToGoOn(t *testing.T) {
	t.Parallel()
	home := joinedHome(t, pacedSwarm(t))
	run := startRun(t, home, pacedJob, "--threads", "0")
	nextCheckpointWithWork(run)
	run.signal(os.Interrupt)
	partial := next[outcome](run, "result")
	if run.wait() != 130 || !partial.Partial || partial.Samples == 0 || partial.Results[0].N != partial.Samples {
		t.Fatalf("status %d, with %+v", run.wait(), partial.Result)
	}
	whole := finish[node.Result](start(t, home, strings.Fields(partial.Resume)[1:]...), "result")
	if whole.Digest != digestAlone(t, pacedJob) || whole.Resumed != partial.Samples {
		t.Errorf("after %d samples, %q gave %+v", partial.Samples, partial.Resume, whole)
	}
}

func TestAKilledRunResumesEvenIfItsNewestCheckpointIsCutShort(t *testing.T) {
	t.Parallel()
	home := joinedHome(t, pacedSwarm(t))
	run := startRun(t, home, pacedJob, "--threads", "0")
	older, newest := nextCheckpointWithWork(run), nextCheckpointWithWork(run)
	run.kill()
	cut := false
	err := filepath.WalkDir(home, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == newest.Checkpoint {
			cut, err = true, os.Truncate(path, 10)
		}
		return err
	})
	if err != nil || !cut {
		t.Fatalf("checkpoint %s was not cut: %v", newest.Checkpoint, err)
	}
	result := finish[node.Result](start(t, home, "resume", newest.Checkpoint, "--local"), "result")
	if result.Digest != digestAlone(t, pacedJob) || result.Resumed < older.Samples {
		t.Errorf("after %d samples, resuming gave %+v", older.Samples, result)
	}
}

func TestAMemberTakesOverFromAFrozenLeadWhichRejoinsWhenItWakes(t *testing.T) {
	t.Parallel()
	swarm := pacedSwarm(t)
	run, onlooker := startRun(t, joinedHome(t, swarm), pacedJob, "--threads", "0"), joinedHome(t, swarm)
	before := nextCheckpointWithWork(run)
	run.signal(syscall.SIGSTOP)
	var meanwhile node.JobInfo
	eventually(t, "a peer has taken the job further", func() bool {
		for _, meanwhile = range listJobs(t, onlooker) {
			if slices.ContainsFunc(swarm.Peers, func(p *testnet.Peer) bool { return p.ID == meanwhile.Lead }) {
				return meanwhile.Done > before.Samples
			}
		}
		return false
	})
	run.signal(syscall.SIGCONT)
	for next[checkpoint](run, "checkpoint").Samples <= meanwhile.Done {
		t.Log("the old lead has yet to catch up")
	}
}

func listJobs(t *testing.T, home string) []node.JobInfo {
	return finish[struct{ Jobs []node.JobInfo }](start(t, home, "jobs"), "jobs").Jobs
}

func TestADetachedJobIsListedAndCancelled(t *testing.T) {
	t.Parallel()
	home := joinedHome(t, pacedSwarm(t))
	job := finish[node.Result](start(t, home, "run", "european", "--samples", "1e9", "--name", "weekend", "--detach"), "detached").Job
	eventually(t, "jobs shows the job's progress", func() bool {
		jobs := listJobs(t, home)
		return len(jobs) == 1 && jobs[0].Name == "weekend" && jobs[0].State == "running" && jobs[0].Done > 0
	})
	follower := start(t, home, "resume", job, "--threads", "0")
	next[any](follower, "job")
	finish[any](start(t, home, "cancel", job), "cancelled")
	if result := next[outcome](follower, "result"); result.Status != node.Cancelled || follower.wait() != 3 {
		t.Errorf("status %d, with %+v", follower.wait(), result.Result)
	}
}

func TestAStudyOfShortStagesIsListedAndCancelled(t *testing.T) {
	t.Parallel()
	home, model := t.TempDir(), filepath.Join(t.TempDir(), "long.py")
	source := "def step(rng, k): return sum(rng.random() for _ in range(100))\n" +
		"def study(run):\n    for k in range(9999): run(step, 100_000, k=k)\n    return run(step, 1, k=0)\n"
	if err := os.WriteFile(model, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	run := start(t, home, "run", model, "--threads", "1")
	job := next[node.Result](run, "job").Job
	next[any](run, "checkpoint")
	listedAs := func(state string) {
		t.Helper()
		if jobs := listJobs(t, home); len(jobs) != 1 || jobs[0].Job != job || jobs[0].State != state {
			t.Errorf("got %+v, want %s", jobs, state)
		}
	}
	listedAs("running")
	finish[any](start(t, home, "cancel", job), "cancelled")
	if result := next[outcome](run, "result"); result.Status != node.Cancelled || run.wait() != 3 {
		t.Errorf("status %d, with %+v", run.wait(), result.Result)
	}
	listedAs("cancelled")
}

func TestNoChildOutlivesAKilledTestnet(t *testing.T) {
	t.Parallel()
	up := start(t, t.TempDir(), "testnet", "up", "--peers", "2", "--processes")
	children := next[ready](up, "ready").Peers
	state := func(child *testnet.Peer) string {
		states, _ := (&process.Process{Pid: int32(child.PID)}).Status() // fails once it has gone
		return strings.Join(states, "")
	}
	if err := syscall.Kill(children[0].PID, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	eventually(t, "a child is stopped", func() bool { return state(children[0]) == process.Stop })
	up.signal(syscall.SIGKILL)
	for _, child := range children {
		eventually(t, "a child has died", func() bool { now := state(child); return now == "" || now == process.Zombie })
	}
}

func TestJobsAndPeersChooseNodesByTheSameConditions(t *testing.T) {
	t.Parallel()
	swarm := pacedSwarm(t)
	tagged := next[ready](start(t, t.TempDir(), "node", "--join", swarm.Invite, "--tag", "site=oslo", "--pause-when-busy=false"), "ready")
	home, condition := joinedHome(t, swarm), `cores > 0 && tags.site == "oslo"`
	result := finish[node.Result](startRun(t, home, pacedJob, "--threads", "0", "--require", condition), "result")
	if len(result.Peers) != 1 || result.Peers[0].ID != tagged.Peer {
		t.Errorf("the job ran on %v, not on %s alone", result.Peers, tagged.Peer)
	}
	listed := next[struct{ Peers []struct{ ID string } }](start(t, home, "peers", "--where", condition), "peers").Peers
	if len(listed) != 1 || listed[0].ID != tagged.Peer {
		t.Errorf("peers lists %v, not %s", listed, tagged.Peer)
	}
}
