package input

import (
	"errors"
	"path"
	"strings"
	"unicode"

	"github.com/montemesh/montemesh/internal/job"
)

// A word is part of a command line. An operator is one like < that was not quoted.
type word struct {
	text     string
	operator bool
}

// splitWords splits a line as a shell would, but expands nothing.
func splitWords(line string) (words []word, err error) {
	var quote rune
	var open, escaped bool
	add := func(text string) {
		if !open {
			words, open = append(words, word{}), true
		}
		words[len(words)-1].text += text
	}
	for _, r := range line {
		switch {
		case escaped && quote != 0 && !strings.ContainsRune("\"\\$`", r):
			add(`\` + string(r))
			escaped = false
		case escaped:
			add(string(r))
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
		case r == quote:
			quote = 0
		case quote != 0:
			add(string(r))
		case r == '\'' || r == '"':
			quote = r
			add("")
		case unicode.IsSpace(r):
			open = false
		case strings.ContainsRune("<>|&;$`", r):
			if r == '>' && open && words[len(words)-1].text == "2" {
				words[len(words)-1].operator = true
			}
			words, open = append(words, word{string(r), true}), false
		default:
			add(string(r))
		}
	}
	if quote != 0 || escaped {
		return nil, errors.New("a quote is not closed")
	}
	return words, nil
}

// takeCommand sets a program's command and its redirections.
func takeCommand(p *job.Program, words []word) error {
	for i := 0; i < len(words); i++ {
		file := map[string]*string{"<": &p.Stdin, ">": &p.Stdout}[words[i].text]
		switch {
		case !words[i].operator:
			p.Command = append(p.Command, words[i].text)
		case file == nil || *file != "" || p.Kind != job.Exec || i+1 == len(words) || words[i+1].operator:
			return errors.New("no shell reads the command, so it can have one < FILE and one > FILE at most; for more, write sh -c '...' or a script")
		default:
			i++
			*file = path.Clean(words[i].text)
		}
	}
	if len(p.Command) == 0 {
		return errors.New("the command is empty")
	}
	return nil
}
