package policy

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func TestDischarging(t *testing.T) {
	for files, want := range map[string]bool{
		"": false,
		"BAT0/status=Discharging AC/type=Mains AC/online=0": true,
		"BAT0/status=Discharging AC/type=Mains AC/online=1": false,
		"BAT0/status=Full BAT1/status=Discharging":          true,
		"BAT0/status=Charging":                              false,
		"mouse/status=Discharging mouse/scope=Device":       false,
	} {
		supplies := fstest.MapFS{}
		for file := range strings.FieldsSeq(files) {
			name, text, _ := strings.Cut(file, "=")
			supplies[name] = &fstest.MapFile{Data: []byte(text + "\n")}
		}
		if got := discharging(supplies); got != want {
			t.Errorf("%s: got %v", files, got)
		}
	}
}

func TestTheLatestTerminalCounts(t *testing.T) {
	dir := t.TempDir()
	pattern := filepath.Join(dir, "*")
	if _, ok := sinceRead(pattern); ok {
		t.Error("input was seen without a terminal")
	}
	for name, ago := range map[string]time.Duration{"0": 5 * time.Hour, "1": time.Hour, "2": 3 * time.Hour} {
		path := filepath.Join(dir, name)
		if os.WriteFile(path, nil, 0o600) != nil || os.Chtimes(path, time.Now().Add(-ago), time.Now()) != nil {
			t.Fatal("cannot make a pretend terminal")
		}
	}
	if quiet, ok := sinceRead(pattern); !ok || quiet.Round(time.Hour) != time.Hour {
		t.Errorf("quiet for %v, want an hour", quiet)
	}
}

func TestRunnableSeesABusyThread(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	ctx := t.Context()
	go func() {
		for ctx.Err() == nil {
			runnable()
		}
	}()
	for deadline := time.Now().Add(time.Minute); runnable() < 1; {
		if time.Now().After(deadline) {
			t.Fatal("no other thread was ever runnable")
		}
	}
}

func TestTheLoadMeterSeesOurCores(t *testing.T) {
	var meter loadMeter
	if _, ok := meter.read(); ok {
		t.Error("one reading gave a load")
	}
	if got, ok := meter.read(); !ok || got.cores != runtime.NumCPU() {
		t.Errorf("got %+v, %v; want %d cores", got, ok, runtime.NumCPU())
	}
}
