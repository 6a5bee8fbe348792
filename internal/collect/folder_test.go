package collect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/protocol"
)

func TestOnlyWholeSamplesOfAskedForFilesStayInTheFolder(t *testing.T) {
	model := job.Model{Program: &job.Program{Kind: job.Exec, Outputs: []string{"value"}, Collect: []string{"*"}}}
	j, err := job.Job{Samples: 3, Series: []job.Series{
		{Model: model, Params: map[string]any{"p": "../up", "same": true}}, {Model: model, Params: map[string]any{"p": 1.5, "same": true}},
	}}.Name()
	if err != nil {
		t.Fatal(err)
	}
	top := t.TempDir()
	f, err := Open(top+"/into", j)
	if err != nil {
		t.Fatal(err)
	}
	for _, piece := range []protocol.Piece{
		{Parcel: 1, Position: 2, Name: "a/b", Data: []byte("one ")},
		{Parcel: 2, Position: 1, Name: "unfinished"},
		{Parcel: 1, Position: 2, Name: "a/b", Data: []byte("two")},
		{Parcel: 1, Position: 2, Last: true},
		{Parcel: 3, Position: j.Origin(1), Last: true},
	} {
		if err := f.Put(&piece); err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"../x", "a/../../x", "/x", "", ".", `..\x`, "x\x00", "unfinished/x"} {
		if _, refused := errors.AsType[*NameError](f.Put(&protocol.Piece{Parcel: 2, Name: name})); !refused {
			t.Errorf("%q was not laid to its sender", name)
		}
	}
	if present := f.Present(); present.Len() != 2 || present[0].First != 2 || present[1].First != j.Origin(1) || f.Close() != nil {
		t.Errorf("present: %v", present)
	}

	var got []string
	_ = fs.WalkDir(os.DirFS(top), ".", func(name string, entry fs.DirEntry, _ error) error {
		if text, err := os.ReadFile(top + "/" + name); err == nil && entry.Name() != marker && entry.Name() != lockFile {
			got = append(got, name, string(text))
		}
		return nil
	})
	if want := []string{"into/p=..%2Fup/sample-2/a/b", "one two"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func open(t *testing.T, dir string) (*Folder, error) {
	t.Helper()
	model := job.Model{Program: &job.Program{Kind: job.Exec, Outputs: []string{"value"}, Collect: []string{"*"}}}
	j, err := job.Job{Samples: 3, Series: []job.Series{{Model: model}}}.Name()
	if err != nil {
		t.Fatal(err)
	}
	return Open(dir, j)
}

func mustOpen(t *testing.T, dir string) *Folder {
	t.Helper()
	f, err := open(t, dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = f.Close() })
	return f
}

// The run that ended first would delete the start of a file that the other goes on with.
func TestOneRunAtATimeCollectsInAFolder(t *testing.T) {
	dir := t.TempDir()
	first := mustOpen(t, dir)
	err := first.Put(&protocol.Piece{Name: "a", Data: []byte("one ")})
	if second, err := open(t, dir); err == nil {
		t.Error("a second run was let in", second.Close())
	}
	err = errors.Join(err, first.Put(&protocol.Piece{Name: "a", Data: []byte("two")}), first.Put(&protocol.Piece{Last: true}), first.Close())
	if text, _ := os.ReadFile(dir + "/sample-0/a"); string(text) != "one two" || err != nil {
		t.Errorf("got %q, %v", text, err)
	}
	mustOpen(t, dir)
}

func TestRoomIsLeftOnTheDisk(t *testing.T) {
	defer func(usual func(string) uint64) { freeSpace = usual }(freeSpace)
	for atFirst, left := range map[uint64]uint64{100 << 30: 1 << 30, 100 << 20: 50 << 20} {
		free := atFirst
		freeSpace = func(string) uint64 { return free }
		f, piece := mustOpen(t, t.TempDir()), &protocol.Piece{Name: "a", Data: []byte("four")}
		if free = left + 4; f.Put(piece) != nil {
			t.Errorf("of %d bytes, more than %d were kept free", atFirst, left)
		}
		free--
		if err := f.Put(piece); !strings.Contains(fmt.Sprint(err), "make room") || errors.As(err, new(*NameError)) {
			t.Errorf("with %d of %d bytes left: %v", free, atFirst, err)
		}
	}
}

func TestASampleThatNeverEndsIsLaidToItsSender(t *testing.T) {
	f := mustOpen(t, t.TempDir())
	for _, full := range []parcel{{files: job.MaxCollectedFiles}, {bytes: job.MaxCollectedBytes}} {
		f.parcels[0] = full
		if err := f.Put(&protocol.Piece{Name: "a", Data: []byte("x")}); !errors.As(err, new(*NameError)) {
			t.Errorf("after %+v: %v", full, err)
		}
	}
}
