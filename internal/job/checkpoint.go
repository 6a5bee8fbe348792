package job

import (
	"runtime/debug"
	"sync"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
)

// A Checkpoint says how far a job has come. The final one is the job's receipt.
type Checkpoint struct {
	Job dagcbor.Link `cbor:"job"`
	// Ledger is the tree of the job's finished positions, their tallies and their authors.
	Ledger  dagcbor.Link `cbor:"ledger"`
	Samples uint64       `cbor:"samples"`
	Final   bool         `cbor:"final"`
	// Release is the one that wrote the checkpoint, and so one that can replay it.
	Release string `cbor:"release"`
	// Seals are the contributors' signatures, in order of author and stream.
	Seals []Seal `cbor:"seals"`
}

// A Seal is a home's signature on the results that one of its processes sent over one stream.
type Seal struct {
	_ struct{} `cbor:",toarray"`
	// Author is the process, as the ledger names it, and Home its home's public key.
	Author string
	Home   [32]byte
	Stream uint64
	// Samples counts all that was sent, including what others had finished first, and Hash is of that.
	Samples   uint64
	Hash      [32]byte
	Signature [64]byte
}

// Release returns the version of montemesh in this program.
var Release = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/montemesh/montemesh" && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
})

type checkpointBlock struct {
	header
	Checkpoint
}

// Encode returns the checkpoint as a block.
func (c Checkpoint) Encode() dagcbor.Block {
	block, err := dagcbor.Encode(checkpointBlock{newHeader(KindCheckpoint), c})
	if err != nil {
		panic(err) // a checkpoint holds nothing that CBOR lacks
	}
	return block
}

// LoadCheckpoint reads the checkpoint with the given CID.
func LoadCheckpoint(get Getter, id cid.Cid) (Checkpoint, error) {
	var block checkpointBlock
	err := load(get, id, KindCheckpoint, &block)
	return block.Checkpoint, err
}
