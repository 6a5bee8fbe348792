package input

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/montemesh/montemesh/internal/job"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAModelIsTheSameHoweverItWasSaved(t *testing.T) {
	const source = "def f(rng):\n    return 1  # ±\n"
	windows := strings.ReplaceAll(source, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, saved := range []string{source, windows, "\ufeff" + windows, utf16} {
		got, err := Model(write(t, "m.PY", saved) + ":f")
		if want := (job.Model{File: "m.PY", Source: source, Function: "f"}); !reflect.DeepEqual(got, want) || err != nil {
			t.Errorf("%q: got %+v, %v", saved, got, err)
		}
	}
}

func TestAModelPastTheSizeLimitIsRefused(t *testing.T) {
	if _, err := Model(write(t, "m.py", strings.Repeat("#", job.MaxSourceBytes))); err != nil {
		t.Error(err)
	}
	if _, err := Model(write(t, "m.py", strings.Repeat("#", job.MaxSourceBytes+1))); err == nil {
		t.Error("a model past the limit was read")
	}
}

func TestAJobFileSaysWhatFlagsWould(t *testing.T) {
	path := write(t, "job.toml", "\ufeffModel = 'm.py:f'\r\nsamples = 1e9\r\nmax_packets = 1_000\r\nfresh = true\r\n"+
		"out = 'rows.csv'\r\n[SET]\r\nVol = 0.2\r\nstrike = '90,100'\r\n")
	got, err := ReadJobFile(path)
	dir := filepath.Dir(path)
	want := &JobFile{
		Model:    filepath.Join(dir, "m.py:f"),
		Lists:    map[string][]string{},
		Flags:    map[string]string{"samples": "1e+09", "max-packets": "1000", "fresh": "true", "out": filepath.Join(dir, "rows.csv")},
		Settings: []Setting{{"Vol", []any{0.2}}, {"strike", []any{int64(90), int64(100)}}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestAFaultyJobFileNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"seed = 1":                           "names no model",
		"model = 'asian'\nseed = 1,5":        "job.toml:2:",
		"model =\u00a0'asian'":               `in "model =\u00a0'asian'"`,
		"model = 'asian'\nx = [\n":           "job.toml:",
		"model = 'asian'\nSeed=1\nseed=2":    "given twice",
		"model = 'asian'\n[params]\nx = 1":   "parameters go under [set]",
		"model = 'asian'\n[set]\nx = [1,{}]": "set: x: an array holds",
	} {
		if _, err := ReadJobFile(write(t, "job.toml", text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
