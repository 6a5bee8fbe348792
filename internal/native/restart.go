package native

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/sandbox"
	"github.com/montemesh/montemesh/internal/sim"
)

// evictionTime is how long a program that is being evicted has to save its state.
const evictionTime = 20 * time.Second

// maxRestartBytes bounds restart files once they are unpacked.
const maxRestartBytes = 1 << 30

// beginEviction reports whether err has ended a sample that is to go on elsewhere. If so, the box then
// waits for evictionTime at most.
func beginEviction(ctx context.Context, box *sandbox.Box, err error) bool {
	if !errors.Is(err, context.Canceled) || !errors.Is(context.Cause(ctx), sim.ErrEvicted) {
		return false
	}
	box.Attend(context.Background(), func(ran time.Duration) error {
		if ran > evictionTime {
			return err
		}
		return nil
	})
	return true
}

// filesIn returns the plain files in a box's Work that a test picks.
func filesIn(box *sandbox.Box, picks func(name string) bool) sim.Files {
	return func(take func(string, io.Reader) error) error {
		return fs.WalkDir(os.DirFS(box.Work), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.Type().IsRegular() || name == printed || !picks(name) {
				return err
			}
			file, _, err := box.OpenFile(name)
			if err != nil {
				return err
			}
			defer file.Close()
			return take(name, file)
		})
	}
}

// packRestart returns a command's restart files as one state, or nil if it has left none.
func packRestart(box *sandbox.Box, p *job.Program) ([]byte, error) {
	var state bytes.Buffer
	archive, files := zip.NewWriter(&state), 0
	err := filesIn(box, p.Restarts)(func(name string, content io.Reader) error {
		entry, err := archive.Create(name)
		for files++; err == nil && state.Len() <= job.MaxStateBytes; {
			_, err = io.CopyN(entry, content, job.ChunkBytes)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	})
	if err = errors.Join(err, archive.Close()); err != nil || files == 0 {
		return nil, err
	}
	return state.Bytes(), nil
}

// unpackRestart writes the files of a state, which any volunteer may have made. It can bring only
// those that the job names.
func unpackRestart(box *sandbox.Box, p *job.Program, state []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(state), int64(len(state)))
	if err != nil {
		return err
	}
	room := uint64(maxRestartBytes)
	for _, file := range archive.File {
		if !p.Restarts(file.Name) || file.UncompressedSize64 > room {
			return fmt.Errorf("%q cannot be a restart file", file.Name)
		}
		room -= file.UncompressedSize64
		data, err := fs.ReadFile(archive, file.Name) // which holds it to its size
		if err == nil {
			err = sandbox.Put(box.Work, file.Name, data, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
