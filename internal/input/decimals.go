package input

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	// One mark before three digits may group thousands or start a fraction.
	eitherWay  = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	withComma  = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+),\d+([eE][+-]?\d+)?$|^[+-]?[1-9]\d{0,2}(\.\d{3}){2,}$`)
	withSpaces = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}([\x{a0}\x{202f}]\d{3})+([.,]\d+)?$`)
	withPoint  = regexp.MustCompile(`^[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)\.\d+([eE][+-]?\d+)?$|^[+-]?[1-9]\d{0,2}(,\d{3}){2,}$`)
)

// findDecimal takes the decimal mark from the cells that can be read only one way.
func (s *Sheet) findDecimal(separator rune) {
	hasComma := func(row []string) bool {
		return slices.ContainsFunc(row, func(cell string) bool { return strings.Contains(cell, ",") && looksNumeric(cell) })
	}
	if !slices.ContainsFunc(s.Rows, hasComma) {
		s.decimal = '.'
		s.doubtPoints(separator)
		return
	}
	var commas, points bool
	for _, row := range s.Rows {
		for _, cell := range row {
			if !eitherWay.MatchString(cell) {
				commas, points = commas || withComma.MatchString(cell), points || withPoint.MatchString(cell)
			}
		}
	}
	switch {
	case points && !commas:
		s.decimal = '.'
	case !points && (commas || separator == ';'):
		s.decimal = ','
	}
}

// doubtPoints is for a file in which no cell is a number with a comma.
func (s *Sheet) doubtPoints(separator rune) {
	if len(s.Rows) == 0 {
		return
	}
	split := separator == ',' && s.Header == nil && len(s.Rows[0]) == 2
	grouped, whole := make([]string, len(s.Rows[0])), make([]bool, len(s.Rows[0]))
	for _, row := range s.Rows {
		for i, cell := range row {
			switch {
			case !strings.Contains(cell, "."):
				whole[i] = whole[i] || looksNumeric(cell)
			case eitherWay.MatchString(cell):
				grouped[i] = cell
			case withPoint.MatchString(cell):
				return
			}
		}
		split = split && commaNumber.MatchString(row[0]+","+row[1])
	}
	if split {
		s.guess = "it may be two columns, or one with decimal commas: give it a header"
	}
	for i, cell := range grouped {
		if cell == "" {
			continue
		}
		s.guess = fmt.Sprintf(ambiguous, cell)
		if separator == ';' && whole[i] { // as 800 beside 1.200
			s.decimal = 0
		}
	}
}

const ambiguous = "%s may be a fraction or thousands: save the numbers without grouping, with a decimal point"

func isFixedSpace(r rune) bool { return r == '\u00a0' || r == '\u202f' }

// Plain returns a number as Python writes it, with a point and no grouping, and any other cell as it
// is. It refuses a number such as 1,234 in a file that does not show what its commas mean.
func (s *Sheet) Plain(cell string) (string, error) {
	if strings.ContainsFunc(cell, isFixedSpace) && withSpaces.MatchString(cell) {
		cell = strings.Join(strings.Fields(cell), "")
	}
	if s.decimal == '.' && !strings.Contains(cell, ",") {
		return cell, nil
	}
	comma, point := withComma.MatchString(cell), withPoint.MatchString(cell)
	if eitherWay.MatchString(cell) {
		comma, point = s.decimal == ',', s.decimal == '.'
		if s.decimal == 0 {
			return "", fmt.Errorf(ambiguous, cell)
		}
	}
	switch {
	case comma:
		return strings.Replace(strings.ReplaceAll(cell, ".", ""), ",", ".", 1), nil
	case point:
		return strings.ReplaceAll(cell, ",", ""), nil
	}
	return cell, nil
}
