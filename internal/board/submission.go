package board

import (
	"crypto/rand"
	"errors"
	"fmt"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

// What a signature over a submission means.
const (
	submitPurpose = "submit"
	cancelPurpose = "cancel"
)

// A Submission is one whose signature has been checked. Nobody changes it.
type Submission struct {
	job.Submission
	ID     cid.Cid
	By     member.Member
	Signed []byte
	block  []byte
}

// Submit signs a new request to run a job.
func (b *Board) Submit(j *job.Named, terms job.Terms) (*Submission, error) {
	s := job.Submission{
		Job: dagcbor.Link{Cid: j.ID}, Submitter: b.self.ID(), Terms: terms,
		Model: j.Series[0].Model.File, Samples: j.Total(), Numerics: j.Series[0].Numerics,
	}
	_, _ = rand.Read(s.Nonce[:]) // it never fails
	block, err := s.Encode()
	if err != nil {
		return nil, err
	}
	return b.Check(b.self.Sign(submitPurpose, block.Data))
}

// Check reads a signed submission, which must be from a member in good standing who may submit.
func (b *Board) Check(signed []byte) (*Submission, error) {
	if s, ok := b.checked.Get(string(signed)); ok {
		return s, nil
	}
	s, err := b.verify(submitPurpose, signed)
	switch {
	case err != nil:
		return nil, err
	case s.By.ID != s.Submitter:
		return nil, errors.New("a submission is signed by another member than it names")
	case !s.By.Role.CanSubmit():
		return nil, errors.New("a guest of the swarm cannot submit jobs to it: add --local to run on this machine")
	}
	b.checked.Add(string(signed), s)
	return s, nil
}

func (b *Board) verify(purpose string, signed []byte) (*Submission, error) {
	by, block, err := b.self.Verify(purpose, signed)
	if err != nil {
		return nil, err
	}
	s, id, err := job.DecodeSubmission(block)
	return &Submission{Submission: s, ID: id, By: by, Signed: signed, block: block}, err
}

// MayCancel reports whether a member may end the submission.
func (s *Submission) MayCancel(m member.Member) bool {
	return m.ID == s.Submitter || m.Role == member.Admin
}

// Allows says why a peer may not have the job's model and results, if it may not.
func (s *Submission) Allows(peer mesh.Peer) error {
	if theirs := AdvertOf(peer).Numerics; theirs != s.Numerics {
		return fmt.Errorf("the job needs numerics version %d, and the node has version %d", s.Numerics, theirs)
	}
	return nil
}

// AdvertOf returns what a peer says of itself, which is nothing if that cannot be read.
func AdvertOf(peer mesh.Peer) protocol.Advert {
	var advert protocol.Advert
	if dagcbor.Unmarshal(peer.About, &advert) != nil {
		return protocol.Advert{}
	}
	return advert
}

// NameOf names a peer in a message.
func NameOf(peer mesh.Peer) string { return fmt.Sprintf("%s (%s)", peer.Member.Name, peer.ID) }
