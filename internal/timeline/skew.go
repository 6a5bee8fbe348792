package timeline

import "time"

const (
	// drift is the most that two clocks' rates differ: one part in so many.
	drift = 5000
	// jump is longer than any message takes, since a stream does not outlast such a silence.
	jump = 6 * time.Second
)

// A Skew turns the times on a peer's clock into this machine's. It takes the quickest message so
// far to have come at once, so a time is late by that message's trip, and is never in the future.
// The zero Skew is ready.
type Skew struct {
	// local is the best guess at the moment when the peer's clock read remote, as of the last message.
	local, heard time.Time
	remote       int64
}

// Correct returns the moment at which a peer stamped a message, in nanoseconds on its own clock,
// given when the message came.
func (s *Skew) Correct(stamp int64, came time.Time) time.Time {
	at := s.local.Add(time.Duration(stamp-s.remote) + came.Sub(s.heard)/drift)
	if trip := came.Sub(at); s.heard.IsZero() || trip < 0 || trip > jump {
		at = came
	}
	s.local, s.heard, s.remote = at, came, stamp
	return at
}
