package member

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/home"
)

const (
	rosterFolder = SwarmFolder + "/roster"
	maxAliases   = 64
)

// rosterEntry is what an admin remembers of a member, to revoke or to spare it.
type rosterEntry struct {
	Chain   chain
	Aliases []string // newest first
}

// Enrol puts the signer on this home's roster, if this home is an admin. The
// alias, such as the peer ID of one of its processes, is a name for Find.
func (s *Self) Enrol(purpose string, signed []byte, alias string) error {
	if s.Member().Role != Admin {
		return nil
	}
	e, err := unseal(purpose, signed)
	if err != nil || e.Home == s.ID() {
		return err
	}
	s.mu.Lock()
	err = s.checkEnvelope(e)
	if later, met := s.settled[e.Home]; err == nil && met && later.subject().Claim == e.Chain.subject().Claim {
		e.Chain = later
	}
	s.mu.Unlock()
	if err != nil {
		return err
	}
	name := rosterFolder + "/" + e.Home.String()
	var old rosterEntry
	_ = s.home.Read(name, &old) // a missing or damaged entry is simply replaced
	aliases := append([]string{alias}, slices.DeleteFunc(old.Aliases, func(a string) bool { return a == alias })...)
	return s.home.Write(name, rosterEntry{Chain: e.Chain, Aliases: aliases[:min(len(aliases), maxAliases)]})
}

func (s *Self) roster() ([]rosterEntry, error) {
	names, err := s.home.List(rosterFolder)
	var entries []rosterEntry
	for _, name := range names {
		var entry rosterEntry
		if err := s.home.Read(rosterFolder+"/"+name, &entry); err == nil && len(entry.Chain) > 0 {
			entries = append(entries, entry)
		} else if err != nil && !errors.Is(err, home.ErrDamaged) && !errors.Is(err, home.ErrNotFound) {
			return nil, err
		}
	}
	return entries, err
}

// Find returns the one member on the roster that has this name, alias or start
// of an ID. A whole ID is accepted even if it is not on the roster.
func (s *Self) Find(text string) (Member, error) {
	roster, err := s.roster()
	if err != nil {
		return Member{}, err
	}
	id, notID := ParseID(text)
	var matches []string
	var found Member
	for _, entry := range roster {
		m := entry.Chain.subject().Claim.member()
		if notID == nil && m.ID == id {
			return m, nil
		}
		byID := len(text) >= shortID && strings.HasPrefix(m.ID.String(), strings.ToLower(text))
		if byID || text != "" && m.Name == text || slices.Contains(entry.Aliases, text) {
			found, matches = m, append(matches, m.ID.Short())
		}
	}
	switch {
	case notID == nil:
		return Member{ID: id}, nil
	case len(matches) == 0:
		return Member{}, fmt.Errorf("this home has met no member %q: `montemesh peers` lists those that are running", text)
	case len(matches) > 1:
		return Member{}, fmt.Errorf("%q could mean any of %s: name one by its ID", text, strings.Join(matches, ", "))
	}
	return found, nil
}
