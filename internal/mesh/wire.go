package mesh

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// maxAddrs is how many addresses of one peer are passed on or dialled.
const maxAddrs = 24

// send writes one message: four bytes of length, then CBOR.
func send(w io.Writer, message any) error {
	body, err := dagcbor.Marshal(message)
	if err != nil {
		return err
	}
	_, err = w.Write(append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...))
	return err
}

// receive reads one message of at most limit bytes. Memory grows with what
// arrives, not with what the length promises.
func receive(r io.Reader, limit int64, message any) error {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return err
	}
	if int64(length) > limit {
		return fmt.Errorf("a message of %d bytes is over the limit of %d", length, limit)
	}
	body, err := io.ReadAll(io.LimitReader(r, int64(length)))
	if err != nil {
		return err
	}
	if len(body) < int(length) {
		return io.ErrUnexpectedEOF
	}
	return dagcbor.Unmarshal(body, message)
}

// contact is a peer.AddrInfo on the wire or the disk.
type contact struct {
	_     struct{} `cbor:",toarray"`
	ID    []byte
	Addrs [][]byte
}

func contactOf(info peer.AddrInfo) contact {
	c := contact{ID: []byte(info.ID)}
	for _, addr := range info.Addrs[:min(len(info.Addrs), maxAddrs)] {
		c.Addrs = append(c.Addrs, addr.Bytes())
	}
	return c
}

// addrInfo leaves out what is malformed: the ID is then empty.
func (c contact) addrInfo() peer.AddrInfo {
	const maxAddrBytes = 512
	var info peer.AddrInfo
	info.ID, _ = peer.IDFromBytes(c.ID)
	for _, raw := range c.Addrs[:min(len(c.Addrs), maxAddrs)] {
		if addr, err := ma.NewMultiaddrBytes(raw); err == nil && len(raw) <= maxAddrBytes {
			info.Addrs = append(info.Addrs, addr)
		}
	}
	return info
}
