//go:build unix

package policy

import (
	"time"

	"golang.org/x/sys/unix"
)

// nicest is the lowest priority. Linux's idle class is lower still, but it would starve a busy
// node for too long to hand its packets back in time.
const nicest = 19

// ownCPU returns the seconds of CPU time that this process has used.
func ownCPU() (user, system float64) {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // fails only on bad arguments
	return time.Duration(usage.Utime.Nano()).Seconds(), time.Duration(usage.Stime.Nano()).Seconds()
}
