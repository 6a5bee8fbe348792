// Package policy keeps a volunteer out of its owner's way. It lowers the process's priority, watches
// the machine, and says how many threads may compute at each moment.
package policy

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/home"
)

// tick is how often the machine is looked at. It leaves most of a second for handing packets back.
const tick = 400 * time.Millisecond

// A Governor applies the owner's policy to one volunteer.
type Governor struct {
	home     *home.Home
	settings home.VolunteerSettings
	threads  int
	machine  machine
	sharing  sharing
	events   event.Sink
	reason   string // why threads were last held back, if they were
}

// A machine is what a governor can find out. Where the system does not tell, the answer is no.
type machine struct {
	load      func() (load, bool) // since the last call
	onBattery func() bool
	typing    func() bool
	memory    func() home.Size // that this process holds
}

// Start puts this whole process at low priority and under the memory cap, for good, and returns
// the governor of a volunteer that would like so many threads.
func Start(h *home.Home, settings home.VolunteerSettings, threads int, events event.Sink) (*Governor, error) {
	settings.Memory = settings.MemoryCap()
	if settings.Memory < home.MinMemory {
		return nil, fmt.Errorf("a memory cap of %s is too small: a node needs at least %s", settings.Memory, home.MinMemory)
	}
	LimitMemory(settings.Memory)
	if err := lowerPriority(); err != nil {
		events(event.Warning{Text: "cannot lower this node's priority, so other programs may feel it: " + err.Error()})
	}
	return &Governor{home: h, settings: settings, threads: threads, machine: thisMachine(), events: events}, nil
}

// LimitMemory keeps this process under a size, or under an earlier and lower limit. A large sample
// that would pass it is refused, and the collector works harder near it.
func LimitMemory(size home.Size) {
	if size > 0 { // a system may not say how much it has
		debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), int64(size)/10*9))
	}
}

// Cap returns how many threads compute when nothing holds them back.
func (g *Governor) Cap() int { return g.threads }

// Run calls setThreads whenever the number that may compute changes from the given one, until ctx ends.
func (g *Governor) Run(ctx context.Context, threads int, setThreads func(int)) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if allowed := g.Threads(); allowed != threads {
			threads = allowed
			setThreads(threads)
		}
	}
}

// Threads looks at the machine and returns how many threads may compute now. It must not be called during Run.
func (g *Governor) Threads() int {
	if g.threads == 0 {
		return 0
	}
	now := time.Now()
	if reason := g.reasonToPause(now); reason != "" {
		g.report("Paused: " + reason + ".")
		return 0
	}
	if g.settings.PauseWhenBusy {
		if load, ok := g.machine.load(); ok {
			g.sharing.observe(now, load)
		}
	}
	threads := g.threads
	if g.sharing.taken > 0 {
		threads = min(threads, max(g.sharing.cores-g.sharing.taken, 0))
	}
	switch threads {
	case g.threads:
		g.report("")
	case 0:
		g.report("Paused: other programs need the CPU.")
	default:
		g.report("Using fewer threads: other programs need some of the CPU.")
	}
	if g.sharing.standingAside {
		return 0
	}
	return threads
}

func (g *Governor) reasonToPause(now time.Time) string {
	switch {
	case Paused(g.home, now):
		return "asked by hand; `montemesh unpause` goes on"
	case !g.settings.Hours.Include(now):
		return fmt.Sprintf("outside the hours %q", g.settings.Hours)
	case g.settings.PauseOnBattery && g.machine.onBattery():
		return "running on battery"
	case g.settings.PauseWhenTyping && g.machine.typing():
		return "someone is typing"
	case g.machine.memory() > g.settings.Memory:
		debug.FreeOSMemory() // an idle process might otherwise keep its garbage for minutes
		return fmt.Sprintf("over the memory cap of %s", g.settings.Memory)
	}
	return ""
}

func (g *Governor) report(reason string) {
	if reason != g.reason {
		g.reason = reason
		g.events(event.Notice{Text: cmp.Or(reason, "Volunteering again.")})
	}
}
