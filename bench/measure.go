package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"
)

// A timing is how fast a tool ran a model, and its estimate of the model's first output.
type timing struct {
	Rate   float64 `json:"samples_per_second"` // 0 if the tool cannot run the model
	Mean   float64 `json:"mean"`
	Stderr float64 `json:"stderr"`
}

func (t timing) millions() float64 { return t.Rate / 1e6 }

// agreesWith guards against a fast wrong answer.
func (t timing) agreesWith(other timing) bool {
	return math.Abs(t.Mean-other.Mean) <= 5*math.Hypot(t.Stderr, other.Stderr)
}

const (
	runSeconds = 1.5
	runs       = 3
)

// ours returns the best of a few runs of the binary, each timed from its start to its exit.
func (b *bench) ours(model string, threads int) (timing, error) {
	return b.oursFrom(1e5, model, threads, "--samples")
}

// oursFrom is ours with at least so many samples, and further arguments. The last is the flag that takes the count.
func (b *bench) oursFrom(samples float64, model string, threads int, args ...string) (timing, error) {
	log.Printf("montemesh %s, --threads %d", model, threads)
	var best timing
	for timed := 0; timed < runs; {
		cmd := pinned(threads, b.binary, "run", model, "--fresh", "--json", "--threads", strconv.Itoa(threads))
		cmd.Args = append(append(cmd.Args, args...), strconv.FormatFloat(samples, 'f', 0, 64))
		cmd.Env = append(os.Environ(), "MONTEMESH_HOME="+b.home)
		var result struct{ Results []timing }
		start := time.Now()
		if err := lastJSON(cmd, &result); err != nil {
			return timing{}, err
		}
		seconds := time.Since(start).Seconds()
		if seconds < runSeconds/2 { // too short to count
			samples = math.Ceil(samples * runSeconds / seconds)
			continue
		}
		if timed++; samples/seconds > best.Rate {
			best = result.Results[0]
			best.Rate = samples / seconds
		}
	}
	return best, nil
}

// rival runs one of the rivals on a workload. Its harness pins it to the last core.
func (b *bench) rival(tool, workload string) (t timing, err error) {
	log.Printf("%s %s", tool, workload)
	err = lastJSON(exec.Command("bash", filepath.Join(b.rivals, "run.sh"), "kernel", tool, workload), &t)
	return t, err
}

// numba runs the rivals' installation of Numba on any model file.
func numba(model string) (t timing, err error) {
	log.Printf("numba %s", model)
	installed := cmp.Or(os.Getenv("MONTEMESH_RIVALS"), os.ExpandEnv("$HOME/.cache/montemesh-rivals"))
	err = lastJSON(pinned(1, filepath.Join(installed, "kernels/bin/python"), "-B", "bench/numba_rival.py", model), &t)
	return t, err
}

// pinned returns a command that runs on the machine's last few cores.
func pinned(cores int, command ...string) *exec.Cmd {
	list := fmt.Sprintf("%d-%d", runtime.NumCPU()-cores, runtime.NumCPU()-1)
	return exec.Command("taskset", append([]string{"--cpu-list", list}, command...)...)
}

// lastJSON runs a command and decodes the last line that it prints.
func lastJSON(cmd *exec.Cmd, into any) error {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	out = bytes.TrimSpace(out)
	last := out[bytes.LastIndexByte(out, '\n')+1:]
	if err == nil {
		err = json.Unmarshal(last, into)
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s%s", cmd, err, &stderr, last)
	}
	return nil
}
