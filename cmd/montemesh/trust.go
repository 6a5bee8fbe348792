package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ipfs/go-cid"
	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/trust"
	"github.com/montemesh/montemesh/node"
)

func trustCommand() *cli.Command {
	change := func(name, usage string, trusted bool) *cli.Command {
		return &cli.Command{
			Name: name, Usage: usage, ArgsUsage: "WHO",
			Description: strings.ReplaceAll(`montemesh trust VERB KEY             # a member, by the key that its trust list shows
montemesh trust VERB admins          # whoever is on the admins' list
montemesh trust VERB bafy...         # one job, for verify, replay and resume
montemesh trust VERB KEY --swarm     # as an admin, on the admins' list`, "VERB", name),
			Flags: []cli.Flag{&cli.BoolFlag{Name: "swarm", Usage: "change the admins' list, and not this machine's"}},
			Action: withMember(func(c *cli.Context, con *console, cfg mesh.Config) error {
				return changeTrust(c, con, cfg, trusted)
			}),
		}
	}
	return &cli.Command{
		Name:        "trust",
		Usage:       "say whose native programs may run on this machine",
		Category:    categorySwarm,
		Description: "montemesh trust list                 # shows this home's key too\nmontemesh trust add KEY",
		Subcommands: []*cli.Command{
			change("add", "let someone's programs run here", true),
			change("remove", "stop them", false),
			{Name: "list", Usage: "show this home's key, and whom it trusts", Description: "montemesh trust list", Action: withMember(listTrust)},
		},
	}
}

func changeTrust(c *cli.Context, con *console, cfg mesh.Config, trusted bool) error {
	list, who := trust.Open(cfg.Home, cfg.Self), strings.TrimSpace(c.Args().First())
	id, notMember := member.ParseID(who)
	job, notJob := cid.Decode(who)
	var err error
	switch {
	case notMember == nil && c.Bool("swarm"):
		return changeAdminsList(c, con, cfg, id, trusted)
	case notMember == nil:
		err = list.SetMember(id, trusted)
	case strings.EqualFold(who, "admins") && !c.Bool("swarm"):
		err = list.AcceptAdmins(trusted)
	case notJob == nil && !c.Bool("swarm"):
		err = list.SetJob(job, trusted)
	default:
		err = fmt.Errorf("%q is not a member's whole key. Anyone can take any name, so ask for the key that `montemesh trust list` shows on their machine", who)
	}
	if err != nil {
		return err
	}
	text := map[bool]string{true: "This machine now runs native programs for %s.", false: "This machine's list no longer has %s."}[trusted]
	con.print("trust", map[string]any{"who": who, "trusted": trusted}, fmt.Sprintf(text, who))
	if !trusted && notMember == nil && list.Check(member.Member{ID: id}) == nil {
		con.notef("warning: its programs still run here, since it is this home or is on the admins' list")
	}
	return nil
}

func changeAdminsList(c *cli.Context, con *console, cfg mesh.Config, id member.ID, listed bool) error {
	list := trust.Open(cfg.Home, cfg.Self)
	if err := list.Enlist(id, listed); err != nil {
		return err
	}
	return explore(c.Context, cfg, func(m *mesh.Mesh, _ error) error {
		told := list.Tell(c.Context, board.NewLink(m), m.Peers()...)
		con.print("trust", map[string]any{"who": id, "trusted": listed, "told": told}, fmt.Sprintf("Changed the admins' list. Peers told: %d.", told))
		if told == 0 {
			con.notef("The swarm will hear of it when this home next reaches a member.")
		}
		return c.Err()
	})
}

// trustOwnJob lets this home replay a program that its user ran on a testnet, by the CID of the job or
// that which its failure names. If that cannot be noted, replay asks for it.
func trustOwnJob(job string, failure error) {
	h, err := openHome()
	if err != nil {
		return
	}
	names := []string{job}
	if failed, ok := errors.AsType[*node.JobError](failure); ok {
		names = append(names, failed.Job)
	}
	for _, name := range names {
		if id, err := cid.Decode(name); err == nil {
			_ = trust.Open(h, nil).SetJob(id, true)
		}
	}
}

func listTrust(_ *cli.Context, con *console, cfg mesh.Config) error {
	list := trust.Open(cfg.Home, cfg.Self)
	members, err := list.Members()
	if err != nil {
		return err
	}
	listed, accepted := list.Listed(), list.AcceptsAdmins()
	rows := [][]string{{cfg.Self.ID().String(), "this home"}}
	for _, id := range members {
		rows = append(rows, []string{id.String(), "trusted here"})
	}
	for _, id := range listed {
		rows = append(rows, []string{id.String(), map[bool]string{
			true: "on the admins' list, which this machine accepts", false: "on the admins' list, which `trust add admins` would accept",
		}[accepted]})
	}
	con.print("trusted", map[string]any{
		"self": cfg.Self.ID(), "members": append([]member.ID{}, members...), "admins_list": append([]member.ID{}, listed...), "accepts_admins": accepted,
	}, table(rows))
	return nil
}
