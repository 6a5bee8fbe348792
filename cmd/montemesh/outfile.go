package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/node"
)

var rowEncoders = map[string]func([]node.Row) ([]byte, error){".csv": rowsCSV, ".json": rowsJSON}

// checkOutFile finds what is wrong with --out before the job runs, not after.
func checkOutFile(path string) error {
	if path == "" {
		return nil
	}
	if rowEncoders[strings.ToLower(filepath.Ext(path))] == nil {
		return fmt.Errorf("--out %s: the name must end in .csv or .json", path)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return fmt.Errorf("--out %s: that is a folder", path)
	}
	return checkWritable(path)
}

// spareInputs refuses to write a result over a file that the job has read.
func spareInputs(c *cli.Context, model string, series []node.Series) error {
	inputs := slices.Concat(c.StringSlice("input"), c.StringSlice("deck"), []string{c.String("points")})
	for _, setting := range c.StringSlice("data") {
		_, path, _ := strings.Cut(setting, "=")
		inputs = append(inputs, strings.TrimSpace(path))
	}
	for _, s := range series {
		for key := range s.Data {
			if name, isFile := strings.CutPrefix(key, job.FilePrefix); isFile {
				inputs = append(inputs, filepath.Join(filepath.Dir(model), name))
			}
		}
	}
	slices.Sort(inputs)
	inputs = slices.Compact(inputs)
	for _, flag := range []string{"out", "keep"} {
		written, err := os.Stat(c.String(flag))
		if err != nil {
			continue
		}
		for _, path := range inputs {
			if read, err := os.Stat(path); err == nil && os.SameFile(read, written) {
				return fmt.Errorf("--%s %s: the job reads that file, so choose another name", flag, c.String(flag))
			}
		}
	}
	return nil
}

func writeOutFile(path string, result *node.Result) error {
	if path == "" {
		return nil
	}
	data, err := rowEncoders[strings.ToLower(filepath.Ext(path))](result.Results)
	if err == nil {
		err = replaceFile(path, data)
	}
	if err != nil {
		return fmt.Errorf("%w; the result is kept, and montemesh resume %s --out FILE writes it", err, result.Job)
	}
	return nil
}

func draftOf(path string) string { return fmt.Sprintf("%s.%d.tmp", path, os.Getpid()) }

func checkWritable(path string) error {
	if err := os.WriteFile(draftOf(path), nil, 0o666); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return os.Remove(draftOf(path))
}

// replaceFile gives path all of data, or leaves it as it was.
func replaceFile(path string, data []byte) error {
	err := os.WriteFile(draftOf(path), data, 0o666)
	if err == nil {
		err = os.Rename(draftOf(path), path)
	}
	if err != nil {
		_ = os.Remove(draftOf(path))
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	return nil
}

func rowsJSON(rows []node.Row) ([]byte, error) {
	data, err := json.MarshalIndent(rows, "", "  ")
	return append(data, '\n'), err
}

func rowsCSV(rows []node.Row) ([]byte, error) {
	columns := []string{"output", "n", "skipped", "mean", "stderr", "sd", "min", "max", "ci95_low", "ci95_high"}
	var quantiles []string
	if i := slices.IndexFunc(rows, func(row node.Row) bool { return row.Quantiles != nil }); i >= 0 {
		quantiles = levels(rows[i])
	}
	for _, level := range quantiles {
		for _, name := range []string{"q" + level, "tail_mean" + level} {
			columns = append(columns, name, name+"_low", name+"_high")
		}
	}
	chains := slices.ContainsFunc(rows, hasMixing)
	if chains {
		columns = append(columns, "rhat", "ess")
	}
	params := paramNames(rows)
	var header []string
	for _, name := range params {
		for slices.Contains(columns, name) || slices.Contains(header, name) {
			name = "param_" + name
		}
		header = append(header, name)
	}
	for i, name := range header {
		header[i] = cell(name)
	}
	records := [][]string{append(header, columns...)}
	for _, row := range rows {
		var record []string
		for _, name := range params {
			record = append(record, cell(row.Params[name]))
		}
		var low, high *float64
		if row.CI95 != nil {
			low, high = &row.CI95[0], &row.CI95[1]
		}
		for _, value := range []any{row.Output, row.N, row.Skipped, row.Mean, row.Stderr, row.SD, row.Min, row.Max, low, high} {
			record = append(record, cell(value))
		}
		for _, level := range quantiles {
			quantile, tail := row.QuantilesCI95[level], row.TailMeansCI95[level]
			for _, value := range []*float64{row.Quantiles[level], quantile[0], quantile[1], row.TailMeans[level], tail[0], tail[1]} {
				record = append(record, cell(value))
			}
		}
		if chains {
			record = append(record, cell(row.RHat), cell(row.Effective))
		}
		records = append(records, record)
	}
	var b bytes.Buffer
	err := csv.NewWriter(&b).WriteAll(records)
	return b.Bytes(), err
}

// cell is a value as a spreadsheet should read it: a number exactly, and text never as a formula.
func cell(value any) string {
	switch value := value.(type) {
	case *float64:
		if value == nil {
			return ""
		}
		return shortest(*value)
	case string:
		_, notNumber := strconv.ParseFloat(value, 64)
		if notNumber != nil && strings.IndexAny(strings.TrimSpace(value), "=+-@") == 0 {
			return "'" + safe(value)
		}
		return safe(value)
	}
	return safe(paramText(value))
}
