// Package home is the one folder in which a node keeps its key, swarm,
// settings and blocks.
//
// Every file is replaced by rename and checked when it is read, so any number
// of goroutines and processes may share a home, also on a network disk. Only
// what cannot be computed again is flushed to the disk: after a power cut a
// recent block or record may be missing or damaged, but it is never wrong.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

// Errors that reading a block or a record may wrap.
var (
	ErrNotFound = errors.New("not found")
	ErrDamaged  = errors.New("damaged")
)

const (
	ownerOnlyDir  = 0o700
	ownerOnlyFile = 0o600

	blocksDir  = "blocks"
	recordsDir = "records"
	locksDir   = "locks"
	draftsDir  = "drafts"
)

// Home is an open home folder.
type Home struct {
	dir      string
	settings Settings
	flush    func(*os.File) error
}

// DefaultDir returns MONTEMESH_HOME, or .montemesh in the user's folder.
func DefaultDir() (string, error) {
	if dir := os.Getenv("MONTEMESH_HOME"); dir != "" {
		return dir, nil
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("set MONTEMESH_HOME to a folder for keys and results: %w", err)
	}
	return filepath.Join(user, ".montemesh"), nil
}

// Open opens the home in dir, creating it if need be, and reads its settings.
func Open(dir string) (*Home, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(dir, draftsDir), ownerOnlyDir); err != nil {
		return nil, fmt.Errorf("cannot use %s as the home: %w", dir, err)
	}
	h := &Home{dir: dir, flush: (*os.File).Sync}
	if h.settings, err = readSettings(h.SettingsPath()); err != nil {
		return nil, err
	}
	return h, nil
}

// OpenScratch opens a home that need not survive a power cut.
func OpenScratch(dir string) (*Home, error) {
	h, err := Open(dir)
	if err != nil {
		return nil, err
	}
	h.flush = func(*os.File) error { return nil }
	return h, nil
}

// Dir returns the home's absolute path.
func (h *Home) Dir() string { return h.dir }

// path refuses a name that would lead out of the folder.
func (h *Home) path(folder, name string) (string, error) {
	local, err := filepath.Localize(name)
	if err != nil {
		return "", fmt.Errorf("%q cannot name a file in the home", name)
	}
	return filepath.Join(h.dir, folder, local), nil
}

// replace gives path the new contents in one step, or leaves it as it was.
func (h *Home) replace(path string, data []byte, flush bool) error {
	draft, err := os.CreateTemp(filepath.Join(h.dir, draftsDir), "")
	if err != nil {
		return err
	}
	_, err = draft.Write(data)
	if err == nil && flush {
		err = h.flush(draft)
	}
	if err = errors.Join(err, draft.Close()); err == nil {
		err = os.MkdirAll(filepath.Dir(path), ownerOnlyDir)
	}
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // Tidy tries again
	} else if flush {
		err = h.flushFolders(path)
	}
	return err
}

// flushFolders makes a file's name last, and those of the folders that lead to it, which may be new too.
func (h *Home) flushFolders(path string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot flush a folder, and NTFS journals names
	}
	for len(path) > len(h.dir) {
		path = filepath.Dir(path)
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		err = errors.Join(h.flush(folder), folder.Close())
		if err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) { // nor can some network disks
			return err
		}
	}
	return nil
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
