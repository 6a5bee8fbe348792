package policy

import (
	"errors"
	"time"

	"github.com/montemesh/montemesh/internal/home"
)

// A pause is a record in the home, so it reaches every node that uses the home and outlasts a restart.
const pauseRecord = "paused"

type pause struct {
	Until int64 // in Unix milliseconds; 0 means until Unpause
}

// Pause stops the home's nodes from computing until the given time, or until Unpause if that is zero.
func Pause(h *home.Home, until time.Time) error {
	var p pause
	if !until.IsZero() {
		p.Until = until.UnixMilli()
	}
	return h.WriteDurably(pauseRecord, p)
}

// Unpause undoes Pause.
func Unpause(h *home.Home) error { return h.Remove(pauseRecord) }

// Paused reports whether a Pause is in force. One that cannot be read is.
func Paused(h *home.Home, now time.Time) bool {
	var p pause
	if err := h.Read(pauseRecord, &p); err != nil {
		return !errors.Is(err, home.ErrNotFound)
	}
	return p.Until == 0 || now.UnixMilli() < p.Until
}
