package main

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

// resultFlags say where a result goes besides stdout.
func resultFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "out", Usage: "also write the rows to `FILE`, a .csv or .json"},
		&cli.StringFlag{Name: "notify", Usage: "run `COMMAND` here when the job ends, with the result as JSON on its input"},
		&cli.BoolFlag{Name: "display", Usage: "with --json, also print the progress, notes and result that a terminal would show"},
	}
}

// An outcome is a result as scripts see it.
type outcome struct {
	*node.Result
	Partial bool   `json:"partial"`
	Resume  string `json:"resume,omitempty"` // the command that goes on with a job that has not finished
	Text    string `json:"text,omitempty"`   // with --display
}

// reportRun shows a run's events and its result, as resultFlags ask.
func reportRun(c *cli.Context, con *console, run func(events func(node.Event)) (*node.Result, error)) error {
	con.json = c.Bool("json") // a job file may have set it
	con.display = con.json && c.Bool("display")
	out, notify := c.String("out"), c.String("notify")
	if c.Bool("detach") && out+notify != "" {
		return errors.New("--out and --notify need the result, which --detach does not wait for; give them to resume")
	}
	keep := keptIn(c)
	if err := cmp.Or(checkOutFile(out), keep.check(c)); err != nil {
		return err
	}
	result, err := run(con.logEvent)
	con.showProgress("")
	keepErr := keep.close(err == nil)
	if err != nil {
		f := describeFailure(err)
		runNotify(con, notify, "failed", f.Job, "error", f)
		return err
	}
	report := outcome{Result: result, Partial: result.Status != node.Finished}
	if report.Partial {
		report.Resume = resumeLine(c, result)
	}
	if result.Status == node.Detached {
		con.print("detached", map[string]string{"job": result.Job, "resume": report.Resume}, result.Job)
		con.notef("The swarm has the job. To follow it or collect its result: %s", report.Resume)
		return nil
	}
	if con.display {
		report.Text = safeLines(resultText(report))
	}
	con.print("result", report, resultText(report))
	for _, warning := range result.Warnings {
		con.notef("warning: %s", safe(warning))
	}
	if report.Resume != "" {
		con.notef("To go on: %s", report.Resume)
	}
	if !report.Partial || result.Further > 0 {
		err = errors.Join(writeOutFile(out, result), keepErr)
	}
	runNotify(con, notify, string(result.Status), result.Job, "result", report)
	switch result.Status {
	case node.Finished:
		return err
	case node.Interrupted:
		return errInterrupted
	default:
		return cmp.Or(err, error(errStoppedShort))
	}
}

// resumeLine is the command that goes on with a job. A job that was kept from the swarm stays so.
func resumeLine(c *cli.Context, result *node.Result) string {
	line := "montemesh resume " + result.Receipt
	if result.Further > 0 && result.OfChains {
		line += fmt.Sprint(" --steps ", result.Further)
	} else if result.Further > 0 {
		line += fmt.Sprint(" --samples ", result.Further)
	}
	if c.Bool("local") {
		line += " --local"
	}
	if out := c.String("out"); out != "" {
		line += " --out " + shellQuote(out)
	}
	return line
}
