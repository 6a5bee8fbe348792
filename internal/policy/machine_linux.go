package policy

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func lowerPriority() error {
	// Sessions compete as equals whatever their threads' priorities. This one's share is ours to
	// lower only if we lead it, and kernels without autogroups need no such step.
	if session, _ := unix.Getsid(0); session == os.Getpid() {
		_ = os.WriteFile("/proc/self/autogroup", []byte(strconv.Itoa(nicest)), 0)
	}

	// Priority belongs to each thread, and a new thread inherits it. Go on until no new one appears.
	lowered := map[int]bool{}
	for more := true; more; {
		more = false
		tasks, err := os.ReadDir("/proc/self/task")
		if err != nil {
			return err
		}
		for _, task := range tasks {
			thread, err := strconv.Atoi(task.Name())
			if err != nil || lowered[thread] {
				continue
			}
			if err := unix.Setpriority(unix.PRIO_PROCESS, thread, nicest); err != nil && !errors.Is(err, unix.ESRCH) {
				return err
			}
			lowered[thread], more = true, true
		}
	}
	return nil
}

// mayRunOn returns a test of names like "cpu3". A batch system may grant only some of the cores.
func mayRunOn() func(cpu string) bool {
	var granted unix.CPUSet
	unknown := unix.SchedGetaffinity(0, &granted) != nil
	return func(cpu string) bool {
		number, _ := strconv.Atoi(strings.TrimPrefix(cpu, "cpu"))
		return unknown || granted.IsSet(number)
	}
}

// programsSystemTime returns the seconds that the kernel has spent for this process's descendants. It
// does not count as low in priority, so a node would otherwise give way to its own native programs.
func programsSystemTime() float64 {
	var ended unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_CHILDREN, &ended) // fails only on bad arguments
	return time.Duration(ended.Stime.Nano()).Seconds() + systemTimeBelow("self")
}

func systemTimeBelow(process string) (seconds float64) {
	const ownField, endedField, ticksPerSecond = 12, 14, 100 // counted from the end of the name
	lists, _ := filepath.Glob("/proc/" + process + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // processes come and go
		for child := range strings.FieldsSeq(string(children)) {
			stat, _ := os.ReadFile("/proc/" + child + "/stat")
			if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > endedField {
				own, _ := strconv.ParseFloat(fields[ownField], 64)
				ended, _ := strconv.ParseFloat(fields[endedField], 64)
				seconds += (own+ended)/ticksPerSecond + systemTimeBelow(child)
			}
		}
	}
	return seconds
}

// runnable returns how many threads are running or waiting to, apart from the caller.
func runnable() int {
	text, _ := os.ReadFile("/proc/loadavg")
	var average float64
	var threads int
	_, _ = fmt.Sscanf(string(text), "%f %f %f %d/", &average, &average, &average, &threads) // if it cannot be read, none
	return threads - 1
}

func onBattery() bool { return discharging(os.DirFS("/sys/class/power_supply")) }

func discharging(supplies fs.FS) bool {
	entries, _ := fs.ReadDir(supplies, ".")
	draining := false
	for _, supply := range entries {
		read := func(attribute string) string {
			text, _ := fs.ReadFile(supplies, path.Join(supply.Name(), attribute))
			return strings.TrimSpace(string(text))
		}
		switch {
		case read("scope") == "Device": // a mouse's or a headset's
		case read("type") == "Mains" && read("online") == "1":
			return false
		case read("status") == "Discharging":
			draining = true
		}
	}
	return draining
}

// sinceInput sees terminals only: a process needs special rights to watch a desktop's keyboard.
func sinceInput() (time.Duration, bool) { return sinceRead("/dev/pts/[0-9]*", "/dev/tty[0-9]*") }

// sinceRead returns how long ago any matching device was last read from, as the w command does.
func sinceRead(patterns ...string) (time.Duration, bool) {
	var latest int64
	for _, pattern := range patterns {
		devices, _ := filepath.Glob(pattern)
		for _, device := range devices {
			var info unix.Stat_t
			if unix.Stat(device, &info) == nil {
				latest = max(latest, info.Atim.Nano())
			}
		}
	}
	return time.Since(time.Unix(0, latest)), latest > 0
}
