// Package member decides who belongs to a swarm, with no server to ask.
//
// A swarm is named by its charter, which holds the founder's key. An admin
// makes an invite by signing a grant to a fresh key, whose secret the invite
// carries. A home joins, offline, by signing its own key with that secret.
// Such an admission holds until the invite expires, and for good once a member
// has met the home in time and confirmed it. Every signature comes with the
// admissions that lead back to the founder, so any member can check it alone.
//
// The package has no network code. A Self may be shared by goroutines.
package member

import (
	"crypto/ed25519"
	"encoding/base32"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lettersAndDigits survives retyping, case-blind file systems and any shell.
var lettersAndDigits = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// ID is the public key of a home.
type ID [ed25519.PublicKeySize]byte

// ParseID reads what String wrote.
func ParseID(text string) (ID, error) {
	key, err := lettersAndDigits.DecodeString(strings.ToLower(text))
	if err != nil || len(key) != len(ID{}) {
		return ID{}, fmt.Errorf("%q is not a member's ID", text)
	}
	return ID(key), nil
}

func (id ID) String() string { return lettersAndDigits.EncodeToString(id[:]) }

// Short returns enough of the ID to tell members apart in a table.
func (id ID) Short() string { return id.String()[:shortID] }

const shortID = 8

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id, err = ParseID(string(text))
	return err
}

// Role says what a member may do. Each role includes those before it.
type Role uint8

// The roles. The zero Role stands for Full in Terms, and for none elsewhere.
const (
	Guest Role = iota + 1 // computes
	Full                  // also submits jobs and confirms new members
	Admin                 // also invites, revokes and cancels any job
)

// CanSubmit reports whether the role may submit jobs.
func (r Role) CanSubmit() bool { return r >= Full }

func (r Role) String() string {
	switch r {
	case Guest:
		return "guest"
	case Full:
		return "member"
	case Admin:
		return "admin"
	}
	return "outsider"
}

// MarshalText implements encoding.TextMarshaler.
func (r Role) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

// Member is a home as the swarm vouches for it.
type Member struct {
	ID           ID     `json:"id"`
	Role         Role   `json:"role"`
	Name         string `json:"name"`
	Organisation string `json:"organisation"`
}

// Profile is what a home asks to be called. Only a founder chooses its own
// organisation; any other home has its invite's.
type Profile struct {
	Name         string
	Organisation string
}

const maxLabel = 64

func checkLabels(labels ...string) error {
	for _, label := range labels {
		unprintable := strings.ContainsFunc(label, func(r rune) bool { return !unicode.IsPrint(r) })
		if unprintable || !utf8.ValidString(label) || utf8.RuneCountInString(label) > maxLabel {
			return fmt.Errorf("%.80q cannot be a name or an organisation: use at most %d printable characters", label, maxLabel)
		}
	}
	return nil
}
