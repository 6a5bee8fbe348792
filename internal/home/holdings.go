package home

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/ipfs/go-cid"
)

// ErrFull is wrapped by a refusal to hold blocks for another submitter.
var ErrFull = errors.New("no room in the store")

const (
	holdingsFolder = "holdings"
	storeLock      = "store"

	// grace is how long a process has between Put and Hold.
	grace = 10 * time.Minute
)

// Holding is a set of blocks that the store keeps, such as one job's.
type Holding struct {
	Name string
	// For names the submitter whose quota the blocks count against. It is empty
	// for the owner's own work, which is never refused.
	For string
	// Expendable marks a spare copy, which is evicted when room is needed.
	Expendable bool
	Blocks     []cid.Cid
}

type held struct {
	Holding
	Sizes []Size // of Blocks
	Since int64
}

// Hold stores the fresh blocks and replaces the holding of the same name.
// If that would pass the submitter's quota or the store's cap even without the
// expendable holdings, it returns ErrFull and changes nothing.
func (h *Home) Hold(holding Holding, fresh ...Block) error {
	next := held{Holding: holding, Sizes: h.sizesOf(holding.Blocks, fresh), Since: time.Now().UnixNano()}
	return h.Locked(storeLock, func() error {
		if next.For != "" {
			if err := h.admit(next); err != nil {
				return err
			}
		}
		if err := h.Put(fresh...); err != nil {
			return err
		}
		return h.Write(holdingRecord(next.Name), next)
	})
}

// Holds reports whether there is a holding of that name.
func (h *Home) Holds(name string) bool { return h.Read(holdingRecord(name), new(held)) == nil }

// Release ends the named holding.
func (h *Home) Release(name string) error { return h.Remove(holdingRecord(name)) }

func holdingRecord(name string) string { return holdingsFolder + "/" + name }

func (h *Home) sizesOf(ids []cid.Cid, fresh []Block) []Size {
	given := map[cid.Cid]Size{}
	for _, b := range fresh {
		given[b.CID] = Size(len(b.Data))
	}
	sizes := make([]Size, len(ids))
	for i, id := range ids {
		if size, ok := given[id]; ok {
			sizes[i] = size
		} else if info, err := os.Stat(h.blockPath(id)); err == nil {
			sizes[i] = Size(info.Size())
		}
	}
	return sizes
}

// admit makes room for another submitter's holding.
func (h *Home) admit(next held) error {
	all, _, err := h.holdings()
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(all, func(old held) bool { return old.Name == next.Name }); i >= 0 {
		if all[i].For == "" {
			return fmt.Errorf("%s is the owner's holding, and cannot be held for %s", next.Name, next.For)
		}
		all = slices.Delete(all, i, i+1)
	}
	limits := h.settings.Store
	next.Expendable = false // it cannot make room for itself
	all = append(all, next)
	theirs := slices.DeleteFunc(slices.Clone(all), func(old held) bool { return old.For != next.For })
	overQuota, fits := evictions(theirs, limits.Quota)
	if !fits {
		return fmt.Errorf("%w: the submitter's quota is %s", ErrFull, limits.Quota)
	}
	all = slices.DeleteFunc(all, func(old held) bool { return slices.Contains(overQuota, old.Name) })
	overCap, fits := evictions(all, limits.Cap)
	if !fits {
		return fmt.Errorf("%w: its cap is %s", ErrFull, limits.Cap)
	}
	return h.releaseAll(append(overQuota, overCap...))
}

// evictions picks the oldest expendable holdings until the rest fit in room. A
// block counts once, however many jobs share it.
func evictions(all []held, room Size) (names []string, fits bool) {
	holders := map[cid.Cid]int{}
	for _, one := range all {
		for i, id := range one.Blocks {
			if holders[id]++; holders[id] == 1 {
				room -= one.Sizes[i]
			}
		}
	}
	for _, one := range all {
		if room >= 0 || !one.Expendable || one.For == "" {
			continue
		}
		names = append(names, one.Name)
		for i, id := range one.Blocks {
			if holders[id]--; holders[id] == 0 {
				room += one.Sizes[i]
			}
		}
	}
	return names, room >= 0
}

func (h *Home) releaseAll(names []string) error {
	for _, name := range names {
		if err := h.Release(name); err != nil {
			return err
		}
	}
	return nil
}

// holdings returns the holdings, oldest first, and why any could not be read.
func (h *Home) holdings() (all []held, damage, err error) {
	names, err := h.List(holdingsFolder)
	for _, name := range names {
		var one held
		switch err := h.Read(holdingRecord(name), &one); {
		case err == nil && len(one.Sizes) == len(one.Blocks):
			all = append(all, one)
		case !errors.Is(err, ErrNotFound):
			damage = cmp.Or(err, fmt.Errorf("holding %s is %w", name, ErrDamaged))
		}
	}
	slices.SortFunc(all, func(a, b held) int { return cmp.Compare(a.Since, b.Since) })
	return all, damage, err
}

// Tidy evicts expendable holdings that are over the cap, and deletes the blocks
// that nothing holds and the drafts of processes that died while writing.
func (h *Home) Tidy() error {
	return h.Locked(storeLock, func() error {
		all, damage, err := h.holdings()
		if err != nil {
			return err
		}
		if damage != nil {
			return fmt.Errorf("cannot tell which blocks are still wanted, so all are kept: %w", damage)
		}
		evicted, _ := evictions(all, h.settings.Store.Cap)
		wanted := map[string]bool{}
		for _, one := range all {
			if !slices.Contains(evicted, one.Name) {
				for _, id := range one.Blocks {
					wanted[id.String()] = true
				}
			}
		}
		return errors.Join(h.releaseAll(evicted), h.sweep(blocksDir, wanted), h.sweep(draftsDir, nil))
	})
}

func (h *Home) sweep(folder string, wanted map[string]bool) error {
	entries, err := os.ReadDir(filepath.Join(h.dir, folder))
	if err != nil {
		return ignoreMissing(err)
	}
	for _, entry := range entries {
		if wanted[entry.Name()] {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > grace {
			if err := os.Remove(filepath.Join(h.dir, folder, entry.Name())); ignoreMissing(err) != nil {
				return err
			}
		}
	}
	return nil
}
