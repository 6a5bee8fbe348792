package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

func jobsCommand() *cli.Command {
	return &cli.Command{
		Name:        "jobs",
		Usage:       "list the swarm's running jobs, then this machine's others",
		Description: "montemesh jobs\nmontemesh jobs --watch",
		Flags:       []cli.Flag{watchFlag(), localFlag()},
		Action: withConsole(func(c *cli.Context, con *console) error {
			_, err := onNode(c, con, func(n *node.Node) (any, error) {
				return nil, list(c, con, "jobs", func(ctx context.Context) listing {
					jobs, _ := n.Jobs(ctx) // its only error is the context's
					return listing{map[string]any{"jobs": append([]node.JobInfo{}, jobs...)}, jobsText(jobs)}
				})
			})
			return err
		}),
	}
}

func jobsText(jobs []node.JobInfo) string {
	if len(jobs) == 0 {
		return "No jobs."
	}
	rows := [][]string{{"name", "state", "done", "samples", "left", "job"}}
	for _, job := range jobs {
		left := missing
		if job.SecondsLeft > 0 {
			left = timeLeft(job.SecondsLeft)
		}
		done := fmt.Sprintf("%d%%", int(100*(float64(job.Done)/float64(max(job.Samples, 1)))))
		rows = append(rows, []string{cmp.Or(job.Name, job.Model), job.State, done, grouped(job.Samples), left, job.Job})
	}
	return table(rows)
}

func cancelCommand() *cli.Command {
	return &cli.Command{
		Name:        "cancel",
		Usage:       "stop a running job; what it has computed is kept",
		ArgsUsage:   "CID",
		Description: "montemesh cancel bafy...",
		Action: withConsole(func(c *cli.Context, con *console) error {
			job := c.Args().First()
			_, err := onNode(c, con, func(n *node.Node) (any, error) { return nil, n.Cancel(c.Context, job) })
			if err != nil {
				return err
			}
			con.print("cancelled", map[string]string{"job": job}, "Cancelled "+job)
			return nil
		}),
	}
}
