package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A table has a named row for each thing measured. Columns appear as they are first set.
type table struct {
	rows, columns []string
	cells         map[[2]string]float64
}

func (t *table) set(row, column string, value float64) {
	if t.cells == nil {
		t.cells = map[[2]string]float64{}
	}
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	t.cells[[2]string{row, column}] = value
}

// ratioMark starts the name of a column of ratios.
const ratioMark = "× "

// addMeans adds a row with the geometric mean of each column of ratios.
func (t *table) addMeans() {
	rows := t.rows
	for _, column := range t.columns {
		if !strings.HasPrefix(column, ratioMark) {
			continue
		}
		logs, n := 0.0, 0.0
		for _, row := range rows {
			if value, ok := t.cells[[2]string{row, column}]; ok {
				logs, n = logs+math.Log(value), n+1
			}
		}
		t.set("geometric mean", column, math.Exp(logs/n))
	}
}

// String returns the table in Markdown, with three significant digits and all of a whole part.
func (t *table) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "| | %s |\n| --- |%s\n", strings.Join(t.columns, " | "), strings.Repeat(" ---: |", len(t.columns)))
	for _, row := range t.rows {
		fmt.Fprintf(&b, "| %s |", row)
		for _, column := range t.columns {
			if value, ok := t.cells[[2]string{row, column}]; ok {
				decimals := min(max(2-math.Floor(math.Log10(value)), 0), 6)
				fmt.Fprintf(&b, " %.*f", int(decimals), value)
			}
			b.WriteString(" |")
		}
		b.WriteString("\n")
	}
	return b.String()
}
