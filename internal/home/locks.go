package home

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/gofrs/flock"
)

// TryLock takes the named lock unless another caller, in any process, has it.
// The system releases the locks of a process that dies.
func (h *Home) TryLock(name string) (unlock func(), ok bool, err error) {
	lock, err := h.lockFile(name)
	if err != nil {
		return nil, false, err
	}
	if ok, err := lock.TryLock(); !ok {
		return nil, false, err
	}
	return func() { _ = lock.Unlock() }, true, nil
}

// Claim is TryLock for one of countless names: releasing it removes its file.
func (h *Home) Claim(name string) (release func(), ok bool, err error) {
	lock, err := h.lockFile(name)
	if err != nil {
		return nil, false, err
	}
	for {
		if ok, err := lock.TryLock(); !ok {
			return nil, false, err
		}
		// The last holder may have removed the file between its opening and its locking.
		locked, err := lock.Stat()
		named, missing := os.Stat(lock.Path())
		if err == nil && missing == nil && os.SameFile(locked, named) {
			return func() { discard(lock) }, true, nil
		}
		if err := errors.Join(err, ignoreMissing(missing), lock.Unlock()); err != nil {
			return nil, false, err
		}
	}
}

// discard removes a lock's file while no other caller can hold it. What fails is left to TidyClaims.
func discard(lock *flock.Flock) {
	if runtime.GOOS == "windows" { // which removes a file only if nobody has it open
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
	} else if lock.Locked() {
		_ = os.Remove(lock.Path())
		_ = lock.Unlock()
	}
}

// TidyClaims removes the files that processes which died have left of the claims with a prefix.
func (h *Home) TidyClaims(prefix string) error {
	entries, err := os.ReadDir(filepath.Join(h.dir, locksDir))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			if release, ok, _ := h.Claim(entry.Name()); ok {
				release()
			}
		}
	}
	return ignoreMissing(err)
}

// Locked runs f under the named lock, waiting for it if need be.
func (h *Home) Locked(name string, f func() error) error {
	lock, err := h.lockFile(name)
	if err != nil {
		return err
	}
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("lock %s: %w", lock.Path(), err)
	}
	return errors.Join(f(), lock.Unlock())
}

func (h *Home) lockFile(name string) (*flock.Flock, error) {
	path, err := h.path(locksDir, name)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(path), ownerOnlyDir); err != nil {
		return nil, err
	}
	// NFS grants an exclusive lock only on a file that is open for writing.
	return flock.New(path, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(ownerOnlyFile)), nil
}
