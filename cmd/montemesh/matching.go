package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/match"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/node"
)

// placementFlags say on which nodes a job runs, and how soon.
func placementFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "require", Usage: "give the job only to nodes that meet `CONDITION`, like 'cores >= 8'"},
		&cli.StringSliceFlag{Name: "org", Usage: "give the job only to nodes of the organisations `A,B`"},
		&cli.BoolFlag{Name: "share-data", Usage: "let the job and its data go to guests and to an open swarm"},
		&cli.StringFlag{Name: "rank", Usage: "prefer the nodes that score highest in `EXPRESSION`, like speed"},
		countFlag("max-peers", 0, 1, 1<<20, "use only the `N` volunteers that rank highest"),
		&cli.IntFlag{Name: "priority", Usage: "run before your jobs of a priority below `N`"},
	}
}

func readPlacement(c *cli.Context, options node.Options) node.Options {
	options.Require, options.Rank = c.String("require"), c.String("rank")
	options.MaxPeers, options.Priority = int(count(c, "max-peers")), c.Int("priority")
	options.ShareData = c.Bool("share-data")
	if c.IsSet("org") {
		for org := range strings.SplitSeq(strings.Join(c.StringSlice("org"), ","), ",") {
			options.Orgs = append(options.Orgs, strings.TrimSpace(org))
		}
	}
	return options
}

func tagFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "tag", Usage: "describe this node to jobs with `NAME` or NAME=VALUE"}
}

func acceptFlag() cli.Flag {
	return &cli.StringFlag{Name: "accept", Usage: "work only for jobs that meet `CONDITION`, like 'org == \"physics\"'"}
}

func whereFlag() cli.Flag {
	return &cli.StringFlag{Name: "where", Usage: "list only the nodes that meet `CONDITION`, as --require takes it"}
}

// readWhere returns the filter that whereFlag describes. If it leaves no node, it says why for each.
func readWhere(c *cli.Context, con *console) (func([]mesh.Peer) []mesh.Peer, error) {
	condition, err := match.ParseCondition[match.Node](c.String("where"))
	if err != nil {
		return nil, fmt.Errorf("--where: %w", err)
	}
	return func(nodes []mesh.Peer) []mesh.Peer {
		var reasons []string
		nodes = slices.DeleteFunc(nodes, func(p mesh.Peer) bool {
			err := condition.Check(match.NodeOf(p))
			if err != nil {
				reasons = append(reasons, fmt.Sprintf("%s: %v", p.Member.Name, err))
			}
			return err != nil
		})
		if len(nodes) == 0 {
			con.notef("No node matches.")
			for _, reason := range reasons {
				con.notef("  %s", safe(reason))
			}
		}
		return nodes
	}, nil
}
