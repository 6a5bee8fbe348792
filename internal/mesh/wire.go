package mesh

import (
	"encoding/binary"
	"fmt"
	"io"

	"github.com/libp2p/go-libp2p/core/peer"
	ma "github.com/multiformats/go-multiaddr"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// maxAddrs is how many addresses of one peer are passed on or dialled.
	maxAddrs = 24
	// maxAddrBytes bounds an address or a peer ID, of which libp2p allows any length.
	maxAddrBytes = 512
)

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
	address := AddressOf(info)
	return contact{ID: address.Peer, Addrs: address.Addrs}
}

// addrInfo leaves out what is malformed: the ID is then empty.
func (c contact) addrInfo() peer.AddrInfo {
	info, _ := ParseAddress(protocol.Address{Peer: c.ID, Addrs: c.Addrs})
	return info
}

// AddressOf returns a peer's address as it goes on the wire.
func AddressOf(info peer.AddrInfo) protocol.Address {
	address := protocol.Address{Peer: []byte(info.ID)}
	for _, addr := range info.Addrs[:min(len(info.Addrs), maxAddrs)] {
		address.Addrs = append(address.Addrs, addr.Bytes())
	}
	return address
}

// ParseAddress undoes AddressOf. It passes over the multiaddresses that are too long to keep, or that
// this release cannot read.
func ParseAddress(address protocol.Address) (info peer.AddrInfo, err error) {
	for _, raw := range address.Addrs[:min(len(address.Addrs), maxAddrs)] {
		if addr, err := ma.NewMultiaddrBytes(raw); err == nil && len(raw) <= maxAddrBytes {
			info.Addrs = append(info.Addrs, addr)
		}
	}
	if len(address.Peer) > maxAddrBytes {
		return info, fmt.Errorf("a peer ID has %d bytes", len(address.Peer))
	}
	info.ID, err = peer.IDFromBytes(address.Peer)
	return info, err
}
