package input

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
)

// maxPointsBytes is room for the most points that a sweep may have, with many columns.
const maxPointsBytes = 16 << 20

// ReadPoints reads a table with a column for each parameter and a row for each point. A heading that
// differs from one of the model's parameters only in letter case stands for it.
func ReadPoints(path string, parameters []string) ([]map[string]any, error) {
	sheet, err := ReadSheet(path, maxPointsBytes)
	if err != nil {
		return nil, err
	}
	points, err := pointsOf(sheet, parameters)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return points, nil
}

func pointsOf(sheet *Sheet, parameters []string) ([]map[string]any, error) {
	switch {
	case sheet.Header == nil:
		return nil, errors.New("the first row must name the parameters")
	case len(sheet.Rows) == 0:
		return nil, errors.New("there is no point below the names")
	case len(sheet.Rows) > job.MaxSeries:
		return nil, errTooManyPoints
	}
	points := make([]map[string]any, len(sheet.Rows))
	for i := range points {
		points[i] = map[string]any{}
	}
	for column, name := range sheet.Header {
		if name == "" && column == 0 {
			continue // the row numbers that pandas and R write
		}
		if i := slices.IndexFunc(parameters, func(p string) bool { return strings.EqualFold(p, name) }); i >= 0 && !slices.Contains(parameters, name) {
			name = parameters[i]
		}
		if _, repeated := points[0][name]; repeated || name == "" {
			return nil, fmt.Errorf("column %d needs a name of its own", column+1)
		}
		for i, row := range sheet.Rows {
			text, err := sheet.Plain(row[column])
			if err == nil {
				points[i][name], err = parseValue(text)
			}
			if err != nil {
				return nil, fmt.Errorf("line %d, column %s: %w", sheet.Lines[i], name, err)
			}
		}
	}
	return points, nil
}
