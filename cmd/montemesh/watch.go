package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

const watchInterval = time.Second

func watchFlag() cli.Flag {
	return &cli.BoolFlag{Name: "watch", Usage: "keep the list up to date until Ctrl-C"}
}

// A listing is a result that --watch prints again whenever its text changes.
type listing struct {
	fields any
	text   string
}

// list prints what look returns: once, or with --watch until the context ends. On a terminal each
// listing takes the place of the last.
func list(c *cli.Context, con *console, kind string, look func(context.Context) listing) error {
	shown := ""
	for first := true; ; first = false {
		l := look(c.Context)
		if err := c.Err(); err != nil {
			return err
		}
		if !c.Bool("watch") {
			con.print(kind, l.fields, l.text)
			return nil
		}
		if first || l.text != shown {
			shown = l.text
			con.print(kind, l.fields, con.makeWay(l.text, first))
		}
		select {
		case <-c.Done():
			return c.Err()
		case <-time.After(watchInterval):
		}
	}
}

// makeWay clears a terminal for a text, and returns what of it fits there. Elsewhere it leaves a blank line.
func (con *console) makeWay(text string, first bool) string {
	file, _ := con.stdout.(*os.File)
	width, height, err := term.GetSize(int(file.Fd()))
	switch {
	case con.json || err != nil && first:
		return text
	case err != nil || width < 2 || height < 3 || !takesEscapes(file):
		return "\n" + text
	}
	// Lines wrap, so that a CID can be copied whole.
	lines, rows := strings.Split(safeLines(text), "\n"), 0
	for i, line := range lines {
		if rows += utf8.RuneCountInString(line)/width + 1; rows > height-2 {
			lines = append(lines[:i], fmt.Sprintf("and %d more", len(lines)-i))
			break
		}
	}
	_, _ = file.WriteString("\x1b[H\x1b[2J") // print meets any error again
	return strings.Join(lines, "\n")
}
