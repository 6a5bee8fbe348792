package main

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/input"
	"github.com/montemesh/montemesh/internal/sim"
)

func modelsCommand() *cli.Command {
	return &cli.Command{
		Name:      "models",
		Usage:     "list the built-in models, or print the source of one",
		ArgsUsage: "[NAME]",
		Description: `montemesh models
montemesh models asian > mine.py    # a model to start from`,
		Action: withConsole(func(c *cli.Context, con *console) error {
			if !c.Args().Present() {
				listModels(con)
				return nil
			}
			model, err := input.Builtin(c.Args().First())
			if err != nil {
				return err
			}
			con.print("model", map[string]string{"name": strings.ToLower(c.Args().First()), "source": model.Source}, model.Source)
			return nil
		}),
	}
}

func listModels(con *console) {
	var models []map[string]string
	var rows [][]string
	for _, model := range sim.Builtins() {
		models = append(models, map[string]string{"name": model.Name, "summary": model.Summary})
		rows = append(rows, []string{model.Name, model.Summary})
	}
	con.print("models", map[string]any{"models": models}, table(rows))
}
