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
	data, err := readAtMost(path, int64(limit)+1)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %w", path, err)
	}
	if len(data) > limit {
		return "", fmt.Errorf("%s is over the limit of %d bytes", path, limit)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)), nil
}

func readAtMost(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), limit))
}
