package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
)

func swarmCommand() *cli.Command {
	return &cli.Command{
		Name:     "swarm",
		Usage:    "make, join and manage a swarm",
		Category: categorySwarm,
		Description: `montemesh swarm init                     # prints an invite
montemesh swarm join INVITE              # on another machine
montemesh swarm invite --guest --expires 2d`,
		Subcommands: []*cli.Command{
			{
				Name:        "init",
				Usage:       "found a swarm and print an invite",
				Description: "montemesh swarm init\nmontemesh swarm init --listen :4001 --announce lab.example.org:4001",
				Flags: []cli.Flag{
					listenFlag(), announceFlag(), nameFlag(), expiresFlag(),
					&cli.StringFlag{Name: "organisation", Usage: "the `NAME` of this machine's organisation, which its invites pass on"},
					&cli.BoolFlag{Name: "open", Usage: "let anyone join: the invite is public and never expires"},
				},
				Action: withMember(swarmInit),
			},
			{
				Name:        "invite",
				Usage:       "print a new invite (admins only)",
				Description: "montemesh swarm invite\nmontemesh swarm invite --guest --organisation chemistry --expires 2d",
				Flags: []cli.Flag{
					&cli.BoolFlag{Name: "guest", Usage: "admit machines that compute but cannot submit"},
					&cli.BoolFlag{Name: "admin", Usage: "admit admins, who invite, revoke and cancel any job"},
					&cli.StringFlag{Name: "organisation", Usage: "the `NAME` of their organisation, if not this machine's"},
					expiresFlag(), announceFlag(),
				},
				Action: withMember(swarmInvite),
			},
			{
				Name:        "join",
				Usage:       "join a swarm, without starting a node",
				ArgsUsage:   "[INVITE]",
				Description: "montemesh swarm join mm1...\nmontemesh swarm join < invite.txt        # keeps the invite out of the shell's history",
				Flags:       []cli.Flag{nameFlag(), viaFlag(), listenFlag(), announceFlag()},
				Action:      withMember(swarmJoin),
			},
			{
				Name:        "leave",
				Usage:       "leave the swarm, keeping this home's results",
				Description: "montemesh swarm leave",
				Flags:       []cli.Flag{&cli.BoolFlag{Name: "force", Usage: "leave even as the founder, who cannot become one again"}},
				Action:      withMember(swarmLeave),
			},
			{
				Name:        "revoke",
				Usage:       "expel a member and end its jobs (admins only)",
				ArgsUsage:   "PEER",
				Description: "montemesh swarm revoke lost-laptop       # a name, member or peer from `montemesh peers`",
				Flags:       []cli.Flag{viaFlag()},
				Action:      withMember(swarmRevoke),
			},
			forgiveCommand(),
		},
	}
}

func listenFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "listen", Usage: "listen on this `ADDRESS`: a multiaddr, ip:port or :port"}
}

func announceFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "announce", Usage: "another `ADDRESS` that leads here, such as a host name or a forwarded port"}
}

func viaFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "via", Usage: "another `ADDRESS` at which a member answers, such as an SSH tunnel's"}
}

func nameFlag() cli.Flag {
	return &cli.StringFlag{Name: "name", Usage: "the `NAME` that other members see, if not the host's"}
}

func expiresFlag() cli.Flag {
	return &cli.GenericFlag{Name: "expires", Usage: "let the invite be used for this `TIME`, such as 2h or 30d", Value: new(period), DefaultText: "7d"}
}

func routeFlags(c *cli.Context) mesh.Routes {
	return mesh.Routes{Listen: c.StringSlice("listen"), Announce: c.StringSlice("announce"), Via: c.StringSlice("via")}
}

func profileFlags(c *cli.Context) member.Profile {
	host, _ := os.Hostname() // a name is optional
	return member.Profile{Name: cmp.Or(c.String("name"), host), Organisation: c.String("organisation")}
}

func swarmInit(c *cli.Context, con *console, cfg mesh.Config) error {
	if err := mesh.Found(cfg.Home, cfg.Self, profileFlags(c), c.Bool("open"), routeFlags(c)); err != nil {
		return err
	}
	con.notef("Founded a swarm. Its key is in %s.", cfg.Home.Dir())
	if err := swarmInvite(c, con, cfg); err != nil {
		return err
	}
	con.notef("Here, run `montemesh node`, so that they have a member to reach.")
	return nil
}

func swarmInvite(c *cli.Context, con *console, cfg mesh.Config) error {
	terms := member.Terms{Lifetime: duration(c, "expires"), Organisation: c.String("organisation")}
	switch {
	case c.Bool("guest") && c.Bool("admin"):
		return errors.New("an invite is for --guest or --admin, not both")
	case c.Bool("guest"):
		terms.Role = member.Guest
	case c.Bool("admin"):
		terms.Role = member.Admin
	}
	invite, err := mesh.Invite(cfg.Home, cfg.Self, terms, c.StringSlice("announce"))
	if err != nil {
		return err
	}
	until := "with no end. You may publish it"
	if expires := invite.Expires(); !expires.IsZero() {
		until = "until " + expires.Format("2006-01-02 15:04 MST") + ". Keep it secret"
	}
	con.notef("This invite admits any number of %ss %s.", invite.Role(), until)
	con.print("invite", struct {
		Invite    string      `json:"invite"`
		Role      member.Role `json:"role"`
		Expires   time.Time   `json:"expires,omitzero"`
		Addresses []string    `json:"addresses"`
	}{invite.String(), invite.Role(), invite.Expires(), invite.Addrs()}, invite.String())
	con.notef("It leads to %s.\nOn other machines, run `montemesh node --join INVITE`.", strings.Join(invite.Addrs(), ", "))
	return nil
}

func swarmJoin(c *cli.Context, con *console, cfg mesh.Config) error {
	invite := c.Args().First()
	if invite == "" {
		con.notef("Paste the invite, then press Enter:")
		lines := bufio.NewScanner(os.Stdin)
		for invite == "" && lines.Scan() {
			invite = strings.TrimSpace(lines.Text())
		}
		if err := lines.Err(); err != nil {
			return fmt.Errorf("reading the invite: %w", err)
		}
	}
	alone, err := mesh.JoinAndGreet(c.Context, cfg, invite, profileFlags(c), routeFlags(c))
	if err != nil {
		return err
	}
	self := cfg.Self.Member()
	con.print("joined", self, fmt.Sprintf("Joined as %s (%s), with the role %s.", safe(self.Name), self.ID.Short(), self.Role))
	if alone != nil {
		con.notef("For now, %v.", alone)
	}
	if deadline, _ := cfg.Self.Standing(); !deadline.IsZero() {
		con.notef("This home must reach a member before the invite expires at %s.", deadline.Format(time.DateTime))
	}
	return nil
}

func swarmLeave(c *cli.Context, con *console, cfg mesh.Config) error {
	if cfg.Self.Swarm().Founder == cfg.Self.ID() && !c.Bool("force") {
		return errors.New("this home founded the swarm, and is the only one that can revoke its admins: to leave for good, add --force")
	}
	if err := cfg.Self.Leave(); err != nil {
		return err
	}
	con.print("left", struct{}{}, "Left the swarm. This home keeps its results.")
	return nil
}

func swarmRevoke(c *cli.Context, con *console, cfg mesh.Config) error {
	return explore(c.Context, cfg, func(m *mesh.Mesh, _ error) error {
		revoked, told, err := m.Revoke(c.Context, c.Args().First())
		if err != nil {
			return err
		}
		con.print("revoked", struct {
			member.Member
			Told int `json:"told"`
		}{revoked, told}, fmt.Sprintf("Revoked %s (%s) and withdrew its invite. Peers told: %d.", safe(revoked.Name), revoked.ID.Short(), told))
		if told == 0 {
			con.notef("The swarm will hear of it when this home next reaches a member.")
		}
		if cfg.Self.Swarm().Open {
			con.notef("The swarm is open, so its owner can join again under a new key.")
		}
		return nil
	})
}
