package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/montemesh/montemesh/internal/job"
)

// A File is one that goes with a program, under a name with slashes.
type File struct {
	Name string
	Data *job.Data
}

// Files reads a file, or all those in a folder. One that lies under the base folder keeps its path
// from there, and any other its last name.
func Files(base, path string) (files []File, err error) {
	top, name := within(base, path), filepath.Clean(path)
	if !filepath.IsLocal(name) {
		name = filepath.Base(top)
	}
	if info, err := os.Stat(top); err != nil || !info.IsDir() {
		data, err := readBinary(top, job.MaxDataBytes)
		return []File{{filepath.ToSlash(name), data}}, err
	}
	total := 0
	err = fs.WalkDir(os.DirFS(top), ".", func(inner string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case inner != "." && strings.HasPrefix(entry.Name(), ".") && entry.IsDir():
			return fs.SkipDir // such as .git, or a home with its keys
		case entry.IsDir() || strings.HasPrefix(entry.Name(), "."):
			return nil
		case !entry.Type().IsRegular():
			return fmt.Errorf("%s is a link or a device; to send what it leads to, name it by itself", filepath.Join(top, inner))
		}
		data, err := readBinary(filepath.Join(top, inner), job.MaxDataBytes)
		if err != nil {
			return err
		}
		if total += len(data.Bytes()); total > job.MaxDataBytes || len(files) == maxFiles {
			return fmt.Errorf("%s is over a job's limits of %d files and %d MiB", top, maxFiles, job.MaxDataBytes>>20)
		}
		files = append(files, File{filepath.ToSlash(filepath.Join(name, inner)), data})
		return nil
	})
	return files, err
}

const maxFiles = 10_000

func within(folder, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(folder, path)
}

func readBinary(path string, limit int64) (*job.Data, error) {
	data, err := readBytes(path, limit)
	if err != nil {
		return nil, err
	}
	return job.NewData(data), nil
}

// readBytes keeps to the limit also for a pipe or a device, which has no size.
func readBytes(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	defer file.Close()
	var data []byte
	info, err := file.Stat()
	switch {
	case err != nil || info.Size() > limit:
	case info.Size() == 0:
		data, err = io.ReadAll(io.LimitReader(file, limit+1))
	default:
		buffer := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		_, err = buffer.ReadFrom(io.LimitReader(file, limit+1))
		data = buffer.Bytes()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	} else if max(info.Size(), int64(len(data))) > limit {
		return nil, fmt.Errorf("%s is over the limit of %d MiB", path, limit>>20)
	}
	return data, nil
}
