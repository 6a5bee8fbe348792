package lead

import (
	"fmt"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

// A feed is a stream that carries checkpoints. Each brings only the blocks that the last one lacked.
// One goroutine may send on it while another receives.
type feed struct {
	conn     *protocol.Conn
	sent     map[cid.Cid]bool
	received protocol.Bundle
}

func newFeed(conn *protocol.Conn) *feed { return &feed{conn: conn, received: protocol.Bundle{}} }

func (f *feed) send(snapshot *store.Snapshot, saved protocol.Saved) {
	var fresh []dagcbor.Block
	sent := map[cid.Cid]bool{}
	for _, block := range snapshot.Blocks() {
		if sent[block.CID] = true; !f.sent[block.CID] {
			fresh = append(fresh, block)
		}
	}
	f.sent, saved.Checkpoint = sent, dagcbor.Link{Cid: snapshot.ID}
	f.conn.Send(append(protocol.Blocks(fresh), &saved)...)
}

// next returns the next message but for blocks.
func (f *feed) next() (protocol.Message, error) { return f.conn.ReceiveBundle(f.received) }

// open reads the checkpoint that has just come, which must be of the given job.
func (f *feed) open(saved *protocol.Saved, want cid.Cid, known *job.Named) (*store.Book, *store.Snapshot, error) {
	book, snapshot, err := store.Load(f.received.Get, saved.Checkpoint.Cid, known)
	if err != nil {
		return nil, nil, err
	}
	if snapshot.Job.ID != want {
		return nil, nil, fmt.Errorf("checkpoint %s is of another job than %s", snapshot.ID, want)
	}
	clear(f.received)
	for _, block := range snapshot.Blocks() {
		f.received[block.CID] = block.Data
	}
	return book, snapshot, nil
}
