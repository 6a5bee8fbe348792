package protocol

import "github.com/montemesh/montemesh/internal/dagcbor"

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
