package policy

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	getSystemPowerStatus = windows.NewLazySystemDLL("kernel32.dll").NewProc("GetSystemPowerStatus")
	getLastInputInfo     = windows.NewLazySystemDLL("user32.dll").NewProc("GetLastInputInfo")
)

func lowerPriority() error {
	return windows.SetPriorityClass(windows.CurrentProcess(), windows.IDLE_PRIORITY_CLASS)
}

// ownCPU returns the seconds of CPU time that this process has used.
func ownCPU() (user, system float64) {
	var created, exited, inKernel, inUser windows.Filetime
	_ = windows.GetProcessTimes(windows.CurrentProcess(), &created, &exited, &inKernel, &inUser) // fails only on a bad handle
	seconds := func(t windows.Filetime) float64 {
		return float64(uint64(t.HighDateTime)<<32|uint64(t.LowDateTime)) / 1e7
	}
	return seconds(inUser), seconds(inKernel)
}

func mayRunOn() func(cpu string) bool { return func(string) bool { return true } }

// runnable need not be known here, where priority alone decides who waits.
func runnable() int { return 0 }

func onBattery() bool {
	var status struct {
		acLine, _, _, _ byte
		_, _            uint32
	}
	ok, _, _ := getSystemPowerStatus.Call(uintptr(unsafe.Pointer(&status)))
	return ok != 0 && status.acLine == 0
}

// sinceInput sees only the session that this process runs in.
func sinceInput() (time.Duration, bool) {
	info := struct{ size, tick uint32 }{size: 8}
	ok, _, _ := getLastInputInfo.Call(uintptr(unsafe.Pointer(&info)))
	now := uint32(windows.DurationSinceBoot().Milliseconds())
	return time.Duration(now-info.tick) * time.Millisecond, ok != 0
}

func programsSystemTime() float64 { return 0 }
