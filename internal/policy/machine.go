package policy

import (
	"runtime/metrics"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"

	"github.com/montemesh/montemesh/internal/home"
)

// Each system's file supplies lowerPriority, ownCPU, programsSystemTime, mayRunOn, runnable, onBattery and sinceInput.

// typingPause is how long after the last input someone still counts as typing.
const typingPause = time.Minute

func thisMachine() machine {
	return machine{
		load:      new(loadMeter).read,
		onBattery: cached(5*time.Second, onBattery),
		typing: cached(2*time.Second, func() bool {
			quiet, ok := sinceInput()
			return ok && quiet < typingPause
		}),
		memory: heldMemory,
	}
}

// cached asks at most once a period, for on some systems a question means running a program.
func cached(period time.Duration, ask func() bool) func() bool {
	var answer bool
	var asked time.Time
	return func() bool {
		if time.Since(asked) >= period {
			answer, asked = ask(), time.Now()
		}
		return answer
	}
}

func heldMemory() home.Size {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return home.Size(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

// A loadMeter turns the system's running totals of CPU time into loads.
type loadMeter struct{ last cpuTotals }

// cpuTotals has running totals, in seconds, for the cores that this process may run on.
type cpuTotals struct {
	at                 time.Time
	cores              int
	idle, busy, nice   float64
	ownUser, ownSystem float64
}

func (m *loadMeter) read() (load, bool) {
	times, err := cpu.Times(true)
	if err != nil {
		return load{}, false
	}
	now := cpuTotals{at: time.Now()}
	now.ownUser, now.ownSystem = ownCPU()
	now.ownSystem += programsSystemTime()
	allowed := mayRunOn()
	for _, t := range times {
		if allowed(t.CPU) {
			now.cores++
			now.idle += t.Idle + t.Iowait
			now.busy += t.User + t.Nice + t.System
			now.nice += t.Nice
		}
	}
	before := m.last
	m.last = now
	l := now.since(before)
	l.queue = runnable() > now.cores
	return l, now.cores > 0 && now.cores == before.cores
}

func (t cpuTotals) since(before cpuTotals) load {
	seconds := t.at.Sub(before.at).Seconds()
	// Where the system counts low-priority time apart, that includes our own.
	lowPriority := max(t.nice-before.nice, t.ownUser-before.ownUser) + t.ownSystem - before.ownSystem
	return load{
		cores:  t.cores,
		idle:   (t.idle - before.idle) / seconds,
		others: max(t.busy-before.busy-lowPriority, 0) / seconds,
	}
}
