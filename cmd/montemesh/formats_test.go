//go:build unix

package main

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/montemesh/montemesh/node"
)

var newFormats = flag.String("new-formats", "", "write this release's files to testdata/formats, in a folder of this `name`")

// stored is what a folder of testdata/formats should yield: the digest of each job in its home, and of its files.
type stored struct {
	Home                map[string]string
	Checkpoint, Receipt string
}

var storedJobs = [][]string{
	{"european", "--samples", "1000", "--set", "strike=90,110", "--quantiles", "0.5"},
	{"testdata/formats/models.py:sample", "--samples", "1000", "--data", "table=testdata/formats/table.csv", "--bins", "0:4:4"},
	{"testdata/formats/models.py:study", "--samples", "1000"},
	{"testdata/formats/models.py:chain", "--chains", "2", "--steps", "100"},
}

// Each folder has a home, a checkpoint and a receipt from an earlier release, and never changes.
func TestEarlierFormatsStillOpen(t *testing.T) {
	t.Parallel()
	if *newFormats != "" {
		writeFormats(t, filepath.Join("testdata", "formats", *newFormats))
	}
	indexes, _ := filepath.Glob("testdata/formats/*/digests.json") // the pattern is well formed
	if len(indexes) == 0 {
		t.Fatal("there are no files to open")
	}
	for _, index := range indexes {
		folder, home := filepath.Dir(index), t.TempDir()
		var want stored
		check(t, json.Unmarshal([]byte(readPage(t, index)), &want))
		check(t, os.CopyFS(home, os.DirFS(filepath.Join(folder, "home"))))
		gives := func(digest, home string, args ...string) {
			p := start(t, home, append(args, "--local")...)
			result := finish[node.Result](p, "result")
			if result.Digest != digest || result.Resumed+result.Replayed == 0 || p.stderr.Len() > 0 && args[0] == "verify" {
				t.Errorf("%s: %q gives %+v, want digest %s from stored work\n%s", folder, args, result, digest, &p.stderr)
			}
		}
		for job, digest := range want.Home {
			gives(digest, home, "resume", job)
		}
		finish[any](start(t, home, "swarm", "leave"), "left")
		gives(want.Checkpoint, t.TempDir(), "resume", filepath.Join(folder, "checkpoint.car"))
		gives(want.Receipt, t.TempDir(), "verify", filepath.Join(folder, "receipt.car"), "--audit", "1")
	}
}

func writeFormats(t *testing.T, folder string) {
	check(t, os.Mkdir(folder, 0o777))
	home, want := t.TempDir(), stored{Home: map[string]string{}, Checkpoint: digestAlone(t, pacedJob)}
	finish[any](start(t, home, "swarm", "join", pacedSwarm(t).Invite, "--name", "fixture", "--listen", "127.0.0.1:0"), "joined")
	export := func(id, name string) {
		finish[any](start(t, home, "export", id, filepath.Join(folder, name)), "exported")
	}

	run := startRun(t, home, pacedJob, "--threads", "0")
	nextCheckpointWithWork(run)
	run.signal(os.Interrupt)
	stopped := next[node.Result](run, "result")
	run.wait()
	want.Home[stopped.Job] = want.Checkpoint
	export(stopped.Job, "checkpoint.car")

	for i, job := range storedJobs {
		result := finish[node.Result](startRun(t, home, slices.Concat(job, []string{"--seed", "1", "--threads", "0"})), "result")
		if want.Home[result.Job] = result.Digest; i == 1 {
			want.Receipt = result.Digest
			export(result.Job, "receipt.car")
		}
	}
	check(t, os.RemoveAll(filepath.Join(home, "locks")))
	check(t, os.CopyFS(filepath.Join(folder, "home"), os.DirFS(home)))
	index, err := json.MarshalIndent(want, "", "\t")
	check(t, err)
	check(t, os.WriteFile(filepath.Join(folder, "digests.json"), append(index, '\n'), 0o666))
}
