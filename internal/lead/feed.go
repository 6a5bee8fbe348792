package lead

import (
	"bytes"
	"fmt"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

// A feed is a stream that carries checkpoints. Each brings only the blocks that the last one lacked.
// One goroutine may send on it while another receives.
type feed struct {
	self     *member.Self
	conn     *protocol.Conn
	sent     map[cid.Cid]bool
	received protocol.Bundle
}

// signedCheckpoint is the purpose of a checkpoint's signature.
const signedCheckpoint = "checkpoint"

func (s *Service) newFeed(conn *protocol.Conn) *feed {
	return &feed{self: s.Self, conn: conn, received: protocol.Bundle{}}
}

func (f *feed) send(snapshot *store.Snapshot, saved protocol.Saved) {
	var fresh []dagcbor.Block
	sent := map[cid.Cid]bool{}
	for _, block := range snapshot.BlocksWithLog() {
		if sent[block.CID] = true; !f.sent[block.CID] {
			fresh = append(fresh, block)
		}
	}
	f.sent, saved.Checkpoint = sent, dagcbor.Link{Cid: snapshot.ID}
	saved.Log = dagcbor.Link{Cid: snapshot.Log.CID}
	if saved.Signature = snapshot.Signature; saved.Signature == nil {
		saved.Signature = f.self.Sign(signedCheckpoint, snapshot.ID.Bytes())
	}
	f.conn.Send(append(protocol.Blocks(fresh), &saved)...)
}

// next returns the next message but for blocks.
func (f *feed) next() (protocol.Message, error) { return f.conn.ReceiveBundle(f.received) }

// open reads the checkpoint that has just come, which must be of the given job and signed by a
// member that may lead.
func (f *feed) open(saved *protocol.Saved, want cid.Cid, known *job.Named) (*store.Book, crew.Foreign, error) {
	signer, signed, err := f.self.Verify(signedCheckpoint, saved.Signature)
	if err != nil {
		return nil, crew.Foreign{}, fmt.Errorf("the signature of checkpoint %s: %w", saved.Checkpoint, err)
	}
	if !bytes.Equal(signed, saved.Checkpoint.Bytes()) || !signer.Role.CanSubmit() {
		return nil, crew.Foreign{}, fmt.Errorf("checkpoint %s is not signed by a member that may lead", saved.Checkpoint)
	}
	book, snapshot, err := store.Load(f.received.Get, saved.Checkpoint.Cid, known)
	if err != nil {
		return nil, crew.Foreign{}, err
	}
	if snapshot.Job.ID != want {
		return nil, crew.Foreign{}, fmt.Errorf("checkpoint %s is of another job than %s", snapshot.ID, want)
	}
	if data, sent := f.received[saved.Log.Cid]; sent {
		snapshot.Log = dagcbor.Block{CID: saved.Log.Cid, Data: data}
	}
	clear(f.received)
	for _, block := range snapshot.BlocksWithLog() {
		f.received[block.CID] = block.Data
	}
	snapshot.Signature = saved.Signature
	return book, crew.Foreign{Snapshot: snapshot, From: fmt.Sprintf("%s (%s)", signer.Name, signer.ID.Short())}, nil
}
