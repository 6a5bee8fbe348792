// Package input reads a job as users write it: a model's file or name, parameter values, and job files.
package input

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/montemesh/montemesh/internal/job"
)

// readText reads a text file however it was saved, with "\n" between its lines.
func readText(path string) (string, error) { return readTextUpTo(path, job.MaxSourceBytes) }

func readTextUpTo(path string, limit int) (string, error) {
	text, err := readAtMost(path, int64(limit)+1)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	if len(text) > limit {
		return "", fmt.Errorf("%s is over the limit of %d bytes", path, limit)
	}
	return unixLines(text), nil
}

// unixLines copies a text only if it has other line endings.
func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func readAtMost(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), limit)))
	}
	_, err = io.Copy(&text, io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit))
	return text.String(), err
}
