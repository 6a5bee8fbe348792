package member

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// DefaultLifetime is how long an invite to a private swarm can be used.
const DefaultLifetime = 7 * 24 * time.Hour

const (
	// InvitePrefix starts every invite, and carries the format's version.
	InvitePrefix = "mm1"

	maxInviteText = 32 << 10
	maxAddrs      = 16
)

// Terms says whom an invite admits.
type Terms struct {
	Role Role
	// Lifetime defaults to DefaultLifetime, or for an open swarm's guests and
	// full members to no end.
	Lifetime time.Duration
	// Organisation defaults to the inviting admin's.
	Organisation string
	// Addrs say where to find the swarm.
	Addrs []string
}

// Invite admits any number of homes until it expires. It is a secret.
type Invite struct{ body inviteBody }

// inviteBody is a grant, less what can be worked out from the rest.
type inviteBody struct {
	_            struct{} `cbor:",toarray"`
	Charter      charter
	Secret       [16]byte
	Role         Role
	Organisation string
	Issued       int64
	Expires      int64
	Sig          signature
	Issuer       chain
	Addrs        []string
}

func (b inviteBody) key() ed25519.PrivateKey {
	seed := sha256.Sum256(b.Secret[:])
	return ed25519.NewKeyFromSeed(seed[:])
}

func (b inviteBody) grant() grant {
	issuer := b.Charter.Founder
	if len(b.Issuer) > 0 {
		issuer = b.Issuer.subject().Claim.Home
	}
	return grant{Issuer: issuer, Key: idOf(b.key()), Role: b.Role, Organisation: b.Organisation, Issued: b.Issued, Expires: b.Expires}
}

// Invite makes an invite. Only an admin can.
func (s *Self) Invite(terms Terms) (Invite, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own, err := s.ownStanding()
	if err != nil {
		return Invite{}, err
	}
	if own.role != Admin {
		return Invite{}, fmt.Errorf("only an admin can invite, and this home is a %s: ask an admin for an invite", own.role)
	}
	now := s.now()
	b := inviteBody{
		Charter:      s.membership.Charter,
		Role:         cmp.Or(terms.Role, Full),
		Organisation: cmp.Or(terms.Organisation, s.member().Organisation),
		Issued:       now.UnixMilli(),
		Expires:      now.Add(cmp.Or(terms.Lifetime, DefaultLifetime)).UnixMilli(),
		Issuer:       s.vouchingChain(),
		Addrs:        terms.Addrs[:min(len(terms.Addrs), maxAddrs)],
	}
	if b.Charter.Open && b.Role != Admin && terms.Lifetime == 0 {
		b.Expires = forever
	}
	if err := checkLabels(b.Organisation); err != nil {
		return Invite{}, err
	}
	rand.Read(b.Secret[:])
	b.Sig = sign(s.key, s.swarm, "grant", b.grant())
	return Invite{b}, nil
}

// Role returns the role that the invite gives.
func (inv Invite) Role() Role { return inv.body.Role }

// Addrs returns where the invite says that the swarm is.
func (inv Invite) Addrs() []string { return inv.body.Addrs }

// Expires returns when the invite ends, or zero if it does not.
func (inv Invite) Expires() time.Time {
	if inv.body.Expires == forever {
		return time.Time{}
	}
	return time.UnixMilli(inv.body.Expires)
}

// String returns the invite as one word, with a checksum.
func (inv Invite) String() string {
	data := encode(inv.body)
	return InvitePrefix + lettersAndDigits.EncodeToString(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// ParseInvite reads an invite. It forgives letter case, what mail and chat
// programs add, and the command that was copied along with it.
func ParseInvite(text string) (Invite, error) {
	if len(text) > maxInviteText {
		return Invite{}, fmt.Errorf("this is too long for an invite, which has at most %d characters", maxInviteText)
	}
	text = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
	_, code, found := strings.Cut(text, InvitePrefix)
	if !found {
		return Invite{}, fmt.Errorf("this is not an invite: an invite starts with %q, and `montemesh swarm invite` prints one", InvitePrefix)
	}
	data, err := lettersAndDigits.DecodeString(code)
	end := len(data) - crc32.Size
	if err != nil || end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) ||
		lettersAndDigits.EncodeToString(data) != code {
		return Invite{}, errors.New("the invite has a typing mistake or was cut short: copy all of it again")
	}
	var inv Invite
	if err := dagcbor.Unmarshal(data[:end], &inv.body); err != nil {
		return Invite{}, fmt.Errorf("the invite cannot be read: %w", err)
	}
	if len(inv.body.Addrs) > maxAddrs || len(inv.body.Issuer) >= maxChain {
		return Invite{}, errors.New("the invite names too many addresses or admins")
	}
	return inv, nil
}

// Join makes the home a member, without the network. For a home that already is
// one, the invite adds its addresses, and a higher role or a new organisation.
func (s *Self) Join(inv Invite, profile Profile) error {
	b, swarm := inv.body, inv.body.Charter.id()
	if profile.Organisation != "" && profile.Organisation != b.Organisation {
		return fmt.Errorf("the invite is for the organisation %q, not %q: ask an admin for another", b.Organisation, profile.Organisation)
	}
	if err := checkLabels(profile.Name); err != nil {
		return err
	}
	own := admission{Claim: claim{Grant: b.grant(), Home: s.ID(), Name: profile.Name}, GrantSig: b.Sig}
	own.ClaimSig = sign(b.key(), swarm, "claim", own.Claim)
	next := membership{Charter: b.Charter, Addrs: b.Addrs, Issuer: b.Issuer, Own: own}
	for _, a := range next.chain() {
		if err := a.checkSignatures(swarm); err != nil {
			return fmt.Errorf("the invite is not genuine: %w", err)
		}
	}
	return s.update(func() error {
		if s.membership != nil && s.swarm != swarm {
			return errors.New("this home is in another swarm: run `montemesh swarm leave` first, or set MONTEMESH_HOME to a new folder")
		}
		refusal := s.whyNotJoin(&next)
		if s.membership != nil {
			next.Addrs = mergeAddrs(next.Addrs, s.membership.Addrs)
			if current, err := s.ownStanding(); err == nil && (refusal != nil || !s.improvedBy(current, own.Claim.Grant)) {
				kept := *s.membership
				kept.Addrs = next.Addrs
				return s.save(kept)
			}
		}
		if refusal != nil {
			return refusal
		}
		return s.save(next)
	})
}

// improvedBy reports whether a member should trade its admission for the grant's.
func (s *Self) improvedBy(current standing, offered grant) bool {
	held := s.membership.Own.Claim.Grant
	if offered.Role != held.Role {
		return offered.Role > held.Role
	}
	newer := offered.Issued > held.Issued && s.ID() != s.membership.Charter.Founder
	return newer && (!current.permanent() || offered.Organisation != held.Organisation)
}

func (s *Self) whyNotJoin(next *membership) error {
	offered, err := judge(next.Charter.Founder, s.revocations.inForce, next.chain())
	if err != nil {
		return fmt.Errorf("the invite is not from an admin: %w", err)
	}
	now := s.now()
	switch err := offered.check(now.UnixMilli()); {
	case errors.Is(err, ErrExpired):
		return fmt.Errorf("the invite expired at %s, and this machine's clock says %s: ask an admin for a new one",
			time.UnixMilli(offered.until).Format(time.DateTime), now.Format(time.DateTime))
	case err != nil:
		return fmt.Errorf("%w: %s", err, Remedy(err))
	}
	return nil
}

// Remedy says what a home that is refused for this reason should do.
func Remedy(refusal error) string {
	if errors.Is(refusal, ErrRevoked) {
		return "to come back, run `montemesh swarm leave` and ask an admin for a new invite"
	}
	return "ask an admin for a new invite"
}

func mergeAddrs(newer, older []string) []string {
	older = slices.DeleteFunc(slices.Clone(older), func(addr string) bool { return slices.Contains(newer, addr) })
	all := slices.Concat(newer, older)
	return all[:min(len(all), maxAddrs)]
}
