package home

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Settings is settings.toml, which only the home's owner writes.
type Settings struct {
	Network   NetworkSettings   `toml:"network"`
	Store     StoreSettings     `toml:"store"`
	Volunteer VolunteerSettings `toml:"volunteer"`
	Programs  ProgramSettings   `toml:"programs"`
}

// ProgramSettings says with what, and within what, native programs run.
type ProgramSettings struct {
	// These name the interpreters and compilers. One that is left out is looked for in PATH.
	Python  string `toml:"python"`
	R       string `toml:"r"`
	CC      string `toml:"cc"`
	Fortran string `toml:"fortran"`

	Scratch string   `toml:"scratch"` // "" means the system's temporary folder
	Read    []string `toml:"read"`    // folders that programs may read, besides the system's
	Disk    Size     `toml:"disk"`    // that one program may fill
	// Unconfined lets others' programs run where the system cannot keep them from the owner's files.
	Unconfined bool `toml:"unconfined"`
}

// NetworkSettings says how this machine and the swarm reach each other.
type NetworkSettings struct {
	Listen   []string `toml:"listen"`
	Announce []string `toml:"announce"`
	Via      []string `toml:"via"`
	MDNS     bool     `toml:"mdns"`
}

// StoreSettings limits what the store holds for other submitters.
type StoreSettings struct {
	Cap   Size `toml:"cap"`
	Quota Size `toml:"quota"`
}

// VolunteerSettings is the owner's policy: how much of this machine the swarm may use, and when.
type VolunteerSettings struct {
	Threads         *int     `toml:"threads"` // nil means one for each core
	Memory          Size     `toml:"memory"`  // 0 means half of the machine's
	Hours           Hours    `toml:"hours"`
	PauseOnBattery  bool     `toml:"pause-on-battery"`
	PauseWhenBusy   bool     `toml:"pause-when-busy"`
	PauseWhenTyping bool     `toml:"pause-when-typing"`
	Tags            []string `toml:"tags"`   // each NAME or NAME=VALUE
	Accept          string   `toml:"accept"` // a condition on the jobs that the machine works for
}

func defaultSettings() Settings {
	return Settings{
		Network:   NetworkSettings{MDNS: true},
		Store:     StoreSettings{Cap: 10 << 30, Quota: 1 << 30},
		Volunteer: VolunteerSettings{PauseOnBattery: true, PauseWhenBusy: true},
		Programs:  ProgramSettings{Disk: 10 << 30},
	}
}

// Settings returns the settings as they were when the home was opened.
func (h *Home) Settings() Settings { return h.settings }

// SettingsPath returns where the settings are, or would be.
func (h *Home) SettingsPath() string { return filepath.Join(h.dir, "settings.toml") }

func readSettings(path string) (Settings, error) {
	settings := defaultSettings()
	text, err := os.ReadFile(path)
	if err != nil {
		return settings, ignoreMissing(err)
	}
	decoded := transform.NewReader(bytes.NewReader(text), unicode.BOMOverride(transform.Nop))
	err = toml.NewDecoder(decoded).DisallowUnknownFields().Decode(&settings)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return settings, fmt.Errorf("%s:%d: there is no setting %q", path, line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return settings, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	if err == nil && min(settings.Store.Cap, settings.Store.Quota) < 0 {
		err = errors.New("a negative number is not a size")
	}
	if err != nil {
		return settings, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

// Size is a number of bytes, written like "500 MB" or "2GiB".
type Size int64

func (s Size) String() string { return humanize.IBytes(uint64(max(s, 0))) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(text))
	// ParseBytes drops commas, and would read "1,5 GB" as 15 GB.
	if err != nil || n > math.MaxInt64/2 || bytes.ContainsRune(text, ',') {
		return fmt.Errorf("%q is not a size such as \"500 MB\" or \"1.5 GiB\"", text)
	}
	*s = Size(n)
	return nil
}
