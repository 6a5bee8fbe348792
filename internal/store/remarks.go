package store

import (
	"slices"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

const remarksFolder = "remarks" // JOB, or its root

// Remarks are what a home knows of its latest run of a job, and tells no other.
type Remarks struct {
	// Command has the arguments of `montemesh run` that defined the job.
	Command string
	// Checkpoint and Log are set if the run was in a home that has not lasted, such as a testnet's.
	Checkpoint, Log dagcbor.Link
}

// Remarks returns those on a job, which may be none.
func (s *Store) Remarks(job cid.Cid) (remarks Remarks) {
	_ = s.home.Read(remarksFolder+"/"+job.String(), &remarks) // what cannot be read is as good as missing
	return remarks
}

// Remark records a run's command, and keeps the checkpoint with which it ended elsewhere, unless that
// is nil. As with Import, the checkpoint's work is used only by those who name it.
func (s *Store) Remark(job cid.Cid, command string, elsewhere *Snapshot) error {
	remarks := Remarks{Command: command}
	if elsewhere != nil {
		remarks.Checkpoint, remarks.Log = dagcbor.Link{Cid: elsewhere.ID}, dagcbor.Link{Cid: elsewhere.Log.CID}
		holding := Record{}.keep("elsewhere-"+job.String(), elsewhere.Job, elsewhere.stored())
		if remarks.Log.Defined() {
			holding.Blocks = append(holding.Blocks, remarks.Log.Cid)
		}
		if err := s.home.Hold(holding, slices.Concat(elsewhere.Job.Chunks(), elsewhere.BlocksWithLog())...); err != nil {
			return err
		}
	}
	return s.home.Write(remarksFolder+"/"+job.String(), remarks)
}

// Elsewhere returns the checkpoint that Remark has kept of a job, or nil.
func (s *Store) Elsewhere(job cid.Cid) *Snapshot {
	remarks := s.Remarks(job)
	if !remarks.Checkpoint.Defined() {
		return nil
	}
	_, snapshot, err := Load(s.Get, remarks.Checkpoint.Cid, nil)
	if err != nil {
		return nil
	}
	snapshot.Log = s.log(remarks.Log)
	return snapshot
}

// log returns the block of a log, or the zero block if it is missing or damaged.
func (s *Store) log(link dagcbor.Link) dagcbor.Block {
	if !link.Defined() {
		return dagcbor.Block{}
	}
	data, err := s.Get(link.Cid)
	if err != nil {
		return dagcbor.Block{}
	}
	return dagcbor.Block{CID: link.Cid, Data: data}
}
