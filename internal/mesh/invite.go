package mesh

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
)

// Found starts a swarm, and fixes the addresses that its invites name. It leaves
// no socket open.
func Found(h *home.Home, self *member.Self, profile member.Profile, open bool, given Routes) error {
	r, err := routesOf(h, given)
	if err != nil {
		return err
	}
	if r.listen == nil {
		r.listen = []endpoint{{host: "0.0.0.0"}, {host: "::"}}
	}
	port := uint16(0)
	for i, e := range r.listen {
		if e.port != 0 {
			continue
		}
		if port == 0 {
			if port = freePort(e.host); port == 0 {
				return fmt.Errorf("cannot listen on %s: is that an address of this machine?", e.host)
			}
		}
		r.listen[i].port = port
	}
	if err := self.Found(profile, open); err != nil {
		return err
	}
	given.Listen = endpointTexts(r.listen)
	return h.WriteDurably(routesRecord, given)
}

// Join makes the home a member of an invite's swarm, without the network. The
// routes that are set become the home's own, until it leaves.
func Join(h *home.Home, self *member.Self, invite string, profile member.Profile, r Routes) error {
	if err := r.Check(); err != nil {
		return err
	}
	parsed, err := member.ParseInvite(invite)
	if err != nil {
		return err
	}
	if _, err := parseEndpoints(parsed.Addrs()); err != nil {
		return fmt.Errorf("the invite: %w", err)
	}
	if err := self.Join(parsed, profile); err != nil || firstList(r.Listen, r.Announce, r.Via) == nil {
		return err
	}
	return r.save(h)
}

// Check returns an error for any address that is malformed.
func (r Routes) Check() error {
	_, err := r.parse()
	return err
}

// JoinAndGreet is Join, but then tries to reach a member. It
// is no error if none answers, and alone says why. If one refuses a home that was
// in no swarm, the home is left in none.
func JoinAndGreet(ctx context.Context, cfg Config, invite string, profile member.Profile, r Routes) (alone, err error) {
	const wait = 3 * time.Second
	wasMember := cfg.Self.InSwarm()
	if err := Join(cfg.Home, cfg.Self, invite, profile, r); err != nil {
		return nil, err
	}
	m, err := Start(cfg)
	if err != nil {
		return nil, err
	}
	m.Open()
	alone = m.settle(ctx, 0, wait)
	if err := errors.Join(m.Close(), ctx.Err()); err != nil {
		return nil, err
	}
	if alone == nil || errors.Is(alone, ErrAlone) && !errors.Is(alone, member.ErrExpired) {
		return alone, nil
	}
	if wasMember {
		return nil, alone
	}
	return nil, errors.Join(alone, cfg.Self.Leave())
}

func (r Routes) save(h *home.Home) error {
	var stored Routes
	if err := h.Read(routesRecord, &stored); err != nil && !errors.Is(err, home.ErrNotFound) {
		return err
	}
	return h.WriteDurably(routesRecord, Routes{
		Listen:   firstList(r.Listen, stored.Listen),
		Announce: firstList(r.Announce, stored.Announce),
		Via:      firstList(r.Via, stored.Via),
	})
}

// Invite makes an invite that names this home's addresses, then a few other
// members', so that it works while this machine is off.
func Invite(h *home.Home, self *member.Self, terms member.Terms, announce []string) (member.Invite, error) {
	if !self.InSwarm() {
		return member.Invite{}, member.ErrNoSwarm
	}
	const others = 3
	r, err := routesOf(h, Routes{Announce: announce})
	if err != nil {
		return member.Invite{}, err
	}
	invited, _ := parseEndpoints(self.Swarm().Addrs) // Join has checked them
	if r.listen == nil {
		r.listen = ownSeat(h, invited)
	}
	var node []string
	var remembered []contact
	_ = h.Read(nodeRecord, &node) // both are only hints
	_ = h.Read(bookRecord, &remembered)
	running, _ := parseEndpoints(node)
	own := slices.Concat(r.announce, endpointsOf(onInterfaces(multiaddrsOf(r.listen))), running)
	var members []endpoint
	for _, c := range remembered {
		if at := endpointsOf(c.addrInfo().Addrs); len(at) > 0 && !slices.Contains(own, at[0]) && len(members) < others {
			members = append(members, at[0])
		}
	}
	all := slices.Concat(own, invited[:min(len(invited), others)], members)
	terms.Addrs = endpointTexts(slices.DeleteFunc(all, func(e endpoint) bool { return e.port == 0 }))
	return self.Invite(terms)
}

// Invite makes an invite that names this process's addresses.
func (m *Mesh) Invite(terms member.Terms) (string, error) {
	terms.Addrs = endpointTexts(endpointsOf(m.AddrInfo().Addrs))
	invite, err := m.cfg.Self.Invite(terms)
	if err != nil {
		return "", err
	}
	return invite.String(), nil
}
