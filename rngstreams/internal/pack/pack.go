// Package pack is the portable form of a stream's state: a tag that names the generator and the
// format's version, then fields of fixed size, little-endian.
package pack

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// Encode packs state, a value of fixed size.
func Encode(tag string, state any) ([]byte, error) {
	return binary.Append([]byte(tag+":"), binary.LittleEndian, state)
}

// Decode fills state from what Encode returned for the same tag and type.
func Decode(data []byte, tag string, state any) error {
	fields, tagged := bytes.CutPrefix(data, []byte(tag+":"))
	if !tagged || len(fields) != binary.Size(state) {
		return fmt.Errorf("not a packed %s stream", tag)
	}
	_, err := binary.Decode(fields, binary.LittleEndian, state)
	return err
}
