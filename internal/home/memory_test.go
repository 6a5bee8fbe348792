package home

import (
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

func TestTheMemoryCapIsHalfOfWhatTheProcessMayHave(t *testing.T) {
	defer func(actual func() (uint64, error)) { cgroupMemory = actual }(cgroupMemory)
	machine := memory.TotalMemory()
	for _, c := range []struct {
		cgroup memlimit.Provider
		want   uint64
	}{
		{func() (uint64, error) { return 0, memlimit.ErrNoLimit }, machine / 2},
		{memlimit.Limit(2 * machine), machine / 2},
		{memlimit.Limit(300 << 20), 150 << 20},
	} {
		if cgroupMemory = c.cgroup; (VolunteerSettings{}).MemoryCap() != Size(c.want) {
			t.Errorf("the cap is %s, want %s", VolunteerSettings{}.MemoryCap(), Size(c.want))
		}
	}
}
