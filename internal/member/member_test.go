package member

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/home"
)

const day = 24 * time.Hour

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// lab is a swarm whose members share a clock that the test moves.
type lab struct {
	testing.TB
	clock   time.Time
	founder *Self
}

func newLab(t testing.TB, open bool) *lab {
	l := &lab{TB: t, clock: time.Unix(1.8e9, 0)}
	l.founder = l.newHome()
	check(t, l.founder.Found(Profile{Name: "founder", Organisation: "physics"}, open))
	return l
}

func (l *lab) load(h *home.Home) *Self {
	s := must(Load(h))
	s.now = func() time.Time {
		l.clock = l.clock.Add(time.Millisecond)
		return l.clock
	}
	return s
}

func (l *lab) newHome() *Self { return l.load(must(home.OpenScratch(l.TempDir()))) }

func (l *lab) wait(d time.Duration) { l.clock = l.clock.Add(d) }

func (l *lab) join(inv Invite, name string) *Self {
	l.Helper()
	s := l.newHome()
	check(l, s.Join(must(ParseInvite(inv.String())), Profile{Name: name}))
	return s
}

// recruit joins by a new invite and meets the admin who made it.
func (l *lab) recruit(admin *Self, role Role) *Self {
	l.Helper()
	s := l.join(must(admin.Invite(Terms{Role: role})), role.String())
	l.meet(s, admin)
	return s
}

// meet does what two nodes do when they connect.
func (l *lab) meet(a, b *Self) {
	l.Helper()
	for _, pair := range [][2]*Self{{a, b}, {b, a}} {
		host, proof := pair[0], pair[1].Sign("test", nil)
		check(l, host.Learn(pair[1].Revocations()))
		check(l, host.verdict(pair[1]))
		check(l, host.Enrol("test", proof, "peer of "+pair[1].ID().Short()))
		if confirmed := host.Confirm("test", proof); confirmed != nil {
			check(l, pair[1].Adopt(confirmed))
		}
	}
}

func (s *Self) verdict(on *Self) error {
	_, _, err := s.Verify("test", on.Sign("test", nil))
	return err
}

func (l *lab) expect(judge, subject *Self, want error) {
	l.Helper()
	if got := judge.verdict(subject); !errors.Is(got, want) {
		l.Errorf("verdict on %q = %v, want %v", subject.Member().Name, got, want)
	}
}

func TestSignaturesNameTheirHome(t *testing.T) {
	l := newLab(t, false)
	guest := l.join(must(l.founder.Invite(Terms{Role: Guest, Organisation: "chemistry"})), "bench")
	signed := guest.Sign("submission", []byte("job"))
	who, payload, err := l.founder.Verify("submission", signed)
	if err != nil || string(payload) != "job" || who != (Member{guest.ID(), Guest, "bench", "chemistry"}) || who.Role.CanSubmit() {
		t.Errorf("Verify = %+v, %q, %v", who, payload, err)
	}
	if _, _, err := l.founder.Verify("cancel", signed); err == nil {
		t.Error("a signature served another purpose")
	}
	for i := range signed {
		signed[i] ^= 1
		if _, _, err := l.founder.Verify("submission", signed); err == nil {
			t.Errorf("byte %d can be changed", i)
		}
		signed[i] ^= 1
	}
}

func TestOutsiders(t *testing.T) {
	l := newLab(t, false)
	loner := l.newHome()
	l.expect(loner, loner, nil)
	l.expect(l.founder, loner, ErrOutsider)
	l.expect(loner, l.founder, ErrOutsider)
	l.expect(l.founder, newLab(t, false).founder, ErrOutsider)
}

func TestNobodyRisesAboveItsInvite(t *testing.T) {
	l := newLab(t, false)
	inv := must(l.founder.Invite(Terms{Role: Guest}))
	if err := l.newHome().Join(inv, Profile{Organisation: "chemistry"}); err == nil {
		t.Error("a home chose its own organisation")
	}
	inv.body.Role = Admin
	if err := l.newHome().Join(inv, Profile{}); !errors.Is(err, errForged) {
		t.Errorf("Join with an edited role = %v", err)
	}

	ordinary, victim := l.recruit(l.founder, Full), l.recruit(l.founder, Full)
	if _, err := ordinary.Invite(Terms{}); err == nil || ordinary.Revoke(victim.ID()) == nil {
		t.Error("an ordinary member acted as an admin")
	}
	inv.body.Issuer = ordinary.membership.chain()
	inv.body.Sig = sign(ordinary.key, ordinary.swarm, "grant", inv.body.grant())
	if err := l.newHome().Join(inv, Profile{}); !errors.Is(err, ErrOutsider) {
		t.Errorf("Join with an ordinary member's invite = %v", err)
	}
	if l.founder.Learn([][]byte{ordinary.Sign(revocationPurpose, encode(revocation{Home: victim.ID()}))}) == nil {
		t.Error("an ordinary member's revocation was taken")
	}
	l.expect(l.founder, victim, nil)
}

func TestOnlyConfirmedMembersOutlastTheirInvite(t *testing.T) {
	l := newLab(t, false)
	witness, guest := l.recruit(l.founder, Full), l.recruit(l.founder, Guest)
	inv := must(l.founder.Invite(Terms{}))
	prompt, idle, twin := l.join(inv, "prompt"), l.join(inv, "idle"), l.join(inv, "twin")
	early := prompt.Sign("submission", nil)
	l.meet(prompt, witness) // the founder is off
	l.meet(idle, twin)      // neither can vouch for the other
	l.meet(idle, guest)
	l.expect(witness, idle, nil)

	l.wait(8 * day)
	l.expect(guest, prompt, nil)
	l.expect(l.founder, l.load(prompt.home), nil)
	l.expect(witness, idle, ErrExpired)
	if _, _, err := guest.Verify("submission", early); err != nil {
		t.Errorf("what a member signed before its confirmation: %v", err)
	}
	if witness.Confirm("test", idle.Sign("test", nil)) != nil {
		t.Error("an expired invite was confirmed")
	}
	if err := l.newHome().Join(inv, Profile{}); err == nil || !strings.Contains(err.Error(), "expired at") {
		t.Errorf("Join = %v", err)
	}
	check(t, prompt.Join(inv, Profile{})) // pasting the old line again does no harm
	l.expect(l.founder, prompt, nil)

	// Two holders of the expired invite cannot backdate each other.
	own, then := &idle.membership.Own, inv.body.Issued
	own.Confirmation = confirmation{Witness: twin.ID(), Time: then, Sig: sign(twin.key, twin.swarm, "confirmation", own.Claim, then)}
	idle.membership.Witness = twin.membership.chain()
	l.expect(witness, idle, ErrExpired)
}

func TestWrongClocksDoNotStopJoining(t *testing.T) {
	for _, skew := range []time.Duration{time.Hour, -day} {
		l := newLab(t, false)
		skewed := l.newHome()
		skewed.now = func() time.Time { return l.clock.Add(skew) }
		check(t, skewed.Join(must(l.founder.Invite(Terms{})), Profile{}))
		l.meet(skewed, l.founder)
		later := l.join(must(l.founder.Invite(Terms{})), "later")
		l.meet(later, skewed)
		l.wait(30 * day)
		l.expect(l.founder, later, nil)

		check(t, l.founder.Revoke(later.ID()))
		l.meet(skewed, l.founder)
		l.expect(skewed, later, ErrRevoked)
	}
}

func TestRevokedMemberCannotReuseItsInvite(t *testing.T) {
	l := newLab(t, false)
	sleeper := l.recruit(l.founder, Full)
	inv := must(l.founder.Invite(Terms{}))
	rogue, known, unknown, protege := l.join(inv, "rogue"), l.join(inv, "known"), l.join(inv, "unknown"), l.join(inv, "protege")
	l.meet(rogue, l.founder)
	l.meet(known, l.founder)
	l.meet(unknown, known)
	l.meet(protege, rogue)
	check(t, l.founder.Enrol("test", protege.Sign("test", nil), ""))
	check(t, l.founder.Revoke(must(l.founder.Find("rogue")).ID))

	plain, selfVouched, lucky := l.join(inv, "plain"), l.join(inv, "self-vouched"), l.join(inv, "lucky")
	l.wait(-day)
	l.meet(selfVouched, rogue)
	l.wait(day)
	l.meet(lucky, sleeper) // who has not heard yet
	l.meet(sleeper, l.founder)

	for _, judge := range []*Self{l.founder, l.load(sleeper.home)} {
		l.expect(judge, rogue, ErrRevoked)
		for _, disguise := range []*Self{plain, selfVouched, lucky} {
			l.expect(judge, disguise, ErrWithdrawn)
		}
		for _, bystander := range []*Self{known, unknown, protege} {
			l.expect(judge, bystander, nil)
		}
	}

	check(t, rogue.Learn(l.founder.Revocations()))
	fresh := must(l.founder.Invite(Terms{}))
	if err := rogue.Join(fresh, Profile{}); !errors.Is(err, ErrRevoked) {
		t.Errorf("Join with the revoked key = %v", err)
	}
	check(t, rogue.Leave())
	forgiven := l.load(rogue.home)
	check(t, forgiven.Join(fresh, Profile{}))
	l.expect(l.founder, forgiven, nil)
}

func TestRevokingAStrangerWithdrawsEveryInviteSoFar(t *testing.T) {
	l := newLab(t, false)
	inv := must(l.founder.Invite(Terms{}))
	stranger := l.join(inv, "never met")
	check(t, l.founder.Revoke(must(l.founder.Find(stranger.ID().String())).ID))
	l.expect(l.founder, l.join(inv, "disguise"), ErrWithdrawn)
	l.expect(l.founder, l.recruit(l.founder, Full), nil)
}

func TestRevokedAdminLosesItsPowersInAnyOrder(t *testing.T) {
	l := newLab(t, false)
	admin, colleague := l.recruit(l.founder, Admin), l.recruit(l.founder, Admin)
	recruit, expelled, victim := l.recruit(admin, Full), l.recruit(admin, Full), l.recruit(l.founder, Full)
	l.meet(recruit, l.founder)
	l.meet(admin, colleague)
	if admin.Revoke(colleague.ID()) == nil || admin.Revoke(l.founder.ID()) == nil {
		t.Error("an admin revoked an equal")
	}
	check(t, admin.Revoke(expelled.ID()))
	l.meet(admin, l.founder)
	check(t, l.founder.Revoke(admin.ID()))
	check(t, admin.Revoke(victim.ID())) // in revenge, not having heard
	friend := l.recruit(admin, Full)

	first, second := l.recruit(colleague, Full), l.recruit(colleague, Full)
	check(t, errors.Join(first.Learn(admin.Revocations()), first.Learn(l.founder.Revocations())))
	check(t, errors.Join(second.Learn(l.founder.Revocations()), second.Learn(admin.Revocations())))
	if first.RevocationsDigest() != second.RevocationsDigest() {
		t.Error("the order of revocations matters")
	}
	for _, judge := range []*Self{first, second} {
		l.expect(judge, admin, ErrRevoked)
		l.expect(judge, expelled, ErrRevoked)
		l.expect(judge, friend, ErrWithdrawn)
		l.expect(judge, victim, nil)
		l.expect(judge, recruit, nil)
	}
}

func TestOpenSwarmsInviteNeverEnds(t *testing.T) {
	l := newLab(t, true)
	inv := must(l.founder.Invite(Terms{}))
	nuisance := l.join(inv, "nuisance")
	l.meet(nuisance, l.founder)
	check(t, l.founder.Revoke(nuisance.ID()))
	l.wait(1000 * day)
	l.expect(l.founder, nuisance, ErrRevoked)
	l.expect(l.founder, l.join(inv, "anyone"), nil)
	if must(l.founder.Invite(Terms{Role: Admin})).Expires().IsZero() {
		t.Error("an admin's invite has no end")
	}
}

func TestFind(t *testing.T) {
	l := newLab(t, false)
	one, _, guest := l.recruit(l.founder, Full), l.recruit(l.founder, Full), l.recruit(l.founder, Guest)
	for text, want := range map[string]*Self{"guest": guest, strings.ToUpper(one.ID().Short()): one, "peer of " + one.ID().Short(): one} {
		if got, err := l.founder.Find(text); err != nil || got.ID != want.ID() {
			t.Errorf("Find(%q) = %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{"member", "", one.ID().String()[:1]} {
		if got, err := l.founder.Find(text); err == nil {
			t.Errorf("Find(%q) = %+v", text, got)
		}
	}
}

func TestProcessesThatStartTogetherShareOneKey(t *testing.T) {
	dir := t.TempDir()
	var ids [8]ID
	var loading sync.WaitGroup
	for i := range ids {
		loading.Go(func() { ids[i] = must(Load(must(home.OpenScratch(dir)))).ID() })
	}
	loading.Wait()
	for _, id := range ids {
		if id != ids[0] {
			t.Fatalf("keys differ: %v", ids)
		}
	}
}

// Joining chains takes time in the square of their length, under the home's lock.
func TestALongConfirmationIsRefusedAtOnce(t *testing.T) {
	if err := newLab(t, false).founder.Adopt(encode(testimony{Witness: make(chain, 1000)})); err == nil || !strings.Contains(err.Error(), "too long") {
		t.Errorf("got %v", err)
	}
}
