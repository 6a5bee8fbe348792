package node_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/ipfs/go-cid"
	"github.com/ipld/go-car/v2"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/node"
)

func TestAnExportWithAnyByteOfABlockChangedOrMissingIsRefused(t *testing.T) {
	n, err := node.Open(t.Context(), node.Config{Home: t.TempDir(), Threads: 1, Scratch: true})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	model := node.Model{File: "m.py", Function: "sample", Source: "def sample(rng):\n    return rng.random()\n"}
	result, err := n.Run(t.Context(), node.Request{Series: []node.Series{{Model: model}}, Samples: 64})
	if err != nil {
		t.Fatal(err)
	}
	var file bytes.Buffer
	if _, err := n.Export(t.Context(), result.Job, &file); err != nil {
		t.Fatal(err)
	}
	whole := file.Bytes()
	if root, err := n.Import(bytes.NewReader(whole)); root != result.Receipt || err != nil {
		t.Fatalf("imported %s, %v; want %s", root, err, result.Receipt)
	}
	for i := 1 + int(whole[0]); i < len(whole); i++ { // the header starts with its length
		changed := bytes.Clone(whole)
		changed[i]++
		if _, err := n.Import(bytes.NewReader(changed)); err == nil {
			t.Errorf("byte %d of %d was changed unnoticed", i, len(whole))
		}
		if _, err := n.Import(bytes.NewReader(whole[:i])); err == nil {
			t.Errorf("%d of %d bytes were accepted", i, len(whole))
		}
	}
}

// Kubo cannot show a block that has a larger one.
func TestEveryIntegerInAnExportFitsInt64(t *testing.T) {
	n, err := node.Open(t.Context(), node.Config{Home: t.TempDir(), Threads: 1, Scratch: true})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	model := node.Model{File: "m.py", Function: "sample", Source: "def sample(rng, a=0):\n    return rng.random()\n"}
	for a := range int64(16) {
		result, err := n.Run(t.Context(), node.Request{
			Series: []node.Series{{Model: model, Params: map[string]any{"a": a}}}, Samples: 64, Independent: true,
		})
		if err != nil {
			t.Fatal(err)
		}
		var file bytes.Buffer
		if _, err := n.Export(t.Context(), result.Job, &file); err != nil {
			t.Fatal(err)
		}
		blocks, err := car.NewBlockReader(&file)
		if err != nil {
			t.Fatal(err)
		}
		for block, err := blocks.Next(); !errors.Is(err, io.EOF); block, err = blocks.Next() {
			if err == nil && block.Cid().Type() == cid.DagCBOR {
				err = dagcbor.Unmarshal(block.RawData(), new(any))
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestAFileWithOtherNumericsNamesTheReleaseThatCanReplayIt(t *testing.T) {
	named, err := job.Job{Series: []job.Series{{Numerics: job.Numerics + 1}}, Samples: 1}.Name()
	if err != nil {
		t.Fatal(err)
	}
	thisRelease := job.Release
	job.Release = func() string { return "v9.9.9" }
	var file bytes.Buffer
	err = store.NewBook(named).Snapshot(false).WriteCAR(&file)
	if job.Release = thisRelease; err != nil {
		t.Fatal(err)
	}

	n, err := node.Open(t.Context(), node.Config{Home: t.TempDir(), Threads: 1, Scratch: true})
	if err != nil {
		t.Fatal(err)
	}
	defer n.Close()
	id, err := n.Import(&file)
	if err != nil {
		t.Fatal(err)
	}
	_, verifyErr := n.Verify(t.Context(), id, node.Options{})
	_, resumeErr := n.Resume(t.Context(), id, node.Request{})
	_, replayErr := n.Replay(t.Context(), id, 0)
	for _, err := range []error{verifyErr, resumeErr, replayErr} {
		if err == nil || !strings.Contains(err.Error(), "v9.9.9") {
			t.Errorf("got %v, want it to name v9.9.9", err)
		}
	}
}
