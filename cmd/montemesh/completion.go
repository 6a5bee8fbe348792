package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/sim"
)

// Each script asks `montemesh complete` for the words that fit, and offers file names if none does.
var completionScripts = map[string]string{
	"bash": `_montemesh() {
    COMPREPLY=($(montemesh complete -- "${COMP_WORDS[*]:1:COMP_CWORD}" 2>/dev/null))
    [[ $3 == run ]] && compopt -o filenames 2>/dev/null && mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$2")
}
complete -o default -F _montemesh montemesh`,

	"zsh": `#compdef montemesh
_montemesh() {
    compadd -- $(montemesh complete -- "${words[2,CURRENT]}" 2>/dev/null) && [[ $words[CURRENT-1] != run ]] || _files
}
if [[ $funcstack[1] == _montemesh ]]; then _montemesh; else compdef _montemesh montemesh; fi`,

	"fish": `complete -c montemesh -a '(montemesh complete -- (commandline -cp | string replace -r "^\S+\s*" "") 2>/dev/null)'`,
}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the script that completes commands in bash, zsh or fish",
		Category:  categoryTools,
		ArgsUsage: "SHELL",
		Description: `source <(montemesh completion bash)    # in ~/.bashrc; likewise for zsh
montemesh completion fish > ~/.config/fish/completions/montemesh.fish`,
		Action: withConsole(func(c *cli.Context, con *console) error {
			script, known := completionScripts[strings.ToLower(c.Args().First())]
			if !known {
				return fmt.Errorf("there is no completion for %q: choose bash, zsh or fish", c.Args().First())
			}
			con.print("completion", map[string]string{"script": script}, script)
			return nil
		}),
	}
}

func completeCommand() *cli.Command {
	return &cli.Command{
		Name:      "complete",
		Hidden:    true,
		ArgsUsage: "[LINE]",
		Action: withConsole(func(c *cli.Context, con *console) error {
			words := completions(c.App, c.Args().First())
			con.print("words", map[string][]string{"words": words}, strings.Join(words, "\n"))
			return nil
		}),
	}
}

// completions returns the commands, flags or built-in models that the last word of a line could be.
func completions(app *cli.App, line string) (fits []string) {
	words := strings.Split(line, " ")
	cmd, last := &cli.Command{Subcommands: app.Commands, Flags: []cli.Flag{cli.VersionFlag}}, words[len(words)-1]
	atCommand := true
	for _, word := range slices.DeleteFunc(words[:len(words)-1], func(word string) bool { return word == "" }) {
		if atCommand = cmd.Command(word) != nil; atCommand {
			cmd = cmd.Command(word)
		}
	}
	switch {
	case strings.HasPrefix(last, "-"):
		fits = []string{"--help"}
		for _, flag := range cmd.Flags {
			fits = append(fits, "--"+flag.Names()[0])
		}
	case atCommand && (strings.Contains(cmd.ArgsUsage, "MODEL") || cmd.Name == "models"):
		for _, model := range sim.Builtins() {
			fits = append(fits, model.Name)
		}
	default:
		fits = commandNames(cmd)
	}
	slices.Sort(fits)
	return slices.DeleteFunc(slices.Compact(fits), func(word string) bool { return !strings.HasPrefix(word, last) })
}
