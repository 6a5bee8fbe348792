package mesh

import (
	"bytes"
	"sync/atomic"
	"testing"

	"github.com/ipfs/go-cid"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/member"
)

func TestFetchPrefersNeighboursAndTrustsNone(t *testing.T) {
	t.Parallel()
	first := founded(t)
	asker, block := start(t, first), dagcbor.Raw(bytes.Repeat([]byte("data"), 1<<18))
	var leadAsked atomic.Int64
	serving := func(data []byte, asked *atomic.Int64) peer.ID {
		n := start(t, joined(t, inviteFrom(first, member.Terms{}), ""))
		n.ServeBlocks(func(Peer, cid.Cid) []byte { asked.Add(1); return data })
		asker.meet(t, n)
		return n.ID()
	}
	lead, holder := serving(block.Data, &leadAsked), serving(block.Data, new(atomic.Int64))
	empty, damaged := serving(nil, new(atomic.Int64)), serving(block.Data[1:], new(atomic.Int64))
	fetch := func(maxSize int, lastResort peer.ID, others ...peer.ID) bool {
		data, err := asker.Fetch(t.Context(), block.CID, maxSize, others, lastResort)
		if err == nil && !bytes.Equal(data, block.Data) {
			t.Fatal("fetched the wrong bytes")
		}
		return err == nil
	}

	// A neighbour that is slow to answer is passed over, so a busy machine may need several tries.
	eventually(t, "the lead is spared", func() bool {
		leadAsked.Store(0)
		return fetch(1<<20, lead, empty, damaged, holder) && leadAsked.Load() == 0
	})
	if !fetch(1<<20, lead, empty, damaged) || fetch(1<<20, damaged, empty) || fetch(1<<20-1, lead, holder) {
		t.Error("want the last resort's block, but never a damaged or oversized one")
	}
}
