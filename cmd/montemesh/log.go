package main

import (
	"cmp"
	"fmt"
	"math"
	"path/filepath"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

func logCommand() *cli.Command {
	return &cli.Command{
		Name:      "log",
		Usage:     "print what each relay, node and thread of a job did, and when",
		ArgsUsage: "CID",
		Description: `montemesh log bafy...
montemesh log 'bafy.../node[5]' --from 10s --to 1m    # one node, and its measures in that time
montemesh log bafy.../CLEAR.DONE                      # who left, and how
montemesh log bafy... --trace run.json                # for ui.perfetto.dev`,
		Flags: []cli.Flag{
			&cli.DurationFlag{Name: "from", Usage: "begin this `TIME` after the job's start, such as 10s"},
			&cli.DurationFlag{Name: "to", Usage: "end this `TIME` after the job's start"},
			&cli.StringFlag{Name: "trace", Usage: "write the log to `FILE.json`, for Perfetto"},
			localFlag(),
		},
		Action: withConsole(func(c *cli.Context, con *console) error {
			log, err := onNode(c, con, func(n *node.Node) (*node.Log, error) { return n.Log(c.Context, c.Args().First()) })
			if err != nil {
				return err
			}
			if c.IsSet("trace") {
				return writeTrace(c, con, log)
			}
			from, to := c.Duration("from"), min(cmp.Or(c.Duration("to"), log.Duration()), log.Duration())
			if from < 0 || from >= to {
				return fmt.Errorf("--from must come before --to, within the job's %s", elapsedText(log.Duration()))
			}
			printLog(con, log, from, to)
			return nil
		}),
	}
}

func writeTrace(c *cli.Context, con *console, log *node.Log) error {
	path := c.String("trace")
	if !strings.EqualFold(filepath.Ext(path), ".json") {
		return fmt.Errorf("--trace %s: the file's name must end in .json", path)
	} else if c.IsSet("from") || c.IsSet("to") {
		return fmt.Errorf("--trace writes all of the job's time, so it takes no --from or --to")
	}
	data, err := log.Trace()
	if err == nil {
		err = replaceFile(path, data)
	}
	if err == nil {
		con.print("trace", map[string]string{"file": path}, "Wrote "+path+", which ui.perfetto.dev opens")
	}
	return err
}

func printLog(con *console, log *node.Log, from, to time.Duration) {
	rows := [][]string{{"seconds", "path", "peer", ""}}
	for _, e := range log.Events(from, to) {
		con.print("event", e, "")
		path := "JOB"
		if _, below, ok := strings.Cut(e.Path, "/"); ok {
			path += "/" + below
		}
		rows = append(rows, []string{fmt.Sprintf("%.6f", e.Seconds), path, e.Name, cmp.Or(e.Note, e.Ending, workText(e))})
	}
	m := log.Measures(from, to)
	con.print("measures", struct {
		From float64 `json:"from"`
		To   float64 `json:"to"`
		node.Measures
	}{from.Seconds(), to.Seconds(), m}, table(rows)+"\n"+table([][]string{
		{"throughput", rateText(m.Throughput)},
		{"efficiency limit", fmt.Sprintf("%.3f, or %.3f weighted by speed", m.Efficiency, m.WeightedEfficiency)},
		{"occupancy", percent(m.Occupancy)},
		{"lost", fmt.Sprintf("%s to start-up, %s idle, %s to duplicates, %s to audits",
			percent(m.Lost.Startup), percent(m.Lost.Idle), percent(m.Lost.Duplicates), percent(m.Lost.Audits))},
	}))
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

func workText(e node.LogEvent) string {
	var parts []string
	add := func(what string, seconds float64) {
		if seconds > 0 {
			parts = append(parts, what+" for "+elapsedText(time.Duration(seconds*float64(time.Second))))
		}
	}
	add(quantity(uint64(math.Round(e.Samples)), "sample"), e.Useful)
	add("duplicates", e.Duplicates)
	add("audits", e.Audits)
	return strings.Join(parts, ", ")
}
