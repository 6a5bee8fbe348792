package member

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/home"
)

const bansFolder = "bans"

// A Ban is a home's own note that it caught a member returning a wrong result. It is never passed
// on, since nobody should believe it who did not do the replay.
type Ban struct {
	Member Member
	Peer   string // the process that was caught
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
func (b *Bans) Add(ban Ban) error { return b.home.Write(banName(ban.Member.ID), ban) }

// Reason says why a member is banned, or is "".
func (b *Bans) Reason(id ID) string {
	var ban Ban
	_ = b.home.Read(banName(id), &ban) // what cannot be read bans nobody; audits still apply
	return ban.Reason
}

// Forgive lifts the ban of the member with the given name or ID, or that was caught as that peer.
func (b *Bans) Forgive(who string) (Member, error) {
	names, err := b.home.List(bansFolder)
	if err != nil {
		return Member{}, err
	}
	var all []string
	var matches []Member
	for _, name := range names {
		var ban Ban
		if b.home.Read(bansFolder+"/"+name, &ban) != nil {
			continue
		}
		m := ban.Member
		all = append(all, fmt.Sprintf("%q (%s)", m.Name, m.ID.Short()))
		if slices.Contains([]string{m.Name, m.ID.String(), m.ID.Short(), ban.Peer}, who) {
			matches = append(matches, m)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], b.home.Remove(banName(matches[0].ID))
	case len(all) == 0:
		return Member{}, errors.New("this home has excluded nobody")
	}
	return Member{}, fmt.Errorf("%q is not exactly one of the members that this home has excluded: %s", who, strings.Join(all, ", "))
}

func banName(id ID) string { return bansFolder + "/" + id.String() }
