package policy

import (
	"math"
	"time"
)

// Low priority is not enough to keep out of the way. Linux shares the CPU between sessions and
// between cgroups before it looks at priority, and cores share caches and a power budget. So a
// volunteer also leaves alone as many cores as other programs are using.

const (
	// coreInUse is how much of a core other programs must use before any is left to them.
	coreInUse = 0.75
	// A machine with less than this much of a core idle is full.
	spareCore = 0.25
	// hold is how long cores are left alone after they were last needed.
	hold = 3 * time.Second
	// standAsideEvery is how often a machine that stays overfull is tried without the volunteer.
	standAsideEvery = 2 * time.Second
)

// A load is the use of the cores that this process may run on, averaged over a short time.
type load struct {
	cores  int
	idle   float64
	others float64 // by other programs, leaving out those at low priority, such as other volunteers
	queue  bool    // whether threads are waiting for a core at the end of that time
}

// sharing works out how many cores other programs need.
type sharing struct {
	cores, taken int
	takenAt      time.Time

	// While threads queue for the CPU, what others use may be only what the volunteer leaves them.
	// It then stands aside for one tick, to see what they take.
	standingAside bool
	stoodAsideAt  time.Time
}

func (s *sharing) observe(now time.Time, l load) {
	s.cores = l.cores
	inUse := 0
	if l.others >= coreInUse {
		inUse = int(math.Round(l.others))
	}
	if inUse >= s.taken || now.Sub(s.takenAt) >= hold {
		s.taken, s.takenAt = inUse, now
	}
	// Sharing a core equally with the volunteer, a program gets half of what it wants.
	squeezed := l.queue && l.idle < spareCore && l.others >= coreInUse/2
	if s.standingAside = squeezed && now.Sub(s.stoodAsideAt) >= standAsideEvery; s.standingAside {
		s.stoodAsideAt = now
	}
}
