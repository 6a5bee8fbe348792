package mesh

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/ipfs/go-cid"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
)

const (
	blockProtocol = "/montemesh/block/1"

	// headStart is how long the others have to answer before the last resort is asked.
	headStart = 250 * time.Millisecond
	// stall is how long a peer may make no progress.
	stall = 10 * time.Second
)

type blockRequest struct {
	_     struct{} `cbor:",toarray"`
	Block dagcbor.Link
	// MaxSize is 0 to ask only whether the peer has the block.
	MaxSize int
}

// blockReply is followed by the data, if it is no larger than asked. A block that
// the asker may not have looks like one that is missing.
type blockReply struct {
	_    struct{} `cbor:",toarray"`
	Size int      // 0 if it is missing
}

// ServeBlocks answers Fetch with what lookUp gives: nil for a block that is
// missing, or that the peer may not have.
func (m *Mesh) ServeBlocks(lookUp func(Peer, cid.Cid) []byte) {
	m.Handle(blockProtocol, func(from Peer, s network.Stream) {
		defer s.Close()
		var request blockRequest
		if receive(steady{s}, 1<<10, &request) != nil {
			return
		}
		data := lookUp(from, request.Block.Cid)
		if send(steady{s}, blockReply{Size: len(data)}) == nil && len(data) <= request.MaxSize {
			_, _ = steady{s}.Write(data) // the asker notices
		}
	})
}

// Fetch gets a block of 1 to maxSize bytes, checked against its CID, from one of
// the given connected peers. It asks the last resort only if none of them soon
// says that it has the block, or if they all fail to send it.
func (m *Mesh) Fetch(ctx context.Context, id cid.Cid, maxSize int, others []peer.ID, lastResort peer.ID) ([]byte, error) {
	asking, stop := context.WithTimeout(ctx, headStart)
	defer stop()
	holders := make(chan peer.ID, len(others))
	var questions sync.WaitGroup
	for _, from := range others {
		questions.Go(func() {
			if size, _ := m.pull(asking, from, id, 0); size > 0 {
				holders <- from
			}
		})
	}
	go func() {
		questions.Wait()
		close(holders)
	}()
	for from := range holders {
		if _, data := m.pull(ctx, from, id, maxSize); data != nil {
			return data, nil
		}
	}
	if _, data := m.pull(ctx, lastResort, id, maxSize); data != nil {
		return data, nil
	}
	return nil, cmp.Or(ctx.Err(), fmt.Errorf("no member sent block %s", id))
}

// pull returns the size of the peer's copy, and the data if that is within maxSize
// and right. It gives no reasons: the caller just tries another.
func (m *Mesh) pull(ctx context.Context, from peer.ID, id cid.Cid, maxSize int) (size int, data []byte) {
	s, err := m.NewStream(ctx, from, blockProtocol)
	if err != nil {
		return 0, nil
	}
	defer s.Close()
	defer context.AfterFunc(ctx, func() { _ = s.Reset() })()
	var reply blockReply
	if send(steady{s}, blockRequest{Block: dagcbor.Link{Cid: id}, MaxSize: maxSize}) != nil ||
		receive(steady{s}, 1<<10, &reply) != nil || reply.Size <= 0 || reply.Size > maxSize {
		return reply.Size, nil
	}
	data = make([]byte, reply.Size)
	if _, err := io.ReadFull(steady{s}, data); err != nil || home.Check(id, data) != nil {
		return 0, nil
	}
	return reply.Size, data
}

// steady is a stream that fails if it stalls, however long it runs in all. Setting
// a deadline fails only on a closed stream, which the read or write reports.
type steady struct{ network.Stream }

func (s steady) Read(p []byte) (int, error) {
	_ = s.SetReadDeadline(time.Now().Add(stall))
	return s.Stream.Read(p)
}

func (s steady) Write(p []byte) (written int, err error) {
	for piece := range slices.Chunk(p, 64<<10) {
		_ = s.SetWriteDeadline(time.Now().Add(3 * stall)) // the reader frees its window in large steps
		n, err := s.Stream.Write(piece)
		if written += n; err != nil {
			return written, err
		}
	}
	return written, nil
}
