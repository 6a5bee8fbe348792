package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/match"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
)

func peersCommand() *cli.Command {
	return &cli.Command{
		Name:        "peers",
		Usage:       "list the swarm's running nodes",
		Category:    categorySwarm,
		Description: "montemesh peers\nmontemesh peers --watch\nmontemesh peers --where 'cores >= 8 && os == \"linux\"'",
		Flags:       []cli.Flag{whereFlag(), watchFlag(), viaFlag()},
		Action:      withMember(listPeers),
	}
}

type peerRow struct {
	ID     string    `json:"id"`
	Member member.ID `json:"member"`
	match.Node
	Connection string `json:"connection"`
	Address    string `json:"address"`
}

func listPeers(c *cli.Context, con *console, cfg mesh.Config) error {
	where, err := readWhere(c, con)
	if err != nil {
		return err
	}
	return explore(c.Context, cfg, func(m *mesh.Mesh, alone error) error {
		running := func() []mesh.Peer { return slices.DeleteFunc(m.Peers(), func(p mesh.Peer) bool { return p.Transient }) }
		if len(running()) == 0 {
			con.notef("No nodes: %v. `montemesh doctor` says more.", cmp.Or(alone, mesh.ErrAlone))
		}
		first := true
		return list(c, con, "peers", func(ctx context.Context) listing {
			if !first {
				_ = m.Explore(ctx)                                          // the list shows that nobody answers
				where, _ = readWhere(c, newConsole(io.Discard, io.Discard)) // why none matches has been said
			}
			first = false
			return peersListing(where(running()))
		})
	})
}

func peersListing(nodes []mesh.Peer) listing {
	slices.SortStableFunc(nodes, func(a, b mesh.Peer) int { return cmp.Compare(a.Member.Name, b.Member.Name) })
	rows := [][]string{{"NAME", "MEMBER", "ROLE", "ORGANISATION", "CONNECTION", "ADDRESS", "CORES", "MEMORY", "SPEED", "SYSTEM", "TAGS"}}
	list := []peerRow{}
	for _, p := range nodes {
		row := peerRow{p.ID.String(), p.Member.ID, match.NodeOf(p), "direct", p.Address()}
		if p.Circuit {
			row.Connection = "circuit"
		}
		list = append(list, row)
		rows = append(rows, []string{
			row.Name, row.Member.Short(), row.Role, cmp.Or(row.Org, "-"), row.Connection, row.Address,
			fmt.Sprint(row.Cores), fmt.Sprintf("%g GiB", row.Memory), fmt.Sprint(row.Speed), row.OS + "/" + row.Arch,
			strings.Join(match.FormatTags(row.Tags), ", "),
		})
	}
	if len(list) == 0 {
		rows = nil
	}
	return listing{map[string]any{"peers": list}, table(rows)}
}

func doctorCommand() *cli.Command {
	return &cli.Command{
		Name:        "doctor",
		Usage:       "say why this machine cannot connect, and what to do",
		Category:    categorySwarm,
		Description: "montemesh doctor\nmontemesh doctor --via localhost:4001    # tries a tunnel too",
		Flags:       []cli.Flag{viaFlag()},
		Action:      withMember(doctor),
	}
}

func doctor(c *cli.Context, con *console, cfg mesh.Config) error {
	findings, err := mesh.Diagnose(c.Context, cfg)
	if err != nil {
		return err
	}
	for _, f := range findings {
		text := fmt.Sprintf("%-8s %s", f.Severity, safe(f.Text))
		if f.Remedy != "" {
			text += "\n         -> " + f.Remedy
		}
		con.print("finding", f, text)
		if f.Severity == mesh.Faulty && err == nil {
			err = errors.New(f.Text)
		}
	}
	return err
}
