package node

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/policy"
	"github.com/montemesh/montemesh/internal/trust"
)

// A Role is what a member may do.
type Role = member.Role

// The roles.
const (
	Guest  = member.Guest // computes
	Member = member.Full  // also submits jobs
	Admin  = member.Admin // also invites, revokes and cancels any job
)

// A Home is the folder that holds a machine's key, swarm, settings and results. Its methods need no
// running node and reach no other machine. Found or join a swarm before opening a node in the home.
type Home struct {
	home *home.Home
	self *member.Self
}

// OpenHome opens a home, and makes it if it is new. With "" it opens the one that the montemesh program uses.
func OpenHome(dir string) (*Home, error) {
	h, err := openHome(Config{Home: dir})
	if err != nil {
		return nil, err
	}
	self, err := member.Load(h)
	if err != nil {
		return nil, err
	}
	return &Home{h, self}, nil
}

// Dir returns the folder, for [Config].
func (h *Home) Dir() string { return h.home.Dir() }

// ID names the home's key, which is what a swarm admits, trusts and revokes.
func (h *Home) ID() string { return h.self.ID().String() }

// InSwarm reports whether the home has founded or joined a swarm.
func (h *Home) InSwarm() bool { return h.self.InSwarm() }

// A Membership says how a home appears in its swarm. The addresses are as in [Config], and last until it leaves.
type Membership struct {
	// Name is the host's unless it is given.
	Name                  string
	Listen, Announce, Via []string
}

func (m Membership) profile(organisation string) member.Profile {
	host, _ := os.Hostname() // a name is optional
	return member.Profile{Name: cmp.Or(m.Name, host), Organisation: organisation}
}

func (m Membership) routes() mesh.Routes {
	return mesh.Routes{Listen: m.Listen, Announce: m.Announce, Via: m.Via}
}

// A Founding describes a new swarm and its first member.
type Founding struct {
	Membership
	Organisation string
	// Open lets anyone join: its invites may be published, and never expire.
	Open bool
}

// Found starts a swarm, with this home as its admin. Others reach it while a volunteer runs in the home.
func (h *Home) Found(f Founding) error {
	return mesh.Found(h.home, h.self, f.profile(f.Organisation), f.Open, f.routes())
}

// An Invitation says whom an invite admits. Its zero value admits members of the admin's organisation for a week.
type Invitation struct {
	Role         Role
	Lifetime     time.Duration
	Organisation string
}

// Invite returns a secret with which any number of homes can join. Only an admin can make one.
func (h *Home) Invite(i Invitation) (string, error) {
	invite, err := mesh.Invite(h.home, h.self, member.Terms{Role: i.Role, Lifetime: i.Lifetime, Organisation: i.Organisation}, nil)
	if err != nil {
		return "", err
	}
	return invite.String(), nil
}

// Join makes the home a member of an invite's swarm. A node of the home must meet a member before the invite expires.
func (h *Home) Join(invite string, m Membership) error {
	return mesh.Join(h.home, h.self, invite, m.profile(""), m.routes())
}

// Leave leaves the swarm, and keeps the home's results. A founder cannot become one again.
func (h *Home) Leave() error { return h.self.Leave() }

// Trust says whether this machine runs the native programs, R and CPython of the member with that [Home.ID].
func (h *Home) Trust(id string, trusted bool) error {
	key, err := member.ParseID(id)
	if err != nil {
		return err
	}
	return trust.Open(h.home, h.self).SetMember(key, trusted)
}

// Revoke expels a member, given by its name, its [Home.ID] or a [Node.ID], and ends its jobs. Only an admin may.
func (n *Node) Revoke(ctx context.Context, who string) error {
	if n.link == nil {
		return errors.New("a node that is off the network cannot revoke a member")
	}
	_, _, err := n.link.Mesh.Revoke(ctx, who)
	return err
}

// GiveWay puts the node under the owner's policy in its home's settings, until ctx ends: it computes on
// at most Config.Threads, and on fewer while the machine is busy, on battery, paused or outside its hours.
// It lowers the priority and limits the memory of the whole process, for good.
func (n *Node) GiveWay(ctx context.Context) error {
	settings, most := n.home.Settings().Volunteer, n.config.Threads
	if settings.Threads != nil {
		most = min(most, max(*settings.Threads, 0))
	}
	governor, err := policy.Start(n.home, settings, most, n.events)
	if err != nil {
		return err
	}
	threads := governor.Threads()
	n.SetThreads(threads)
	governor.Run(ctx, threads, n.SetThreads)
	return nil
}
