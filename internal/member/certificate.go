package member

import (
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// maxChain bounds the admissions that one signature carries.
const maxChain = 32

type signature [ed25519.SignatureSize]byte

// fingerprint is a hash, cut to what finding a second preimage calls for.
type fingerprint [16]byte

// SwarmID is the fingerprint of a swarm's charter.
type SwarmID fingerprint

func (id SwarmID) String() string { return lettersAndDigits.EncodeToString(id[:]) }

// charter founds a swarm.
type charter struct {
	_       struct{} `cbor:",toarray"`
	Founder ID
	Nonce   [6]byte
	Open    bool
}

func (c charter) id() SwarmID { return SwarmID(fingerprintOf(encode(c))) }

// grant lets whoever has an invite's secret key join. Times are Unix
// milliseconds on the signer's clock.
type grant struct {
	_            struct{} `cbor:",toarray"`
	Issuer       ID
	Key          ID
	Role         Role
	Organisation string
	Issued       int64
	Expires      int64
}

// claim is one home's use of an invite.
type claim struct {
	_     struct{} `cbor:",toarray"`
	Grant grant
	Home  ID
	Name  string
}

func (c claim) member() Member {
	return Member{ID: c.Home, Role: c.Grant.Role, Name: c.Name, Organisation: c.Grant.Organisation}
}

func (c claim) fingerprint() fingerprint { return fingerprintOf(encode(c)) }

// confirmation is a member's word that it met a claim while the invite held.
type confirmation struct {
	_       struct{} `cbor:",toarray"`
	Witness ID
	Time    int64
	Sig     signature
}

// admission is a claim with its signatures. Confirmation is zero until there is one.
type admission struct {
	_            struct{} `cbor:",toarray"`
	Claim        claim
	GrantSig     signature // by the issuer
	ClaimSig     signature // by the invite's key
	Confirmation confirmation
}

func (a admission) confirmed() bool { return a.Confirmation != confirmation{} }

func (a admission) checkSignatures(swarm SwarmID) error {
	g, c := a.Claim.Grant, a.Confirmation
	if g.Role < Guest || g.Role > Admin {
		return fmt.Errorf("there is no role %d", g.Role)
	}
	if !g.Issuer.signed(a.GrantSig, swarm, "grant", g) ||
		!g.Key.signed(a.ClaimSig, swarm, "claim", a.Claim) ||
		a.confirmed() && !c.Witness.signed(c.Sig, swarm, "confirmation", a.Claim, c.Time) {
		return errForged
	}
	return checkLabels(a.Claim.Name, g.Organisation)
}

var (
	errForged  = errors.New("a signature is wrong")
	errTooLong = errors.New("the proof of membership is too long")
)

// chain lists admissions so that issuers and witnesses come before those whom
// they vouch for. The founder needs none. The last is the subject's.
type chain []admission

func (c chain) subject() admission { return c[len(c)-1] }

func joinChains(chains ...chain) chain {
	var all chain
	for _, a := range slices.Concat(chains...) {
		if !slices.Contains(all, a) {
			all = append(all, a)
		}
	}
	return all
}

func idOf(key ed25519.PrivateKey) ID { return ID(key[ed25519.SeedSize:]) }

// statement binds a signature to one swarm and one purpose.
func statement(swarm SwarmID, purpose string, parts []any) []byte {
	return encode([]any{"montemesh/1", swarm, purpose, parts})
}

func sign(key ed25519.PrivateKey, swarm SwarmID, purpose string, parts ...any) signature {
	return signature(ed25519.Sign(key, statement(swarm, purpose, parts)))
}

func (id ID) signed(sig signature, swarm SwarmID, purpose string, parts ...any) bool {
	return ed25519.Verify(id[:], statement(swarm, purpose, parts), sig[:])
}

func fingerprintOf(data []byte) fingerprint {
	sum := sha256.Sum256(data)
	return fingerprint(sum[:len(fingerprint{})])
}

// encode is for this package's own types, which always have an encoding.
func encode(v any) []byte {
	data, err := dagcbor.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
