package protocol

import (
	"cmp"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// Messages of the Build protocol.
type (
	// AskBuild opens the stream.
	AskBuild struct {
		Submission []byte // signed
		// Recipe is a hash of the sources, the flags and the platform.
		Recipe   []byte
		CanBuild bool
	}

	// Built carries an executable. An empty one from the lead leaves the volunteer to build its own,
	// and to send that back.
	Built struct {
		ID         dagcbor.Link
		Executable []byte
	}
)

// Rolls is the one message of the Trust protocol: each admin's signed part of the admins' list.
type Rolls struct{ Signed [][]byte }

func (r *Rolls) check() error {
	const mostAdmins, mostBytes = 256, 256 << 10
	err := atMost("rolls", len(r.Signed), mostAdmins)
	for _, roll := range r.Signed {
		err = cmp.Or(err, atMost("bytes in a roll", len(roll), mostBytes))
	}
	return err
}
