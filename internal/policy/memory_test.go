package policy

import (
	"math"
	"runtime/debug"
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/pbnjay/memory"
)

func TestMemoryIsTheLesserOfTheMachinesAndTheCgroups(t *testing.T) {
	defer func(actual func() (uint64, error)) { cgroupMemory = actual }(cgroupMemory)
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(math.MaxInt64))
	machine := memory.TotalMemory()
	for _, step := range []struct {
		cgroup memlimit.Provider
		want   uint64
	}{
		{func() (uint64, error) { return 0, memlimit.ErrNoLimit }, machine},
		{memlimit.Limit(2 * machine), machine},
		{memlimit.Limit(300 << 20), 300 << 20},
		{memlimit.Limit(400 << 20), 300 << 20}, // a limit never rises
	} {
		cgroupMemory = step.cgroup
		if LimitMemory(TotalMemory()); debug.SetMemoryLimit(-1) != int64(step.want/10*9) {
			t.Errorf("the limit is %d, want 90%% of %d", debug.SetMemoryLimit(-1), step.want)
		}
	}
}
