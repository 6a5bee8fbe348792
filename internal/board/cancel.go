package board

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/protocol"
)

const (
	cancelsFolder = member.SwarmFolder + "/cancels"
	// cancelLifetime is how long a member that slept through a cancel can still learn of it.
	cancelLifetime = 30 * 24 * time.Hour
	// maxCancels bounds those on disk. Tidy keeps fewer, so that a flood need not call it each time.
	maxCancels  = 1024
	keptCancels = maxCancels * 3 / 4
)

type cancelRecord struct {
	Signed []byte
	Heard  time.Time
}

// Cancel ends a submission for good, and tells its leads and the nearest members. A later run of the
// same job is another submission. It reports whether any member heard.
func (b *Board) Cancel(ctx context.Context, s *Submission) (heard bool, err error) {
	listeners := b.nearest()
	for _, o := range b.Leads(s) {
		listeners = append(listeners, o.From)
	}
	cancels := [][]byte{b.self.Sign(cancelPurpose, s.block)}
	if err := b.acceptCancel(cancels[0]); err != nil {
		return false, err
	}
	b.publish(ctx, "", &protocol.News{Cancels: cancels})
	return b.canvass(ctx, listeners, cancels), nil
}

// Ended reports whether a submission has been cancelled, or its submitter revoked.
func (b *Board) Ended(s *Submission) bool {
	_, err := b.Check(s.Signed)
	return err != nil || b.cancelOf(s.ID) != nil
}

func (b *Board) acceptCancel(signed []byte) error {
	s, err := b.verify(cancelPurpose, signed)
	if err != nil || b.cancelOf(s.ID) != nil {
		return err
	}
	if !s.MayCancel(s.By) || !s.By.Role.CanSubmit() {
		return fmt.Errorf("only its submitter, %s, or an admin may cancel this job", member.ID(s.Submitter).Short())
	}
	b.cancels.Add(s.ID, signed)
	_ = b.home.Write(cancelsFolder+"/"+s.ID.String(), cancelRecord{signed, time.Now()}) // other members keep it too
	if names, _ := b.home.List(cancelsFolder); len(names) > maxCancels {
		_ = b.Tidy() // the next cancel tries again
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.announce()
	return nil
}

func (b *Board) cancelOf(id cid.Cid) []byte {
	if signed, known := b.cancels.Get(id); known {
		return signed
	}
	var record cancelRecord
	_ = b.home.Read(cancelsFolder+"/"+id.String(), &record) // most submissions have none
	b.cancels.ContainsOrAdd(id, record.Signed)
	return record.Signed
}

// Tidy forgets old cancels. Of too many, it forgets the oldest of the signers that have the most.
func (b *Board) Tidy() error {
	type entry struct {
		name  string
		heard time.Time
		by    member.ID
		later int // how many of its signer's are
	}
	var entries []entry
	names, err := b.home.List(cancelsFolder)
	for _, name := range names {
		var record cancelRecord
		if name = cancelsFolder + "/" + name; b.home.Read(name, &record) != nil || time.Since(record.Heard) > cancelLifetime {
			err = errors.Join(err, b.home.Remove(name))
		} else if len(names) > keptCancels {
			by, _, _ := b.self.Verify(cancelPurpose, record.Signed) // it names a revoked signer too
			entries = append(entries, entry{name: name, heard: record.Heard, by: by.ID})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return b.heard.Compare(a.heard) })
	signed := map[member.ID]int{}
	for i, e := range entries {
		entries[i].later = signed[e.by]
		signed[e.by]++
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return a.later - b.later })
	for _, e := range entries[min(len(entries), keptCancels):] {
		err = errors.Join(err, b.home.Remove(e.name))
	}
	return err
}
