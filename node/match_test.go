package node

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/ipfs/go-cid"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/dagcbor"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

func noticeWith(text string) func(Notice) bool {
	return func(n Notice) bool { return strings.Contains(n.Text, text) }
}

func TestModelGoesOnlyToNodesThatTheJobAllows(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1, Tags: []string{"gpu"}})
	inPhysics := func(tags ...string) *peer {
		return s.volunteer(Config{Home: s.admit(member.Terms{Organisation: "physics"}), Threads: 1, Tags: tags})
	}
	untagged := inPhysics()
	var events log
	r := request(randomWalk, 10_000)
	r.Require, r.Orgs, r.Events = `cores > 0 && "gpu" in tags`, []string{"Physics"}, events.add
	lead := s.start(Config{})
	running := inBackground(t, func() (*Result, error) { return lead.Run(bounded(t), r) })
	await(t, &untagged.log, noticeWith(`"gpu" in tags fails`))
	await(t, &s.founder.log, noticeWith("--org Physics fails"))
	await(t, &events, noticeWith(" fails: "))

	allowed := inPhysics("gpu=a100")
	result := running()
	if _, ok := contributed(result, allowed); !ok || len(result.Peers) != 1 {
		t.Errorf("peers are %v", result.Peers)
	}
	for _, other := range []*peer{untagged, s.founder} {
		if _, err := other.store.Get(cid.MustParse(result.Job)); err == nil {
			t.Error("a node that the job does not allow holds it")
		}
		if _, err := other.Resume(bounded(t), result.Job, Request{}); err == nil {
			t.Error("a node that the job does not allow can fetch it")
		}
	}
}

func TestSubmittingAnothersCIDDoesNotOpenTheJob(t *testing.T) {
	t.Parallel()
	held, r := newGate(50_000), request(randomWalk, 100_000)
	s := newSwarm(t, Config{})
	config := held.config(1)
	config.Home = s.admit(member.Terms{Organisation: "physics"})
	lead, other := s.start(config), s.start(Config{})
	ctx, interrupt := context.WithCancel(bounded(t))
	r.Orgs, r.Events = []string{"physics"}, func(Event) { interrupt() }
	stopped := must(lead.Run(ctx, r))(t)

	bait := must(other.leads.Board.Submit(stopped.book.Job, job.Terms{}))(t)
	defer other.leads.Board.Post(bait, "", 1, func() board.Progress { return board.Progress{} })()
	eventually(t, "the offer is heard", func() bool { return len(lead.leads.Board.Leads(bait)) > 0 })
	var events log
	resumed := inBackground(t, func() (*Result, error) {
		return lead.Resume(bounded(t), stopped.Job, Request{Options: Options{Events: events.add}})
	})
	await[Checkpoint](t, &events, nil)
	if _, err := other.Export(bounded(t), stopped.Job, io.Discard); err == nil {
		t.Error("a member of another organisation got the model")
	}
	close(held.opened)
	wantTruth(t, r, resumed())
}

func TestOwnerDeclinesJobs(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1, Accept: "samples <= 1000"})
	lead := s.start(Config{})
	must(lead.Run(bounded(t), request(randomWalk, 1000)))(t)

	var events log
	ctx, interrupt := context.WithCancel(bounded(t))
	r := request(randomWalk, 5000)
	r.Events = events.add
	running := inBackground(t, func() (*Result, error) { return lead.Run(ctx, r) })
	await(t, &events, noticeWith("samples <= 1000 fails: samples is 5000"))
	interrupt()
	if running(); len(s.founder.store.Copies()) > 1 {
		t.Error("the node holds a job that it declined")
	}
}

func TestHigherRankTakesALimitedPlace(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, newGate(0).config(1))
	r := request(randomWalk, 10_000)
	r.Rank, r.MaxPeers = `"fast" in tags`, 1
	lead := s.start(Config{})
	running := inBackground(t, func() (*Result, error) { return lead.Run(bounded(t), r) })
	await[Volunteered](t, &s.founder.log, nil)
	s.volunteer(Config{Threads: 1, Tags: []string{"fast"}})
	await(t, &s.founder.log, func(r Released) bool { return strings.Contains(r.Reason, "ranks higher") })
	wantTruth(t, r, running())
}

func TestOtherNumericsAreNamedAtBothEnds(t *testing.T) {
	t.Parallel()
	held := newGate(0)
	s := newSwarm(t, held.config(1))
	var events log
	r := request(randomWalk, 1000)
	r.Events = events.add
	running := inBackground(t, func() (*Result, error) { return s.founder.Run(bounded(t), r) })
	await[Progress](t, &events, nil)

	about := must(dagcbor.Marshal(protocol.Advert{Numerics: 99}))(t)
	conn := s.impostor(mesh.Config{About: about}, protocol.Work)
	conn.Send(&protocol.Hello{Submission: s.submission()})
	const both = "numerics version 1, and the node has version 99"
	if _, err := conn.Next(); err == nil || !strings.Contains(err.Error(), both) {
		t.Errorf("the volunteer is told %v", err)
	}
	await(t, &events, func(w Warning) bool { return strings.Contains(w.Text, both) })
	close(held.opened)
	if result := running(); result.Status != Finished || len(result.Excluded) > 0 {
		t.Errorf("the job is %s, and %v are excluded", result.Status, result.Excluded)
	}
}

func TestImpossibleReportEndsOnlyThatVolunteer(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{})
	var events log
	r := request(randomWalk, 1000)
	r.Events = events.add
	running := inBackground(t, func() (*Result, error) { return s.founder.Run(bounded(t), r) })
	await[Progress](t, &events, nil)

	conn := s.impostor(mesh.Config{About: must(s.founder.advert(nil))(t)}, protocol.Work)
	conn.Send(&protocol.Hello{Submission: s.submission(), Capacity: protocol.Capacity{Threads: 1}})
	must(protocol.As[*protocol.Welcome](conn.ReceiveBundle(protocol.Bundle{})))(t)
	packet := must(protocol.As[*protocol.Assign](conn.Next()))(t)
	conn.SealWith(func(protocol.Transcript) *protocol.Seal { return &protocol.Seal{} })
	conn.Send(&protocol.Report{Packet: packet.Packet, Parts: []protocol.Part{{End: 1, Tally: []byte("nonsense")}}})
	await(t, &events, func(w Warning) bool { return strings.Contains(w.Text, "goes on without") })
	s.founder.SetThreads(1)
	wantTruth(t, r, running())
}
