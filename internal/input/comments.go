package input

import (
	"fmt"
	"regexp"
	"strings"
)

// errorValue is what a spreadsheet saves for a formula that failed.
var errorValue = regexp.MustCompile(`^#(N/A|NAME\?|(DIV/0|NULL|NUM|REF|VALUE|SPILL|CALC)!)`)

// blankComments empties the lines that are comments. Below the header, a line may also start with #
// because its first cell does.
func blankComments(text string, separator rune) (string, error) {
	if !strings.HasPrefix(text, "#") && !strings.Contains(text, "\n#") {
		return text, nil
	}
	var kept strings.Builder
	number, rows, doubtful, firstDoubtful := 0, 0, 0, 0
	for line := range strings.Lines(text) {
		number++
		rest, marked := strings.CutPrefix(line, "#")
		isRow := separator == oneColumn || strings.ContainsRune(rest, separator)
		switch {
		case !marked, errorValue.MatchString(line):
		case separator != blanks && rows == 0 && strings.HasPrefix(rest, string(separator)): // a column named #
		case separator == blanks, rows == 0, !isRow, strings.IndexAny(rest+"\n", " \t#\n") == 0:
			line = "\n"
		default:
			if doubtful++; doubtful == 1 {
				firstDoubtful = number
			}
		}
		if kept.WriteString(line); strings.TrimSpace(line) != "" {
			rows++
		}
	}
	if doubtful > 0 && 2*doubtful < rows {
		return "", fmt.Errorf("line %d starts with #, and may be a comment or a row: put a space after the #, or the cell in quotes", firstDoubtful)
	}
	return kept.String(), nil
}
