package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/node"
)

// sampleFlags ask for single samples, which this machine computes again when the job is finished.
func sampleFlags() []cli.Flag {
	return []cli.Flag{
		&cli.GenericFlag{Name: "keep", Usage: "also write every sample's outputs to `FILE.csv`, in order", Value: new(keepFile)},
		&cli.BoolFlag{Name: "extremes", Usage: "also find which samples gave each min and max"},
	}
}

// A keepFile is the value of --keep. It writes a draft, which takes the file's name only when it is whole.
type keepFile struct {
	path  string
	draft *os.File
}

// keptIn returns the command's keepFile, or nil if it has none.
func keptIn(c *cli.Context) *keepFile {
	if k, ok := c.Generic("keep").(*keepFile); ok && k.path != "" {
		return k
	}
	return nil
}

func (k *keepFile) String() string { return k.path }

func (k *keepFile) Set(path string) error {
	if !strings.EqualFold(filepath.Ext(path), ".csv") {
		return errors.New("the name must end in .csv")
	}
	k.path = path
	return nil
}

// check finds what is wrong with --keep before the job runs, not after.
func (k *keepFile) check(c *cli.Context) error {
	switch {
	case k == nil:
		return nil
	case c.Bool("detach"):
		return errors.New("--keep needs the result, which --detach does not wait for; give it to resume")
	case filepath.Clean(k.path) == filepath.Clean(c.String("out")):
		return errors.New("--keep and --out name the same file")
	}
	return checkWritable(k.path)
}

func (k *keepFile) write(kept node.Kept) (err error) {
	var text bytes.Buffer
	lines := csv.NewWriter(&text)
	swept := slices.Sorted(maps.Keys(kept.Swept))
	var record []string
	if k.draft == nil {
		if k.draft, err = os.Create(draftOf(k.path)); err != nil {
			return err
		}
		for _, name := range slices.Concat(swept, kept.Outputs) {
			record = append(record, cell(name))
		}
		_ = lines.Write(record) // a buffer takes anything
	}
	record = record[:0]
	for _, name := range swept {
		record = append(record, cell(kept.Swept[name]))
	}
	for sample := range slices.Chunk(kept.Values, len(kept.Outputs)) {
		record = record[:len(swept)]
		for _, x := range sample {
			if math.IsNaN(x) {
				record = append(record, "")
			} else {
				record = append(record, shortest(x))
			}
		}
		if len(record) == 1 && record[0] == "" { // most readers would drop an empty line
			lines.Flush()
			text.WriteString(`""`)
		}
		_ = lines.Write(record)
	}
	lines.Flush()
	_, err = k.draft.Write(text.Bytes())
	return err
}

// close names the file if all went well, and otherwise removes the draft.
func (k *keepFile) close(whole bool) error {
	if k == nil || k.draft == nil {
		return nil
	}
	defer os.Remove(k.draft.Name())
	err := k.draft.Close()
	if err == nil && whole {
		err = os.Rename(k.draft.Name(), k.path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", k.path, errors.Unwrap(err))
	}
	return nil
}
