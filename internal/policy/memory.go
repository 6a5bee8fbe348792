package policy

import (
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"

	"github.com/montemesh/montemesh/internal/home"
)

// cgroupMemory is a variable for tests.
var cgroupMemory = memlimit.FromCgroup

// TotalMemory is the machine's memory, or as much of it as a container or batch system grants.
func TotalMemory() home.Size {
	total := memory.TotalMemory()
	if granted, err := cgroupMemory(); err == nil {
		total = min(total, granted)
	}
	return home.Size(total)
}

// LimitMemory keeps this process under a size, or under an earlier and lower limit. A large sample
// that would pass it is refused, and the collector works harder near it.
func LimitMemory(size home.Size) {
	if size > 0 { // a system may not say how much it has
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(size)/10*9))
	}
}
