package syntax

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type tokenKind uint8

const (
	endOfFile tokenKind = iota
	newline
	indent
	dedent
	name
	symbol // an operator, a delimiter or a keyword
	number
	text      // a string, or a piece of an f-string, with escapes decoded
	byteText  // a bytes literal
	beginText // the opening quote of an f-string
	endText
)

type token struct {
	Pos
	kind tokenKind
	text string
}

// fail abandons a parse. Parse recovers the error.
func fail(pos Pos, format string, args ...any) {
	panic(&Error{pos, fmt.Sprintf(format, args...)})
}

// A margin is a line's indentation, measured with tabs of 8 columns and of 1. Two lines that
// compare differently by the two measures are ambiguous.
type margin struct{ wide, narrow int }

type scanner struct {
	src      string
	offset   int
	pos      Pos
	margins  []margin
	brackets []token
	tokens   []token
}

func scan(src string) []token {
	s := scanner{src: src, pos: Pos{1, 1}, margins: []margin{{}}, tokens: make([]token, 0, len(src)/4+4)}
	for s.startLine() {
		for s.skipSpace(); s.peek(0) != '\n' && s.peek(0) != 0; s.skipSpace() {
			s.token()
		}
		if len(s.brackets) > 0 {
			s.failUnclosed()
		}
		s.emit(s.pos, newline, "")
	}
	for range s.margins[1:] {
		s.emit(s.pos, dedent, "")
	}
	s.emit(s.pos, endOfFile, "")
	return s.tokens
}

func (s *scanner) emit(pos Pos, kind tokenKind, text string) {
	s.tokens = append(s.tokens, token{pos, kind, text})
}

// peek returns the byte i places ahead, or 0 past the end.
func (s *scanner) peek(i int) byte {
	if s.offset+i < len(s.src) {
		return s.src[s.offset+i]
	}
	return 0
}

func (s *scanner) rest() string { return s.src[s.offset:] }

// take consumes n bytes and returns them.
func (s *scanner) take(n int) string {
	taken := s.src[s.offset : s.offset+n]
	s.offset += n
	for i := range len(taken) {
		if taken[i] == '\n' {
			s.pos = Pos{s.pos.Line + 1, 1}
		} else if utf8.RuneStart(taken[i]) {
			s.pos.Column++
		}
	}
	return taken
}

// startLine moves to the next line that holds code and emits its changes of indentation.
// It reports false at the end of the file.
func (s *scanner) startLine() bool {
	var m margin
	for {
		switch s.peek(0) {
		case 0:
			return false
		case ' ':
			m = margin{m.wide + 1, m.narrow + 1}
		case '\t':
			m = margin{m.wide/8*8 + 8, m.narrow + 1}
		case '\n', '\f':
			m = margin{}
		case '#':
			s.skipComment()
			continue
		default:
			s.indentTo(m)
			return true
		}
		s.take(1)
	}
}

func (s *scanner) indentTo(m margin) {
	top := s.margins[len(s.margins)-1]
	if m.wide > top.wide && m.narrow > top.narrow {
		s.margins = append(s.margins, m)
		s.emit(s.pos, indent, "")
		return
	}
	for m.wide < top.wide {
		s.margins = s.margins[:len(s.margins)-1]
		s.emit(s.pos, dedent, "")
		if top = s.margins[len(s.margins)-1]; m.wide > top.wide {
			fail(s.pos, "this line's indentation matches no outer block")
		}
	}
	if m != top {
		fail(s.pos, "inconsistent use of tabs and spaces in indentation")
	}
}

func (s *scanner) skipComment() {
	comment, _, _ := strings.Cut(s.rest(), "\n")
	s.take(len(comment))
}

// skipSpace skips blanks, comments and the line ends that do not end a statement.
func (s *scanner) skipSpace() {
	for {
		switch c := s.peek(0); {
		case c == ' ', c == '\t', c == '\f', c == '\n' && len(s.brackets) > 0:
			s.take(1)
		case c == '#':
			s.skipComment()
		case c == '\\':
			if s.peek(1) != '\n' {
				fail(s.pos, "a backslash must be the last character of its line")
			}
			s.take(2)
		default:
			return
		}
	}
}

func (s *scanner) token() {
	pos := s.pos
	switch c := s.peek(0); {
	case isDigit(c), c == '.' && isDigit(s.peek(1)):
		s.number()
	case isQuote(c):
		s.string(pos, "")
	case isLetter(c), c >= utf8.RuneSelf:
		switch word := s.word(); {
		case isQuote(s.peek(0)) && isStringPrefix(word):
			s.string(pos, strings.ToLower(word))
		case isKeyword(word):
			s.emit(pos, symbol, word)
		default:
			s.emit(pos, name, word)
		}
	default:
		s.operator()
	}
}

func (s *scanner) word() string {
	rest, n, ascii := s.rest(), 0, true
	for n < len(rest) {
		if c := rest[n]; isLetter(c) || isDigit(c) {
			n++
			continue
		}
		r, size := utf8.DecodeRuneInString(rest[n:])
		if r < utf8.RuneSelf || !isNameRune(r, n == 0) {
			break
		}
		n, ascii = n+size, false
	}
	if n == 0 {
		s.failCharacter()
	}
	if ascii {
		return s.take(n)
	}
	return norm.NFKC.String(s.take(n))
}

func (s *scanner) operator() {
	c, n := s.peek(0), 1
	switch c {
	case '(', '[', '{':
		s.open()
		return
	case ')', ']', '}':
		s.close()
		return
	case ',', ';', '~':
	case '.':
		if strings.HasPrefix(s.rest(), "...") {
			n = 3
		}
	case '*', '/', '<', '>':
		if s.peek(1) == c {
			n++
		}
		fallthrough
	case '+', '-', '%', '&', '|', '^', '@', '=', '!', ':':
		if s.peek(n) == '=' || c == '-' && s.peek(n) == '>' {
			n++
		}
	default:
		s.failCharacter()
	}
	pos := s.pos
	s.emit(pos, symbol, s.take(n))
}

func (s *scanner) open() {
	pos := s.pos
	if len(s.brackets) == MaxDepth {
		failDepth(pos)
	}
	s.emit(pos, symbol, s.take(1))
	s.brackets = append(s.brackets, s.tokens[len(s.tokens)-1])
}

func (s *scanner) close() {
	pos := s.pos
	closer := s.take(1)
	if len(s.brackets) == 0 {
		fail(pos, "unmatched '%s'", closer)
	}
	opener := s.brackets[len(s.brackets)-1]
	if strings.Index("([{", opener.text) != strings.Index(")]}", closer) {
		fail(pos, "'%s' does not match the '%s' on line %d", closer, opener.text, opener.Line)
	}
	s.brackets = s.brackets[:len(s.brackets)-1]
	s.emit(pos, symbol, closer)
}

func (s *scanner) failUnclosed() {
	opener := s.brackets[len(s.brackets)-1]
	fail(opener.Pos, "'%s' was never closed", opener.text)
}

func (s *scanner) failCharacter() {
	r, size := utf8.DecodeRuneInString(s.rest())
	if r == utf8.RuneError && size == 1 {
		fail(s.pos, "byte 0x%02X is not UTF-8; save the file as UTF-8", s.peek(0))
	}
	fail(s.pos, "invalid character %q (%U)", r, r)
}

func failDepth(pos Pos) {
	fail(pos, "the code is nested more than %d deep; split it into several statements", MaxDepth)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }

func isNameRune(r rune, first bool) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) ||
		!first && unicode.In(r, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
}

func isStringPrefix(word string) bool {
	switch strings.ToLower(word) {
	case "r", "u", "b", "f", "br", "rb", "fr", "rf":
		return true
	}
	return false
}

func isKeyword(word string) bool {
	switch word {
	case "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
		"def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in",
		"is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield":
		return true
	}
	return false
}
