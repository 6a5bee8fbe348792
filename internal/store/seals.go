package store

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/member"
)

const (
	// maxSeals bounds a checkpoint. Past it, the smallest contributions go unsigned.
	maxSeals = 2048
	// sealPurpose keeps a seal from being passed off as another kind of signature.
	sealPurpose = "results"
)

// A Subject is what a seal is about: a job's series, whatever the number of samples. So a seal
// stays good when its job is extended.
type Subject [sha256.Size]byte

// SubjectOf returns the subject of a job's seals.
func SubjectOf(j *job.Named) Subject {
	var all []byte
	for _, id := range j.SeriesIDs {
		all = append(all, id.KeyString()...)
	}
	return sha256.Sum256(all)
}

// Sign completes a seal in a home's name.
func (s Subject) Sign(self *member.Self, seal job.Seal) job.Seal {
	seal.Home = self.ID()
	seal.Signature = self.Vouch(sealPurpose, s, seal.Author, seal.Stream, seal.Samples, seal.Hash)
	return seal
}

func (s Subject) check(seal job.Seal) error {
	if !member.ID(seal.Home).Vouched(seal.Signature, sealPurpose, s, seal.Author, seal.Stream, seal.Samples, seal.Hash) {
		return fmt.Errorf("the signature on the results of %s is false", seal.Author)
	}
	return nil
}

func compareStreams(a, b job.Seal) int {
	return cmp.Or(cmp.Compare(a.Author, b.Author), cmp.Compare(a.Stream, b.Stream))
}

// AddSeals keeps each seal that is genuine, and later than any that the book has of its stream. It
// returns those that are not genuine.
func (b *Book) AddSeals(seals []job.Seal) (forged []job.Seal) {
	subject, kept := SubjectOf(b.Job), slices.Clone(b.seals) // clones of the book share its list
	for _, seal := range seals {
		switch i, known := slices.BinarySearchFunc(kept, seal, compareStreams); {
		case known && kept[i].Samples >= seal.Samples || seal.Samples == 0:
		case subject.check(seal) != nil:
			forged = append(forged, seal)
		case known:
			kept[i] = seal
		default:
			kept = slices.Insert(kept, i, seal)
		}
	}
	if len(kept) > maxSeals {
		slices.SortStableFunc(kept, func(a, b job.Seal) int { return cmp.Compare(b.Samples, a.Samples) })
		kept = kept[:maxSeals]
		slices.SortFunc(kept, compareStreams)
	}
	b.seals = kept
	return forged
}

// wellFormed reports whether a list is within the limits and in order, with no stream counted twice.
func wellFormed(seals []job.Seal) bool {
	for i, seal := range seals {
		if len(seal.Author) > ledger.MaxAuthorBytes || i > 0 && compareStreams(seals[i-1], seal) >= 0 {
			return false
		}
	}
	return len(seals) <= maxSeals
}

// A Credit is how many of the samples that a ledger credits to an author its home has signed for.
type Credit struct {
	Home    member.ID
	Samples uint64
}

// Credits checks the book's seals, and returns the credit of each author that has one.
func (b *Book) Credits() (map[string]Credit, error) {
	subject, authors, credits := SubjectOf(b.Job), b.Ledger.Authors(), map[string]Credit{}
	for _, seal := range b.seals {
		if err := subject.check(seal); err != nil {
			return nil, err
		}
		// A process belongs to one home, so another's word for it adds nothing.
		if credit, met := credits[seal.Author]; !met || credit.Home == seal.Home {
			credits[seal.Author] = Credit{seal.Home, credit.Samples + min(seal.Samples, authors[seal.Author]-credit.Samples)}
		}
	}
	return credits, nil
}
