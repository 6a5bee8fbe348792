package input

import (
	"debug/elf"
	"debug/macho"
	"encoding/binary"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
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
	for name, text := range map[string]string{"in/deck": "\uFEFFn = {seed}\r\n/", "in/table": "1\r\n", "in/.home/key": "secret"} {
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
	if want := `map["./in/deck":"n = {seed}\n/\n" "./in/table":"1\r\n"]`; fmt.Sprintf("%q", got) != want {
		t.Errorf("got %q", got)
	}
}

func TestEachExecutableGoesUnderItsPlatform(t *testing.T) {
	dir := t.TempDir()
	write := func(name string, header any) {
		data, _ := binary.Append(nil, binary.LittleEndian, header)
		if err := os.WriteFile(filepath.Join(dir, name), append(data, name...), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for name, machine := range map[string]elf.Machine{"sim": elf.EM_X86_64, "twin": elf.EM_X86_64, "arm": elf.EM_AARCH64, "mips": elf.EM_MIPS} {
		write(name, elf.Header64{Ident: [16]byte{0x7F, 'E', 'L', 'F', 2, 1, 1}, Machine: uint16(machine), Version: 1})
	}
	write("mac", [8]uint32{macho.Magic64, uint32(macho.CpuArm64)})
	for others, want := range map[string]string{"arm mac": "[darwin/arm64 linux/amd64 linux/arm64]", "twin": "a second executable", "mips": "is neither"} {
		model, err := Command{Kind: job.Exec, Line: "./sim", Folder: dir, Executables: strings.Fields(others)}.Model()
		if got := fmt.Sprint(slices.Sorted(maps.Keys(model.Program.Code)), err); !strings.Contains(got, want) {
			t.Errorf("with %s: %s", others, got)
		}
	}
}

func TestFilesAreRefusedAsSoonAsTheyPassTheLimit(t *testing.T) {
	dir := t.TempDir()
	for name, size := range map[string]int64{"a": job.MaxDataBytes, "b": 1} {
		if path := filepath.Join(dir, name); os.WriteFile(path, nil, 0o600) != nil || os.Truncate(path, size) != nil {
			t.Fatal("cannot write", path)
		}
	}
	series := []job.Series{{Model: job.Model{Program: &job.Program{}}}}
	if err := (Attachments{Folder: dir, Inputs: []string{"a", "b", "unread"}}).AddTo(series); !strings.Contains(fmt.Sprint(err), "257 MiB") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat("/dev/zero"); err == nil {
		if _, err := readBinary("/dev/zero", 1<<20); !strings.Contains(fmt.Sprint(err), "over the limit") {
			t.Errorf("an endless file gives %v", err)
		}
	}
}
