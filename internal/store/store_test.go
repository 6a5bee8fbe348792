package store

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

func newStore(t *testing.T, settings string) *Store {
	t.Helper()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "settings.toml"), []byte(settings), 0o600))
	h, err := home.OpenScratch(dir)
	check(t, err)
	return New(h)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bookOf returns a job of so many samples, with a source of about 10 kB, and its first samples done.
func bookOf(t *testing.T, source string, samples, done uint64) *Book {
	t.Helper()
	named, err := job.Job{Series: []job.Series{{Model: job.Model{Source: strings.Repeat(source, 10_000)}}}, Samples: samples}.Name()
	check(t, err)
	book := NewBook(named)
	for sample := range done {
		add(t, book, sample)
	}
	return book
}

func add(t *testing.T, book *Book, sample uint64) {
	t.Helper()
	one := tally.NewAccumulator(1)
	one.Add(0, []float64{float64(sample)})
	_, err := book.Ledger.Add(ledger.Part{Range: ledger.Range{First: sample, End: sample + 1}, Tally: one.Take()}.By("ada"))
	check(t, err)
}

// tidyLater tidies as if every block had been written an hour ago.
func tidyLater(t *testing.T, s *Store) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.home.Dir(), "blocks", "*"))
	for _, path := range paths {
		err = errors.Join(err, os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)))
	}
	check(t, errors.Join(err, s.Tidy()))
}

func TestOldCheckpointsArePrunedButLeadToTheirJob(t *testing.T) {
	s, book := newStore(t, ""), bookOf(t, "a", 100, 0)
	var ids []cid.Cid
	for sample := range uint64(10) {
		add(t, book, sample)
		snapshot := book.Snapshot(false)
		check(t, s.Save(snapshot, Status{State: Running}))
		ids = append(ids, snapshot.ID)
	}
	tidyLater(t, s)
	for i, id := range ids {
		if _, _, err := Load(s.Get, id, nil); (err == nil) != (i >= len(ids)-kept) {
			t.Errorf("checkpoint %d loads with %v", i, err)
		}
		if got, err := s.JobOf(id); got != book.Job.ID {
			t.Errorf("checkpoint %d leads to %s, %v", i, got, err)
		}
	}
}

func TestReceiptOutlastsLaterRuns(t *testing.T) {
	s := newStore(t, "[store]\ncap = '1 kB'")
	receipt := bookOf(t, "a", 8, 8).Snapshot(true)
	check(t, s.Save(receipt, Status{State: Finished, Spare: true}))
	for done := range uint64(2 * kept) {
		check(t, s.Save(bookOf(t, "a", 8, done).Snapshot(false), Status{State: Running}))
	}
	tidyLater(t, s)
	if _, latest, _, err := s.OwnLatest(receipt.Job); err != nil || latest.ID != receipt.ID {
		t.Errorf("the best checkpoint is %+v, %v", latest, err)
	}
}

func TestFullStoreRefusesAJobRatherThanDropOne(t *testing.T) {
	s := newStore(t, "[store]\nquota = '15 kB'")
	first, second := bookOf(t, "a", 8, 8).Snapshot(true), bookOf(t, "b", 8, 1).Snapshot(false)
	check(t, s.Save(first, Status{State: Finished, For: "ada"}))
	if err := s.Save(second, Status{State: Running, For: "ada"}); !errors.Is(err, home.ErrFull) {
		t.Fatalf("a job past the quota is saved with %v", err)
	}
	check(t, s.Save(bookOf(t, "c", 8, 1).Snapshot(false), Status{State: Running, For: "bo"}))

	check(t, s.Save(first, Status{State: Finished, For: "ada", Spare: true}))
	check(t, s.Save(second, Status{State: Running, For: "ada"}))
	if tidyLater(t, s); len(s.Records(first.Job.ID)) != 0 || len(s.Copies()) != 2 {
		t.Errorf("after the first job was collected, the copies are %+v", s.Copies())
	}
}

func files(t *testing.T, s *Store, pattern string) int {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(s.home.Dir(), pattern))
	check(t, err)
	return len(paths)
}

func TestEvictedCopiesLeaveNothing(t *testing.T) {
	s := newStore(t, "[store]\nquota = '15 kB'")
	for _, source := range strings.Split("abcdef", "") {
		for done := range uint64(2 * kept) {
			check(t, s.Save(bookOf(t, source, 8, done).Snapshot(false), Status{State: Stopped, For: "ada", Spare: true}))
		}
	}
	if copies, trails := len(s.Copies()), files(t, s, "records/trails/*"); copies != 1 || trails != 1 {
		t.Errorf("%d copies and %d trails are left", copies, trails)
	}
}

func TestOthersCheckpointsOfAnOwnJobDoNotPileUp(t *testing.T) {
	s, book := newStore(t, ""), bookOf(t, "a", 100, 0)
	for sample := range uint64(50) {
		add(t, book, sample)
		check(t, s.Save(book.Snapshot(false), Status{State: Running, From: "bo"}))
	}
	if got, want := files(t, s, "blocks/*"), len(book.Job.Blocks)+2*kept; got != want {
		t.Errorf("there are %d blocks, want %d", got, want)
	}
}

func TestOneProcessLeadsAJobAndLeavesNoLock(t *testing.T) {
	s, id := newStore(t, ""), bookOf(t, "a", 8, 0).Job.ID
	var leading atomic.Int32
	var processes sync.WaitGroup
	for range 4 {
		processes.Go(func() {
			for range 500 {
				release, elsewhere := s.Lead(id)
				if !elsewhere {
					if leading.Add(1) > 1 {
						t.Error("two lead at once")
					}
					runtime.Gosched()
					leading.Add(-1)
				}
				release()
			}
		})
	}
	processes.Wait()
	if s.Led(id) || files(t, s, "locks/job-*") > 0 {
		t.Error("the lock is left")
	}

	check(t, os.WriteFile(filepath.Join(s.home.Dir(), "locks", "job-of-a-killed-process"), nil, 0o600))
	release, _ := s.Lead(id)
	defer release()
	if check(t, s.Tidy()); !s.Led(id) || files(t, s, "locks/job-*") != 1 {
		t.Error("tidying leaves the wrong locks")
	}
}

func TestCheckpointMustAgreeWithItsJob(t *testing.T) {
	outside := bookOf(t, "a", 8, 7)
	add(t, outside, 9)
	padded := bookOf(t, "a", 8, 7)
	padded.seals = []job.Seal{{Author: strings.Repeat("a", 1000)}}
	root, err := job.Job{Series: padded.Job.Series, Samples: 4, Plan: job.Plan{Steps: 10}}.Name()
	check(t, err)
	for name, snapshot := range map[string]*Snapshot{
		"a receipt that lacks samples": bookOf(t, "a", 8, 7).Snapshot(true),
		"a sample outside the job":     outside.Snapshot(false),
		"a seal with a long name":      padded.Snapshot(false),
		"chains with no stage":         NewBook(root).Snapshot(false),
	} {
		s := newStore(t, "")
		check(t, s.home.Put(snapshot.Blocks()...))
		if _, _, err := Load(s.Get, snapshot.ID, nil); err == nil || !strings.HasPrefix(err.Error(), "checkpoint "+snapshot.ID.String()) {
			t.Errorf("%s loads with %v", name, err)
		}
	}
}

func TestTheLatestCheckpointWinsWhenTheClockJumpsBack(t *testing.T) {
	s := newStore(t, "")
	earlier, later := bookOf(t, "a", 8, 2).Snapshot(false), bookOf(t, "a", 8, 5).Snapshot(false)
	check(t, s.Save(earlier, Status{State: Running}))
	synctest.Test(t, func(t *testing.T) { check(t, s.Save(later, Status{State: Running})) }) // in the year 2000
	tidyLater(t, s)
	if _, got, _, err := s.OwnLatest(later.Job); err != nil || got.ID != later.ID {
		t.Errorf("got %+v, %v", got, err)
	}
}
