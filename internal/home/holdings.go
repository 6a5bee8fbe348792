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

// However small, a block takes a file, and a holding takes several records. For others' holdings this
// overhead must fit a limit too, or leastOverhead if that is more.
const (
	blockOverhead   = 4 << 10
	holdingOverhead = 256 << 10
	leastOverhead   = 256 << 20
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

func (one held) overhead() Size {
	if one.For == "" {
		return 0
	}
	return holdingOverhead + blockOverhead*Size(len(one.Blocks))
}

// Hold stores the fresh blocks and replaces the holding of the same name.
// If that would pass the submitter's quota or the store's cap even without the
// expendable holdings, it returns ErrFull and changes nothing.
func (h *Home) Hold(holding Holding, fresh ...Block) error {
	return h.keep(holding, fresh, holding.For != "")
}

// HoldReceived is Hold for blocks that came from another member. That may send them at any rate, so
// those that they replace are deleted at once, as they always are in a holding for others.
func (h *Home) HoldReceived(holding Holding, fresh ...Block) error {
	return h.keep(holding, fresh, true)
}

func (h *Home) keep(holding Holding, fresh []Block, received bool) error {
	next := held{Holding: holding, Sizes: h.sizesOf(holding.Blocks, fresh), Since: time.Now().UnixNano()}
	write := func() error {
		if err := h.Put(fresh...); err != nil {
			return err
		}
		return h.Write(holdingRecord(next.Name), next)
	}
	return h.Locked(storeLock, func() error {
		if !received {
			return write()
		}
		before, damaged, err := h.holdings()
		if err != nil {
			return err
		}
		if delete(damaged, next.Name); next.For == "" && len(damaged) > 0 {
			return write()
		} else if len(damaged) > 0 {
			return damaged.err()
		}
		evicted, err := h.admit(next, before)
		if err == nil {
			err = write()
		}
		if err != nil {
			return err
		}
		return h.settle(before, append(without(before, append(evicted, next.Name)), next))
	})
}

// Holds reports whether there is a holding of that name.
func (h *Home) Holds(name string) bool { return h.Read(holdingRecord(name), new(held)) == nil }

// Holdings returns the sorted names of the holdings.
func (h *Home) Holdings() ([]string, error) { return h.List(holdingsFolder) }

// Release ends the named holdings, and deletes the blocks that they alone had.
func (h *Home) Release(names ...string) error {
	if len(names) == 0 {
		return nil
	}
	return h.Locked(storeLock, func() error {
		before, damaged, err := h.holdings()
		if err = cmp.Or(err, damaged.err()); err != nil {
			return err
		}
		return h.settle(before, without(before, names))
	})
}

func without(all []held, names []string) []held {
	return slices.DeleteFunc(slices.Clone(all), func(one held) bool { return slices.Contains(names, one.Name) })
}

func blocksOf(all []held) map[cid.Cid]bool {
	blocks := map[cid.Cid]bool{}
	for _, one := range all {
		for _, id := range one.Blocks {
			blocks[id] = true
		}
	}
	return blocks
}

// settle removes the holdings and the blocks that there were before, and are not after.
func (h *Home) settle(before, after []held) error {
	stays := map[string]bool{}
	for _, one := range after {
		stays[one.Name] = true
	}
	wanted := blocksOf(after)
	for _, one := range before {
		if !stays[one.Name] {
			if err := h.Remove(holdingRecord(one.Name)); err != nil {
				return err
			}
		}
		for _, id := range one.Blocks {
			if !wanted[id] {
				_ = os.Remove(h.blockPath(id)) // Tidy tries again
			}
		}
	}
	return nil
}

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

// admit names the holdings that must go to make room for another submitter's.
func (h *Home) admit(next held, all []held) (evicted []string, _ error) {
	if next.For == "" {
		return nil, nil
	}
	if slices.ContainsFunc(all, func(old held) bool { return old.Name == next.Name && old.For == "" }) {
		return nil, fmt.Errorf("%s is the owner's holding, and cannot be held for %s", next.Name, next.For)
	}
	limits := h.settings.Store
	next.Expendable = false // it cannot make room for itself
	all = append(without(all, []string{next.Name}), next)
	theirs := slices.DeleteFunc(slices.Clone(all), func(old held) bool { return old.For != next.For })
	overQuota, fits := evictions(theirs, limits.Quota)
	if !fits {
		return nil, fmt.Errorf("%w: the submitter's quota is %s", ErrFull, limits.Quota)
	}
	overCap, fits := evictions(without(all, overQuota), limits.Cap)
	if !fits {
		return nil, fmt.Errorf("%w: its cap is %s", ErrFull, limits.Cap)
	}
	return append(overQuota, overCap...), nil
}

// evictions picks the oldest expendable holdings until the rest fit in room. A
// block counts once, however many jobs share it.
func evictions(all []held, room Size) (names []string, fits bool) {
	holders, overheadRoom := map[cid.Cid]int{}, max(room, leastOverhead)
	for _, one := range all {
		overheadRoom -= one.overhead()
		for i, id := range one.Blocks {
			if holders[id]++; holders[id] == 1 {
				room -= one.Sizes[i]
			}
		}
	}
	for _, one := range all {
		if min(room, overheadRoom) >= 0 || !one.Expendable || one.For == "" {
			continue
		}
		names, overheadRoom = append(names, one.Name), overheadRoom+one.overhead()
		for i, id := range one.Blocks {
			if holders[id]--; holders[id] == 0 {
				room += one.Sizes[i]
			}
		}
	}
	return names, min(room, overheadRoom) >= 0
}

// damage says why holdings cannot be read, by their names.
type damage map[string]error

func (d damage) err() error {
	for _, err := range d {
		return fmt.Errorf("cannot tell which blocks are still wanted, so all are kept and none is added for others: %w", err)
	}
	return nil
}

// holdings returns the holdings that can be read, oldest first.
func (h *Home) holdings() (all []held, damaged damage, err error) {
	names, err := h.Holdings()
	damaged = damage{}
	for _, name := range names {
		var one held
		switch err := h.Read(holdingRecord(name), &one); {
		case err == nil && len(one.Sizes) == len(one.Blocks):
			all = append(all, one)
		case !errors.Is(err, ErrNotFound):
			damaged[name] = cmp.Or(err, fmt.Errorf("holding %s is %w", name, ErrDamaged))
		}
	}
	slices.SortFunc(all, func(a, b held) int { return cmp.Compare(a.Since, b.Since) })
	return all, damaged, err
}

// Tidy evicts expendable holdings that are over the cap, and deletes the blocks
// that nothing holds and the drafts of processes that died while writing.
func (h *Home) Tidy() error {
	return h.Locked(storeLock, func() error {
		before, damaged, err := h.holdings()
		if err = cmp.Or(err, damaged.err()); err != nil {
			return err
		}
		evicted, _ := evictions(before, h.settings.Store.Cap)
		after, wanted := without(before, evicted), map[string]bool{}
		for id := range blocksOf(after) {
			wanted[id.String()] = true
		}
		return errors.Join(h.settle(before, after), h.sweep(blocksDir, wanted), h.sweep(draftsDir, nil))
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
