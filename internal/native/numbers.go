package native

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// A reader finds a command's outputs in what it wrote. It never guesses between numbers.
type reader struct {
	names  []string
	labels []*regexp.Regexp // each gives any words before its name, and the value
}

func newReader(names []string) reader {
	r := reader{names: names}
	for _, name := range names {
		label := regexp.QuoteMeta(strings.ToValidUTF8(name, ""))
		r.labels = append(r.labels, regexp.MustCompile(`(?im)(?:^|[^\pL\d_])((?:\pL+ )*)"?`+label+`"?[ \t]*[=:][ \t]*([^\s;,}]+(?:,\d+)?)`))
	}
	return r
}

func (r reader) read(text string, outputs []float64) error {
	text = strings.TrimPrefix(text, "\uFEFF")
	words := r.labelled(text)
	count := len(words)
	if words == nil {
		words, count = bare(text, len(outputs))
	}
	if count != len(outputs) {
		end := strings.ToValidUTF8(strings.TrimSpace(text[max(len(text)-300, 0):]), "")
		return fmt.Errorf("its output has %d numbers where the job expects %d; name them with --outputs, and print each "+
			"like \"%s = 1.5\" or print nothing else. It ends with %q", count, len(outputs), r.names[0], end)
	}
	for i, word := range words {
		var ok bool
		if outputs[i], ok = parseNumber(word); !ok || math.IsNaN(outputs[i]) || math.IsInf(outputs[i], 0) {
			return fmt.Errorf("the output %s is %.40q, and not a finite number", r.names[i], word)
		}
	}
	return nil
}

// labelled returns what follows the last "name =" or "name:" of each output, if they all have one.
// A longer label, like "final name", will do if it is the only one that ends so.
func (r reader) labelled(text string) (words []string) {
	for i, label := range r.labels {
		last, qualifier, name := map[string]string{}, "", folded(r.names[i])
		for line := range strings.Lines(text) {
			if !mayLabel(line, name) {
				continue
			}
			for _, found := range label.FindAllStringSubmatch(line, -1) {
				qualifier = strings.ToLower(found[1])
				last[qualifier] = found[2]
			}
		}
		if last[""] == "" && len(last) != 1 {
			return nil
		}
		words = append(words, cmp.Or(last[""], last[qualifier]))
	}
	return words
}

func folded(text string) string {
	return strings.ToLower(strings.ToUpper(strings.ToValidUTF8(text, "")))
}

// mayLabel reports whether a folded name stands before an = or a colon. It spares a long log the
// regular expression, which takes a second for 10 MB.
func mayLabel(line, name string) bool {
	for i, r := range line {
		if r != '=' && r != ':' {
			continue
		}
		before := strings.TrimRight(line[:i], " \t")
		before = folded(before[max(len(before)-utf8.UTFMax*(len(name)+1), 0):])
		if strings.HasSuffix(before, name) || strings.HasSuffix(before, name+`"`) {
			return true
		}
	}
	return false
}

// bare counts the numbers on lines that have nothing else or, if there is no such line, all numbers.
// It returns the first so many.
func bare(text string, most int) (words []string, count int) {
	var alone, all, inLine []string
	var aloneCount, allCount int
	for line := range strings.Lines(text) {
		before, pure := allCount, true
		inLine = inLine[:0]
		for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;=:", r) }) {
			if _, ok := parseNumber(word); !ok {
				pure = false
			} else if allCount++; len(inLine) < most {
				inLine = append(inLine, word)
			}
		}
		all = append(all, inLine[:min(len(inLine), most-len(all))]...)
		if pure {
			alone, aloneCount = append(alone, inLine[:min(len(inLine), most-len(alone))]...), aloneCount+allCount-before
		}
	}
	if aloneCount > 0 {
		return alone, aloneCount
	}
	return all, allCount
}

// Fortran writes an exponent with a D, and drops the letter from one of three digits.
var fortranExponent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-+]?\d*\.\d*)(?:[dD]([-+]?\d+)|([-+]\d{3}))$`) })

func parseNumber(word string) (float64, bool) {
	x, err := strconv.ParseFloat(word, 64)
	if err != nil && strings.Contains(word, ".") {
		x, err = strconv.ParseFloat(fortranExponent().ReplaceAllString(word, "${1}e$2$3"), 64)
	}
	if strings.EqualFold(word, "-nan") {
		return math.NaN(), true
	}
	return x, err == nil || math.IsInf(x, 0)
}
