package store

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/montemesh/montemesh/internal/job"
)

// index lets later jobs find this one's work by series.
func (s *Store) index(j *job.Named) error {
	for _, series := range j.SeriesIDs {
		if err := s.home.Write(seriesFolder+"/"+series.String()+"/"+j.ID.String(), true); err != nil {
			return err
		}
	}
	return nil
}

// Reuse adds to the book what the owner's other jobs have done of its series. The error says which
// of that work was damaged.
func (s *Store) Reuse(book *Book) (damage error) {
	if book.Job.HasQuorum() {
		return nil // which packets count is for its own run to say
	}
	others := map[string]bool{}
	for _, series := range book.Job.SeriesIDs {
		names, _ := s.home.List(seriesFolder + "/" + series.String()) // what cannot be read is as good as missing
		for _, name := range names {
			others[name] = true
		}
	}
	delete(others, book.Job.ID.String())
	records := s.read(ownFolder, slices.Sorted(maps.Keys(others))...)
	slices.SortStableFunc(records, func(a, b Record) int { return cmp.Compare(b.Done, a.Done) })
	for _, r := range records {
		if book.Ledger.Samples() == book.Job.Total() {
			break
		}
		if r.From != "" {
			continue // only resuming that job audits it
		}
		other, _, err := s.Latest(r, nil)
		if damage = errors.Join(damage, err); other != nil {
			damage = errors.Join(damage, book.Absorb(other))
		}
	}
	return damage
}
