package home

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"math"
	"os"

	"github.com/fxamacker/cbor/v2"
)

// A record's file is this version, the value in CBOR, and a CRC-32 of both.
const recordVersion = 1

// recordDecoder reads all that Write can write, such as a path that is not UTF-8.
var recordDecoder, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: math.MaxInt32}.DecMode() // the options are valid

// Write stores v under a name such as "jobs/bafy...", replacing what was there.
func (h *Home) Write(name string, v any) error { return h.write(name, v, false) }

// WriteDurably is Write for a value that must survive a power cut.
func (h *Home) WriteDurably(name string, v any) error { return h.write(name, v, true) }

func (h *Home) write(name string, v any, flush bool) error {
	path, err := h.path(recordsDir, name)
	if err != nil {
		return err
	}
	value, err := cbor.Marshal(v)
	if err != nil {
		return fmt.Errorf("record %s: %w", name, err)
	}
	data := append([]byte{recordVersion}, value...)
	return h.replace(path, binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), flush)
}

// Read loads the named record into v.
func (h *Home) Read(name string, v any) error {
	path, err := h.path(recordsDir, name)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("record %s: %w", name, ErrNotFound)
	} else if err != nil {
		return err
	}
	end := len(data) - crc32.Size
	if end < 1 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return fmt.Errorf("%s is %w", path, ErrDamaged)
	}
	if data[0] != recordVersion {
		return fmt.Errorf("%s has version %d, and this program reads version %d", path, data[0], recordVersion)
	}
	if err := recordDecoder.Unmarshal(data[1:end], v); err != nil {
		return fmt.Errorf("%s is %w: %w", path, ErrDamaged, err)
	}
	return nil
}

// Remove deletes the named record, or folder of records, if there is one.
func (h *Home) Remove(name string) error {
	path, err := h.path(recordsDir, name)
	if err != nil {
		return err
	}
	return os.RemoveAll(path)
}

// List returns the sorted names, without the folder, of the records in it.
func (h *Home) List(folder string) ([]string, error) {
	path, err := h.path(recordsDir, folder)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(path)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, ignoreMissing(err)
}
