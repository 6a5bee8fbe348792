package node

import (
	"context"
	"io"

	"github.com/montemesh/montemesh/internal/store"
)

// Export writes a checkpoint, or a job's latest, as a CAR file that holds the job and its model too.
// It returns the checkpoint's CID, which is the file's root.
func (n *Node) Export(ctx context.Context, id string, w io.Writer) (string, error) {
	found, err := n.findCheckpoint(ctx, id)
	if err != nil {
		return "", err
	}
	return found.Snapshot.ID.String(), found.Snapshot.WriteCAR(w)
}

// Import reads a file that Export wrote, and returns the CID to give to Verify, Resume or Replay.
// Run does not reuse an imported checkpoint's work unless it has been resumed here.
func (n *Node) Import(r io.Reader) (string, error) {
	snapshot, err := store.ReadCAR(r)
	if err != nil {
		return "", err
	}
	return snapshot.ID.String(), n.store.Import(snapshot)
}
