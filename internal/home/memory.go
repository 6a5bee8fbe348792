package home

import (
	"cmp"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

// MinMemory is the least memory cap under which a node can work.
const MinMemory Size = 32 << 20

// cgroupMemory is a variable for tests.
var cgroupMemory = memlimit.FromCgroup

// TotalMemory is the machine's memory, or as much of it as a container or batch system grants.
func TotalMemory() Size {
	total := memory.TotalMemory()
	if granted, err := cgroupMemory(); err == nil {
		total = min(total, granted)
	}
	return Size(total)
}

// MemoryCap is the most memory that others' work may take.
func (v VolunteerSettings) MemoryCap() Size { return cmp.Or(v.Memory, max(TotalMemory()/2, MinMemory)) }
