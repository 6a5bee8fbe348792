package store

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ipfs/go-cid"
	car "github.com/ipld/go-car/v2"
	"github.com/ipld/go-car/v2/storage"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
)

// maxCARBytes bounds the blocks of one file, which are all read into memory.
const maxCARBytes = 256<<20 + job.MaxDataBytes

// Imported stands for the author of a checkpoint that came from a file.
const Imported = "import"

// WriteCAR writes the snapshot as a CAR file of version 1, with the checkpoint as its root.
func (s *Snapshot) WriteCAR(w io.Writer) error {
	file, err := storage.NewWritable(w, []cid.Cid{s.ID}, car.WriteAsCarV1(true), car.UseWholeCIDs(true))
	if err != nil {
		return err
	}
	for _, block := range append(s.Job.Chunks(), s.Blocks()...) {
		if err := file.Put(context.Background(), block.CID.KeyString(), block.Data); err != nil {
			return err
		}
	}
	return file.Finalize()
}

// ReadCAR reads what WriteCAR wrote. The file may come from anyone: every block is checked against
// its CID, and the checkpoint as Load checks it.
func ReadCAR(r io.Reader) (*Snapshot, error) {
	limited := &io.LimitedReader{R: r, N: maxCARBytes + 1}
	file, err := car.NewBlockReader(bufio.NewReader(limited), car.MaxAllowedSectionSize(home.MaxBlock))
	if err != nil {
		return nil, fmt.Errorf("not a CAR file: %w", err)
	}
	if len(file.Roots) != 1 {
		return nil, fmt.Errorf("the file has %d roots, and an exported job has one", len(file.Roots))
	}
	blocks := map[cid.Cid][]byte{}
	for {
		block, err := file.Next()
		if limited.N == 0 {
			return nil, fmt.Errorf("the file is over the limit of %d bytes", maxCARBytes)
		} else if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("the file is damaged: %w", err)
		}
		blocks[block.Cid()] = block.RawData()
	}
	_, snapshot, err := Load(func(id cid.Cid) ([]byte, error) {
		if data, ok := blocks[id]; ok {
			return data, nil
		}
		return nil, fmt.Errorf("the file lacks block %s", id)
	}, file.Roots[0], nil)
	return snapshot, err
}

// Import keeps a checkpoint's blocks until the home is next tidied. It makes no record of the job,
// so the checkpoint's work is used only by those who name it.
func (s *Store) Import(snapshot *Snapshot) error {
	return s.home.Put(append(snapshot.Job.Chunks(), snapshot.Blocks()...)...)
}
