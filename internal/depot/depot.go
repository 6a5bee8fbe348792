// Package depot moves the chunks of jobs' data between the nodes that each job allows.
//
// A job's other blocks are small, and come in a bundle with each stream. Chunks are pulled, from any
// neighbour that has them, and kept for the same submitter's later jobs. They are never used for
// another submitter's, who could otherwise compute on data by naming it. A Depot may be shared by
// goroutines.
package depot

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/ipfs/go-cid"
	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/sync/errgroup"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

const (
	// inFlight is how many chunks a node pulls at once, and neighbours how many peers it asks for each.
	inFlight   = 4
	neighbours = 8
	// linger is how long fetched chunks stay in memory, for the stream that needed them to open again.
	linger = 30 * time.Second
)

// A Depot is one node's chunks.
type Depot struct {
	mesh *mesh.Mesh
	home *home.Home
	self member.ID

	mu       sync.Mutex
	shelves  map[*shelf]bool
	fetching map[member.ID]chan struct{} // closed when the submitter's fetch ends
}

// A shelf is chunks in memory, for the peers that a submission allows.
type shelf struct {
	submission *board.Submission
	chunks     map[cid.Cid][]byte
}

// New serves chunks on a mesh that has yet to open.
func New(m *mesh.Mesh, b *board.Board, h *home.Home, self member.ID) *Depot {
	d := &Depot{mesh: m, home: h, self: self, shelves: map[*shelf]bool{}, fetching: map[member.ID]chan struct{}{}}
	m.ServeBlocks(func(to mesh.Peer, id cid.Cid) []byte {
		return d.find(id, func(s *board.Submission) bool {
			_, err := b.Check(s.Signed) // its submitter may have been revoked since
			return err == nil && s.Allows(to) == nil
		})
	})
	return d
}

// Share serves a job's data to the peers that the submission allows, until stop is called.
func (d *Depot) Share(s *board.Submission, j *job.Named) (stop func()) {
	chunks := map[cid.Cid][]byte{}
	for _, chunk := range j.Chunks() {
		chunks[chunk.CID] = chunk.Data
	}
	return d.put(&shelf{s, chunks})
}

func (d *Depot) put(s *shelf) (remove func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.shelves[s] = true
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.shelves, s)
	}
}

// find returns a chunk if it is in memory under a submission that will do.
func (d *Depot) find(id cid.Cid, willDo func(*board.Submission) bool) []byte {
	var data []byte
	var under []*board.Submission
	d.mu.Lock()
	for s := range d.shelves {
		if chunk := s.chunks[id]; chunk != nil {
			data, under = chunk, append(under, s.submission)
		}
	}
	d.mu.Unlock()
	if !slices.ContainsFunc(under, willDo) {
		return nil
	}
	return data
}

// ErrMissing says that Fill could not do without the network.
var ErrMissing = errors.New("this node lacks the job's data")

// Fill adds to a bundle of a job's blocks the chunks that this node has already.
func (d *Depot) Fill(s *board.Submission, bundle protocol.Bundle) error {
	_, missing, err := d.fill(s, bundle)
	if len(missing) > 0 {
		return ErrMissing
	}
	return err
}

func (d *Depot) fill(s *board.Submission, bundle protocol.Bundle) (manifests []job.Manifest, missing []cid.Cid, err error) {
	if s.DataBytes == 0 {
		return nil, nil, nil
	}
	if manifests, err = job.Manifests(bundle.Get, s.Job.Cid); err != nil {
		return nil, nil, err
	}
	sameSubmitter := func(other *board.Submission) bool { return other.Submitter == s.Submitter }
	for _, manifest := range manifests {
		onDisk := s.Submitter == d.self || d.home.Holds(holdingName(s, manifest))
		for _, id := range manifest.Chunks {
			data := bundle[id]
			if data == nil {
				data = d.find(id, sameSubmitter)
			}
			if data == nil && onDisk {
				data, _ = d.home.Get(id) // what is damaged is fetched again
			}
			if data != nil {
				bundle[id] = data
			} else if !slices.Contains(missing, id) {
				missing = append(missing, id)
			}
		}
	}
	return manifests, missing, nil
}

// Fetch is Fill, but gets the rest from allowed neighbours or else from the peer that sent the bundle.
func (d *Depot) Fetch(ctx context.Context, s *board.Submission, bundle protocol.Bundle, sender peer.ID) error {
	if s.DataBytes == 0 {
		return nil
	}
	done, err := d.takeTurn(ctx, s.Submitter)
	if err != nil {
		return err
	}
	defer done()
	manifests, missing, err := d.fill(s, bundle)
	if err != nil {
		return err
	}
	arrived := &shelf{s, map[cid.Cid][]byte{}}
	remove := d.put(arrived)
	defer func() { time.AfterFunc(linger, remove) }()

	// Nodes that start together take the chunks in different orders, and so can serve each other.
	rand.Shuffle(len(missing), func(i, j int) { missing[i], missing[j] = missing[j], missing[i] })
	pulls, ctx := errgroup.WithContext(ctx)
	pulls.SetLimit(inFlight)
	for _, id := range missing {
		pulls.Go(func() error {
			data, err := d.mesh.Fetch(ctx, id, job.ChunkBytes, d.sources(s, sender), sender)
			d.mu.Lock()
			defer d.mu.Unlock()
			arrived.chunks[id], bundle[id] = data, data
			return err
		})
	}
	if err := pulls.Wait(); err != nil {
		return fmt.Errorf("fetching the job's data: %w", err)
	}
	if len(missing) > 0 {
		d.keep(s, manifests, bundle)
	}
	return nil
}

// takeTurn keeps a node that both works for a job and holds it from fetching its data twice.
func (d *Depot) takeTurn(ctx context.Context, submitter member.ID) (done func(), err error) {
	mine := make(chan struct{})
	for {
		d.mu.Lock()
		other := d.fetching[submitter]
		if other == nil {
			d.fetching[submitter] = mine
			d.mu.Unlock()
			break
		}
		d.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		delete(d.fetching, submitter)
		close(mine)
	}, nil
}

// sources picks some neighbours to ask. Even a chunk's CID goes only to those that may have it.
func (d *Depot) sources(s *board.Submission, except peer.ID) (ids []peer.ID) {
	peers := d.mesh.Peers()
	for _, i := range rand.Perm(len(peers)) {
		if p := peers[i]; len(ids) < neighbours && p.ID != except && s.Allows(p) == nil {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

// keep stores data as a spare copy within its submitter's quota.
func (d *Depot) keep(s *board.Submission, manifests []job.Manifest, bundle protocol.Bundle) {
	for _, manifest := range manifests {
		var chunks []dagcbor.Block
		for _, id := range manifest.Chunks {
			chunks = append(chunks, dagcbor.Block{CID: id, Data: bundle[id]})
		}
		holding := home.Holding{Name: holdingName(s, manifest), For: s.By.ID.String(), Expendable: true, Blocks: manifest.Chunks}
		_ = d.home.Hold(holding, chunks...) // with no room, the next job fetches it again
	}
}

func holdingName(s *board.Submission, manifest job.Manifest) string {
	return "data-" + manifest.ID.String() + "." + s.By.ID.String()
}
