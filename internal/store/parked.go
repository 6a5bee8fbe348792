package store

import (
	"fmt"
	"strconv"

	"github.com/ipfs/go-cid"
)

func parkedFolder(job cid.Cid) string { return "parked/" + job.String() }

// Park saves the state of a sample that is unfinished, or with nil deletes it.
func (s *Store) Park(job cid.Cid, position uint64, state []byte) error {
	name := fmt.Sprint(parkedFolder(job), "/", position)
	if state == nil {
		return s.home.Remove(name)
	}
	return s.home.Write(name, state)
}

// Parked returns a job's states by position. A sample whose state cannot be read starts again.
func (s *Store) Parked(job cid.Cid) map[uint64][]byte {
	states := map[uint64][]byte{}
	names, _ := s.home.List(parkedFolder(job))
	for _, name := range names {
		var state []byte
		if position, err := strconv.ParseUint(name, 10, 64); err == nil && s.home.Read(parkedFolder(job)+"/"+name, &state) == nil {
			states[position] = state
		}
	}
	return states
}

// SetFolder notes where a job's files were collected.
func (s *Store) SetFolder(job cid.Cid, path string) error {
	return s.home.Write("folders/"+job.String(), path)
}

// Folder returns what SetFolder noted, or "".
func (s *Store) Folder(job cid.Cid) (path string) {
	_ = s.home.Read("folders/"+job.String(), &path)
	return path
}
