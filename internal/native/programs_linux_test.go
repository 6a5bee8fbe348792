package native

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/rngstreams"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildOnce stands in for a home's builds.
type buildOnce struct{ executable []byte }

func (b *buildOnce) Shared() bool { return false }

func (b *buildOnce) Get(_ context.Context, _ []byte, _ error, build func() ([]byte, error)) (_ []byte, err error) {
	if b.executable == nil {
		b.executable, err = build()
	}
	return b.executable, err
}

func siteOf(t testing.TB) sim.Site {
	return sim.Site{Trusted: true, Own: true, Alone: true, Home: t.TempDir(), Builds: new(buildOnce)}
}

func simulate(t testing.TB, site sim.Site, p *job.Program) sim.Simulation {
	series := job.Series{Model: job.Model{File: "test", Program: p}, Seed: 7, Generator: job.DefaultGenerator}
	pool := sim.NewPool(map[job.Kind]sim.Kind{job.Worker: Workers{}, job.Exec: Commands{}}[p.Kind], site, series)
	t.Cleanup(pool.Release)
	s, err := pool.Simulation(&series)
	check(t, err)
	return s
}

// inC returns the worker whose sample function has the given body.
func inC(t testing.TB, outputs, body string, flags ...string) *job.Program {
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("this test needs a C compiler")
	}
	source := fmt.Sprintf(`#include <stdlib.h>
#include "montemesh.h"
static void sample(mm_sample *s, double *out) { %s }
int main(void) { return mm_serve(%q, "", sample); }`, body, outputs)
	p := &job.Program{
		Kind: job.Worker, Command: []string{"test"}, Outputs: strings.Split(outputs, ","), BuildFlags: flags,
		Sources: []string{"test.c"}, Code: map[string]*job.Data{SourcePrefix + "test.c": job.NewData([]byte(source))},
	}
	if len(flags) > 0 { // they apply only to the job's own sources
		binding, err := embedded.ReadFile("bindings/montemesh.c")
		check(t, err)
		p.Sources, p.Code[SourcePrefix+"montemesh.c"] = append(p.Sources, "montemesh.c"), job.NewData(binding)
	}
	return p
}

func inShell(kind job.Kind, script string) *job.Program {
	return &job.Program{Kind: kind, Command: []string{"sh", "-c", script}, Outputs: []string{"value"}}
}

func TestTheCBindingDrawsWhatGoDoes(t *testing.T) {
	const samples, body = 200_000, "for (int i = mm_index(s) % 11; i--;) mm_bits(s);\n" +
		"out[0] = mm_uniform(s); out[1] = mm_normal(s); out[2] = mm_exponential(s); out[3] = mm_bits(s) & 0xFFFF;"
	for _, flags := range [][]string{nil, {"-DMM_PORTABLE", "-std=c99", "-march=native", "-ffp-contract=fast"}} {
		values, err := simulate(t, siteOf(t), inC(t, "u,n,e,b", body, flags...)).AppendValues(t.Context(), nil, 1<<40, 1<<40+samples, false)
		check(t, err)
		key := rngstreams.NewKey(7, 0)
		for i := range uint64(samples) {
			stream := key.Stream(1<<40 + i)
			check(t, stream.Jump((1<<40+i)%11))
			want := [4]float64{stream.Float64(), stream.Normal(), stream.Exponential(), float64(stream.Uint64() & 0xFFFF)}
			if got := [4]float64(values[4*i:]); got != want {
				t.Fatalf("with %v, sample %d drew %v, not %v", flags, i, got, want)
			}
		}
	}
}

func TestAWorkersFailuresNameTheirSamples(t *testing.T) {
	s := simulate(t, siteOf(t), inC(t, "x", `uint64_t i = mm_index(s);
		if (i == 3) abort();
		if (i == 5) mm_fail(s, "no luck");
		if (i == 6) mm_skip(s);
		if (i != 7) out[0] = i == 8 ? 1 / 0.0 : i;`))
	for first, want := range map[uint64]string{0: "sample 3: signal: abort", 4: "sample 5: no luck", 6: "sample 7: the output x is NaN", 8: "sample 8: the output x is infinite"} {
		if _, err := s.NewRunner().Run(t.Context(), first, 10); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("from %d: got %v, want %s", first, err, want)
		}
	}
	values, err := s.AppendValues(t.Context(), nil, 0, 10, true)
	if got := fmt.Sprint(values, err); got != "[0 1 2 NaN 4 NaN NaN NaN NaN 9] <nil>" {
		t.Error(got)
	}
}

func TestProgramsThatMisbehave(t *testing.T) {
	const hello = "echo montemesh 1 >&4; "
	slow := inShell(job.Exec, "sleep 600")
	slow.Timeout = time.Millisecond
	bulky := inShell(job.Exec, "truncate -s 65G sparse; echo 1")
	bulky.Collect = []string{"*"}
	for want, p := range map[string]*job.Program{
		"may send back":             bulky,
		"needs --exec":              inShell(job.Worker, "true"),
		`expects "montemesh 1"`:     inShell(job.Worker, "echo montemesh 2 >&4"),
		"8 bytes of values":         inShell(job.Worker, hello+"echo values 16 >&4"),
		"state 0 1":                 inShell(job.Worker, hello+"echo state 0 1 >&4"),
		"sample 0 was due":          inShell(job.Worker, hello+"echo fail 9 0 no >&4"),
		"a line of over":            inShell(job.Worker, hello+"head -c 2000000 /dev/zero >&4"),
		"test: no scipy":            inShell(job.Worker, "echo decline no scipy >&4"),
		"exit status 3:\nmy words":  inShell(job.Exec, "echo my words; exit 3"),
		"sample 0: it ran for long": slow,
		"has no program":            {Kind: job.Exec, Command: []string{"no-such-program"}, Outputs: []string{"value"}},
		"this machine is":           {Kind: job.Exec, Command: []string{"sim"}, Outputs: []string{"value"}, Code: map[string]*job.Data{"plan9/386": nil}},
	} {
		if _, err := simulate(t, siteOf(t), p).NewRunner().Run(t.Context(), 0, 1); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%v: got %v, want %s", p.Command, err, want)
		}
	}
}

func TestNothingStartsWithoutTrust(t *testing.T) {
	site := siteOf(t)
	site.Trusted = false
	if _, err := simulate(t, site, inShell(job.Exec, "echo 1")).Replay(t.Context(), 0); !strings.Contains(fmt.Sprint(err), "trusts") {
		t.Error(err)
	}
}

func TestAStateBringsOnlyRestartFiles(t *testing.T) {
	box, err := sandbox.Open(siteOf(t))
	check(t, err)
	defer box.Close()
	for name, allowed := range map[string]bool{"saved/a/b": true, "x.chk": true, "input.deck": false, "saved/../../up": false, "/x.chk": false} {
		var state bytes.Buffer
		archive := zip.NewWriter(&state)
		_, err := archive.Create(name)
		check(t, err)
		check(t, archive.Close())
		if err := unpackRestart(box, &job.Program{Restart: []string{"saved", "*.chk"}}, state.Bytes()); (err == nil) != allowed {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestRestartFilesAreNotHeldInMemory(t *testing.T) {
	box, err := sandbox.Open(siteOf(t))
	check(t, err)
	defer box.Close()
	const size = 64 << 20
	p := &job.Program{Restart: []string{"saved"}}
	check(t, sandbox.Put(box.Work, "saved", make([]byte, size), 0o600))
	state, err := packRestart(box, p)
	check(t, errors.Join(err, box.Clear()))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	check(t, unpackRestart(box, p, state))
	runtime.ReadMemStats(&after)
	if info, err := os.Stat(box.Work + "/saved"); err != nil || info.Size() != size || after.TotalAlloc-before.TotalAlloc > size/2 {
		t.Errorf("got %v and %v, with %d bytes of memory", info, err, after.TotalAlloc-before.TotalAlloc)
	}
}

func TestABuildPastTheLimitIsRefused(t *testing.T) {
	site := siteOf(t)
	site.Tools = map[string]string{"cc": filepath.Join(t.TempDir(), "cc")}
	check(t, sandbox.Put(filepath.Dir(site.Tools["cc"]), "cc", []byte("#!/bin/sh\ntruncate -s 257M "+built), 0o700))
	if _, err := simulate(t, site, inC(t, "x", "")).Replay(t.Context(), 0); !strings.Contains(fmt.Sprint(err), "over the limit") {
		t.Error(err)
	}
}

// BenchmarkPrograms gives what the node adds to a sample that does next to nothing.
func BenchmarkPrograms(b *testing.B) {
	worker := inC(b, "x", "out[0] = mm_uniform(s);")
	for _, c := range []struct {
		name  string
		p     *job.Program
		batch uint64
	}{
		{"worker/4096", worker, 4096}, {"worker/64", worker, 64}, {"worker/1", worker, 1},
		{"exec", &job.Program{Kind: job.Exec, Command: []string{"echo", "{seed}"}, Outputs: []string{"value"}}, 1},
	} {
		b.Run(c.name, func(b *testing.B) {
			runner := simulate(b, siteOf(b), c.p).NewRunner()
			_, err := runner.Run(b.Context(), 0, 1)
			for err == nil && b.Loop() {
				_, err = runner.Run(b.Context(), 0, c.batch)
			}
			check(b, err)
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(c.batch), "ns/sample")
		})
	}
}
