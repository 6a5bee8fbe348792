package home

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ipfs/go-cid"
	"golang.org/x/text/encoding/unicode"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openWith(t *testing.T, settings string) (*Home, error) {
	t.Helper()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "settings.toml"), []byte(settings), 0o600))
	return Open(dir)
}

func small(t *testing.T) *Home {
	t.Helper()
	h, err := openWith(t, "[store]\ncap = '1000 B'\nquota = '500 B'")
	check(t, err)
	return h
}

func blockOf(name string, size int) Block {
	return dagcbor.Raw(fmt.Appendf(nil, "%*s", size, name))
}

func (h *Home) hold(name, submitter string, size int, expendable bool) error {
	b := blockOf(name, size)
	return h.Hold(Holding{Name: name, For: submitter, Expendable: expendable, Blocks: []cid.Cid{b.CID}}, b)
}

func wantHoldings(t *testing.T, h *Home, want ...string) {
	t.Helper()
	got, err := h.List(holdingsFolder)
	if err != nil || !slices.Equal(got, want) {
		t.Fatalf("holdings = %v, %v; want %v", got, err, want)
	}
}

// age makes every file older than the grace.
func age(t *testing.T, h *Home) {
	t.Helper()
	then := time.Now().Add(-2 * grace)
	check(t, filepath.WalkDir(h.Dir(), func(path string, _ fs.DirEntry, err error) error {
		return errors.Join(err, os.Chtimes(path, then, then))
	}))
}

func TestDamagedBlockIsNoticedAndRepaired(t *testing.T) {
	h, b := small(t), blockOf("checkpoint", 100)
	if _, err := h.Get(b.CID); !errors.Is(err, ErrNotFound) {
		t.Errorf("before Put: %v", err)
	}
	if err := h.Put(Block{CID: b.CID, Data: []byte("something else")}); !errors.Is(err, ErrDamaged) {
		t.Errorf("Put under another's CID: %v", err)
	}
	check(t, h.Put(b))
	check(t, os.Truncate(h.blockPath(b.CID), 50))
	if _, err := h.Get(b.CID); !errors.Is(err, ErrDamaged) || h.Has(b.CID) {
		t.Errorf("after truncation: %v", err)
	}
	check(t, h.Put(b))
	if got, err := h.Get(b.CID); err != nil || !bytes.Equal(got, b.Data) {
		t.Errorf("after repair: %q, %v", got, err)
	}
}

func TestLargeBlockIsRepairedOnceItsDamageIsSeen(t *testing.T) {
	h, b := small(t), blockOf("chunk", largeBlock)
	check(t, h.Put(b))
	check(t, os.WriteFile(h.blockPath(b.CID), make([]byte, largeBlock), 0o600))
	if _, err := h.Get(b.CID); !errors.Is(err, ErrDamaged) {
		t.Errorf("Get = %v", err)
	}
	if err := h.Put(b); err != nil || !h.Has(b.CID) {
		t.Errorf("the block is still damaged after Put = %v", err)
	}
}

func TestEveryDamageToARecordIsNoticed(t *testing.T) {
	h := small(t)
	check(t, h.Write("jobs/one", []int{1, 2, 3}))
	path := filepath.Join(h.Dir(), "records", "jobs", "one")
	good, err := os.ReadFile(path)
	check(t, err)
	for i := range good {
		flipped := bytes.Clone(good)
		flipped[i] ^= 1
		for _, bad := range [][]byte{flipped, good[:i]} {
			check(t, os.WriteFile(path, bad, 0o600))
			if err := h.Read("jobs/one", new([]int)); !errors.Is(err, ErrDamaged) {
				t.Errorf("%x: %v", bad, err)
			}
		}
	}
}

func TestNamesStayInsideTheHome(t *testing.T) {
	h := small(t)
	for _, name := range []string{"../escape", "/absolute", "a/../../b", ""} {
		if h.Write(name, 1) == nil || h.Remove(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestReadersNeverSeeHalfAWrite(t *testing.T) {
	dir := t.TempDir()
	var users sync.WaitGroup
	for i := range 4 {
		users.Go(func() {
			h, err := Open(dir)
			for n := 0; n < 50 && err == nil; n++ {
				var got []byte
				if err = h.Write("shared", bytes.Repeat([]byte{byte(i)}, 1<<16)); err == nil {
					err = h.Read("shared", &got)
				}
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	users.Wait()
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	h, err := Open(filepath.Join(t.TempDir(), "new"))
	check(t, err)
	check(t, h.hold("job", "", 10, false))
	check(t, filepath.Walk(h.Dir(), func(path string, info fs.FileInfo, err error) error {
		if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestADurableWriteFlushesItsFolders(t *testing.T) {
	h := small(t)
	var flushed []string
	h.flush = func(f *os.File) error {
		flushed = append(flushed, filepath.Base(f.Name()))
		return f.Sync()
	}
	check(t, errors.Join(h.Write("jobs/one", 1), h.WriteDurably("swarm/membership", 1)))
	want := []string{"swarm", "records", filepath.Base(h.Dir())}
	if runtime.GOOS == "windows" {
		want = nil
	}
	if !slices.Equal(flushed[1:], want) {
		t.Errorf("after the draft, %v are flushed", flushed[1:])
	}
}

func TestLockHasOneHolder(t *testing.T) {
	h := small(t)
	unlock, first, err := h.TryLock("seat")
	check(t, err)
	_, second, _ := h.TryLock("seat")
	unlock()
	unlock, third, _ := h.TryLock("seat")
	if !first || second || !third {
		t.Fatalf("TryLock gave %v, %v, then %v", first, second, third)
	}
	unlock()
}

func TestFullStoreRefusesRatherThanDrops(t *testing.T) {
	h := small(t)
	check(t, h.hold("a", "ann", 400, false))
	check(t, h.hold("b", "bob", 400, false))
	for _, refused := range []error{h.hold("a2", "ann", 200, false), h.hold("a", "ann", 501, false), h.hold("c", "cy", 300, false)} {
		if !errors.Is(refused, ErrFull) {
			t.Errorf("Hold = %v", refused)
		}
	}
	if h.Has(blockOf("c", 300).CID) {
		t.Error("a refused block was stored")
	}
	check(t, h.hold("a", "ann", 500, false)) // a holding does not count against its successor
	check(t, h.hold("own", "", 5000, true))
	if h.hold("own", "ann", 1, true) == nil {
		t.Error("another submitter replaced the owner's holding")
	}
	age(t, h)
	check(t, h.Tidy())
	wantHoldings(t, h, "a", "b", "own")
}

func TestSharedBlocksCountOnce(t *testing.T) {
	h, data := small(t), blockOf("data", 400)
	for _, name := range []string{"a", "b", "c"} {
		check(t, h.Hold(Holding{Name: name, For: "ann", Expendable: name == "a", Blocks: []cid.Cid{data.CID}}, data))
	}
	if err := h.hold("d", "ann", 200, false); !errors.Is(err, ErrFull) {
		t.Errorf("evicting a holding whose block others need made room: %v", err)
	}
	wantHoldings(t, h, "a", "b", "c")
}

func TestOldestSpareCopiesMakeRoom(t *testing.T) {
	h := small(t)
	check(t, h.hold("b1", "bob", 200, true))
	check(t, h.hold("a1", "ann", 200, true))
	check(t, h.hold("a2", "ann", 200, true))
	check(t, h.hold("a3", "ann", 200, false))
	wantHoldings(t, h, "a2", "a3", "b1") // for ann's quota
	check(t, h.hold("c", "cy", 500, false))
	wantHoldings(t, h, "a2", "a3", "c") // for the cap
	if err := h.hold("d", "di", 400, false); !errors.Is(err, ErrFull) {
		t.Fatalf("Hold = %v", err)
	}
	wantHoldings(t, h, "a2", "a3", "c") // a refusal evicts nothing
}

func TestOthersBlocksGoWithTheirHolding(t *testing.T) {
	h, shared := small(t), blockOf("own", 10)
	check(t, h.hold("own", "", 10, false))
	check(t, h.Hold(Holding{Name: "job", For: "ann", Blocks: []cid.Cid{shared.CID}}, shared))
	for i := range 20 {
		check(t, h.hold("job", "ann", 100+i, false))
		check(t, h.hold(fmt.Sprint("spare", i), "ann", 300, true))
	}
	check(t, h.Release("spare19"))
	if blocks, _ := os.ReadDir(filepath.Join(h.Dir(), blocksDir)); len(blocks) != 2 || !h.Has(shared.CID) {
		t.Errorf("%d blocks are left; the owner's: %v", len(blocks), h.Has(shared.CID))
	}

	check(t, os.Truncate(filepath.Join(h.Dir(), "records", "holdings", "own"), 3))
	if err := h.hold("job", "ann", 10, false); !errors.Is(err, ErrDamaged) {
		t.Errorf("with a damaged holding, Hold = %v", err)
	}
}

func TestManySmallFilesFillAQuota(t *testing.T) {
	h, b := small(t), blockOf("tiny", 4)
	holding := Holding{Name: "first", For: "ann", Blocks: slices.Repeat([]cid.Cid{b.CID}, 40_000)}
	check(t, h.Hold(holding, b))
	holding.Name = "second"
	if err := h.Hold(holding, b); !errors.Is(err, ErrFull) {
		t.Errorf("Hold = %v", err)
	}
}

func TestTidyDeletesOnlyOldBlocksThatNothingHolds(t *testing.T) {
	h := small(t)
	dropped, reused, young := blockOf("dropped", 10), blockOf("reused", 10), blockOf("young", 10)
	check(t, errors.Join(h.hold("kept", "", 10, false), h.Put(dropped, reused)))
	age(t, h)
	check(t, h.Put(reused, young))
	check(t, h.Tidy())
	if !h.Has(blockOf("kept", 10).CID) || h.Has(dropped.CID) || !h.Has(reused.CID) || !h.Has(young.CID) {
		t.Error("the wrong blocks are left")
	}

	check(t, os.Truncate(filepath.Join(h.Dir(), "records", "holdings", "kept"), 3))
	if err := h.Tidy(); !errors.Is(err, ErrDamaged) || !h.Has(blockOf("kept", 10).CID) {
		t.Errorf("with a damaged holding, Tidy = %v", err)
	}
}

func TestSettingsAsEditorsSaveThem(t *testing.T) {
	const clean = "[store]\ncap = \"2 GiB\"\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	for _, text := range []string{clean, "\ufeff" + clean, utf16, strings.ReplaceAll(clean, "\n", "\r\n"), "[Store]\nCap='2gib'", "store.cap = 2147483648"} {
		h, err := openWith(t, text)
		if err != nil || h.Settings().Store != (StoreSettings{Cap: 2 << 30, Quota: 1 << 30}) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"[store]\ncapp = '1 GB'":  `settings.toml:2: there is no setting "store.capp"`,
		"[store]\ncap = '1,5 GB'": `"1,5 GB" is not a size`,
		"[store]\ncap = -1":       "is not a size",
		"\n\n[network\n":          "settings.toml:3:",
		"[network]\nmdns = 'no'":  "settings.toml:2:",
	} {
		if _, err := openWith(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestWhatIsWrittenCanBeRead(t *testing.T) {
	h := small(t)
	for _, want := range [][]string{{"caf\xe9"}, make([]string, 1<<18)} {
		var got []string
		check(t, h.Write("list", want))
		if err := h.Read("list", &got); err != nil || !slices.Equal(got, want) {
			t.Errorf("%d of %d strings come back: %v", len(got), len(want), err)
		}
	}
}
