package policy

import "time"

// Low priority is not enough to keep out of the way. Linux shares the CPU between sessions and
// between cgroups before it looks at priority, and cores share caches and a power budget. So a
// volunteer also leaves alone as many cores as other programs are using.

const (
	// coreInUse is how much of a core other programs must use to be left the whole of it.
	coreInUse = 0.75
	// A machine with less than this much of a core idle is full.
	spareCore = 0.25
	// hold is how long cores are left alone after they were last needed.
	hold = 3 * time.Second
	// standAsideEvery bounds how often a full machine is tried without the volunteer.
	standAsideEvery = 20 * time.Second
)

// A load is the use of the cores that this process may run on, averaged over a short time.
type load struct {
	cores  int
	idle   float64
	others float64 // by other programs, leaving out those at low priority, such as other volunteers
}

// sharing works out how many cores other programs need.
type sharing struct {
	cores, taken int
	takenAt      time.Time

	// On a full machine, what others use may be only what the volunteer leaves them. Now and then
	// it stands aside for one tick, to see what they take.
	standingAside bool
	stoodAsideAt  time.Time
}

func (s *sharing) observe(now time.Time, l load) {
	s.cores = l.cores
	inUse := int(l.others + (1 - coreInUse))
	if inUse >= s.taken || now.Sub(s.takenAt) >= hold {
		s.taken, s.takenAt = inUse, now
	}
	s.standingAside = inUse > 0 && l.idle < spareCore && now.Sub(s.stoodAsideAt) >= standAsideEvery
	if s.standingAside {
		s.stoodAsideAt = now
	}
}
