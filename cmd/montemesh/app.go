package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/job"
)

// Categories group the commands in the help. Those for jobs have none, and come first.
const (
	categorySwarm = "Swarms"
	categoryTools = "Tools"
)

const appExamples = `montemesh run asian                      # a built-in model
montemesh run model.py --samples 1e9     # here, and on the swarm if this machine has joined one
montemesh swarm init                     # prints an invite
montemesh node --join INVITE             # on any other machine
montemesh resume bafy...                 # on any member, after anything went wrong`

const helpTemplate = `{{.HelpName}}: {{.Usage}}
{{with .Description}}
Examples:
  {{wrap . 2}}
{{end}}
Usage:
  {{.HelpName}} {{if .VisibleCommands}}COMMAND{{else}}{{with .ArgsUsage}}{{.}} {{end}}[FLAGS]{{end}}
{{range .VisibleCategories}}
{{or .Name "Commands"}}:
{{range .VisibleCommands}}  {{printf "%-10s" .Name}}  {{.Usage}}
{{end}}{{end}}
Flags:
{{range .VisibleFlags}}  {{.}}
{{end}}`

func newApp(con *console) *cli.App {
	cli.AppHelpTemplate = helpTemplate
	cli.CommandHelpTemplate = helpTemplate
	cli.SubcommandHelpTemplate = helpTemplate
	cli.FlagStringer = describeFlag
	app := &cli.App{
		Name:                      "montemesh",
		Usage:                     "Monte Carlo from one Python function, on one machine or many, with the same bits",
		Description:               appExamples,
		Version:                   fmt.Sprintf("%s, numerics version %d", job.Release(), job.Numerics),
		Commands:                  commands(),
		Writer:                    con.stdout,
		ErrWriter:                 con.stderr,
		HideHelpCommand:           true,
		DisableSliceFlagSeparator: true,
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {},
	}
	applyConventions(app.Commands)
	return app
}

// applyConventions gives every command --json and our handling of usage errors.
func applyConventions(commands []*cli.Command) {
	for _, cmd := range commands {
		cmd.HideHelpCommand = true
		cmd.OnUsageError = usageError
		applyConventions(cmd.Subcommands)
		if len(cmd.Subcommands) == 0 && cmd.Name != "stream" {
			cmd.Flags = append(cmd.Flags, &cli.BoolFlag{Name: "json", Usage: "print one JSON object a line"})
		}
	}
}

// usageError spells a flag as the help does, where the flag package gives it one dash.
func usageError(_ *cli.Context, err error, _ bool) error {
	return errors.New(strings.NewReplacer(" for flag -", " for --", " for -", " for --").Replace(err.Error()))
}

// describeFlag is a flag's line of help. The word in backquotes in its usage names its value.
func describeFlag(f cli.Flag) string {
	doc, ok := f.(cli.DocGenerationFlag)
	if !ok {
		return ""
	}
	name, usage := "--"+f.Names()[0], doc.GetUsage()
	if parts := strings.Split(usage, "`"); len(parts) == 3 {
		name, usage = name+" "+parts[1], strings.Join(parts, "")
	}
	if text := doc.GetDefaultText(); doc.TakesValue() && text != "" && text != "0" && text != "0s" {
		usage += " (default " + strings.Trim(text, `"`) + ")"
	}
	return name + "\t" + usage
}
