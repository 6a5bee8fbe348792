package job

import (
	"cmp"
	"fmt"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// MaxSubmissionBytes keeps a submission small enough to gossip.
const MaxSubmissionBytes = 8 << 10

// Terms are the choices of a run that never change its answer. Whoever leads the job keeps to them.
type Terms struct {
	Name    string `cbor:"name,omitempty"`
	Factor  int    `cbor:"factor,omitempty"`
	Packets uint64 `cbor:"packets,omitempty"`
	Width   uint64 `cbor:"width,omitempty"`
	// Audit is the share of other nodes' work that is replayed: 0 for the default, and NoAudit for none.
	Audit float64 `cbor:"audit,omitempty"`
	// Tolerance is how far a replay of a native program may differ, as a share of its values, or 0 for the default.
	Tolerance float64 `cbor:"tolerance,omitempty"`
	// Local keeps the job on the submitter's machine, also when it is resumed.
	Local bool `cbor:"local,omitempty"`
	// Require is a condition on the nodes that may have the job, and Orgs, unless it is empty, lists
	// their organisations.
	Require string   `cbor:"require,omitempty"`
	Orgs    []string `cbor:"orgs,omitempty"`
	// ShareData lets a job that has data go to guests and to an open swarm.
	ShareData bool `cbor:"shareData,omitempty"`
	// Rank scores nodes. Those with the highest scores hold the job, and fill its MaxPeers places.
	Rank     string `cbor:"rank,omitempty"`
	MaxPeers int    `cbor:"maxPeers,omitempty"`
	// Priority orders one submitter's jobs; the highest runs first.
	Priority int `cbor:"priority,omitempty"`
}

// DefaultTolerance lets through the rounding of single precision.
const DefaultTolerance = 1e-6

// NoAudit is the Terms.Audit that takes every node's word.
const NoAudit = -1

// AuditShare is the share of other nodes' work to replay, given the default.
func (t Terms) AuditShare(usual float64) float64 {
	if t.Audit == NoAudit {
		return 0
	}
	return cmp.Or(t.Audit, usual)
}

// A Submission is one request to run a job. It travels signed by its submitter, and every member
// may read it, so it holds nothing of the model but the name of its file.
type Submission struct {
	Job       dagcbor.Link `cbor:"job"`
	Submitter [32]byte     `cbor:"submitter"`
	Nonce     [16]byte     `cbor:"nonce"`
	Model     string       `cbor:"model"`
	Samples   uint64       `cbor:"samples"`
	DataBytes int          `cbor:"dataBytes,omitempty"`
	// CodeBytes is the part of DataBytes that is the model's.
	CodeBytes int `cbor:"codeBytes,omitempty"`
	// Native warns a node, before it has the job, that the model takes its owner's trust.
	Native   bool  `cbor:"native,omitempty"`
	Numerics int   `cbor:"numerics"`
	Terms    Terms `cbor:"terms"`
}

type submissionBlock struct {
	header
	Submission
}

// Encode returns the submission as a block.
func (s Submission) Encode() (dagcbor.Block, error) {
	block, err := dagcbor.Encode(submissionBlock{newHeader(KindSubmission), s})
	if err != nil {
		return block, err
	}
	return block, checkSubmissionSize(block.Data)
}

// DecodeSubmission reads what Encode wrote, and returns its CID too.
func DecodeSubmission(data []byte) (Submission, cid.Cid, error) {
	var block submissionBlock
	if err := checkSubmissionSize(data); err != nil {
		return Submission{}, cid.Undef, err
	}
	if err := decode(data, KindSubmission, &block); err != nil {
		return Submission{}, cid.Undef, err
	}
	return block.Submission, dagcbor.Encoded(data).CID, nil
}

func checkSubmissionSize(data []byte) error {
	if len(data) > MaxSubmissionBytes {
		return fmt.Errorf("the job's name and conditions take %d bytes, and the limit is %d", len(data), MaxSubmissionBytes)
	}
	return nil
}
