package member

import (
	"fmt"

	"github.com/montemesh/montemesh/internal/home"
)

const bansFolder = "bans"

// A Ban is a home's own note that it caught a member returning a wrong result. It is never passed
// on, since nobody should believe it who did not do the replay.
type Ban struct {
	Member Member
	Reason string
}

// Bans are the members that get no packets from a home. Goroutines and processes may share them.
type Bans struct {
	home *home.Home
	self ID
}

// NewBans returns the bans of the home whose key is self.
func NewBans(h *home.Home, self ID) *Bans { return &Bans{h, self} }

// Covers reports whether a home can be banned, which this one cannot.
func (b *Bans) Covers(id ID) bool { return id != b.self }

// Add bans a member.
func (b *Bans) Add(m Member, reason string) error {
	return b.home.Write(banName(m.ID), Ban{m, reason})
}

// Reason says why a member is banned, or is "".
func (b *Bans) Reason(id ID) string {
	var ban Ban
	_ = b.home.Read(banName(id), &ban) // what cannot be read bans nobody; audits still apply
	return ban.Reason
}

// Forgive lifts a member's ban.
func (b *Bans) Forgive(id ID) error {
	if b.Reason(id) == "" {
		return fmt.Errorf("this home has not excluded %s", id)
	}
	return b.home.Remove(banName(id))
}

func banName(id ID) string { return bansFolder + "/" + id.String() }
