package policy

import (
	"bytes"
	"os/exec"
	"regexp"
	"time"

	"golang.org/x/sys/unix"
)

func lowerPriority() error { return unix.Setpriority(unix.PRIO_PROCESS, 0, nicest) }

func mayRunOn() func(cpu string) bool { return func(string) bool { return true } }

// runnable need not be known here, where priority alone decides who waits.
func runnable() int { return 0 }

func onBattery() bool {
	report, _ := exec.Command("/usr/bin/pmset", "-g", "batt").Output()
	return bytes.Contains(report, []byte("'Battery Power'"))
}

func sinceInput() (time.Duration, bool) {
	report, _ := exec.Command("/usr/sbin/ioreg", "-c", "IOHIDSystem", "-r", "-d", "1").Output()
	match := regexp.MustCompile(`"HIDIdleTime" = (\d+)`).FindSubmatch(report)
	if match == nil {
		return 0, false
	}
	quiet, err := time.ParseDuration(string(match[1]) + "ns")
	return quiet, err == nil
}

func programsSystemTime() float64 { return 0 }
