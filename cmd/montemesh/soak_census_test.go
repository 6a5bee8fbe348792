//go:build soak && linux

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"slices"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

const (
	// censusVariable makes a process describe itself now and then, in files whose names begin with its value.
	censusVariable = "MONTEMESH_SOAK_CENSUS"
	censusPeriod   = 15 * time.Second
	// tolerance is the growth that passes for flat. Steady growth from nothing would show as 38%.
	tolerance = 0.15
	// diskSettles is when evicted blocks have begun to be deleted as fast as new ones come.
	diskSettles = 16 * time.Minute
)

// A census has a figure under each of the gauges' names.
type census map[string]float64

var gauges = []string{"resident MB", "heap MB", "goroutines", "open files", "disk kB"}

func init() {
	if stem := os.Getenv(censusVariable); stem != "" {
		go func() {
			for ; ; time.Sleep(censusPeriod) {
				takeCensus(stem)
			}
		}()
	}
}

// takeCensus ignores errors, which leave a figure of 0 for wantFlat to find.
func takeCensus(stem string) {
	runtime.GC()
	var heap runtime.MemStats
	runtime.ReadMemStats(&heap)
	self := &process.Process{Pid: int32(os.Getpid())}
	files, _ := self.NumFDs()
	c := census{"heap MB": float64(heap.HeapAlloc) / 1e6, "goroutines": float64(runtime.NumGoroutine()), "open files": float64(files)}
	if memory, err := self.MemoryInfo(); err == nil {
		c["resident MB"] = float64(memory.RSS) / 1e6
	}
	_ = filepath.Walk(stem, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().IsRegular() {
			c["disk kB"] += float64(info.Size()) / 1e3
		}
		return nil
	})
	text, _ := json.Marshal(c)
	_ = os.WriteFile(stem+".census", text, 0o600)
	for _, name := range []string{"heap", "goroutine"} {
		var profile bytes.Buffer
		_ = pprof.Lookup(name).WriteTo(&profile, 0)
		_ = os.WriteFile(stem+"."+name+".pprof", profile.Bytes(), 0o600)
	}
}

// watch returns the mean of the elders' figures at each census, and logs one a minute.
func (s *soak) watch(ctx context.Context) (history []census) {
	for pause(ctx, censusPeriod) {
		paths, _ := filepath.Glob(filepath.Join(s.dir, "*.census")) // the pattern is well formed
		var all []census
		for _, path := range paths {
			var c census
			if text, err := os.ReadFile(path); err == nil && json.Unmarshal(text, &c) == nil { // it may be half written
				all = append(all, c)
			}
		}
		mean, line := census{}, fmt.Sprintf("%d jobs", s.jobs.Load())
		for _, gauge := range gauges {
			for _, c := range all {
				mean[gauge] += c[gauge] / float64(len(all))
			}
			line += fmt.Sprintf(", %.1f %s", mean[gauge], gauge)
		}
		if history = append(history, mean); len(history)%int(time.Minute/censusPeriod) == 0 {
			s.t.Logf("%v: %s", time.Duration(len(history))*censusPeriod, line)
		}
	}
	return history
}

// wantFlat compares each gauge's median in the last fifth of the soak with that from 55% to 75% of it.
func wantFlat(t *testing.T, history []census) {
	median := func(gauge string, from, to int) float64 {
		var values []float64
		for _, c := range history[len(history)*from/100 : len(history)*to/100] {
			values = append(values, c[gauge])
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	if len(history) < 5 {
		t.Fatal("the soak was too short to show a trend")
	}
	for _, gauge := range gauges {
		earlier, later := median(gauge, 55, 75), median(gauge, 80, 100)
		t.Logf("%s: %.1f, then %.1f", gauge, earlier, later)
		if settled := gauge != "disk kB" || *soakTime*55/100 > diskSettles; earlier == 0 || settled && later > earlier*(1+tolerance) {
			t.Errorf("%s is not flat", gauge)
		}
	}
}
