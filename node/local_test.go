package node

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestDigestIgnoresHowTheWorkIsCut(t *testing.T) {
	r := request(randomWalk, 100_003)
	for threads, options := range map[int]Options{2: {}, 3: {Factor: 1}, 5: {Factor: 50}, 4: {Packets: 997}} {
		r.Options = options
		wantTruth(t, r, must(open(t, Config{Threads: threads}).Run(bounded(t), r))(t))
	}
}

func TestStoredWorkIsReusedBySeries(t *testing.T) {
	counter := newGate(1 << 62)
	n := open(t, Config{Threads: 2, WrapRunner: counter.wrap})
	first := must(n.Run(bounded(t), request(randomWalk, 10_000)))(t)

	again := must(n.Run(bounded(t), request(randomWalk, 10_000)))(t)
	if again.Resumed != 10_000 || again.Receipt != first.Receipt {
		t.Errorf("a second run resumed %d samples, with receipt %s after %s", again.Resumed, again.Receipt, first.Receipt)
	}
	longer := must(n.Resume(bounded(t), first.Receipt, Request{Samples: 40_000}))(t)
	wantTruth(t, request(randomWalk, 40_000), longer)
	if longer.Resumed != 10_000 {
		t.Errorf("the extension resumed %d samples", longer.Resumed)
	}
	wantTruth(t, request(randomWalk, 777), must(n.Run(bounded(t), request(randomWalk, 777)))(t))

	fresh := request(randomWalk, 10_000)
	fresh.Fresh = true
	before := counter.computed.Load()
	if result := must(n.Run(bounded(t), fresh))(t); result.Resumed != 0 || counter.computed.Load()-before < 10_000 {
		t.Errorf("a fresh run resumed %d samples", result.Resumed)
	}
	must(n.Verify(bounded(t), first.Receipt, Options{}))(t)
}

func sweep(source string, samples uint64, name string, values ...any) Request {
	r := request(source, samples)
	point := r.Series[0]
	r.Series = nil
	for _, value := range values {
		point.Params = map[string]any{name: value}
		r.Series = append(r.Series, point)
	}
	return r
}

func TestSweepRowsEqualTheirPointsAlone(t *testing.T) {
	n := open(t, Config{Threads: 2})
	must(n.Run(bounded(t), sweep(randomWalk, 1024, "drift", 0.5, 2.0)))(t)
	grown := must(n.Run(bounded(t), sweep(randomWalk, 3000, "drift", 0.0, 0.5, 1.0, 2.0)))(t)
	if grown.Resumed != 2*1024 || grown.Samples != 4*3000 {
		t.Errorf("the grown grid resumed %d samples of %d", grown.Resumed, grown.Samples)
	}
	for i, drift := range []float64{0, 0.5, 1, 2} {
		alone := must(open(t, Config{Threads: 1}).Run(bounded(t), sweep(randomWalk, 3000, "drift", drift)))(t).Results[0]
		if row := grown.Results[2*i]; *row.Mean != *alone.Mean || *row.SD != *alone.SD || row.Params["drift"] != drift {
			t.Errorf("drift %v: the sweep has mean %v at %v, and the point alone %v", drift, *row.Mean, row.Params, *alone.Mean)
		}
	}
}

const fragile = `
def sample(rng, p=0.001):
    return 1.0 / (rng.random() > p)
`

// wantLowestFailure checks an error against replays of the samples up to the one that it names.
func wantLowestFailure(t *testing.T, n *Node, err error) {
	t.Helper()
	var job *JobError
	var failed *SampleError
	if !errors.As(err, &job) || !errors.As(err, &failed) || failed.Line != 3 {
		t.Fatalf("got %v, want a failure on line 3", err)
	}
	if _, err := n.Replay(bounded(t), job.Job, failed.Sample); !errors.As(err, new(*SampleError)) {
		t.Errorf("sample %d replays with %v", failed.Sample, err)
	}
	if _, err := open(t, Config{Threads: 1}).Run(bounded(t), request(fragile, failed.Sample)); err != nil {
		t.Errorf("sample %d is not the lowest to fail: %v", failed.Sample, err)
	}
}

func TestFailureNamesTheLowestSample(t *testing.T) {
	n := open(t, Config{Threads: 4})
	_, err := n.Run(bounded(t), request(fragile, 1_000_000))
	wantLowestFailure(t, n, err)

	_, err = n.Run(bounded(t), sweep(fragile, 100_000, "p", -1.0, 0.001))
	if wantLowestFailure(t, n, err); !strings.Contains(err.Error(), "p=0.001") {
		t.Errorf("%q does not name the point", err)
	}
}

// interruptedRun leaves a job part done in a home, after several checkpoints.
func interruptedRun(t *testing.T, home string, r Request, limits ...uint64) (checkpoints []*Result) {
	t.Helper()
	for _, limit := range limits {
		n := open(t, Config{Home: home, Threads: 1, WrapRunner: newGate(limit).wrap})
		ctx, interrupt := context.WithCancel(bounded(t))
		r.Packets = 100
		r.Events = func(e Event) {
			if progress, ok := e.(Progress); ok && progress.Done == limit {
				interrupt()
			}
		}
		result := must(n.Run(ctx, r))(t)
		if interrupt(); result.Status != Interrupted || result.Samples != limit || result.Results[0].N != limit {
			t.Fatalf("got %s with %d samples, want an estimate from %d", result.Status, result.Samples, limit)
		}
		checkpoints = append(checkpoints, result)
	}
	return checkpoints
}

func TestResumeFromAnyCheckpointEverPrinted(t *testing.T) {
	home, r := t.TempDir(), request(randomWalk, 10_000)
	checkpoints := interruptedRun(t, home, r, 1000, 2000, 3000, 4000, 5000)
	if err := os.Remove(filepath.Join(home, "blocks", checkpoints[0].Receipt)); err != nil {
		t.Fatal(err)
	}
	n := open(t, Config{Home: home, Threads: 2})
	if partial := must(n.Verify(bounded(t), checkpoints[4].Receipt, Options{}))(t); partial.Status != Unfinished || partial.Replayed != 5000 {
		t.Errorf("a checkpoint verifies as %s, with %d samples replayed", partial.Status, partial.Replayed)
	}
	result := must(n.Resume(bounded(t), checkpoints[0].Receipt, Request{}))(t)
	if wantTruth(t, r, result); result.Resumed != 5000 {
		t.Errorf("resumed %d samples", result.Resumed)
	}
}

func TestDamagedCheckpointFallsBackToAnEarlierOne(t *testing.T) {
	home, r := t.TempDir(), request(randomWalk, 10_000)
	newest := interruptedRun(t, home, r, 2000, 5000)[1]
	if err := os.Truncate(filepath.Join(home, "blocks", newest.Receipt), 20); err != nil {
		t.Fatal(err)
	}
	var events log
	result := must(open(t, Config{Home: home, Threads: 2}).Resume(bounded(t), newest.Receipt, Request{Options: Options{Events: events.add}}))(t)
	if wantTruth(t, r, result); result.Resumed != 2000 {
		t.Errorf("resumed %d samples", result.Resumed)
	}
	await(t, &events, func(w Warning) bool { return strings.Contains(w.Text, newest.Receipt) })
}

func TestRunFinishesWhenNothingCanBeSaved(t *testing.T) {
	home := t.TempDir()
	n := open(t, Config{Home: home, Threads: 2})
	if err := os.WriteFile(filepath.Join(home, "blocks"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	var events log
	r := request(randomWalk, 10_000)
	r.Events = events.add
	wantTruth(t, r, must(n.Run(bounded(t), r))(t))
	await(t, &events, func(w Warning) bool { return strings.Contains(w.Text, "cannot save") })
}

func TestResumeWaitsForAnotherProcessOfTheHome(t *testing.T) {
	home, r, held := t.TempDir(), request(randomWalk, 10_000), newGate(5000)
	var first, second log
	r.Events = first.add
	running := inBackground(t, func() (*Result, error) {
		return open(t, Config{Home: home, Threads: 1, WrapRunner: held.wrap}).Run(bounded(t), r)
	})
	id, n := await[Started](t, &first, nil).Job, open(t, Config{Home: home, Threads: 1})
	if jobs := must(n.Jobs(bounded(t)))(t); len(jobs) != 1 || jobs[0].State != "running" {
		t.Errorf("jobs are %+v", jobs)
	}
	following := inBackground(t, func() (*Result, error) {
		return n.Resume(bounded(t), id, Request{Options: Options{Events: second.add}})
	})
	await[Notice](t, &second, nil)
	close(held.opened)
	if result := following(); result.Receipt != running().Receipt || result.Resumed != 10_000 {
		t.Errorf("the second process computed %d samples itself", result.Samples-result.Resumed)
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	with := func(change func(*Request)) Request {
		r := request(randomWalk, 1000)
		change(&r)
		return r
	}
	n := open(t, Config{Threads: 1})
	for want, r := range map[string]Request{
		"1 to 2^62 samples":   request(randomWalk, 0),
		"model.py:1":          request("def sample(rng:", 10),
		"drfit":               sweep(randomWalk, 10, "drfit", 1.0),
		"needs --packets":     with(func(r *Request) { r.MaxPackets = 5 }),
		"multiple of 7":       with(func(r *Request) { r.Packets, r.MaxPackets = 7, 9 }),
		"--detach":            with(func(r *Request) { r.Detach = true }),
		"numerics version 99": with(func(r *Request) { r.Series[0].Numerics = 99 }),
		"below 2^53":          with(func(r *Request) { r.Series[0].Seed = 1 << 53 }),
	} {
		if _, err := n.Run(bounded(t), r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	for id, want := range map[string]string{"bafy": "not a CID", "bafkqaaa": "no job or checkpoint"} {
		if _, err := n.Resume(bounded(t), id, Request{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if _, err := open(t, Config{}).Run(bounded(t), request(randomWalk, 10)); err == nil || !strings.Contains(err.Error(), "--threads 0") {
		t.Errorf("with no thread and no swarm, got %v", err)
	}
}

func TestLongSweepSumsUpItsWarnings(t *testing.T) {
	var drifts []any
	for i := range 50 {
		drifts = append(drifts, -100.0-float64(i))
	}
	texts := must(open(t, Config{Threads: 2}).Run(bounded(t), sweep(randomWalk, 1000, "drift", drifts...)))(t).Warnings
	if len(texts) != 11 || !strings.HasPrefix(texts[0], "at drift=-100: up: no hits") || !strings.HasPrefix(texts[10], "40 more of the 50 points") {
		t.Errorf("the warnings are %q", texts)
	}
}
