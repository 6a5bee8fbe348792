package node_test

import (
	"bytes"
	"testing"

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
