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
	if words == nil {
		words = bare(text)
	}
	if len(words) != len(outputs) {
		end := strings.ToValidUTF8(strings.TrimSpace(text[max(len(text)-300, 0):]), "")
		return fmt.Errorf("its output has %d numbers where the job expects %d; name them with --outputs, and print each "+
			"like \"%s = 1.5\" or print nothing else. It ends with %q", len(words), len(outputs), r.names[0], end)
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
	for _, label := range r.labels {
		last, qualifier := map[string]string{}, ""
		for _, found := range label.FindAllStringSubmatch(text, -1) {
			qualifier = strings.ToLower(found[1])
			last[qualifier] = found[2]
		}
		if last[""] == "" && len(last) != 1 {
			return nil
		}
		words = append(words, cmp.Or(last[""], last[qualifier]))
	}
	return words
}

// bare returns the numbers on lines that have nothing else or, if there is no such line, all numbers.
func bare(text string) []string {
	var alone, all []string
	for line := range strings.Lines(text) {
		words := strings.FieldsFunc(line, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;=:", r) })
		before := len(all)
		for _, word := range words {
			if _, ok := parseNumber(word); ok {
				all = append(all, word)
			}
		}
		if len(all)-before == len(words) {
			alone = append(alone, words...)
		}
	}
	if alone != nil {
		return alone
	}
	return all
}

// Fortran writes an exponent with a D, and drops the letter from one of three digits.
var fortranExponent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-+]?\d*\.\d*)(?:[dD]([-+]?\d+)|([-+]\d{3}))$`) })

func parseNumber(word string) (float64, bool) {
	x, err := strconv.ParseFloat(fortranExponent().ReplaceAllString(word, "${1}e$2$3"), 64)
	if strings.EqualFold(word, "-nan") {
		return math.NaN(), true
	}
	return x, err == nil || math.IsInf(x, 0)
}
