package member

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/montemesh/montemesh/internal/home"
)

// ErrNoSwarm is returned for what only a member of a swarm can do.
var ErrNoSwarm = errors.New("this home is in no swarm: run `montemesh swarm init` or `montemesh swarm join INVITE`")

// All that a home knows of its swarm lies in one folder, which Leave removes.
const (
	// SwarmFolder is where other packages keep records that should go with it.
	SwarmFolder = "swarm"

	keyRecord        = "key"
	membershipRecord = SwarmFolder + "/membership"
	membershipLock   = "membership"
)

// Swarm describes the swarm that a home is in.
type Swarm struct {
	ID      SwarmID
	Founder ID
	// Open says that anyone who can reach the swarm may join.
	Open bool
	// Addrs are the addresses that this home's invites named.
	Addrs []string
}

// membership is what a home stores about its own place in a swarm.
type membership struct {
	Charter charter
	Addrs   []string
	Issuer  chain
	Witness chain
	Own     admission
}

func (m *membership) chain() chain { return joinChains(m.Issuer, m.Witness, chain{m.Own}) }

// Self is one home's key and its view of its swarm.
type Self struct {
	home *home.Home
	key  ed25519.PrivateKey
	now  func() time.Time

	mu          sync.Mutex
	membership  *membership // nil outside a swarm
	swarm       SwarmID
	revocations revocationSet
	checked     map[admission]bool // those whose signatures are right
	settled     map[ID]chain       // members met with a confirmed admission
}

// Load reads a home's key, making one if it has none, and its membership.
func Load(h *home.Home) (*Self, error) {
	var seed [ed25519.SeedSize]byte
	err := h.Read(keyRecord, &seed)
	if errors.Is(err, home.ErrNotFound) {
		err = h.Locked(membershipLock, func() error {
			if err := h.Read(keyRecord, &seed); !errors.Is(err, home.ErrNotFound) {
				return err
			}
			rand.Read(seed[:])
			return h.WriteDurably(keyRecord, seed)
		})
	}
	if err != nil {
		return nil, fmt.Errorf("the home's key: %w", err)
	}
	s := &Self{home: h, key: ed25519.NewKeyFromSeed(seed[:]), now: time.Now}
	return s, s.Refresh()
}

// Refresh takes in what other processes have done to the home.
func (s *Self) Refresh() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.refresh()
}

func (s *Self) refresh() error {
	stored := new(membership)
	if err := s.home.Read(membershipRecord, stored); errors.Is(err, home.ErrNotFound) {
		stored = nil
	} else if err != nil {
		return fmt.Errorf("%w; remove that file and join again", err)
	}
	s.enter(stored)
	return s.loadRevocations()
}

func (s *Self) enter(m *membership) {
	var swarm SwarmID
	if m != nil {
		swarm = m.Charter.id()
	}
	if swarm != s.swarm {
		s.revocations, s.checked, s.settled = revocationSet{}, map[admission]bool{}, map[ID]chain{}
	}
	s.membership, s.swarm = m, swarm
}

// update runs change on the latest membership, while no process can alter it.
func (s *Self) update(change func() error) error {
	return s.home.Locked(membershipLock, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := s.refresh(); err != nil {
			return err
		}
		return change()
	})
}

func (s *Self) save(m membership) error {
	if err := s.home.WriteDurably(membershipRecord, m); err != nil {
		return err
	}
	s.enter(&m)
	return nil
}

// ID returns the home's public key.
func (s *Self) ID() ID { return idOf(s.key) }

// InSwarm reports whether the home has founded or joined a swarm.
func (s *Self) InSwarm() bool { return s.Swarm().ID != SwarmID{} }

// Swarm describes the home's swarm, and is zero without one.
func (s *Self) Swarm() Swarm {
	s.mu.Lock()
	defer s.mu.Unlock()
	m := s.membership
	if m == nil {
		return Swarm{}
	}
	return Swarm{ID: s.swarm, Founder: m.Charter.Founder, Open: m.Charter.Open, Addrs: slices.Clone(m.Addrs)}
}

// Member returns the home as others see it. Outside a swarm it is its own admin.
func (s *Self) Member() Member {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.member()
}

func (s *Self) member() Member {
	if s.membership == nil {
		return Member{ID: s.ID(), Role: Admin}
	}
	return s.membership.Own.Claim.member()
}

// Standing says why the swarm would refuse this home, as far as it knows. The
// deadline is when it must have met a member by, and zero once it has.
func (s *Self) Standing() (deadline time.Time, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	own, err := s.ownStanding()
	if err == nil && !own.permanent() {
		deadline = time.UnixMilli(own.until)
	}
	return deadline, err
}

func (s *Self) ownStanding() (standing, error) {
	if s.membership == nil {
		return standing{}, ErrNoSwarm
	}
	return s.admit(s.membership.chain())
}

// Found starts a swarm with this home as its first admin.
func (s *Self) Found(profile Profile, open bool) error {
	if err := checkLabels(profile.Name, profile.Organisation); err != nil {
		return err
	}
	return s.update(func() error {
		if s.membership != nil {
			return errors.New("this home is already in a swarm: `montemesh swarm invite` prints an invite, and `montemesh swarm leave` leaves it")
		}
		c := charter{Founder: s.ID(), Open: open}
		rand.Read(c.Nonce[:])
		g := grant{Issuer: s.ID(), Key: s.ID(), Role: Admin, Organisation: profile.Organisation, Expires: forever}
		own := admission{Claim: claim{Grant: g, Home: s.ID(), Name: profile.Name}, GrantSig: sign(s.key, c.id(), "grant", g)}
		own.ClaimSig = sign(s.key, c.id(), "claim", own.Claim)
		return s.save(membership{Charter: c, Own: own})
	})
}

// Leave forgets the swarm, and keeps the home's blocks. A key that was revoked
// is dropped too, so that a later Load makes one that a new invite can admit.
func (s *Self) Leave() error {
	return s.update(func() error {
		_, err := s.ownStanding()
		if errors.Is(err, ErrNoSwarm) {
			return err
		}
		if errors.Is(err, ErrRevoked) {
			if err := s.home.Remove(keyRecord); err != nil {
				return err
			}
		}
		s.enter(nil)
		return s.home.Remove(SwarmFolder)
	})
}
