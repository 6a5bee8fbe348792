package member

import (
	"errors"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// testimony is a confirmation with the witness's own proof of membership.
type testimony struct {
	_            struct{} `cbor:",toarray"`
	Confirmation confirmation
	Witness      chain
}

// Confirm makes the signer's membership outlast its invite. It returns what the
// signer should pass to Adopt, or nil if this home has nothing better to offer.
// Call it only for a member met just now: a confirmation says when that was.
func (s *Self) Confirm(purpose string, signed []byte) []byte {
	var e envelope
	if dagcbor.Unmarshal(signed, &e) != nil || len(e.Chain) == 0 {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	own, err := s.ownStanding()
	if err != nil || !own.permanent() || own.role < Full || e.Home == s.ID() {
		return nil
	}
	founder, now := s.membership.Charter.Founder, s.now().UnixMilli()
	if e.Home == founder || weight(founder, s.ID(), s.membership.chain()) <= witnessWeight(founder, e.Chain) {
		return nil
	}
	if _, err := unseal(purpose, signed); err != nil || s.checkEnvelope(e) != nil {
		return nil
	}
	theirs := e.Chain.subject()
	standing, err := s.admit(e.Chain)
	if err != nil {
		return nil
	}
	if standing.permanent() && theirs.confirmed() {
		now = theirs.Confirmation.Time // restated on better authority, perhaps after the invite's end
	}
	return encode(testimony{
		Confirmation: confirmation{Witness: s.ID(), Time: now, Sig: sign(s.key, s.swarm, "confirmation", theirs.Claim, now)},
		Witness:      s.vouchingChain(),
	})
}

// Adopt stores what another member's Confirm returned, if it improves on what
// the home has.
func (s *Self) Adopt(confirmed []byte) error {
	var t testimony
	if err := dagcbor.Unmarshal(confirmed, &t); err != nil {
		return err
	}
	if len(t.Witness) > maxChain {
		return errTooLong
	}
	return s.update(func() error {
		if s.membership == nil {
			return ErrNoSwarm
		}
		next := *s.membership
		next.Witness, next.Own.Confirmation = t.Witness, t.Confirmation
		founder := next.Charter.Founder
		if witnessWeight(founder, next.chain()) <= witnessWeight(founder, s.membership.chain()) {
			return nil
		}
		if err := s.checkChain(next.chain()); err != nil {
			return err
		}
		if standing, err := s.admit(next.chain()); err != nil || !standing.permanent() {
			return errors.Join(errors.New("the confirmation does not hold"), err)
		}
		return s.save(next)
	})
}

// Settled reports whether Verify has seen the home with a membership that does
// not expire.
func (s *Self) Settled(id ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settled[id] != nil || id == s.ID()
}

// vouchingChain is what others must carry to rely on this home's word.
func (s *Self) vouchingChain() chain {
	if s.ID() == s.membership.Charter.Founder {
		return nil
	}
	return s.membership.chain()
}

// weight ranks witnesses. A confirmation falls with its witness, so the best is
// by whoever is least likely to be revoked.
func weight(founder, witness ID, c chain) (rank Role) {
	if witness == founder {
		return Admin + 1
	}
	for _, a := range c {
		if a.Claim.Home == witness {
			rank = max(rank, a.Claim.Grant.Role)
		}
	}
	return rank
}

func witnessWeight(founder ID, c chain) Role {
	return weight(founder, c.subject().Confirmation.Witness, c)
}
