package store

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/tally"
)

// A Book is a job with the ledger of what is done. Goroutines must not share one.
type Book struct {
	Job    *job.Named
	Ledger *ledger.Ledger
	pages  map[cid.Cid][]byte // the ledger's blocks when it was last saved or loaded
	seals  []job.Seal
}

// NewBook returns the book of a job that has yet to start.
func NewBook(j *job.Named) *Book {
	return &Book{Job: j, Ledger: ledger.New(), pages: map[cid.Cid][]byte{}}
}

// Range is the positions of a series that may count towards the job.
func (b *Book) Range(series int) ledger.Range {
	origin := b.Job.Origin(series)
	return ledger.Range{First: origin, End: origin + b.Job.End()}
}

// Tally is the tally of what is done of a series.
func (b *Book) Tally(series int) *tally.Tally { return b.Ledger.Sum(b.Range(series)) }

// Absorb adds the work that another job has done on the series that the two have in common.
func (b *Book) Absorb(other *Book) error {
	if !b.canUse(other.Job) {
		return nil
	}
	if slices.Equal(b.Job.SeriesIDs, other.Job.SeriesIDs) {
		b.AddSeals(other.seals)
	}
	theirs := map[cid.Cid]int{}
	for series, id := range other.Job.SeriesIDs {
		theirs[id] = series
	}
	for series, id := range b.Job.SeriesIDs {
		from, shared := theirs[id]
		if !shared {
			continue
		}
		source, target := other.Range(from), b.Range(series)
		for leaf := range other.Ledger.Leaves(source) {
			leaf.Range = ledger.Range{First: leaf.First - source.First + target.First, End: leaf.End - source.First + target.First}
			if !target.Contains(leaf.Range) {
				break
			}
			if _, err := b.Ledger.Add(leaf); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Snapshot is a checkpoint with all the blocks that it needs. Nobody changes one.
type Snapshot struct {
	Job *job.Named
	job.Checkpoint
	ID cid.Cid
	// Signature is that of the home that made the checkpoint, or nil if this one did.
	Signature []byte
	// Log, unless it is zero, is the job's event log. It travels with the checkpoint, and is no part of it.
	Log dagcbor.Block
	// own is the ledger's pages and, last, the checkpoint itself.
	own []dagcbor.Block
	// book is only ever cloned, which is far quicker than reading the pages again.
	book *Book
}

// Snapshot returns a checkpoint of the book as it is now.
func (b *Book) Snapshot(final bool) *Snapshot { return b.snapshot(final, job.Release()) }

func (b *Book) snapshot(final bool, release string) *Snapshot {
	root, fresh := b.Ledger.Save()
	for _, page := range fresh {
		b.pages[page.CID] = page.Data
	}
	s := &Snapshot{Job: b.Job, Checkpoint: job.Checkpoint{
		Job: dagcbor.Link{Cid: b.Job.ID}, Ledger: dagcbor.Link{Cid: root}, Samples: b.Ledger.Samples(), Final: final,
		Release: release, Seals: b.seals,
	}}
	live := map[cid.Cid][]byte{}
	for _, id := range b.Ledger.Blocks() {
		live[id] = b.pages[id]
		s.own = append(s.own, dagcbor.Block{CID: id, Data: live[id]})
	}
	head := s.Encode()
	b.pages, s.ID, s.own = live, head.CID, append(s.own, head)
	s.book = b.clone()
	return s
}

// Blocks returns the job's blocks, but for its Chunks, and the checkpoint's, each after those that it links to.
func (s *Snapshot) Blocks() []dagcbor.Block { return slices.Concat(s.Job.Blocks, s.own) }

// BlocksWithLog is Blocks, and the log if there is one.
func (s *Snapshot) BlocksWithLog() []dagcbor.Block {
	if !s.Log.CID.Defined() {
		return s.Blocks()
	}
	return append(s.Blocks(), s.Log)
}

// Replayable returns an error that names the release to use, if this one would compute other bits.
// A nil snapshot names none.
func (s *Snapshot) Replayable() error {
	if s == nil || s.Job.Series[0].Numerics == job.Numerics {
		return nil
	}
	return fmt.Errorf("the job needs numerics version %d, and this release has version %d: use montemesh %q, which computed it",
		s.Job.Series[0].Numerics, job.Numerics, s.Release)
}

// Load reads a checkpoint, which may come from anyone, and checks all but that its leaves are true.
// The job is read too, unless it is the known one, which may be nil.
func Load(get job.Getter, id cid.Cid, known *job.Named) (*Book, *Snapshot, error) {
	checkpoint, err := job.LoadCheckpoint(get, id)
	if err != nil {
		return nil, nil, err
	}
	if known == nil || known.ID != checkpoint.Job.Cid {
		if known, err = job.Load(get, checkpoint.Job.Cid); err != nil {
			return nil, nil, err
		}
	}
	if known.HasStages() {
		return nil, nil, fmt.Errorf("checkpoint %s is of a study or of chains, and not of one of their stages", id)
	}
	b := NewBook(known)
	b.seals = checkpoint.Seals
	b.Ledger, err = ledger.Load(checkpoint.Ledger.Cid, func(page cid.Cid) ([]byte, error) {
		data, err := get(page)
		b.pages[page] = data
		return data, err
	})
	if err != nil {
		return nil, nil, err
	}
	var inside uint64
	for series := range known.Series {
		inside += b.Tally(series).Samples()
	}
	s := b.snapshot(checkpoint.Final, checkpoint.Release)
	if s.ID != id || !wellFormed(b.seals) || inside != s.Samples || s.Final && !b.finished() {
		return nil, nil, fmt.Errorf("checkpoint %s does not hold the samples that it and its job call for", id)
	}
	return b, s, nil
}

// Book returns a book of its own to whoever has a snapshot.
func (s *Snapshot) Book() *Book { return s.book.clone() }

func (b *Book) clone() *Book {
	clone := *b
	clone.Ledger, clone.pages = b.Ledger.Clone(), maps.Clone(b.pages)
	return &clone
}
