package home

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// MaxBlock is the size in bytes of the largest block.
const MaxBlock = 64 << 20

// Block is data with the CID that names it.
type Block = dagcbor.Block

// Check returns ErrDamaged unless id names data.
func Check(id cid.Cid, data []byte) error {
	if !id.Defined() || cid.NewCidV1(id.Type(), dagcbor.Raw(data).CID.Hash()) != id {
		return fmt.Errorf("block %s is %w", id, ErrDamaged)
	}
	return nil
}

// largeBlock is the size from which Put takes a stored copy's word, since a job's
// data is put again with each checkpoint. Get removes such a copy if it is damaged.
const largeBlock = 256 << 10

// Put stores blocks, and repairs any stored copy that is damaged. A block that
// no Holding names lasts only until Tidy finds it.
func (h *Home) Put(blocks ...Block) error {
	for _, b := range blocks {
		path := h.blockPath(b.CID)
		if isStored(path, b.Data) && touch(path) == nil {
			continue
		}
		if len(b.Data) > MaxBlock {
			return fmt.Errorf("a block of %d bytes is over the limit of %s", len(b.Data), Size(MaxBlock))
		}
		if err := Check(b.CID, b.Data); err != nil {
			return err
		}
		if err := h.replace(path, b.Data, false); err != nil {
			return err
		}
	}
	return nil
}

func isStored(path string, data []byte) bool {
	if len(data) >= largeBlock {
		info, err := os.Stat(path)
		return err == nil && info.Size() == int64(len(data))
	}
	stored, err := os.ReadFile(path)
	return err == nil && bytes.Equal(stored, data)
}

// Get returns a block's data, checked against its CID.
func (h *Home) Get(id cid.Cid) ([]byte, error) {
	data, err := os.ReadFile(h.blockPath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("block %s: %w", id, ErrNotFound)
	} else if err != nil {
		return nil, err
	}
	if err := Check(id, data); err != nil {
		if len(data) >= largeBlock {
			_ = os.Remove(h.blockPath(id)) // or the next Get tries again
		}
		return nil, err
	}
	return data, nil
}

// Has reports whether Get would succeed.
func (h *Home) Has(id cid.Cid) bool {
	_, err := h.Get(id)
	return err == nil
}

func (h *Home) blockPath(id cid.Cid) string {
	return filepath.Join(h.dir, blocksDir, id.String())
}

// touch tells a Tidy in any process that a block is about to be held.
func touch(path string) error {
	now := time.Now()
	return os.Chtimes(path, now, now)
}
