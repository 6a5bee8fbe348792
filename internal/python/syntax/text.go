package syntax

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var codingLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\A(?:[ \t\f]*(?:#.*)?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)`)
})

// decode returns a file's text as UTF-8 with Unix line ends. A byte-order mark outranks a coding
// line. Bytes that are still not UTF-8 are left for the scanner, which allows them in comments.
func decode(source string) string {
	if len(source) > MaxSize {
		fail(Pos{1, 1}, "the file has %d bytes, and the limit is %d", len(source), MaxSize)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), source)
	if err != nil {
		fail(Pos{1, 1}, "cannot decode the file: %v", err)
	}
	if strings.Contains(text, "\r") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	}
	if !utf8.ValidString(text) {
		text = decodeDeclared(text)
	}
	if i := strings.IndexByte(text, 0); i >= 0 {
		fail(Pos{int32(1 + strings.Count(text[:i], "\n")), 1}, "the file has null bytes; save it as UTF-8 text")
	}
	return text
}

// decodeDeclared decodes text as its coding line says, if it has one.
func decodeDeclared(text string) string {
	match := codingLine().FindStringSubmatch(text)
	if match == nil {
		return text
	}
	pythonToIANA := strings.NewReplacer("latin-", "latin", "latin_", "latin", "cp12", "windows-12", "utf8", "utf-8")
	encoding, err := ianaindex.IANA.Encoding(pythonToIANA.Replace(strings.ToLower(match[1])))
	if err == nil && encoding != nil {
		if decoded, err := encoding.NewDecoder().String(text); err == nil {
			return decoded
		}
	}
	fail(Pos{1, 1}, "cannot read the encoding %s; save the file as UTF-8", match[1])
	return ""
}
