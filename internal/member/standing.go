package member

import (
	"errors"
	"math"
	"slices"
)

// Why a home that once held an invite is refused.
var (
	ErrOutsider  = errors.New("not a member of this swarm")
	ErrExpired   = errors.New("the invite expired before it was used to reach a member")
	ErrRevoked   = errors.New("an admin revoked this member")
	ErrWithdrawn = errors.New("the invite was withdrawn when an admin revoked a member")
)

const forever = math.MaxInt64

// standing is how far an admission is good.
type standing struct {
	role  Role
	until int64
	// cut is the revocation that ended it. That holds at once, whatever our own
	// clock says: until then only orders it against confirmations.
	cut error
}

func (s standing) check(now int64) error {
	if s.cut == nil && now >= s.until {
		return ErrExpired
	}
	return s.cut
}

func (s standing) permanent() bool { return s.cut == nil && s.until == forever }

func (s *standing) end(at int64, cut error) {
	s.until = min(s.until, at)
	if cut != nil {
		s.cut = cut
	}
}

// judge gives the standing of a chain's subject. Signatures are checked already.
func judge(founder ID, revocations []revocation, c chain) (standing, error) {
	known := map[ID][]standing{founder: {{role: Admin, until: forever}}}
	var last standing
	for _, a := range c {
		issuer, found := best(known[a.Claim.Grant.Issuer], Admin)
		if !found {
			return standing{}, ErrOutsider
		}
		witness, _ := best(known[a.Confirmation.Witness], Full)
		last = standingOf(a, issuer, a.confirmed() && witness.permanent(), revocations)
		known[a.Claim.Home] = append(known[a.Claim.Home], last)
	}
	return last, nil
}

// best picks the longest standing with at least the role. A chain can hold two
// for one home: as it was when it invited, and when it confirmed.
func best(standings []standing, role Role) (longest standing, found bool) {
	for _, s := range standings {
		if s.role >= role && (!found || s.until > longest.until) {
			longest, found = s, true
		}
	}
	return longest, found
}

func standingOf(a admission, issuer standing, witnessed bool, revocations []revocation) standing {
	g := a.Claim.Grant
	revocations = slices.DeleteFunc(slices.Clone(revocations), func(r revocation) bool {
		return g.Role == Admin && !r.ReachesAdmins
	})

	// On its own, an admission lasts as long as its invite.
	s := standing{role: g.Role, until: min(g.Expires, issuer.until)}
	if issuer.cut != nil {
		s.cut = ErrWithdrawn
	}
	for _, r := range revocations {
		if r.withdraws(g) {
			s.end(r.Time, ErrWithdrawn)
		}
	}

	if witnessed && a.Confirmation.Time < s.until || spared(revocations, a.Claim) {
		s = standing{role: g.Role, until: forever}
	}
	for _, r := range revocations {
		if r.Home == a.Claim.Home {
			s.end(r.Time, ErrRevoked)
		}
	}
	return s
}

func spared(revocations []revocation, c claim) bool {
	if len(revocations) == 0 {
		return false
	}
	wanted := c.fingerprint()
	return slices.ContainsFunc(revocations, func(r revocation) bool { return slices.Contains(r.Spared, wanted) })
}
