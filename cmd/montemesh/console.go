package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"
)

// A console owns stdout and stderr. Results go to stdout, as text or JSON, and all else to stderr.
// Nothing that it prints can steer a terminal. Goroutines may share it.
type console struct {
	stdout, stderr io.Writer
	json           bool
	// logger, if set, takes all that would go to stderr.
	logger  *slog.Logger
	display bool // progress and notes are JSON lines too

	mu       sync.Mutex
	writeErr error // the first result that could not be written
	drawn    int   // the width of the progress line now on the terminal
}

func newConsole(stdout, stderr io.Writer) *console {
	return &console{stdout: stdout, stderr: stderr}
}

type consoleKey struct{}

func withConsole(action func(*cli.Context, *console) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		con, _ := c.Context.Value(consoleKey{}).(*console)
		return action(c, con)
	}
}

// print writes a result: with --json, the fields of a struct or map under that type; otherwise the text, if any.
func (con *console) print(kind string, fields any, text string) {
	var line []byte
	var err error
	if con.json {
		line, err = typedJSON(kind, fields)
	} else if text != "" {
		line = []byte(safeLines(text) + "\n")
	}
	con.mu.Lock()
	defer con.mu.Unlock()
	if len(line) > 0 {
		con.draw("")
		_, err = con.stdout.Write(line)
	}
	if con.writeErr == nil {
		con.writeErr = err
	}
}

// notef tells the person at the terminal something that is not a result.
func (con *console) notef(format string, args ...any) {
	if con.logger != nil {
		con.logNote(fmt.Sprintf(format, args...))
		return
	}
	con.mu.Lock()
	defer con.mu.Unlock()
	con.draw("")
	_, _ = fmt.Fprintln(con.stderr, safeLines(fmt.Sprintf(format, args...)))
}

// showProgress replaces the progress line, which only a terminal shows. An empty text removes it.
func (con *console) showProgress(text string) {
	file, ok := con.stderr.(*os.File)
	if !ok {
		return
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return
	}
	con.mu.Lock()
	defer con.mu.Unlock()
	con.draw(fmt.Sprintf("%.*s", max(cmp.Or(width, 80)-3, 0), text))
}

// draw needs no escape codes, which some Windows consoles would print. It also covers an echoed ^C.
func (con *console) draw(text string) {
	if con.drawn > 0 && text == "" {
		_, _ = fmt.Fprintf(con.stderr, "\r%*s\r", con.drawn+len("^C"), "")
	} else if text != "" {
		_, _ = fmt.Fprintf(con.stderr, "\r%-*s", con.drawn, text)
	}
	con.drawn = utf8.RuneCountInString(text)
}

// typedJSON encodes fields as one line that starts with its type.
func typedJSON(kind string, fields any) ([]byte, error) {
	object, err := json.Marshal(fields)
	if err != nil {
		return nil, err
	}
	line := fmt.Appendf(nil, `{"type":%q`, kind)
	if len(object) > len("{}") {
		line = append(line, ',')
	}
	// Package json leaves the second set of control characters as it is, and terminals obey those too.
	for _, r := range string(object[1:]) {
		if unicode.IsControl(r) {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = utf8.AppendRune(line, r)
		}
	}
	return append(line, '\n'), nil
}

// safe spells out every character that could steer a terminal, start a line or reorder text.
// Use it on any name or message from a user's file or a peer that goes inside a line.
func safe(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return b.String()
}

// safeLines is safe, but keeps the breaks between lines.
func safeLines(text string) string {
	lines := strings.Split(strings.TrimRight(text, "\n"), "\n")
	for i, line := range lines {
		lines[i] = safe(strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), " \r"))
	}
	return strings.Join(lines, "\n")
}

// table aligns rows of cells in columns, and makes each cell safe.
func table(rows [][]string) string {
	var b bytes.Buffer
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			_, _ = io.WriteString(w, safe(cell)+"\t")
		}
		_, _ = io.WriteString(w, "\n")
	}
	_ = w.Flush()
	return b.String()
}
