package member

import (
	"crypto/ed25519"
	"fmt"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// maxRemembered bounds each table that spares a Self repeated work.
const maxRemembered = 4096

// envelope is a payload that a home has signed.
type envelope struct {
	_       struct{} `cbor:",toarray"`
	Swarm   SwarmID
	Home    ID
	Chain   chain
	Payload []byte
	Sig     signature
}

// Sign wraps payload with the home's signature and its proof of membership.
// The purpose keeps a signature from being passed off as another kind.
func (s *Self) Sign(purpose string, payload []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sign(purpose, payload)
}

func (s *Self) sign(purpose string, payload []byte) []byte {
	e := envelope{Swarm: s.swarm, Home: s.ID(), Payload: payload}
	if s.membership != nil {
		e.Chain = s.membership.chain()
	}
	e.Sig = sign(s.key, e.Swarm, "envelope", purpose, e.Chain, e.Payload)
	return encode(e)
}

// Verify returns the signer and the payload of what Sign made, if the signer is
// this home or a member in good standing. If it is a lapsed or revoked member,
// that is returned with the error.
func (s *Self) Verify(purpose string, signed []byte) (Member, []byte, error) {
	e, err := unseal(purpose, signed)
	if err != nil {
		return Member{}, nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Home == s.ID() {
		return s.member(), e.Payload, nil
	}
	if err := s.checkEnvelope(e); err != nil {
		return Member{}, nil, err
	}
	subject := e.Chain.subject().Claim
	standing, err := s.admit(e.Chain)
	if later, met := s.settled[e.Home]; err != nil && met && later.subject().Claim == subject {
		// It signed before it was confirmed, and has been since.
		_, err = s.admit(later)
	} else if err == nil && standing.permanent() {
		remember(s.settled, e.Home, e.Chain)
	}
	if err != nil {
		return subject.member(), nil, err
	}
	return subject.member(), e.Payload, nil
}

// Vouch returns a bare signature of the home's key. It says nothing of membership, so anyone can
// check it, in or out of the swarm and at any later time.
func (s *Self) Vouch(purpose string, parts ...any) [ed25519.SignatureSize]byte {
	return sign(s.key, SwarmID{}, "vouch", purpose, parts)
}

// Vouched reports whether the home made the signature with Vouch.
func (id ID) Vouched(sig [ed25519.SignatureSize]byte, purpose string, parts ...any) bool {
	return id.signed(sig, SwarmID{}, "vouch", purpose, parts)
}

// unseal checks the signature alone.
func unseal(purpose string, signed []byte) (envelope, error) {
	var e envelope
	if err := dagcbor.Unmarshal(signed, &e); err != nil {
		return e, fmt.Errorf("not a signed message: %w", err)
	}
	if !e.Home.signed(e.Sig, e.Swarm, "envelope", purpose, e.Chain, e.Payload) {
		return e, errForged
	}
	return e, nil
}

// checkEnvelope checks that the chain is well signed and leads to the signer.
func (s *Self) checkEnvelope(e envelope) error {
	if s.membership == nil || e.Swarm != s.swarm || len(e.Chain) == 0 || e.Chain.subject().Claim.Home != e.Home {
		return ErrOutsider
	}
	return s.checkChain(e.Chain)
}

func (s *Self) checkChain(c chain) error {
	if len(c) > maxChain {
		return errTooLong
	}
	for _, a := range c {
		if !s.checked[a] {
			if err := a.checkSignatures(s.swarm); err != nil {
				return err
			}
			remember(s.checked, a, true)
		}
	}
	return nil
}

// admit returns the standing of a checked chain, or why it is no good now.
func (s *Self) admit(c chain) (standing, error) {
	standing, err := judge(s.membership.Charter.Founder, s.revocations.inForce, c)
	if err != nil {
		return standing, err
	}
	return standing, standing.check(s.now().UnixMilli())
}

func remember[K comparable, V any](table map[K]V, key K, value V) {
	if len(table) >= maxRemembered {
		clear(table)
	}
	table[key] = value
}
