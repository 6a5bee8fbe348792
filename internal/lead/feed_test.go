package lead

import (
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/protocol"
)

func founder(t *testing.T) *member.Self {
	t.Helper()
	h, err := home.OpenScratch(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	self, err := member.Load(h)
	if err == nil {
		err = self.Found(member.Profile{Name: "founder"}, false)
	}
	if err != nil {
		t.Fatal(err)
	}
	return self
}

func TestACheckpointNeedsAMembersSignature(t *testing.T) {
	self, outsider := founder(t), founder(t)
	id, other := dagcbor.Raw([]byte("checkpoint")).CID, dagcbor.Raw([]byte("another")).CID
	open := func(signature []byte) string {
		f := &feed{self: self, received: protocol.Bundle{}}
		_, _, err := f.open(&protocol.Saved{Checkpoint: dagcbor.Link{Cid: id}, Signature: signature}, id, nil)
		if err == nil {
			t.Fatal("opened a checkpoint that has no blocks")
		}
		return err.Error()
	}
	if got := open(self.Sign(signedCheckpoint, id.Bytes())); strings.Contains(got, "sign") {
		t.Errorf("a good signature gave %q", got)
	}
	for name, signature := range map[string][]byte{
		"none":                 nil,
		"an outsider's":        outsider.Sign(signedCheckpoint, id.Bytes()),
		"another checkpoint's": self.Sign(signedCheckpoint, other.Bytes()),
		"another purpose's":    self.Sign("submission", id.Bytes()),
	} {
		if got := open(signature); !strings.Contains(got, "sign") {
			t.Errorf("%s gave %q", name, got)
		}
	}
}
