package input

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// maxArrayDepth is more axes than a parameter has use for.
const maxArrayDepth = 8

var (
	arrayItem = regexp.MustCompile(`^("[^"]*"|'[^']*'|[^,\[\]]*)`)

	errArraySyntax = errors.New("write an array like [1, 2.5, 3] or [[1, 0], [0, 1]], with any strings in quotes")
	errArrayDepth  = fmt.Errorf("arrays nest at most %d deep", maxArrayDepth)
)

// parseArrays reads one array, or several to sweep.
func parseArrays(text string) ([]any, error) {
	arrays, rest, err := parseItems(text+"]", 0)
	if err == nil && rest != "" {
		return nil, errArraySyntax
	}
	return arrays, err
}

// parseItems reads what follows an opening bracket, and returns what follows its closing one.
func parseItems(text string, depth int) (items []any, rest string, err error) {
	if depth > maxArrayDepth {
		return nil, "", errArrayDepth
	}
	items = []any{}
	for {
		text = strings.TrimSpace(text)
		if rest, closed := strings.CutPrefix(text, "]"); closed {
			return items, rest, nil
		}
		var item any
		if inner, opened := strings.CutPrefix(text, "["); opened {
			item, text, err = parseItems(inner, depth+1)
		} else {
			item, text, err = parseItem(text)
		}
		if err != nil {
			return nil, "", err
		}
		items = append(items, item)
		var more bool
		if text, more = strings.CutPrefix(strings.TrimSpace(text), ","); !more && !strings.HasPrefix(text, "]") {
			return nil, "", errArraySyntax
		}
	}
}

func parseItem(text string) (item any, rest string, err error) {
	match := arrayItem.FindString(text)
	word := strings.TrimSpace(match)
	item, err = parseValue(word)
	// Neither [1 2 3] nor [1,000] means what it would be read as.
	if word == "" || item == word || leadingZero.MatchString(word) {
		err = errArraySyntax
	}
	return item, text[len(match):], err
}

// checkArray refuses what a job file's array may hold and a parameter may not.
func checkArray(items []any, depth int) error {
	if depth > maxArrayDepth {
		return errArrayDepth
	}
	for _, item := range items {
		switch item := item.(type) {
		case bool, int64, float64, string:
		case []any:
			if err := checkArray(item, depth+1); err != nil {
				return err
			}
		default:
			return errors.New("an array holds numbers, strings, true, false or arrays")
		}
	}
	return nil
}
