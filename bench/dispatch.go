package main

import (
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var dispatchers = []string{"ray", "dask", "taskvine"}

// A dispatchMode is one thing measured on two workers, each a process with one thread.
type dispatchMode struct {
	name   string // as the rivals' harness knows it, before any hyphen
	rows   []string
	ours   func(*bench) ([]float64, error)
	theirs func(dispatchReport) []float64
}

// A dispatchReport is what the rivals' harness prints.
type dispatchReport struct {
	TasksPerSecond float64            `json:"tasks_per_second"`
	Efficiency     map[string]float64 `json:"efficiency_by_ms"`
	Seconds        float64            `json:"seconds"`
}

func (r dispatchReport) seconds() []float64 { return []float64{r.Seconds} }

var dispatchModes = []dispatchMode{
	{"empty", []string{"Empty tasks a second"}, (*bench).emptyTasks,
		func(r dispatchReport) []float64 { return []float64{r.TasksPerSecond} }},
	{"grain", []string{"Efficiency on 1 ms tasks, %", "Efficiency on 10 ms tasks, %", "Efficiency on 100 ms tasks, %"}, (*bench).efficiencies,
		func(r dispatchReport) []float64 {
			return []float64{100 * r.Efficiency["1"], 100 * r.Efficiency["10"], 100 * r.Efficiency["100"]}
		}},
	{"grain-python", []string{"1 ms samples a second in CPython", "The same, with a packet for each"}, (*bench).inCPython,
		func(r dispatchReport) []float64 { return slices.Repeat([]float64{2000 * r.Efficiency["1"]}, 2) }},
	{"cold", []string{"Seconds from a cold start to a result"}, (*bench).coldStart, dispatchReport.seconds},
	{"killed", []string{"Seconds for 8 s of work, with a worker killed"},
		func(b *bench) ([]float64, error) { return b.loseWorker("--kill") }, dispatchReport.seconds},
	{"frozen", []string{"The same, with a worker frozen; cut off at 45"},
		func(b *bench) ([]float64, error) { return b.loseWorker("--freeze") }, dispatchReport.seconds},
}

// dispatch compares the cost of handing out work with that of the task dispatchers.
func (b *bench) dispatch() (*table, error) {
	var t table
	reports := map[string]dispatchReport{}
	for _, mode := range dispatchModes {
		if !b.only.MatchString(mode.name) || mode.name == "grain-python" && b.python == "" {
			continue
		}
		set := func(column string, figures []float64) {
			for i, row := range mode.rows {
				t.set(row, column, figures[i])
			}
		}
		log.Printf("montemesh %s", mode.name)
		figures, err := mode.ours(b)
		if err != nil {
			return nil, err
		}
		set("montemesh", figures)
		for _, rival := range dispatchers {
			if b.rivals == "" || !slices.Contains(b.tools, rival) {
				continue
			}
			log.Printf("%s %s", rival, mode.name)
			name, _, _ := strings.Cut(mode.name, "-")
			report, known := reports[rival+name]
			if !known {
				if err := lastJSON(exec.Command("bash", filepath.Join(b.rivals, "run.sh"), "dispatch", rival, name), &report); err != nil {
					return nil, err
				}
			}
			reports[rival+name] = report
			set(rival, mode.theirs(report))
		}
	}
	return &t, nil
}

const dispatchSeconds = 2.0

// A taskSet is so many tasks, each a packet of one sample that loops for so many steps.
type taskSet struct{ tasks, steps float64 }

var twoWorkers = []string{"testnet", "run", "--processes", "--peers", "2"}

func (b *bench) command(w taskSet, args ...string) *exec.Cmd {
	whole := func(x float64) string { return strconv.FormatFloat(x, 'f', 0, 64) }
	cmd := exec.Command(b.binary, slices.Concat(args, []string{"bench/task.py", "--json", "--fresh",
		"--packets", whole(w.tasks), "--samples", whole(w.tasks), "--set", "steps=" + whole(w.steps)})...)
	cmd.Env = append(os.Environ(), "MONTEMESH_HOME="+b.home)
	return cmd
}

// seconds runs the tasks, and returns the job's time.
func (b *bench) seconds(w taskSet, args ...string) (float64, error) {
	cmd := b.command(w, args...)
	var result struct {
		Seconds, Samples float64
		Metrics          struct{ Packets float64 }
	}
	if err := lastJSON(cmd, &result); err != nil {
		return 0, err
	}
	if result.Samples != w.tasks || result.Metrics.Packets < w.tasks {
		return 0, fmt.Errorf("%s merged %.0f samples from %.0f packets", cmd, result.Samples, result.Metrics.Packets)
	}
	return result.Seconds, nil
}

// stepsPerSecond is the speed of one thread that has the machine to itself. So all that two workers
// lose to the lead, its audits, the network or each other counts against us.
func (b *bench) stepsPerSecond() (float64, error) {
	long := taskSet{tasks: 1, steps: 3e8}
	seconds, err := quickest(func() (float64, error) { return b.seconds(long, "run", "--threads", "1") })
	return long.steps / seconds, err
}

// quickest returns the fewest seconds of a few runs.
func quickest(run func() (float64, error)) (float64, error) {
	best := math.Inf(1)
	for range runs {
		seconds, err := run()
		if err != nil {
			return 0, err
		}
		best = min(best, seconds)
	}
	return best, nil
}

func (b *bench) emptyTasks() ([]float64, error) {
	w := taskSet{tasks: 20_000}
	seconds, err := b.seconds(w, twoWorkers...)
	if err != nil {
		return nil, err
	}
	w.tasks = math.Round(w.tasks * dispatchSeconds / seconds)
	seconds, err = quickest(func() (float64, error) { return b.seconds(w, twoWorkers...) })
	return []float64{w.tasks / seconds}, err
}

func (b *bench) efficiencies() ([]float64, error) {
	speed, err := b.stepsPerSecond()
	if err != nil {
		return nil, err
	}
	var figures []float64
	for _, each := range []float64{0.001, 0.01, 0.1} {
		w := taskSet{tasks: 2 * math.Round(dispatchSeconds/each), steps: math.Round(each * speed)}
		seconds, err := quickest(func() (float64, error) { return b.seconds(w, twoWorkers...) })
		if err != nil {
			return nil, err
		}
		figures = append(figures, 100*w.tasks*each/(2*seconds))
	}
	return figures, nil
}

// inCPython times whole jobs, so starting the interpreters counts against us, though the rivals are warm.
func (b *bench) inCPython() (rates []float64, err error) {
	const samples = "40000"
	for _, cut := range [][]string{nil, {"--packets", samples}} {
		cmd := exec.Command(b.binary, slices.Concat(twoWorkers, cut,
			[]string{"bench/spin.py", "--engine", "python", "--json", "--samples", samples})...)
		cmd.Env = append(os.Environ(), "MONTEMESH_HOME="+b.home, "MONTEMESH_PYTHON="+b.python)
		var result struct{ Seconds, Samples float64 }
		if err := lastJSON(cmd, &result); err != nil {
			return nil, err
		}
		rates = append(rates, result.Samples/result.Seconds)
	}
	return rates, nil
}

func (b *bench) coldStart() ([]float64, error) {
	seconds, err := quickest(func() (float64, error) {
		cmd, output := b.command(taskSet{tasks: 1}, twoWorkers...), stopwatch{start: time.Now()}
		cmd.Stdout, cmd.Stderr = &output, os.Stderr
		err := cmd.Run()
		return output.lastWrite.Seconds(), err
	})
	return []float64{seconds}, err
}

// A stopwatch notes when it was last written to, which for a run is when the result came.
type stopwatch struct {
	start     time.Time
	lastWrite time.Duration
}

func (s *stopwatch) Write(p []byte) (int, error) {
	s.lastWrite = time.Since(s.start)
	return len(p), nil
}

// loseWorker runs 10 s of work and loses a worker after 2 s, which leaves 6 s for the other.
func (b *bench) loseWorker(fault string) ([]float64, error) {
	speed, err := b.stepsPerSecond()
	if err != nil {
		return nil, err
	}
	seconds, err := b.seconds(taskSet{tasks: 100, steps: math.Round(0.1 * speed)}, append(slices.Clone(twoWorkers), fault, "1")...)
	return []float64{seconds}, err
}
