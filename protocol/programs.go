package protocol

import (
	"cmp"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// Messages of the Work protocol, for native programs.
type (
	// Parked is the next block of an unfinished sample's state. That goes up whenever the program makes
	// one, and down ahead of the next packet that has the sample.
	Parked struct {
		Position uint64
		Parcel   uint64
		Last     bool
		Data     []byte
	}

	// A Piece is the next block of one of a sample's output files. They go ahead of its report.
	Piece struct {
		Position uint64
		// Parcel tells one sending of a sample's files from another. Its Last piece has no file.
		Parcel      uint64
		First, Last bool
		Name        string
		Data        []byte
	}
)

func (p *Piece) check() error { return atMost("bytes in a file's name", len(p.Name), MaxTextBytes) }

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
