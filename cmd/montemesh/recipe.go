package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/input"
)

// unrecorded are the jobFlags that never change an answer, or that a report takes from the job itself.
var unrecorded = []string{"name", "fresh", "factor", "packets", "max-packets", "audit", "seed", "samples", "max-time", "skip-errors"}

// recipe returns the arguments of run that define a job, for someone who has its files in one folder
// and lacks its job file. That gave the settings.
func recipe(c *cli.Context, model string, settings []input.Setting) string {
	var words []string
	if model != "" {
		words = append(words, shellQuote(filepath.Base(model)))
	}
	for _, setting := range settings {
		words = append(words, "--set", shellQuote(setting.Name+"="+literals(setting.Values)))
	}
	for _, flag := range jobFlags() {
		name := flag.Names()[0]
		if !c.IsSet(name) || slices.Contains(unrecorded, name) {
			continue
		}
		values := []string{fmt.Sprint(c.Generic(name))}
		switch flag.(type) {
		case *cli.BoolFlag:
			if values = nil; c.Bool(name) {
				words = append(words, "--"+name)
			}
		case *cli.StringSliceFlag:
			values = c.StringSlice(name)
		}
		for _, value := range values {
			if parameter, path, ok := strings.Cut(value, "="); ok && name == "data" {
				value = parameter + "=" + filepath.Base(path)
			} else if name == "points" {
				value = filepath.Base(value)
			}
			words = append(words, "--"+name, shellQuote(value))
		}
	}
	return strings.Join(words, " ")
}

// literals writes values so that --set reads them back with the same types.
func literals(values []any) string {
	texts := make([]string, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case []any:
			texts[i] = "[" + literals(value) + "]"
		case string:
			if texts[i] = `"` + value + `"`; strings.Contains(value, `"`) {
				texts[i] = "'" + value + "'"
			}
		case float64:
			if texts[i] = strconv.FormatFloat(value, 'g', -1, 64); strings.Trim(texts[i], "-0123456789") == "" {
				texts[i] += ".0"
			}
		default:
			texts[i] = fmt.Sprint(value)
		}
	}
	return strings.Join(texts, ",")
}

func shellQuote(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=,:"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
