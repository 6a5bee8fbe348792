package lead

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/montemesh/montemesh/internal/collect"
	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

// openFolder readies the folder of a job that collects files. Such a job is led where its folder is,
// and of its stored work only the samples whose files are there count.
func (r *run) openFolder(request Request) (err error) {
	if request.Detach {
		return errors.New("--detach cannot go with --collect, since the files come to this machine")
	}
	if r.folder, err = collect.Open(request.Folder, r.job); err != nil {
		return fmt.Errorf("cannot collect the files: %w", err)
	}
	if path, err := filepath.Abs(request.Folder); err == nil {
		_ = r.Store.SetFolder(r.job.ID, path) // without it, resume needs --into again
	}
	book, present := r.trusted.Book(), r.folder.Present()
	if lost := book.Ledger.Remove(ledger.All, func(leaf ledger.Leaf) bool { return !present.Contains(leaf.Range) }); len(lost) > 0 {
		r.Events(event.Notice{Text: fmt.Sprintf("computing %d samples again, for the files that %s lacks", lost.Len(), request.Folder)})
		r.trusted = book.Snapshot(false)
	}
	r.latest, r.from, r.resumed = r.trusted, "", r.trusted.Samples
	return nil
}

// loadCargo gives a native program's run its cargo, with the states that this home has saved.
func (r *run) loadCargo() {
	if r.Cargo != nil || !r.job.Series[0].Model.IsNative() {
		return
	}
	r.Cargo, r.parked = &crew.Cargo{}, map[uint64]*crew.State{}
	if r.folder != nil {
		r.Cargo.Files = func(_ context.Context, piece *protocol.Piece) error { return r.folder.Put(piece) }
	}
	for position, state := range r.Store.Parked(r.job.ID) {
		if r.parked[position] = (&crew.State{Position: position, Data: state}); !r.fresh {
			r.Cargo.Keep(r.parked[position])
		}
	}
}

// saveParked brings the home's copies of the unfinished samples up to date, for a job of its own.
func (r *run) saveParked(state store.State) (err error) {
	if r.Cargo == nil || !r.owned() {
		return nil
	}
	before := r.parked
	r.parked = map[uint64]*crew.State{}
	if state != store.Finished {
		for _, parked := range r.Cargo.States(ledger.All) {
			if r.parked[parked.Position] = parked; before[parked.Position] != parked {
				err = errors.Join(err, r.Store.Park(r.job.ID, parked.Position, parked.Data))
			}
		}
	}
	for position := range before {
		if r.parked[position] == nil {
			err = errors.Join(err, r.Store.Park(r.job.ID, position, nil))
		}
	}
	return err
}
