package collect

import (
	"errors"
	"io/fs"
	"os"
	"slices"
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
		if text, err := os.ReadFile(top + "/" + name); err == nil && entry.Name() != marker {
			got = append(got, name, string(text))
		}
		return nil
	})
	if want := []string{"into/p=..%2Fup/sample-2/a/b", "one two"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
