package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/montemesh/montemesh/node"
)

const programExamples = "../../examples/programs/"

func needs(t *testing.T, tools ...string) {
	t.Parallel()
	for _, tool := range tools {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("this test needs", tool)
		}
	}
}

func writeProgram(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// A lab is a swarm of separate homes, with a submitter that is none of its nodes.
type lab struct {
	t              *testing.T
	swarm          ready
	founder        string
	submitter, key string
	nodeFlags      []string
}

func newLab(t *testing.T) *lab {
	l := &lab{t: t, founder: t.TempDir()}
	l.swarm = finish[ready](start(t, l.founder, "swarm", "init", "--listen", "127.0.0.1:0"), "invite")
	next[ready](start(t, l.founder, "node", "--threads", "0"), "ready")
	l.submitter = joinedHome(t, l.swarm)
	l.key = keyOf(t, l.submitter)
	return l
}

func keyOf(t *testing.T, home string) string {
	return finish[struct{ Self string }](start(t, home, "trust", "list"), "trusted").Self
}

func trustIn(t *testing.T, home string, args ...string) {
	finish[any](start(t, home, append([]string{"trust"}, args...)...), "trust")
}

// A labNode is a volunteer with one thread. Its programs see its mark as LD_LIBRARY_PATH.
type labNode struct {
	*program
	home, scratch, id string
}

func (l *lab) startNode(mark string, trusts ...string) labNode {
	n := labNode{home: l.t.TempDir(), scratch: l.t.TempDir()}
	n.program = startWith(l.t, []string{"MONTEMESH_HOME=" + n.home, "TMPDIR=" + n.scratch, "LD_LIBRARY_PATH=" + mark},
		append([]string{"node", "--threads", "1", "--pause-when-busy=false", "--join", l.swarm.Invite}, l.nodeFlags...)...)
	n.id = next[ready](n.program, "ready").Peer
	for _, who := range trusts {
		trustIn(l.t, n.home, "add", who)
	}
	return n
}

func (l *lab) run(job ...string) *program { return startRun(l.t, l.submitter, job, "--threads", "0") }

func exists(pattern string) func() bool {
	return func() bool {
		found, _ := filepath.Glob(pattern)
		return len(found) > 0
	}
}

// statesIn returns a letter for each process whose working folder is under dir, T if it is stopped.
func statesIn(dir string) (states string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if cwd, _ := os.Readlink(process + "/cwd"); strings.HasPrefix(cwd, dir) {
			status, _ := os.ReadFile(process + "/status")
			_, state, _ := strings.Cut(string(status)+"State:\t?", "State:\t")
			states += state[:1]
		}
	}
	return states
}

// peakMemory watches a process until it ends. Its resource usage would count its parent's memory too.
func peakMemory(pid int) int {
	for kibibytes := 0; ; time.Sleep(10 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
		_, line, _ := strings.Cut(string(status), "VmHWM:")
		if _, err := fmt.Sscan(line, &kibibytes); err != nil {
			return kibibytes << 10
		}
	}
}

func TestProgramsGiveTheUnbrokenDigestWithPeersKilled(t *testing.T) {
	for name, job := range map[string][]string{
		"C":       {programExamples + "walk.c", "--samples", "20000"},
		"Fortran": {programExamples + "slab.f90", "--samples", "200000", "--set", "scatter=0.5,0.9"},
		"deck":    {programExamples + "decay.toml", "--samples", "30"},
	} {
		t.Run(name, func(t *testing.T) {
			needs(t, "cc", "gfortran")
			job = append(job, "--seed", "7")
			run := start(t, t.TempDir(), append([]string{"testnet", "run", "--peers", "3", "--processes", "--kill", "1"}, job...)...)
			result := finish[node.Result](run, "result")
			if want := digestAlone(t, job); result.Digest != want || !result.Native || !strings.Contains(run.stderr.String(), "killed") {
				t.Errorf("got %+v, want digest %s:\n%s", result, want, &run.stderr)
			}
		})
	}
}

func TestACompileErrorOnAPeerReachesTheSubmitter(t *testing.T) {
	needs(t, "gfortran")
	source := writeProgram(t, "bad.f90", "program bad\n  implicit none\n  print *, undeclared\nend program\n")
	run := start(t, t.TempDir(), "testnet", "run", "--peers", "2", "--exec", "./bad {seed}", "--source", source)
	if message := next[failure](run, "error").Message; !strings.Contains(message, "bad.f90:3") || !strings.Contains(message, "undeclared") {
		t.Error(message)
	}
}

func TestAPeerWithNoCompilerGetsAnothersBuild(t *testing.T) {
	needs(t, "cc")
	l := newLab(t)
	builder := l.startNode("", l.key)
	trustIn(t, l.submitter, "add", keyOf(t, builder.home))
	bare := joinedHome(t, l.swarm)
	for _, home := range []string{bare, l.submitter} {
		if err := os.WriteFile(filepath.Join(home, "settings.toml"), []byte("[programs]\ncc = 'no-such-cc'\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	job := []string{programExamples + "walk.c", "--outputs", "squared,farthest", "--samples", "100", "--seed", "7", "--fresh"}
	first := finish[node.Result](l.run(job...), "result")

	builder.kill()
	trustIn(t, bare, "add", l.key)
	id := next[ready](start(t, bare, "node", "--threads", "1", "--pause-when-busy=false"), "ready").Peer
	if second := finish[node.Result](l.run(job...), "result"); second.Digest != first.Digest || second.Peers[0].ID != id {
		t.Errorf("got %+v after %+v", second, first)
	}
}

// stallingWalk, with stall=1, never gets past its middle unless it has started from a packed state.
const stallingWalk = `#include "montemesh.h"
static void sample(mm_sample *s, double *out) {
    struct { double step, at; } walk = {0, 0};
    int moved = mm_unpack(s, &walk, sizeof walk);
    for (; walk.step < 1001; walk.step++) {
        while (walk.step == 501 && mm_param(s, "stall") && !moved) mm_pack(s, &walk, sizeof walk);
        walk.at += mm_normal(s);
    }
    out[0] = walk.at;
}
int main(void) { return mm_serve("at", "stall=0", sample); }
`

func TestAWorkersSampleGoesOnElsewhereWhenItsPeerIsKilled(t *testing.T) {
	needs(t, "cc")
	l, job := newLab(t), []string{writeProgram(t, "walk.c", stallingWalk), "--samples", "1", "--seed", "7"}
	first := l.startNode("", l.key)
	run := l.run(append(job, "--set", "stall=1", "--audit", "0")...)
	eventually(t, "the lead has a state", exists(l.submitter+"/records/parked/*/0"))
	first.kill()
	eventually(t, "the killed node's worker and its folder are gone", func() bool {
		return statesIn(first.scratch) == "" && !exists(first.scratch+"/*")()
	})
	second := l.startNode("", l.key)
	if result := finish[node.Result](run, "result"); result.Digest != digestAlone(t, job) || result.Peers[0].ID != second.id {
		t.Errorf("got %+v", result)
	}

	id := next[struct{ Job string }](l.run(append(job, "--set", "stall=2")...), "job").Job
	eventually(t, "the worker starts again", exists(l.submitter+"/records/parked/"+id+"/0"))
	start(t, l.submitter, "cancel", id).wait()
	eventually(t, "the cancelled worker is gone", func() bool { return statesIn(second.scratch) == "" })
}

// restartable ends only when it finds the file that an earlier run wrote on a signal.
const restartable = `#!/bin/sh
if [ -f saved/state ]; then wc -c < saved/state; exit; fi
trap 'mkdir saved; head -c 20000000 /dev/urandom > saved/state; exit 1' USR1
touch started
while :; do sleep 0.05; done
`

func restartableJob(t *testing.T) []string {
	return []string{"--exec", writeProgram(t, "long.sh", restartable) + " {seed}", "--restart", "saved", "--evict-signal", "usr1", "--samples", "1", "--audit", "0"}
}

func TestACommandIsSuspendedAndThenEvictedWithItsRestartFiles(t *testing.T) {
	needs(t)
	l := newLab(t)
	l.nodeFlags = []string{"--relay", "lab", "--threads", "0"}
	l.startNode("", l.key)
	l.nodeFlags = []string{"--pool", "lab"}
	first := l.startNode("", l.key)
	run := l.run(restartableJob(t)...)
	eventually(t, "the command starts", exists(first.scratch+"/*/work/started"))
	stopped := func() bool { return strings.Contains(statesIn(first.scratch), "T") }
	for range 2 {
		start(t, first.home, "unpause").wait()
		eventually(t, "the command runs", func() bool { return !stopped() })
		start(t, first.home, "pause").wait()
		eventually(t, "the command is suspended", stopped)
	}
	first.signal(syscall.SIGTERM)
	eventually(t, "the state has passed the relay", exists(l.submitter+"/records/parked/*/0"))
	l.startNode("", l.key)
	if result := finish[node.Result](run, "result"); *result.Results[0].Mean != 2e7 {
		t.Errorf("got %+v", result)
	}
}

func TestAnInterruptedCommandResumesFromItsRestartFiles(t *testing.T) {
	needs(t)
	home, scratch := t.TempDir(), t.TempDir()
	run := startWith(t, []string{"MONTEMESH_HOME=" + home, "TMPDIR=" + scratch}, append([]string{"run"}, restartableJob(t)...)...)
	eventually(t, "the command starts", exists(scratch+"/*/work/started"))
	run.signal(os.Interrupt)
	partial := next[outcome](run, "result")
	if run.wait() != 130 || statesIn(scratch) != "" {
		t.Fatalf("status %d, with processes %q left", run.wait(), statesIn(scratch))
	}
	if result := finish[node.Result](start(t, home, "resume", partial.Job), "result"); *result.Results[0].Mean != 2e7 {
		t.Errorf("got %+v", result)
	}
}

func TestASweepBringsBackLargeFilesWithLittleMemory(t *testing.T) {
	needs(t)
	const samples, size = 12, 10_000_000
	home, into := t.TempDir(), t.TempDir()
	job := []string{
		"--exec", fmt.Sprintf("sh -c 'mkdir out; yes {tag} {sample} | head -c %d > out/field; touch out/empty other; ln -s /etc/passwd out/link'", size),
		"--set", "tag=1,2", "--samples", fmt.Sprint(samples), "--collect", "out", "--into", into, "--seed", "7",
	}
	check := func() {
		t.Helper()
		for i := range 2 * samples {
			tag, sample := i/samples+1, i%samples
			line, folder := fmt.Appendf(nil, "%d %d\n", tag, sample), fmt.Sprintf("%s/tag=%d/sample-%d", into, tag, sample)
			got, err := os.ReadFile(folder + "/out/field")
			all, _ := filepath.Glob(folder + "/*/*")
			if !bytes.Equal(got, bytes.Repeat(line, size/len(line)+1)[:size]) || len(all) != 2 {
				t.Fatalf("%s has %v, with %d bytes: %v", folder, all, len(got), err)
			}
		}
	}
	run := start(t, home, append([]string{"testnet", "run", "--peers", "3", "--relays", "1", "--processes", "--kill", "1"}, job...)...)
	peak := make(chan int, 1)
	go func() { peak <- peakMemory(run.cmd.Process.Pid) }()
	first := finish[node.Result](run, "result")
	check()
	if took := <-peak; took == 0 || took > 2*samples*size*2/3 {
		t.Errorf("the lead took %d MB", took/1e6)
	}

	finish[node.Result](startRun(t, home, job), "result")
	if err := os.RemoveAll(into + "/tag=2/sample-5"); err != nil {
		t.Fatal(err)
	}
	if again := finish[node.Result](startRun(t, home, job), "result"); again.Digest != first.Digest || again.Resumed == 0 {
		t.Errorf("got %+v after %+v", again, first)
	}
	check()
	if message := next[failure](startRun(t, home, job, "--seed", "8"), "error").Message; !strings.Contains(message, "another run") {
		t.Error(message)
	}
}

func TestAProgramRunsOnlyWhereItsSubmitterIsTrusted(t *testing.T) {
	needs(t)
	l := newLab(t)
	next[ready](start(t, l.submitter, "node", "--threads", "0"), "ready") // to serve the job afterwards
	wary := l.startNode("", "admins")
	run := l.run("--exec", "echo {sample}", "--samples", "4", "--display")
	job := next[struct{ Job string }](run, "job").Job
	for told := ""; !strings.Contains(told, "montemesh trust add "+l.key); {
		told = next[struct{ Text string }](run, "note").Text
	}
	if waiting := next[checkpoint](run, "checkpoint"); waiting.Samples > 0 || exists(wary.scratch+"/*")() {
		t.Fatal("the program was started")
	}

	if message := next[failure](start(t, l.submitter, "trust", "add", l.key, "--swarm"), "error").Message; !strings.Contains(message, "only an admin") {
		t.Error(message)
	}
	trustIn(t, l.founder, "add", l.key, "--swarm")
	result := finish[node.Result](run, "result")
	if *result.Results[0].Mean != 1.5 {
		t.Errorf("got %+v", result)
	}

	car, stranger, other := filepath.Join(t.TempDir(), "job.car"), t.TempDir(), joinedHome(t, l.swarm)
	start(t, l.submitter, "export", job, car).wait()
	for home, name := range map[string]string{stranger: car, other: job} {
		for _, args := range [][]string{{"verify", name}, {"replay", name, "--sample", "1"}, {"resume", name, "--samples", "8"}} {
			if message := next[failure](start(t, home, args...), "error").Message; !strings.Contains(message, "trust add") {
				t.Errorf("%v: %s", args, message)
			}
		}
	}
	trustIn(t, stranger, "add", job)
	finish[node.Result](start(t, stranger, "verify", car), "result")

	trustIn(t, l.founder, "remove", l.key, "--swarm")
	if list := finish[map[string]any](start(t, wary.home, "trust", "list"), "trusted"); fmt.Sprint(list["admins_list"]) != "[]" {
		t.Errorf("the list is still %v", list)
	}
}

// fickle fails, rounds differently or is wrong, as the mark of its machine says.
const fickle = `#!/bin/sh
sleep 0.02
case $LD_LIBRARY_PATH$2 in
  *broken*) echo "libfoo is missing" >&2; exit 127;;
  rounds*) echo "$1.000000001";;
  wrong*) echo "1$1";;
  *) echo "$1";;
esac
`

func TestMachinesWhereAProgramFailsAreSetAsideAndNobodyIsBanned(t *testing.T) {
	needs(t)
	l, script := newLab(t), writeProgram(t, "fickle.sh", fickle)
	nodes := map[string]labNode{}
	for _, mark := range []string{"sound", "rounds", "wrong", "broken"} {
		nodes[mark] = l.startNode(mark, l.key)
	}
	// A node may not hear of a short job, so the job grows until all have had a go.
	for samples := 64; ; samples *= 2 {
		run := l.run("--exec", script+" 1{sample}", "--samples", fmt.Sprint(samples))
		result := finish[node.Result](run, "result")
		named := func(mark string) bool { return strings.Contains(run.stderr.String(), nodes[mark].id) }
		counted := func(mark string) bool {
			return slices.ContainsFunc(result.Peers, func(p node.Peer) bool { return p.ID == nodes[mark].id })
		}
		if named("sound") || named("rounds") || counted("wrong") || len(result.Excluded) > 0 {
			t.Fatalf("got %+v:\n%s", result, &run.stderr)
		}
		if named("broken") && named("wrong") && counted("rounds") {
			break
		}
	}

	run := l.run("--exec", script+" {sample} broken")
	if message := next[failure](run, "error").Message; !strings.Contains(message, "libfoo is missing") || run.wait() != 1 {
		t.Error(message)
	}
	if exists(l.submitter + "/records/bans/*")() {
		t.Error("a peer was banned")
	}
}
