package crew

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/timeline"
	"github.com/montemesh/montemesh/protocol"
)

// Sealer returns what signs this node's reports on a stream that has been welcomed.
func (h *Host) Sealer(j *job.Named, welcome *protocol.Welcome) func(protocol.Transcript) *protocol.Seal {
	subject := store.SubjectOf(j)
	return func(t protocol.Transcript) *protocol.Seal {
		seal := subject.Sign(h.Self, job.Seal{Author: h.ID, Stream: welcome.Stream, Samples: t.Samples, Hash: t.Hash})
		return &protocol.Seal{Signature: seal.Signature}
	}
}

// seals holds the signatures that have come since a lead's last checkpoint. Each outdates those
// before it on its stream, so only the last is ever checked, and that spares most of their cost.
type seals struct {
	book   *store.Book
	latest map[*remote]job.Seal
	// own stands for this machine's threads, whose results travel on no stream.
	own job.Seal
}

func newSeals(book *store.Book, author string) *seals {
	return &seals{book: book, latest: map[*remote]job.Seal{}, own: job.Seal{Author: author, Stream: newStreamID()}}
}

// newStreamID fits an int64, as IPLD's tools need of every integer in a block.
func newStreamID() uint64 { return uint64(rand.Int64()) }

// sealOf completes a message with what its stream has carried.
func (r *remote) sealOf(m *protocol.Seal) job.Seal {
	heard := r.conn.Heard()
	return job.Seal{Author: r.id, Home: r.peer.Member.ID, Stream: r.stream, Samples: heard.Samples, Hash: heard.Hash, Signature: m.Signature}
}

// RecordSeals gives a lead's book the signatures on the results that it has, and sends away any
// volunteer whose signature is false. Call it within Inspect.
func (c *Crew) RecordSeals() {
	s := c.seals
	authors := s.book.Ledger.Authors()
	fresh := slices.DeleteFunc(slices.Collect(maps.Values(s.latest)), func(seal job.Seal) bool { return authors[seal.Author] == 0 })
	if authors[s.own.Author] > 0 {
		s.own.Hash = s.book.Ledger.Total().Digest()
		fresh = append(fresh, store.SubjectOf(s.book.Job).Sign(c.host.Self, s.own))
	}
	clear(s.latest)
	for _, forged := range s.book.AddSeals(fresh) {
		c.warn("the job goes on without %s: %v", forged.Author, errForged)
		c.scheduler.Leave(time.Since(c.start), forged.Author)
		c.log.Leave(time.Now(), forged.Author, timeline.Refused)
		c.shun(forged.Author, protocol.Refusal(errForged))
	}
}

var errForged = errors.New("the signature on its results is false")
