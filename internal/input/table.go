package input

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/montemesh/montemesh/internal/dataset"
	"github.com/montemesh/montemesh/internal/ir"
	"github.com/montemesh/montemesh/internal/job"
)

// missing lists, in lower case, what people and programs write for a value that they do not have.
var missing = []string{"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "-", "."}

func isMissing(cell string) bool {
	return len(cell) <= 4 && slices.Contains(missing, strings.ToLower(cell))
}

func isTotal(row []string) bool {
	return slices.Contains([]string{"total", "totals", "grand total", "sum"}, strings.TrimSuffix(strings.ToLower(row[0]), ":"))
}

// isHexadecimal picks out the cells that only Go would read as numbers.
func isHexadecimal(cell string) bool {
	return strings.Contains(cell, "x") || strings.Contains(cell, "X")
}

// readTable reads a CSV or TSV file, which messages call name. A bad cell is not an error until
// a model uses its column.
func readTable(path, name string) (dataset.Set, error) {
	sheet, err := ReadSheet(path, job.MaxDataBytes)
	if err != nil {
		return dataset.Set{}, err
	}
	sheet.demoteHeader()
	if len(sheet.Rows) == 0 {
		return dataset.Set{}, fmt.Errorf("%s has a header but no rows", path)
	}
	if last := len(sheet.Rows) - 1; isTotal(sheet.Rows[last]) && !slices.ContainsFunc(sheet.Rows[:last], isTotal) {
		return dataset.Set{}, fmt.Errorf("%s, row %d: this looks like a total and not like data; delete it", path, sheet.Lines[last])
	}
	width := len(sheet.Rows[0])
	if width > dataset.MaxColumns {
		return dataset.Set{}, fmt.Errorf("%s has %d columns, and a table may have %d", path, width, dataset.MaxColumns)
	}
	set := dataset.Set{Rows: len(sheet.Rows), Named: sheet.Header != nil, Lines: sheet.Lines[:min(len(sheet.Lines), dataset.NumberedRows)]}
	if sheet.guess != "" {
		set.Guess = name + ": " + sheet.guess
	}
	seen := map[string]bool{}
	for i := range width {
		r := columnReader{sheet, i, name, strconv.Itoa(i + 1)}
		title := ""
		if set.Named && sheet.Header[i] != "" {
			title, r.title = sheet.Header[i], strconv.Quote(sheet.Header[i])
		}
		column := r.read()
		column.Gapless = column.Unusable && !slices.ContainsFunc(sheet.Rows, func(row []string) bool { return isMissing(row[i]) })
		if column.Name = title; seen[title] && title != "" {
			first := slices.Index(sheet.Header, title)
			set.Columns[first] = &dataset.Column{Name: title, Unusable: true, Remark: name + " has two columns named " + r.title}
		}
		set.Columns, seen[title] = append(set.Columns, column), true
	}
	return set, nil
}

// demoteHeader takes a first row for data if it has a number above every column of numbers.
func (s *Sheet) demoteHeader() {
	if s.Header == nil || len(s.Rows) == 0 || !slices.ContainsFunc(s.Header, looksNumeric) {
		return
	}
	for i, cell := range s.Rows[0] {
		if looksNumeric(cell) && !looksNumeric(s.Header[i]) && !isMissing(s.Header[i]) {
			return
		}
	}
	s.Header, s.Rows, s.Lines = nil, slices.Insert(s.Rows, 0, s.Header), slices.Insert(s.Lines, 0, s.Lines[0]-1)
}

type columnReader struct {
	sheet       *Sheet
	index       int
	file, title string
}

func (r columnReader) cell(row int) string { return r.sheet.Rows[row][r.index] }

func (r columnReader) remark(row int, format string, args ...any) string {
	return fmt.Sprintf("%s, row %d, column %s: ", r.file, r.sheet.Lines[row], r.title) + fmt.Sprintf(format, args...)
}

// read returns a column of ints, floats, bools or texts: the first of these that suits its cells.
func (r columnReader) read() *dataset.Column {
	floats := &dataset.Column{Type: ir.Float, Words: make([]byte, 0, 8*len(r.sheet.Rows))}
	ints := &dataset.Column{Type: ir.Int}
	numbers, texts, firstText := 0, 0, ""
	for row := range r.sheet.Rows {
		cell, err := r.sheet.Plain(strings.Replace(r.cell(row), "\u2212", "-", 1))
		if err != nil {
			return &dataset.Column{Unusable: true, Remark: r.remark(row, "%v", err)}
		}
		x, err := strconv.ParseFloat(cell, 64)
		switch {
		case err == nil && !math.IsNaN(x) && !isHexadecimal(cell):
			numbers++
		case isMissing(cell):
			if x = math.NaN(); floats.Remark == "" {
				floats.Remark = r.remark(row, "the value is missing")
			}
		default:
			if texts++; firstText == "" {
				firstText = r.remark(row, "%.40q is not a number", cell)
			}
		}
		floats.Append(math.Float64bits(x))
		if ints == nil {
			continue
		}
		if n, err := strconv.ParseInt(cell, 10, 64); err == nil {
			ints.Append(uint64(n))
		} else {
			ints = nil
		}
	}
	switch {
	case ints != nil:
		return ints
	case texts == 0:
		return floats
	case texts < numbers:
		return &dataset.Column{Unusable: true, Remark: firstText}
	}
	return r.readTexts(firstText)
}

// gist is the same for labels that are probably one, typed in two ways. Short ones and genotypes,
// such as Aa and AaBb, mean something else in another case.
func gist(label string) string {
	folded := strings.ToLower(strings.TrimSuffix(norm.NFKC.String(label), "."))
	letters := slices.Compact(slices.Sorted(slices.Values([]rune(folded))))
	if len(folded) < 3 || 2*len(letters) <= len(folded) && len(letters) < 5 {
		return label
	}
	return folded
}

func (r columnReader) readTexts(remark string) *dataset.Column {
	texts, bools := &dataset.Column{Type: ir.Int, Remark: remark}, &dataset.Column{Type: ir.Bool}
	codes, spellings := map[string]uint64{}, map[string]string{}
	for row := range r.sheet.Rows {
		cell := r.cell(row)
		if isTrue := strings.EqualFold(cell, "true"); isTrue {
			bools.Append(1)
		} else if strings.EqualFold(cell, "false") {
			bools.Append(0)
		}
		if _, known := codes[cell]; !known {
			if len(codes) == dataset.MaxLabels {
				return &dataset.Column{Unusable: true, Remark: fmt.Sprintf("%s, and a column of text may have only %d different values", remark, dataset.MaxLabels)}
			}
			if other, taken := spellings[gist(cell)]; taken && len(bools.Words) <= len(texts.Words) {
				return &dataset.Column{Unusable: true, Remark: r.remark(row, "%.40q looks like %.40q above; spell them alike, or further apart", cell, other)}
			}
			spellings[gist(cell)] = cell
			codes[cell], texts.Labels = uint64(len(codes)), append(texts.Labels, strings.ToValidUTF8(cell, "\ufffd"))
		}
		texts.Append(codes[cell])
	}
	if len(bools.Words) == len(texts.Words) {
		return bools
	}
	return texts
}
