package store

import "github.com/ipfs/go-cid"

const walksFolder = "walks"

// A walk is the record of a job with stages, whose own records cannot say whether another follows.
type walk struct{ State State }

// WalkState returns how the last run of a job with stages ended, or Running if it did not.
func (s *Store) WalkState(root cid.Cid) State {
	w := walk{Running}
	_ = s.home.Read(walksFolder+"/"+root.String(), &w) // what cannot be read is as good as missing
	return w.State
}

// SetWalkState records the state of a job with stages.
func (s *Store) SetWalkState(root cid.Cid, state State) error {
	return s.home.Write(walksFolder+"/"+root.String(), walk{state})
}
