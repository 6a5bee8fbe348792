package board

import (
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/match"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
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

	block      []byte
	conditions conditions
	public     bool // anyone may join the swarm
}

// Submit signs a new request to run a job.
func (b *Board) Submit(j *job.Named, terms job.Terms) (*Submission, error) {
	s := job.Submission{
		Job: dagcbor.Link{Cid: j.ID}, Submitter: b.self.ID(), Terms: terms,
		Model: j.Series[0].Model.File, Samples: j.Total(), DataBytes: j.DataBytes(), Numerics: j.Series[0].Numerics,
		CodeBytes: j.CodeBytes(), Native: j.Series[0].Model.IsNative(),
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
	if s.conditions, err = parseConditions(s.Terms); err != nil {
		return nil, err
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
	return &Submission{Submission: s, ID: id, By: by, Signed: signed, block: block, public: b.self.Swarm().Open}, err
}

// Signer returns who signed the submission of a job, or nil if it is nil or another job's.
func (s *Submission) Signer(j *job.Named) *member.Member {
	if s == nil || s.Job.Cid != j.ID {
		return nil
	}
	return &s.By
}

// MayCancel reports whether a member may end the submission.
func (s *Submission) MayCancel(m member.Member) bool {
	return m.ID == s.Submitter || m.Role == member.Admin
}

// Suits says why a peer may not work for the job, if it may not. The error wraps a *match.Unmet if
// the reason is one of the job's own conditions.
func (s *Submission) Suits(peer mesh.Peer) error {
	if theirs := match.AdvertOf(peer).Numerics; theirs != s.Numerics {
		return fmt.Errorf("the job needs numerics version %d, and the node has version %d", s.Numerics, theirs)
	}
	if s.DataBytes != s.CodeBytes && !s.Terms.ShareData && s.IsStranger(peer) {
		return errors.New("the job has data, which goes to guests and open swarms only with --share-data")
	}
	org := peer.Member.Organisation
	if orgs := s.Terms.Orgs; len(orgs) > 0 && !slices.ContainsFunc(orgs, func(o string) bool { return strings.EqualFold(o, org) }) {
		return &match.Unmet{Clause: "--org " + strings.Join(orgs, ","), Facts: fmt.Sprintf("org is %q", org)}
	}
	return s.conditions.require.Check(match.NodeOf(peer))
}

// IsStranger reports whether a peer is a guest, or in a swarm that anyone may join.
func (s *Submission) IsStranger(peer mesh.Peer) bool {
	return peer.Member.ID != s.Submitter && (s.public || peer.Member.Role == member.Guest)
}

// Allows says why a peer may not have the job's model and results, if it may not.
func (s *Submission) Allows(peer mesh.Peer) error {
	if peer.Member.ID == s.Submitter {
		return nil
	}
	return s.Suits(peer)
}

// Rank returns how much the job prefers a peer.
func (s *Submission) Rank(peer mesh.Peer) float64 { return s.conditions.rank.Of(match.NodeOf(peer)) }

// Facts returns what a node's owner may choose jobs by.
func (s *Submission) Facts() match.Job {
	return match.Job{
		Name: s.Terms.Name, Model: s.Model, Samples: int(min(s.Samples, math.MaxInt)), Priority: s.Terms.Priority,
		Submitter: s.By.Name, Org: s.By.Organisation,
	}
}

type conditions struct {
	require match.Condition[match.Node]
	rank    match.Rank
}

func parseConditions(terms job.Terms) (c conditions, err error) {
	if c.require, err = match.ParseCondition[match.Node](terms.Require); err != nil {
		return c, fmt.Errorf("--require: %w", err)
	}
	if c.rank, err = match.ParseRank(terms.Rank); err != nil {
		return c, fmt.Errorf("--rank: %w", err)
	}
	return c, nil
}

// CheckTerms says what is wrong with the expressions in some terms, in the user's words.
func CheckTerms(terms job.Terms) error {
	_, err := parseConditions(terms)
	return err
}

// NameOf names a peer in a message.
func NameOf(peer mesh.Peer) string { return fmt.Sprintf("%s (%s)", peer.Member.Name, peer.ID) }
