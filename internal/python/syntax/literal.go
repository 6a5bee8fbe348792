package syntax

import (
	"errors"
	"math/big"
	"strconv"
	"strings"
)

// maxDigits is CPython's limit on the length of an integer literal.
const maxDigits = 4300

// number scans the extent of a number; parseNumber judges its spelling.
func (s *scanner) number() {
	pos, n := s.pos, 0
	skip := func(set string) {
		for s.peek(n) != 0 && strings.IndexByte(set, s.peek(n)) >= 0 {
			n++
		}
	}
	const decimal = "0123456789_"
	switch base := s.peek(1) | 0x20; {
	case s.peek(0) == '0' && base == 'x':
		n = 2
		skip(decimal + "abcdefABCDEF")
	case s.peek(0) == '0' && (base == 'o' || base == 'b'):
		n = 2
		skip(decimal)
	default:
		skip(decimal)
		if s.peek(n) == '.' {
			n++
			skip(decimal)
		}
		if sign := s.peek(n + 1); s.peek(n)|0x20 == 'e' && (isDigit(sign) || sign == '+' || sign == '-') {
			n += 2
			skip(decimal)
		}
		if s.peek(n)|0x20 == 'j' {
			n++
		}
	}
	s.emit(pos, number, s.take(n))
}

func parseNumber(t token) Expr {
	spelling := strings.ToLower(t.text)
	prefixed := strings.ContainsAny(spelling, "xob")
	if !prefixed && strings.ContainsAny(spelling, ".ej") {
		digits, imaginary := strings.CutSuffix(spelling, "j")
		x, err := strconv.ParseFloat(digits, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			fail(t.Pos, "invalid number %s", t.text)
		}
		if imaginary {
			return &Literal{t.Pos, complex(0, x)}
		}
		return &Literal{t.Pos, x}
	}
	if !prefixed && spelling[0] == '0' && strings.Trim(spelling, "0_") != "" {
		fail(t.Pos, "an integer cannot start with 0")
	}
	if n, err := strconv.ParseInt(spelling, 0, 64); err == nil {
		return &Literal{t.Pos, n}
	}
	if len(spelling) > maxDigits {
		fail(t.Pos, "an integer cannot have more than %d digits", maxDigits)
	}
	n, ok := new(big.Int).SetString(spelling, 0)
	if !ok {
		fail(t.Pos, "invalid number %s", t.text)
	}
	return &Literal{t.Pos, n}
}

// A quoting describes the string literal being scanned.
type quoting struct {
	start               Pos
	quote               string
	raw, bytes, formats bool
}

func (s *scanner) string(pos Pos, prefix string) {
	n := 1
	if s.peek(1) == s.peek(0) && s.peek(2) == s.peek(0) {
		n = 3
	}
	q := quoting{
		start: pos, quote: s.take(n),
		raw: strings.Contains(prefix, "r"), bytes: strings.Contains(prefix, "b"), formats: strings.Contains(prefix, "f"),
	}
	switch {
	case q.formats:
		s.emit(pos, beginText, "")
		s.formatted(q, false)
		if s.peek(0) == '}' {
			fail(s.pos, "a single '}' is not allowed in an f-string")
		}
		s.emit(s.pos, endText, "")
	case q.bytes:
		s.emit(pos, byteText, s.characters(q, false))
	default:
		s.emit(pos, text, s.characters(q, false))
	}
	s.take(n)
}

// characters decodes text up to the closing quote or, in an f-string, up to a brace.
func (s *scanner) characters(q quoting, inSpec bool) string {
	var out strings.Builder
	for {
		switch c := s.peek(0); {
		case c == q.quote[0] && strings.HasPrefix(s.rest(), q.quote):
			return out.String()
		case c == '\n' && len(q.quote) == 1 && inSpec:
			s.skipSpace()
		case c == 0, c == '\n' && len(q.quote) == 1:
			fail(q.start, "the string was never closed")
		case c == '\\':
			out.WriteString(s.escape(q))
		case q.formats && (c == '{' || c == '}'):
			if inSpec || s.peek(1) != c {
				return out.String()
			}
			out.WriteString(s.take(2)[:1])
		default:
			n := strings.IndexAny(s.rest()[1:], "'\"\n\\{}")
			out.WriteString(s.take(1 + max(n, 0)))
		}
	}
}

func (s *scanner) escape(q quoting) string {
	c := s.peek(1)
	switch {
	case c == 0, q.formats && (c == '{' || c == '}'):
		return s.take(1)
	case q.raw, q.bytes:
		return s.take(2)
	case c == '\n':
		s.take(2)
		return ""
	case isQuote(c):
		return s.take(2)[1:]
	case '0' <= c && c <= '7':
		var r rune
		s.take(1)
		for i := 0; i < 3 && '0' <= s.peek(0) && s.peek(0) <= '7'; i++ {
			r = r*8 + rune(s.take(1)[0]-'0')
		}
		return string(r)
	case c == 'N': // A character's name stays as written.
		n := strings.IndexAny(s.rest(), "}\n'\"")
		if n < 0 || s.peek(2) != '{' || s.peek(n) != '}' {
			fail(s.pos, `\N needs a character's name in braces`)
		}
		return s.take(n + 1)
	case c == 'x', c == 'u', c == 'U':
		n := 2 + 2<<strings.IndexByte("xuU", c)
		code, err := strconv.ParseUint(s.rest()[2:min(n, len(s.rest()))], 16, 21)
		if err != nil || n > len(s.rest()) {
			fail(s.pos, `invalid \%c escape; for a Windows path write r"..."`, c)
		}
		s.take(n)
		return string(rune(code))
	}
	if i := strings.IndexByte(`abfnrtv\`, c); i >= 0 {
		s.take(2)
		return "\a\b\f\n\r\t\v\\"[i : i+1]
	}
	return s.take(2)
}

// formatted scans the text and fields of an f-string or of a field's format specification.
func (s *scanner) formatted(q quoting, inSpec bool) {
	for {
		pos := s.pos
		if piece := s.characters(q, inSpec); piece != "" {
			s.emit(pos, text, piece)
		}
		if s.peek(0) != '{' {
			return
		}
		s.field(q)
	}
}

func (s *scanner) field(q quoting) {
	s.open()
	start, depth := s.offset, len(s.brackets)
	for s.skipSpace(); len(s.brackets) > depth || s.peek(0) != '}'; s.skipSpace() {
		outermost := len(s.brackets) == depth
		switch c := s.peek(0); {
		case c == 0:
			s.failUnclosed()
		case outermost && c == ':':
			s.emit(s.pos, symbol, ":")
			s.take(1)
			s.formatted(q, true)
			if s.peek(0) != '}' {
				s.failUnclosed()
			}
		case outermost && c == '=' && s.peek(1) != '=':
			// In {x = } the field's own text is printed before its value.
			s.token()
			s.skipSpace()
			s.emit(s.pos, text, s.src[start:s.offset])
		default:
			s.token()
		}
	}
	s.close()
}

// strings parses adjacent string literals as one.
func (p *parser) strings() Expr {
	first := p.tok
	var parts []Expr
	for p.tok.kind == text || p.tok.kind == byteText || p.tok.kind == beginText {
		t := p.next()
		if (t.kind == byteText) != (first.kind == byteText) {
			fail(t.Pos, "cannot mix bytes and text")
		}
		if t.kind == beginText {
			parts = append(parts, p.formatted()...)
			p.next()
		} else {
			parts = append(parts, &Literal{t.Pos, t.text})
		}
	}
	switch {
	case first.kind == byteText:
		return &Unsupported{first.Pos, "bytes"}
	case first.kind == text && len(parts) == 1:
		return parts[0]
	}
	return &FString{first.Pos, parts}
}

func (p *parser) formatted() (parts []Expr) {
	for p.tok.kind == text || p.at("{") {
		t := p.next()
		if t.kind == text {
			parts = append(parts, &Literal{t.Pos, t.text})
			continue
		}
		field := &Field{Pos: t.Pos, X: p.yieldOrExpressions()}
		echo := p.accept("=")
		if echo {
			parts = append(parts, &Literal{t.Pos, p.next().text})
		}
		if p.accept("!") {
			field.Conversion = p.name()
		}
		if p.accept(":") {
			field.Spec = p.formatted()
		} else if echo && field.Conversion == "" {
			field.Conversion = "r"
		}
		p.expect("}")
		parts = append(parts, field)
	}
	return parts
}
