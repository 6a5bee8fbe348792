package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/node"
)

type served struct{ URL string }

// markup would run, or end its element, if a page took it for anything but text.
const markup = `</script><img src=x onerror=alert(1)>`

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// report writes a job's report, and returns its address.
func report(t *testing.T, home, job string) string {
	path := filepath.Join(t.TempDir(), "report.html")
	finish[any](start(t, home, "report", job, path), "report")
	return "file://" + filepath.ToSlash(path)
}

// showsResult checks a page's figures against those of --json.
func (p *tab) showsResult(result node.Result) {
	p.t.Helper()
	m, row := result.Metrics, result.Results[0]
	p.shows("#state", string(result.Status))
	p.shows("#summary", grouped(result.Samples))
	p.shows("#results", estimateText(row)+intervalText(row))
	p.shows("#recipe", result.Digest)
	p.shows("#measures", fmt.Sprintf("Occupancy%sThroughput%sEfficiency limit%.3fWeighted by speed%.3f",
		percent(m.Occupancy), rateText(m.Throughput), m.Efficiency, m.WeightedEfficiency))
	p.shows("#shares", fmt.Sprintf("start-up%sidle%sduplicates%saudits%s",
		percent(m.Lost.Startup), percent(m.Lost.Idle), percent(m.Lost.Duplicates), percent(m.Lost.Audits)))
}

func TestDashboardFollowsAJobThroughAKilledPeer(t *testing.T) {
	t.Parallel()
	page, home := newTab(t), t.TempDir()
	run := start(t, home, "testnet", "run", "european", "--peers", "3", "--relays", "1", "--kill", "1", "--paced", "1ms", "--samples", "8000",
		"--histogram", "--dashboard")
	job, url := next[node.Result](run, "job").Job, next[served](run, "dashboard").URL
	// The job waits for the browser, however slow that is.
	eventually(t, "the job is paused", func() bool {
		response, err := http.Post(url+"api/pause?job="+job, "", nil)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusNoContent
	})
	page.open(url)
	page.shows("#state", "paused")
	page.press("#pause", "Resume")
	page.shows("#peers .failed", "lost")
	result := finish[node.Result](run, "result")

	check := func() {
		page.showsResult(result)
		page.shows("#estimate", estimateText(result.Results[0]))
		page.shows("#summary", "1 peer failed")
		page.shows("#tree", "relay-1")
		page.shows("#figures", "Histogram of value")
		page.paints("#leading-figure", "useful")
		page.paints("#lanes", "useful")
		page.paints("#lanes", "failure")
		page.press("#lanes a.failed", "peer-")
		page.press("#place a", "EXECUTE.ACTIVE")
		page.await(`/\/` + job + `\/relay\[2\]\/node\[\d\]\/EXECUTE\.ACTIVE$/.test(location.href)`)
		page.shows("#place", "lost")
	}
	check()
	page.shows("#link", "has exited")

	page.open(report(t, home, job))
	check()
	page.shows("#files", "def sample(")
	page.await(`performance.getEntriesByType("resource").every((entry) => entry.name.startsWith("data:"))`)
}

func TestDashboardOfANodeCancelsAJobAndKeepsNamesAsText(t *testing.T) {
	t.Parallel()
	page, home, name := newTab(t), t.TempDir(), "<b>"+markup[9:]
	finish[any](start(t, home, "swarm", "init", "--name", name, "--listen", "/ip4/127.0.0.1/tcp/0"), "invite")
	volunteer := start(t, home, "node", "--threads", "1", "--pause-when-busy=false", "--pause-on-battery=false",
		"--dashboard", "--metrics", "0", "--log-format", "json")
	metrics, url := next[served](volunteer, "metrics").URL, next[served](volunteer, "dashboard").URL
	watchers := map[string]*program{"jobs": start(t, home, "jobs", "--watch"), "peers": start(t, home, "peers", "--watch")}
	awaitListing := func(kind, text string) {
		for !strings.Contains(string(next[json.RawMessage](watchers[kind], kind)), text) {
		}
	}
	awaitListing("jobs", `"jobs":[]`)
	awaitListing("peers", "onerror")

	model := writeFile(t, filepath.Join(t.TempDir(), "model.py"), fmt.Sprintf("def sample(rng, label=''):\n    return {%q: rng.random()}\n", markup))
	run := start(t, home, "run", model, "--name", markup, "--set", "label='"+markup+"\u202e'", "--samples", "1e15", "--threads", "0")
	awaitListing("jobs", `"state":"running"`)
	page.open(url)
	page.shows("#node-name", name)
	page.press("#jobs a", markup)
	check := func() {
		page.shows("#name", markup)
		page.shows("#results", markup)
		page.shows("#lanes", name)
		page.shows("#recipe", "label="+markup+`\u202e`)
		page.await(`document.querySelectorAll("main img").length === 0`)
	}
	page.shows("#estimate", "±")
	check()
	page.press("#cancel", "Cancel")
	page.press("#confirm", "Cancel the job")
	result := next[node.Result](run, "result")
	if status := run.wait(); status != 3 || result.Status != node.Cancelled {
		t.Fatalf("the run is %s, with status %d", result.Status, status)
	}
	page.showsResult(result)
	awaitListing("jobs", `"state":"cancelled"`)

	response, err := http.Get(metrics)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !regexp.MustCompile(`(?m)^montemesh_samples_total [1-9](?s:.*)^montemesh_threads 1$`).Match(body) {
		t.Errorf("the metrics are:\n%s", body)
	}
	page.press("#home", "montemesh")
	page.press("#pause", "Pause this machine")
	page.shows("#node-state", "paused")

	page.open(report(t, home, result.Job))
	check()
	volunteer.kill()
	awaitListing("peers", `"peers":[]`)
	if !regexp.MustCompile(`\{"time":"[^"]+","level":"INFO","msg":"working on a job","job":"` + result.Job).Match(volunteer.stderr.Bytes()) {
		t.Errorf("the node's log is:\n%s", &volunteer.stderr)
	}
}

// The command in each report gives the same bits in another folder and home, without the job file.
func TestReportsDrawEachKindOfResultAndReproduceIt(t *testing.T) {
	t.Parallel()
	page, home, folder := newTab(t), t.TempDir(), t.TempDir()
	model := writeFile(t, filepath.Join(folder, "walk.py"), `import numpy as np
def sample(rng, scale=1.0, steps=6, label="a"):
    return np.cumsum(scale * rng.standard_normal(steps))
def chain(rng):
    while True:
        yield rng.random()
def shifted(rng, by=0.0):
    return by + rng.random()
def study(run):
    return run(shifted, 1000, by=run(shifted, 100))
`)
	jobFile := writeFile(t, filepath.Join(folder, "job.toml"), "model = 'walk.py:sample'\nquantiles = '0.1,0.9'\n[set]\nscale = 2.0\nlabel = 'x y'\n")
	for chart, arguments := range map[string][]string{
		"value by strike":         {"european", "--set", "strike=90:110:10", "--set", "kind=call,put", "--independent", "--samples", "1000"},
		"the 0.1 to 0.9 quantile": {jobFile, "--samples", "1000"},
		"Each chain's mean":       {model + ":chain", "--steps", "640", "--chains", "3"},
		"by number of samples":    {model + ":study"},
	} {
		result := finish[node.Result](start(t, home, append([]string{"run"}, arguments...)...), "result")
		page.open(report(t, home, result.Receipt))
		page.showsResult(result)
		page.shows("#leading-figure", chart)
		page.paints("#leading-figure", "useful")

		again := exec.Command("sh", "-c", page.text("pre.command")+" --json")
		again.Dir, again.Env = folder, append(os.Environ(), "MONTEMESH_HOME="+t.TempDir())
		if out, err := again.Output(); !strings.Contains(string(out), `"job":"`+result.Job) || !strings.Contains(string(out), result.Digest) {
			t.Errorf("%s gives %v: %s", again, err, out)
		}
	}
}
