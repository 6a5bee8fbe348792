package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
	"github.com/xrash/smetrics"
)

// A commandLine is what the user typed, in the order that the cli package wants:
// the command, then its flags, then its arguments.
type commandLine struct {
	args []string
	json bool // known even when the line is wrong, so that the error can be JSON
}

// readCommandLine lets flags stand anywhere, and names what is misspelt, missing or left over.
func readCommandLine(app *cli.App, typed []string) (commandLine, error) {
	line := commandLine{json: slices.ContainsFunc(typed, isJSONFlag)}
	cmd := &cli.Command{Subcommands: app.Commands, Flags: []cli.Flag{cli.VersionFlag}}
	path := []string{app.Name}
	var rest []string
	help := false
	for _, word := range typed {
		switch {
		case len(cmd.Subcommands) == 0 || strings.HasPrefix(word, "-"):
			rest = append(rest, word)
		case word == "help":
			help = true
		case cmd.Command(word) == nil:
			return line, unknown("command", word, commandNames(cmd), path)
		default:
			cmd, path = cmd.Command(word), append(path, word)
		}
	}
	if help || slices.Contains(rest, "--help") || slices.Contains(rest, "-h") {
		line.args = slices.Concat(path, []string{"--help"})
		return line, nil
	}
	flags, arguments, err := separateFlags(cmd, rest, path)
	if err != nil {
		return line, err
	}
	line.args = slices.Concat(path, flags, []string{"--"}, arguments)
	return line, checkArguments(cmd, arguments, path)
}

func isJSONFlag(word string) bool {
	return word == "--json" || word == "-json" || word == "--json=true"
}

func separateFlags(cmd *cli.Command, words, path []string) (flags, arguments []string, err error) {
	takesValue := map[string]bool{}
	var names []string
	for _, flag := range cmd.Flags {
		doc, ok := flag.(cli.DocGenerationFlag)
		for _, name := range flag.Names() {
			takesValue[name] = ok && doc.TakesValue()
			names = append(names, "--"+name)
		}
	}
	for i := 0; i < len(words); i++ {
		word := words[i]
		if word == "--" {
			return flags, append(arguments, words[i+1:]...), nil
		}
		if len(word) < 2 || word[0] != '-' {
			arguments = append(arguments, word)
			continue
		}
		spelling, _, hasValue := strings.Cut(word, "=")
		needsValue, known := takesValue[strings.TrimLeft(spelling, "-")]
		if !known {
			return nil, nil, unknown("flag", spelling, names, path)
		}
		if needsValue && !hasValue {
			if i++; i == len(words) || strings.HasPrefix(words[i], "--") {
				return nil, nil, fmt.Errorf("%s needs a value", spelling)
			}
			word += "=" + words[i]
		}
		flags = append(flags, word)
	}
	return flags, arguments, nil
}

func checkArguments(cmd *cli.Command, arguments, path []string) error {
	wanted := strings.Fields(cmd.ArgsUsage)
	usage := strings.Join(slices.Concat(path, wanted), " ")
	switch n := len(arguments); {
	case n > len(wanted):
		return fmt.Errorf("unexpected argument %q; usage: %s [FLAGS]", arguments[len(wanted)], usage)
	case n < len(wanted) && !strings.HasPrefix(wanted[n], "["):
		return fmt.Errorf("%s is missing; usage: %s [FLAGS]", wanted[n], usage)
	}
	return nil
}

func commandNames(parent *cli.Command) []string {
	var names []string
	for _, cmd := range parent.VisibleCommands() {
		names = append(names, cmd.Name)
	}
	return names
}

// unknown is the error for a word that is none of the known ones. It suggests one only if it is close.
func unknown(kind, word string, known, path []string) error {
	advice, fewestEdits := "see "+strings.Join(path, " ")+" --help", 3
	for _, name := range known {
		if edits := smetrics.WagnerFischer(strings.ToLower(word), name, 1, 1, 1); edits < fewestEdits {
			advice, fewestEdits = "did you mean "+name+"?", edits
		}
	}
	return fmt.Errorf("unknown %s %q; %s", kind, word, advice)
}
