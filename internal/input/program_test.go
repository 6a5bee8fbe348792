package input

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
)

func TestCommandLines(t *testing.T) {
	for line, want := range map[string]string{
		`sim -n 2 'a b' "c \"d\" \n" e\ f ''`: `["sim" "-n" "2" "a b" "c \"d\" \\n" "e f" ""] "" ""`,
		`sim 2 <./in >out '<'`:                `["sim" "2" "<"] "in" "out"`,
		`sim | tail`:                          "no shell",
		`sim 2>log`:                           "no shell",
		`sim $HOME`:                           "no shell",
		`sim >`:                               "no shell",
		`sim 'open`:                           "not closed",
		` `:                                   "empty",
		`./missing`:                           "cannot read missing",
	} {
		model, err := Command{Kind: job.Exec, Line: line}.Model()
		got := fmt.Sprint(err)
		if p := model.Program; err == nil {
			got = fmt.Sprintf("%q %q %q", p.Command, p.Stdin, p.Stdout)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestAttachmentsAsUsersSaveThem(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"in/deck": "\uFEFFn = {seed}\r\n", "in/table": "1\r\n", "in/.home/key": "secret"} {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	series := []job.Series{{Model: job.Model{Program: &job.Program{}}}}
	if err := (Attachments{Folder: dir, Inputs: []string{"in"}, Decks: []string{"./in/deck"}}).AddTo(series); err != nil {
		t.Fatal(err)
	}
	got := map[string]string{}
	for name, data := range series[0].Data {
		got[name] = string(data.Bytes())
	}
	if want := `map["./in/deck":"n = {seed}\n" "./in/table":"1\r\n"]`; fmt.Sprintf("%q", got) != want {
		t.Errorf("got %q", got)
	}
}
