package protocol

import (
	"fmt"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// Blocks returns the messages that carry the given blocks.
func Blocks(blocks []dagcbor.Block) []Message {
	messages := make([]Message, len(blocks))
	for i, block := range blocks {
		messages[i] = &Block{Raw: block.CID.Type() == cid.Raw, Data: block.Data}
	}
	return messages
}

// A Bundle is the blocks that a peer has sent, each under the CID of its own bytes.
type Bundle map[cid.Cid][]byte

// Get returns a block.
func (b Bundle) Get(id cid.Cid) ([]byte, error) {
	if data, ok := b[id]; ok {
		return data, nil
	}
	return nil, fmt.Errorf("the peer did not send block %s", id)
}

// ReceiveBundle adds Blocks to the bundle until another message comes, and returns that. Blocks may
// lead up only to a Welcome or a Saved, or a bundle that is kept between calls could grow for ever.
func (c *Conn) ReceiveBundle(bundle Bundle) (Message, error) {
	const overhead = 128 // so that empty blocks count too
	defer func() { c.bundled = 0 }()
	for c.bundled <= MaxBundleBytes {
		m, err := c.Next()
		switch m := m.(type) {
		case *Block:
			name := dagcbor.Encoded
			if m.Raw {
				name = dagcbor.Raw
			}
			bundle[name(m.Data).CID] = m.Data
			c.bundled += len(m.Data) + overhead
			continue
		case *Welcome, *Saved, nil:
		default:
			if c.bundled > 0 {
				return nil, fmt.Errorf("the peer sent blocks before a %T", m)
			}
		}
		return m, err
	}
	return nil, fmt.Errorf("the peer sent over %d bytes of blocks", MaxBundleBytes)
}
