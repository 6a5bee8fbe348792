package sprng

import (
	"math/big"

	"github.com/montemesh/montemesh/rngstreams/internal/pack"
)

const tag = "sprng/1"

// packed names a stream and counts its draws, so that it is small and cannot hold a broken state.
type packed struct {
	Family       Family
	Param        uint8
	Deep         bool
	Seed, Draws  uint64
	Number, Next [maxNumberBits / 8]byte // big-endian
}

// MarshalBinary packs the stream, with what it has spawned, in a form that any machine can unpack.
func (s *Stream) MarshalBinary() ([]byte, error) {
	p := packed{Family: s.id.family, Param: uint8(s.id.param), Deep: s.id.deep, Seed: s.id.seed, Draws: s.position()}
	s.id.number.FillBytes(p.Number[:])
	s.next.FillBytes(p.Next[:])
	return pack.Encode(tag, p)
}

// UnmarshalBinary restores a stream that [Stream.MarshalBinary] packed. It costs a [New] and a [Stream.Jump].
func (s *Stream) UnmarshalBinary(data []byte) error {
	var p packed
	if err := pack.Decode(data, tag, &p); err != nil {
		return err
	}
	number, next := new(big.Int).SetBytes(p.Number[:]), new(big.Int).SetBytes(p.Next[:])
	stream, err := open(identity{p.Family, int(p.Param), p.Seed, number, p.Deep}, next)
	if err != nil {
		return err
	}
	if err := stream.Jump(p.Draws); err != nil {
		return err
	}
	*s = *stream
	return nil
}
