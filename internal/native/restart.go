package native

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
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
	work, err := os.OpenRoot(box.Work)
	if err != nil {
		return err
	}
	defer work.Close()
	room := uint64(maxRestartBytes)
	for _, file := range archive.File {
		if !p.Restarts(file.Name) || file.UncompressedSize64 > room {
			return fmt.Errorf("%q cannot be a restart file", file.Name)
		}
		room -= file.UncompressedSize64
		if err := extract(work, file); err != nil {
			return err
		}
	}
	return nil
}

func extract(work *os.Root, packed *zip.File) error {
	content, err := packed.Open() // which holds it to its size
	if err != nil {
		return err
	}
	defer content.Close()
	if err := work.MkdirAll(filepath.Dir(packed.Name), 0o700); err != nil {
		return err
	}
	file, err := work.OpenFile(packed.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
