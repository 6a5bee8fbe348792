package input

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// sampledLines is how many lines show which separator a file has.
const sampledLines = 100

// Two separators that encoding/csv is not given as they are.
const (
	blanks    = ' '
	oneColumn = '\x1f'
)

// A Sheet is the cells of a CSV or TSV file, without its titles, comments and empty rows. Every row
// is as wide as the others.
type Sheet struct {
	Header []string // nil if the first row is numbers
	Rows   [][]string
	Lines  []int // of each row

	// decimal is the mark before a fraction, where the file leaves no doubt of it, or 0.
	decimal byte
	// guess says how the file was read, if it would hold other numbers for a reader of decimal commas.
	guess string
}

// ReadSheet reads a table as people and spreadsheets save it, of at most limit bytes as text and
// as numbers.
func ReadSheet(path string, limit int) (*Sheet, error) {
	text, err := readTextUpTo(path, limit)
	if err != nil {
		return nil, err
	}
	s, err := parseSheet(text, limit/8)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

func parseSheet(text string, mostCells int) (*Sheet, error) {
	s, separator := &Sheet{}, findSeparator(text)
	// A cell that has been split off takes many times its length, so too many must be refused first.
	if len(text) > mostCells && countCells(text, separator) > mostCells {
		return nil, fmt.Errorf("the file is over the limit of %d cells", mostCells)
	}
	text, err := blankComments(text, separator)
	if err != nil {
		return nil, err
	}
	if err := s.split(text, separator); err != nil {
		return nil, err
	}
	if err := s.square(); err != nil {
		return nil, err
	}
	s.findDecimal(separator)
	return s, nil
}

// countCells counts those of the rows that are kept, or of the widest if that has more. Empty cells take memory too.
func countCells(text string, separator rune) (cells int) {
	inQuotes, filled, inRow, widest, last := false, false, 0, 0, '\n'
	for _, r := range text {
		switch {
		case r == '\n' && !inQuotes:
			if filled {
				cells += inRow + 1
			}
			filled, inRow = false, 0
		case r == separator && !inQuotes:
			if r != blanks || last != blanks {
				inRow++
				widest = max(widest, inRow)
			}
		default:
			inQuotes, filled = inQuotes != (r == '"'), true
		}
		last = r
	}
	return max(cells+inRow, widest)
}

var (
	separatorHint = regexp.MustCompile(`^"?(?i:sep)=(.)"?\n`)
	quoted        = regexp.MustCompile(`"[^"]*"`)
	commaNumber   = regexp.MustCompile(`^[+-]?\d+(,\d+)?([eE][+-]?\d+)?$`)
)

func findSeparator(text string) rune {
	if hint := separatorHint.FindStringSubmatch(text); hint != nil {
		return []rune(hint[1])[0]
	}
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(quoted.ReplaceAllString(line, `""`)); line != "" && (line[0] != '#' || strings.IndexAny(line, ",;\t") == 1) {
			if lines = append(lines, line); len(lines) == sampledLines {
				break
			}
		}
	}
	if len(lines) == 0 {
		return oneColumn
	}
	// A name with no comma above numbers with one heads a column of decimals.
	if i := slices.IndexFunc(lines, commaNumber.MatchString); i > 0 && !strings.ContainsAny(lines[i-1], ",;\t") && all(lines[i:], commaNumber.MatchString) {
		return oneColumn
	}
	last := lines[len(lines)-1]
	for _, separator := range "\t;," {
		has := func(line string) bool { return strings.ContainsRune(line, separator) }
		if n := count(lines, has); 2*n > len(lines) || n > 1 && has(last) {
			return separator
		}
	}
	if fields := strings.Fields(last); len(fields) > 1 && all(fields, looksNumeric) {
		return blanks
	}
	return oneColumn
}

// split fills in the rows that are not empty. In a single column, a pair of quotes is an empty cell.
func (s *Sheet) split(text string, separator rune) error {
	hint := strings.TrimSuffix(separatorHint.FindString(text), "\n") // its line still counts
	reader := csv.NewReader(strings.NewReader(text[len(hint):]))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.LazyQuotes, reader.TrimLeadingSpace = true, separator != '\t'
	room := min(strings.Count(text, "\n")+1, 1<<20)
	s.Rows, s.Lines = make([][]string, 0, room), make([]int, 0, room)
	for {
		row, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for i, cell := range row {
			row[i] = strings.TrimSpace(cell)
		}
		if separator == blanks {
			row = row[:extent(row)]
		}
		line, column := reader.FieldPos(0)
		if extent(row) > 0 || separator == oneColumn && column == 1 && len(s.Rows) > 0 {
			s.Rows, s.Lines = append(s.Rows, row), append(s.Lines, line)
		}
	}
}

// square drops the titles and the empty columns at the right, and finds the header.
func (s *Sheet) square() error {
	if len(s.Rows) == 0 {
		return errors.New("the file has no rows")
	}
	usual, width := s.usualWidth(), 0
	for _, row := range s.Rows[len(s.Rows)/2:] {
		width = max(width, min(extent(row), usual))
	}
	for len(s.Rows) > 1 && s.opensWithTitle(width) {
		if wide := extent(s.Rows[0]); wide > 1 && slices.ContainsFunc(s.Rows[1], looksNumeric) {
			return fmt.Errorf("line %d has %d names, and the rows have %d cells", s.Lines[0], wide, width)
		}
		s.Rows, s.Lines = s.Rows[1:], s.Lines[1:]
	}
	for _, row := range s.Rows {
		width = max(width, min(extent(row), usual))
	}
	for i, row := range s.Rows {
		if len(row) < width || extent(row) > width {
			return fmt.Errorf("line %d has %d cells, and the other rows have %d", s.Lines[i], max(extent(row), min(len(row), width-1)), width)
		}
		s.Rows[i] = row[:width]
	}
	if !isNumbers(s.Rows[0]) {
		s.Header, s.Rows, s.Lines = s.Rows[0], s.Rows[1:], s.Lines[1:]
	}
	return nil
}

// usualWidth is the number of cells that the most rows have. Titles come first, so they lose a tie.
func (s *Sheet) usualWidth() (usual int) {
	rows := map[int]int{}
	for _, row := range s.Rows {
		if rows[len(row)]++; rows[len(row)] >= rows[usual] {
			usual = len(row)
		}
	}
	return usual
}

// opensWithTitle reports whether the first row is text that is narrower than the table or, above a
// single column of numbers, a phrase that its name follows.
func (s *Sheet) opensWithTitle(width int) bool {
	first := s.Rows[0]
	if width > 1 {
		return extent(first) < width && !isNumbers(first)
	}
	apart := strings.Contains(first[0], " ") || s.Lines[1] > s.Lines[0]+1
	return apart && !isNumbers(first) && !isNumbers(s.Rows[1]) && isNumbers(s.Rows[len(s.Rows)-1])
}

// extent is the number of cells up to the last that is not empty.
func extent(row []string) int {
	n := len(row)
	for n > 0 && row[n-1] == "" {
		n--
	}
	return n
}

func isNumbers(row []string) bool {
	return all(row, func(cell string) bool { return cell == "" || looksNumeric(cell) })
}

func looksNumeric(cell string) bool {
	_, err := strconv.ParseFloat(strings.ReplaceAll(strings.ReplaceAll(cell, ",", ""), ".", ""), 64)
	return !errors.Is(err, strconv.ErrSyntax)
}

func count(texts []string, holds func(string) bool) (n int) {
	for _, text := range texts {
		if holds(text) {
			n++
		}
	}
	return n
}

func all(texts []string, holds func(string) bool) bool { return count(texts, holds) == len(texts) }
