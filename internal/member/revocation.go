package member

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
)

const (
	revocationsFolder = SwarmFolder + "/revocations"
	revocationPurpose = "revocation"
)

// revocation expels a home, and withdraws the invite by which it could return
// under a new key.
type revocation struct {
	_    struct{} `cbor:",toarray"`
	Home ID
	// Invite is the key of the home's invite. If the admin did not know it, it is
	// zero, and every invite issued so far is withdrawn.
	Invite ID
	Time   int64
	// ReachesAdmins is for the founder alone, so admins cannot expel each other.
	ReachesAdmins bool
	// Spared are the claims that the admin knew to be good. They hold even if
	// they rest on the home's word or its invite.
	Spared []fingerprint
}

func (r revocation) withdraws(g grant) bool {
	// What never expires is the founder's own grant, or an open swarm's address.
	return g.Expires != forever && (g.Key == r.Invite || r.Invite == ID{} && g.Issued <= r.Time)
}

// signedRevocation is a revocation whose signatures are right.
type signedRevocation struct {
	revocation
	signer chain
	raw    []byte
}

type revocationSet struct {
	known   map[string]signedRevocation // by the name of its record
	names   []string                    // of those in force, sorted
	inForce []revocation
}

// settle works out which revocations are in force, whatever order they came in:
// the founder's, and those of admins whom the founder has not revoked.
func (set *revocationSet) settle(founder ID) {
	var founders []revocation
	for _, r := range set.known {
		if r.signer.subject().Claim.Home == founder {
			founders = append(founders, r.revocation)
		}
	}
	set.names, set.inForce = nil, nil
	for _, name := range slices.Sorted(maps.Keys(set.known)) {
		r := set.known[name]
		if signer, err := judge(founder, founders, r.signer); err == nil && signer.role == Admin && signer.permanent() {
			set.names, set.inForce = append(set.names, name), append(set.inForce, r.revocation)
		}
	}
}

func revocationName(raw []byte) string {
	hash := fingerprintOf(raw)
	return lettersAndDigits.EncodeToString(hash[:])
}

// note adds a revocation to those known; settle must follow.
func (s *Self) note(raw []byte) error {
	e, err := unseal(revocationPurpose, raw)
	if err != nil {
		return err
	}
	if err := s.checkEnvelope(e); err != nil {
		return err
	}
	r := signedRevocation{signer: e.Chain, raw: raw}
	if err := dagcbor.Unmarshal(e.Payload, &r.revocation); err != nil {
		return err
	}
	founder := s.membership.Charter.Founder
	signer, err := judge(founder, nil, e.Chain)
	if err != nil || signer.role != Admin || r.Home == founder || r.ReachesAdmins && e.Home != founder {
		return errors.New("the revocation goes beyond its signer's rights")
	}
	if s.revocations.known == nil {
		s.revocations.known = map[string]signedRevocation{}
	}
	s.revocations.known[revocationName(raw)] = r
	return nil
}

func (s *Self) loadRevocations() error {
	if s.membership == nil {
		return nil
	}
	names, err := s.home.List(revocationsFolder)
	before := len(s.revocations.known)
	for _, name := range names {
		if _, known := s.revocations.known[name]; known {
			continue
		}
		var raw []byte
		if err := s.home.Read(revocationsFolder+"/"+name, &raw); err == nil {
			_ = s.note(raw) // one that fails was left by another swarm's process
		} else if !errors.Is(err, home.ErrNotFound) {
			return fmt.Errorf("%w; remove that file, and other members will supply the revocation again", err)
		}
	}
	if len(s.revocations.known) > before {
		s.revocations.settle(s.membership.Charter.Founder)
	}
	return err
}

// Revocations returns those in force, for another member's Learn.
func (s *Self) Revocations() (all [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, name := range s.revocations.names {
		all = append(all, s.revocations.known[name].raw)
	}
	return all
}

// RevocationsDigest is equal on two members if Revocations is.
func (s *Self) RevocationsDigest() [16]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fingerprintOf(encode(s.revocations.names))
}

// Learn takes in revocations from anyone; those that no admin signed are an
// error. They take effect even if they cannot be stored.
func (s *Self) Learn(revocations [][]byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.learn(revocations)
}

func (s *Self) learn(revocations [][]byte) (err error) {
	var fresh []string
	for _, raw := range revocations {
		name := revocationName(raw)
		if _, known := s.revocations.known[name]; known {
			continue
		}
		if err = s.note(bytes.Clone(raw)); err != nil {
			break
		}
		fresh = append(fresh, name)
	}
	if len(fresh) > 0 {
		s.revocations.settle(s.membership.Charter.Founder)
	}
	for _, name := range fresh {
		if slices.Contains(s.revocations.names, name) {
			err = errors.Join(err, s.home.WriteDurably(revocationsFolder+"/"+name, s.revocations.known[name].raw))
		} else {
			delete(s.revocations.known, name) // or a revoked admin could fill our memory
		}
	}
	return err
}

// Revoke expels a home and withdraws the invite that it used. Members on the
// roster that came by the same invite stay.
func (s *Self) Revoke(id ID) error {
	return s.update(func() error {
		if err := s.mayRevoke(); err != nil {
			return err
		}
		founder := s.membership.Charter.Founder
		switch id {
		case s.ID():
			return errors.New("that is this home: to leave the swarm, run `montemesh swarm leave`")
		case founder:
			return errors.New("the founder cannot be revoked")
		}
		roster, err := s.roster()
		if err != nil {
			return err
		}
		r := revocation{Home: id, Time: s.now().UnixMilli(), ReachesAdmins: s.ID() == founder}
		var target grant
		if i := slices.IndexFunc(roster, func(e rosterEntry) bool { return e.Chain.subject().Claim.Home == id }); i >= 0 {
			target = roster[i].Chain.subject().Claim.Grant
		}
		if r.Invite = target.Key; target.Role == Admin && !r.ReachesAdmins {
			return errors.New("only the founder can revoke an admin")
		}
		// An admin may have confirmed any member since the roster last saw it.
		shaken := func(a admission) bool {
			return target.Role == Admin || a.Claim.Home == id || r.withdraws(a.Claim.Grant)
		}
		for _, entry := range roster {
			c := entry.Chain.subject().Claim
			if _, err := s.admit(entry.Chain); err == nil && c.Home != id && slices.ContainsFunc(entry.Chain, shaken) {
				r.Spared = append(r.Spared, c.fingerprint())
			}
		}
		return s.learn(append(s.restate(id), s.sign(revocationPurpose, encode(r))))
	})
}

func (s *Self) mayRevoke() error {
	own, err := s.ownStanding()
	switch {
	case err != nil:
		return err
	case own.role != Admin:
		return fmt.Errorf("only an admin can revoke, and this home is a %s", own.role)
	case !own.permanent():
		return errors.New("this admin has not yet met a member who could confirm it: try again when one is running")
	}
	return nil
}

// restate signs again the revocations that would fall with an admin.
func (s *Self) restate(admin ID) (signed [][]byte) {
	for _, name := range s.revocations.names {
		if r := s.revocations.known[name]; r.signer.subject().Claim.Home == admin {
			signed = append(signed, s.sign(revocationPurpose, encode(r.revocation)))
		}
	}
	return signed
}
