package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

func replayCommand() *cli.Command {
	return &cli.Command{
		Name:        "replay",
		Usage:       "compute one sample again, and show its draws and outputs",
		ArgsUsage:   "CID",
		Description: "montemesh replay bafy... --sample 17",
		Flags:       []cli.Flag{countFlag("sample", 0, 0, math.MaxInt64, "replay sample `I`, counted from 0"), localFlag()},
		Action: withConsole(func(c *cli.Context, con *console) error {
			if !c.IsSet("sample") {
				return errors.New("say which sample to replay, with --sample I")
			}
			replay, err := onJob(c, con, func(n *node.Node, id string) (*node.Replay, error) {
				return n.Replay(c.Context, id, count(c, "sample"))
			})
			if replay != nil {
				printReplay(con, replay)
			}
			return err
		}),
	}
}

func printReplay(con *console, replay *node.Replay) {
	type draw struct {
		Kind  string  `json:"kind"`
		Line  int     `json:"line"`
		Value float64 `json:"value"`
	}
	report := struct {
		Job     string         `json:"job"`
		Sample  uint64         `json:"sample"`
		Draws   []draw         `json:"draws"`
		Outputs map[string]any `json:"outputs"`
		Skipped bool           `json:"skipped"`
		Cut     bool           `json:"cut"` // the sample drew more than is listed
	}{replay.Job, replay.Sample, []draw{}, map[string]any{}, replay.Trace.Skipped, replay.Trace.Cut}

	draws := [][]string{{"draw", "line", "kind", "value"}}
	for i, d := range replay.Trace.Draws {
		report.Draws = append(report.Draws, draw{d.Kind, d.Line, d.Value})
		draws = append(draws, []string{fmt.Sprint(i), fmt.Sprint(d.Line), d.Kind, shortest(d.Value)})
	}
	sections := []string{table(draws)}
	if report.Cut {
		sections[0] += "Later draws are not shown.\n"
	}
	if report.Skipped {
		sections = append(sections, "The sample returned None, and is skipped.")
	} else if len(replay.Trace.Outputs) > 0 {
		outputs := [][]string{{"output", "value"}}
		for i, value := range replay.Trace.Outputs {
			name, text := replay.Outputs[i], "None"
			if report.Outputs[name] = nil; !math.IsNaN(value) {
				report.Outputs[name], text = value, shortest(value)
			}
			outputs = append(outputs, []string{name, text})
		}
		sections = append(sections, table(outputs))
	}
	con.print("replay", report, strings.Join(sections, "\n"))
}
