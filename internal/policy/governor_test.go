package policy

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/home"
)

// A desk is a pretend machine of four cores with a governed volunteer, in a synctest bubble.
type desk struct {
	*testing.T
	home *home.Home

	demand          float64 // cores that other programs would like
	battery, typing bool
	memory          home.Size

	threads int
	notices []string
}

const deskCores = 4

func atDesk(t *testing.T, settings home.VolunteerSettings, threads int, test func(*desk)) {
	synctest.Test(t, func(t *testing.T) {
		h, err := home.OpenScratch(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		d := &desk{T: t, home: h}
		settings.Memory = 1 << 30
		g := &Governor{
			home: h, settings: settings, threads: threads,
			events: func(e event.Event) { d.notices = append(d.notices, e.(event.Notice).Text) },
			machine: machine{
				load:      d.load,
				onBattery: func() bool { return d.battery },
				typing:    func() bool { return d.typing },
				memory:    func() home.Size { return d.memory },
			},
		}
		d.threads = g.Threads()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		go g.Run(ctx, d.threads, func(n int) { d.threads = n })
		test(d)
	})
}

// load is the worst case: the scheduler ignores priority, and gives others no more than half if we want the rest.
func (d *desk) load() (load, bool) {
	ours := float64(d.threads)
	others := min(d.demand, max(deskCores-ours, deskCores/2))
	return load{cores: deskCores, others: others, idle: max(deskCores-ours-others, 0), queue: d.demand+ours > deskCores}, true
}

func (d *desk) wait(duration time.Duration) {
	time.Sleep(duration)
	synctest.Wait()
}

func (d *desk) expect(within time.Duration, threads int, notice string) {
	d.Helper()
	d.wait(within)
	if d.threads != threads {
		d.Fatalf("%d threads, want %d; notices: %q", d.threads, threads, d.notices)
	}
	if notice != "" && !slices.ContainsFunc(d.notices, func(n string) bool { return strings.Contains(n, notice) }) {
		d.Fatalf("notices %q lack %q", d.notices, notice)
	}
}

var cautious = home.VolunteerSettings{PauseOnBattery: true, PauseWhenBusy: true, PauseWhenTyping: true}

func TestEachReasonPausesAndIsNamedOnce(t *testing.T) {
	for notice, set := range map[string]func(*desk, bool){
		"battery": func(d *desk, on bool) { d.battery = on },
		"typing":  func(d *desk, on bool) { d.typing = on },
		"memory cap of 1.0 GiB": func(d *desk, on bool) {
			if d.memory = 1 << 30; on {
				d.memory++
			}
		},
		"unpause": func(d *desk, on bool) {
			if on && Pause(d.home, time.Time{}) != nil || !on && Unpause(d.home) != nil {
				d.Fatal("cannot write to the home")
			}
		},
	} {
		atDesk(t, cautious, 3, func(d *desk) {
			d.expect(time.Second, 3, "")
			set(d, true)
			d.expect(tick, 0, notice)
			d.expect(3*time.Second, 0, notice)
			set(d, false)
			d.expect(tick, 3, "again")
			if len(d.notices) != 2 {
				t.Errorf("notices %q, want one for the pause and one for its end", d.notices)
			}
		})
	}
}

func TestRulesThatAreOffDoNothing(t *testing.T) {
	atDesk(t, home.VolunteerSettings{}, 4, func(d *desk) {
		d.battery, d.typing, d.demand = true, true, deskCores
		d.expect(time.Minute, 4, "")
	})
}

func TestATimedPauseEndsByItself(t *testing.T) {
	atDesk(t, cautious, 2, func(d *desk) {
		if err := Pause(d.home, time.Now().Add(time.Minute)); err != nil {
			t.Fatal(err)
		}
		d.expect(59*time.Second, 0, "")
		d.expect(2*time.Second, 2, "")
	})
}

func TestHoursHoldFromTheStart(t *testing.T) {
	settings := cautious
	start := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Local() // of every bubble
	hours := start.Add(time.Minute).Format("15:04-") + start.Add(2*time.Minute).Format("15:04")
	if err := settings.Hours.UnmarshalText([]byte(hours)); err != nil {
		t.Fatal(err)
	}
	atDesk(t, settings, 2, func(d *desk) {
		d.expect(0, 0, "outside the hours")
		d.expect(61*time.Second, 2, "")
		d.expect(time.Minute, 0, "")
	})
}

func TestOtherProgramsGetTheCoresThatTheyWant(t *testing.T) {
	atDesk(t, cautious, 4, func(d *desk) {
		d.demand = 0.3
		d.expect(time.Minute, 4, "")
		d.demand = 4
		d.expect(tick, 0, "")
		d.expect(time.Minute, 0, "Paused: other programs")
		d.demand = 2
		d.expect(hold-time.Second, 0, "")
		d.expect(3*time.Second, 2, "fewer threads")
		// Their use does not rise with their demand now, for we hold the other two cores.
		d.demand = 4
		d.expect(2*tick, 0, "")
		d.expect(time.Minute, 0, "")
		d.demand = 0
		d.expect(hold+time.Second, 4, "again")
	})
}

func TestAVolunteerThatFitsBesideOthersIsLeftAlone(t *testing.T) {
	atDesk(t, cautious, 2, func(d *desk) {
		d.demand = 2
		for range 100 {
			d.expect(tick, 2, "")
		}
	})
}

func TestOwnAndLowPriorityWorkIsNotOtherPrograms(t *testing.T) {
	var start cpuTotals
	at := start.at.Add(2 * time.Second)
	for name, totals := range map[string]cpuTotals{
		"nice time is counted apart": {at: at, cores: 4, idle: 1, busy: 7, nice: 4.5, ownUser: 2, ownSystem: 0.5},
		"it is not":                  {at: at, cores: 4, idle: 1, busy: 7, ownUser: 4.5, ownSystem: 0.5},
	} {
		if got, want := totals.since(start), (load{cores: 4, idle: 0.5, others: 1}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}
