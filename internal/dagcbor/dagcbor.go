// Package dagcbor gives a Go value one encoding, in DAG-CBOR, and names the result by its CID.
//
// Values follow the rules of github.com/fxamacker/cbor, and refer to other blocks through a Link.
// Everything here is safe for concurrent use.
package dagcbor

import (
	"errors"
	"fmt"

	"github.com/fxamacker/cbor/v2"
	"github.com/ipfs/go-cid"
	"github.com/multiformats/go-multihash"
)

// linkTag is the CBOR tag that IPLD gives to a CID.
const linkTag = 42

var (
	encoder = must(cbor.EncOptions{
		Sort:          cbor.SortLengthFirst,
		ShortestFloat: cbor.ShortestFloatNone,
		NaNConvert:    cbor.NaNConvertReject,
		InfConvert:    cbor.InfConvertReject,
		IndefLength:   cbor.IndefLengthForbidden,
		NilContainers: cbor.NilContainerAsEmpty,
	}.EncMode())
	decoder = must(cbor.DecOptions{
		DupMapKey:   cbor.DupMapKeyEnforcedAPF,
		IndefLength: cbor.IndefLengthForbidden,
		IntDec:      cbor.IntDecConvertSignedOrFail,
		NaN:         cbor.NaNDecodeForbidden,
		Inf:         cbor.InfDecodeForbidden,
	}.DecMode())
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Marshal encodes value. It refuses NaN and the infinities, which DAG-CBOR lacks.
func Marshal(value any) ([]byte, error) { return encoder.Marshal(value) }

// Unmarshal decodes data, which may come from anyone, into value.
func Unmarshal(data []byte, value any) error { return decoder.Unmarshal(data, value) }

// A Block is some bytes and the CID that names them.
type Block struct {
	CID  cid.Cid
	Data []byte
}

// Encode returns value as a DAG-CBOR block.
func Encode(value any) (Block, error) {
	data, err := Marshal(value)
	if err != nil {
		return Block{}, err
	}
	return Encoded(data), nil
}

// Encoded returns as a block what Marshal has already encoded.
func Encoded(data []byte) Block { return newBlock(cid.DagCBOR, data) }

// Raw returns data as a block with no structure.
func Raw(data []byte) Block { return newBlock(cid.Raw, data) }

func newBlock(codec uint64, data []byte) Block {
	return Block{cid.NewCidV1(codec, must(multihash.Sum(data, multihash.SHA2_256, -1))), data}
}

// A Link is a CID inside a block. The zero Link is encoded as null.
type Link struct{ cid.Cid }

// MarshalCBOR implements cbor.Marshaler.
func (l Link) MarshalCBOR() ([]byte, error) {
	if !l.Defined() {
		return Marshal(nil)
	}
	return Marshal(cbor.Tag{Number: linkTag, Content: append([]byte{0}, l.Bytes()...)})
}

// UnmarshalCBOR implements cbor.Unmarshaler.
func (l *Link) UnmarshalCBOR(data []byte) error {
	var tag *cbor.Tag
	if err := Unmarshal(data, &tag); err != nil {
		return fmt.Errorf("reading a link: %w", err)
	}
	if tag == nil {
		*l = Link{}
		return nil
	}
	content, _ := tag.Content.([]byte)
	if tag.Number != linkTag || len(content) == 0 || content[0] != 0 {
		return errors.New("reading a link: not a CID")
	}
	var err error
	l.Cid, err = cid.Cast(content[1:])
	return err
}
