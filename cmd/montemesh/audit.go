package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/node"
)

func auditFlag(usage, usual string) cli.Flag {
	return &cli.GenericFlag{Name: "audit", Usage: usage, Value: new(auditShare), DefaultText: usual}
}

// An auditShare is a node.Options.Audit.
type auditShare float64

func (a *auditShare) String() string { return fmt.Sprint(max(float64(*a), 0)) }

func (a *auditShare) Set(text string) error {
	number, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	share, err := strconv.ParseFloat(number, 64)
	if percent {
		share /= 100
	}
	switch {
	case err != nil || !(share >= 0 && share <= 1):
		return errors.New("write a share from 0 to 1, like 0.05 or 5%")
	case share == 0:
		share = node.NoAudit
	}
	*a = auditShare(share)
	return nil
}

func readAudit(c *cli.Context) float64 {
	if share, ok := c.Generic("audit").(*auditShare); ok {
		return float64(*share)
	}
	return 0
}

func forgiveCommand() *cli.Command {
	return &cli.Command{
		Name:        "forgive",
		Usage:       "let a member that returned a wrong result work for this home again",
		ArgsUsage:   "PEER",
		Description: "montemesh swarm forgive lab-7            # a name, or the member or peer in the warning",
		Action: withMember(func(c *cli.Context, con *console, cfg mesh.Config) error {
			forgiven, err := member.NewBans(cfg.Home, cfg.Self.ID()).Forgive(c.Args().First())
			if err == nil {
				con.print("forgiven", forgiven, fmt.Sprintf("Forgave %s (%s).", safe(forgiven.Name), forgiven.ID.Short()))
			}
			return err
		}),
	}
}
