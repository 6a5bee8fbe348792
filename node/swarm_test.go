package node

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/board"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/protocol"
)

func contributed(result *Result, p *peer) (Peer, bool) {
	i := slices.IndexFunc(result.Peers, func(one Peer) bool { return one.ID == p.ID() })
	if i < 0 {
		return Peer{}, false
	}
	return result.Peers[i], true
}

// runWith runs a request on lead, and lets it end only once all the volunteers are at work.
func runWith(t *testing.T, lead *peer, r Request, held *gate, volunteers ...*peer) *Result {
	t.Helper()
	result := inBackground(t, func() (*Result, error) { return lead.Run(bounded(t), r) })
	for _, v := range volunteers {
		await[Volunteered](t, &v.log, nil)
	}
	close(held.opened)
	return result()
}

func (g *gate) config(threads int) Config {
	return Config{Threads: threads, WrapRunner: func(r Runner) Runner { return g.wrap(paced(r)) }}
}

func TestVolunteersGiveTheLocalDigest(t *testing.T) {
	t.Parallel()
	held := newGate(0)
	s := newSwarm(t, held.config(1))
	other := s.volunteer(held.config(2))
	r := sweep(randomWalk, 50_000, "drift", 0.0, 1.0)
	lead := s.start(Config{})
	result := runWith(t, lead, r, held, s.founder, other)
	wantAllSigned(t, lead.Node, result)
	if wantTruth(t, r, result); len(result.Peers) == 0 || result.Metrics.Occupancy <= 0 {
		t.Errorf("peers are %v, and occupancy is %v", result.Peers, result.Metrics.Occupancy)
	}
	await[Released](t, &other.log, nil)
}

func TestVolunteersFindTheLowestFailure(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 3})
	lead := s.start(Config{})
	_, err := lead.Run(bounded(t), request(fragile, 1_000_000))
	wantLowestFailure(t, lead.Node, err)
}

func TestLostAndPausedVolunteersChangeNothing(t *testing.T) {
	t.Parallel()
	held, stuck := newGate(30_000), newGate(0)
	s := newSwarm(t, held.config(1))
	killed, paused, frozen := s.volunteer(held.config(1)), s.volunteer(held.config(2)), s.volunteer(stuck.config(1))
	r := request(randomWalk, 100_000)
	result := inBackground(t, func() (*Result, error) { return s.start(Config{}).Run(bounded(t), r) })
	for _, v := range []*peer{killed, paused, frozen} {
		await[Volunteered](t, &v.log, nil)
	}
	killed.kill()
	paused.SetThreads(0)
	await[Released](t, &paused.log, nil)
	close(held.opened)
	wantTruth(t, r, result())
}

func TestTheEndWaitsForNeitherAKilledNorAFrozenVolunteer(t *testing.T) {
	t.Parallel()
	held, killedAt, frozenAt := newGate(95_000), newGate(95_000), newGate(95_000)
	s := newSwarm(t, held.config(1))
	killed := s.volunteer(killedAt.config(1))
	s.volunteer(frozenAt.config(1))
	var events log
	r := request(randomWalk, 100_000)
	r.Events, r.Packets = events.add, 100
	result := inBackground(t, func() (*Result, error) { return s.start(Config{}).Run(bounded(t), r) })
	await(t, &events, func(p Progress) bool { return p.Done >= 90_000 && p.Threads == 3 })
	killed.kill()
	close(held.opened)
	wantTruth(t, r, result())
}

func TestAPeersCopyStandsInForLostCheckpoints(t *testing.T) {
	t.Parallel()
	held := newGate(50_000)
	s := newSwarm(t, held.config(1))
	lead := s.start(Config{})
	r, checkpoint, _ := halfDone(bounded(t), t, lead)
	eventually(t, "the founder has a copy", func() bool {
		return slices.ContainsFunc(s.founder.store.Copies(), func(c store.Record) bool { return c.Done >= checkpoint.Samples })
	})
	lead.kill()
	for _, block := range must(filepath.Glob(filepath.Join(lead.home, "blocks", "*")))(t) {
		if err := os.Truncate(block, 10); err != nil {
			t.Fatal(err)
		}
	}
	close(held.opened)
	result := must(s.start(Config{Home: lead.home}).Resume(bounded(t), checkpoint.Job, Request{}))(t)
	if wantTruth(t, r, result); result.Resumed < checkpoint.Samples {
		t.Errorf("resumed %d samples after a checkpoint of %d", result.Resumed, checkpoint.Samples)
	}
}

func TestPoolsWorkThroughNestedRelays(t *testing.T) {
	t.Parallel()
	held := newGate(0)
	s := newSwarm(t, Config{Relay: "outer"})
	inner := s.volunteer(Config{Pool: "outer", Relay: "inner"})
	config := held.config(1)
	config.Pool = "inner"
	r := request(randomWalk, 100_000)
	result := runWith(t, s.start(Config{}), r, held, inner, s.volunteer(config), s.volunteer(config))
	wantTruth(t, r, result)
	if relay, _ := contributed(result, s.founder); len(result.Peers) != 1 || relay.Pool < 2 {
		t.Errorf("peers are %+v, want the outer relay alone, with its pool", result.Peers)
	}
}

func TestLargeMeshBecomesATreeThatOutlivesARelay(t *testing.T) {
	t.Parallel()
	held := newGate(0)
	config := held.config(1)
	config.FanIn = 2
	s := newSwarm(t, Config{})
	lead, r := s.start(Config{FanIn: 2}), request(randomWalk, 100_000)
	result := inBackground(t, func() (*Result, error) { return lead.Run(bounded(t), r) })
	above := map[*peer]string{}
	for range 7 {
		v := s.volunteer(config)
		above[v] = await[Volunteered](t, &v.log, nil).Lead
	}
	served := map[string][]*peer{}
	for v, id := range above {
		if served[id] = append(served[id], v); len(served[id]) > 2 {
			t.Errorf("%s serves more than its fan-in", id)
		}
	}
	relay := served[lead.ID()][0]
	relay.kill()
	for _, orphan := range served[relay.ID()] {
		await(t, &orphan.log, func(v Volunteered) bool { return v.Lead != relay.ID() })
	}
	close(held.opened)
	wantTruth(t, r, result())
}

func TestFirstPacketsToFinishMakeAQuorum(t *testing.T) {
	t.Parallel()
	held := newGate(0)
	s := newSwarm(t, held.config(2))
	r := request(randomWalk, 10_000)
	r.Packets, r.MaxPackets = 10, 14
	lead := s.start(Config{})
	result := runWith(t, lead, r, held, s.founder, s.volunteer(newGate(0).config(1)))
	if result.Status != Finished || result.Samples != 10_000 || len(result.Peers) != 1 {
		t.Errorf("got %s with %d samples from %v", result.Status, result.Samples, result.Peers)
	}
	if verified := must(s.start(Config{Threads: 2}).Verify(bounded(t), result.Receipt, Options{}))(t); verified.Digest != result.Digest {
		t.Errorf("another member verifies digest %s, not %s", verified.Digest, result.Digest)
	}
}

// halfDone starts a job whose second half is held back, and returns once it has a checkpoint.
func halfDone(ctx context.Context, t *testing.T, lead *peer) (Request, Checkpoint, func() *Result) {
	t.Helper()
	var events log
	r := request(randomWalk, 100_000)
	r.Name, r.Events = "walks", events.add
	result := inBackground(t, func() (*Result, error) { return lead.Run(ctx, r) })
	return r, await(t, &events, someWork), result
}

func TestMemberTakesOverFromAKilledLead(t *testing.T) {
	t.Parallel()
	held := newGate(50_000)
	s := newSwarm(t, held.config(1))
	s.volunteer(held.config(1))
	lead, stranger := s.start(Config{}), s.start(Config{})
	r, checkpoint, _ := halfDone(bounded(t), t, lead)
	lead.kill()
	eventually(t, "another member leads", func() bool {
		jobs := must(stranger.Jobs(bounded(t)))(t)
		return len(jobs) == 1 && jobs[0].Lead != lead.ID() && jobs[0].Name == "walks"
	})
	var events log
	resumed := inBackground(t, func() (*Result, error) {
		return stranger.Resume(bounded(t), checkpoint.Checkpoint, Request{Options: Options{Events: events.add}})
	})
	await[Checkpoint](t, &events, nil)
	close(held.opened)
	result := resumed()
	wantAllSigned(t, stranger.Node, result)
	if wantTruth(t, r, result); result.Resumed < checkpoint.Samples {
		t.Errorf("resumed %d samples after a checkpoint of %d", result.Resumed, checkpoint.Samples)
	}
}

func TestLeadThatComesBackFollowsItsSuccessor(t *testing.T) {
	t.Parallel()
	held := newGate(50_000)
	s := newSwarm(t, held.config(1))
	lead := s.start(Config{})
	r, _, result := halfDone(bounded(t), t, lead)
	lead.cut()
	await(t, &s.founder.log, func(n Notice) bool { return strings.Contains(n.Text, "leading") })
	lead.dead.Store(false)
	eventually(t, "one lead is left", func() bool {
		jobs := must(lead.Jobs(bounded(t)))(t)
		return len(jobs) == 1 && jobs[0].Lead == s.founder.ID()
	})
	close(held.opened)
	wantTruth(t, r, result())
}

func TestAnyMemberExtendsAFinishedJob(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	lead := s.start(Config{})
	first := must(lead.Run(bounded(t), request(randomWalk, 10_000)))(t)
	eventually(t, "the founder has the receipt", func() bool {
		_, err := s.founder.Verify(bounded(t), first.Receipt, Options{})
		return err == nil
	})
	lead.kill()
	longer := must(s.start(Config{}).Resume(bounded(t), first.Job, Request{Samples: 30_000}))(t)
	if wantTruth(t, request(randomWalk, 30_000), longer); longer.Resumed != 10_000 {
		t.Errorf("resumed %d samples", longer.Resumed)
	}
}

func TestDetachedJobIsKeptForItsSubmitter(t *testing.T) {
	t.Parallel()
	held := newGate(0)
	s := newSwarm(t, held.config(1))
	lead, r := s.start(Config{}), request(randomWalk, 10_000)
	r.Detach = true
	detached := must(lead.Run(bounded(t), r))(t)
	if detached.Status != Detached {
		t.Fatalf("the run is %s", detached.Status)
	}
	_ = lead.Close()
	close(held.opened)
	eventually(t, "the job is finished", func() bool { return s.founder.store.Copies()[0].Receipt.Defined() })
	if s.founder.store.Copies()[0].Spare {
		t.Error("a result that nobody has collected may be evicted")
	}
	result := must(s.start(Config{Home: lead.home}).Resume(bounded(t), detached.Job, Request{}))(t)
	wantTruth(t, r, result)
	eventually(t, "the copy is spare", func() bool { return s.founder.store.Copies()[0].Spare })
}

func TestAHolderLearnsThatAResultWasCollectedElsewhere(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	lead, r := s.start(Config{}), request(randomWalk, 100)
	job := must(lead.Run(bounded(t), r))(t).Job
	copyOf := func() store.Record { return s.founder.store.Records(must(parseCID(job))(t))[0] }
	eventually(t, "the result is held", func() bool { return len(s.founder.store.Copies()) > 0 && copyOf().Receipt.Defined() })
	kept := copyOf()
	_, snapshot, _ := s.founder.store.Latest(kept, nil)
	kept.Spare = false
	if err := s.founder.store.Save(snapshot, kept.Status); err != nil {
		t.Fatal(err)
	}
	must(lead.Run(bounded(t), request(randomWalk+"\n", 100)))(t)
	eventually(t, "the copy is spare", func() bool { return copyOf().Spare })
}

func TestARevokedSubmittersResultIsReleased(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	lead, r := s.start(Config{}), request(randomWalk, 100)
	r.Detach = true
	must(lead.Run(bounded(t), r))(t)
	eventually(t, "the job is finished", func() bool { return s.founder.store.Copies()[0].Receipt.Defined() && !s.founder.leads.Busy() })
	if err := s.founder.leads.Tidy(); err != nil || s.founder.store.Copies()[0].Spare {
		t.Fatalf("a member's result is released, or %v", err)
	}
	if err := s.founder.Revoke(bounded(t), lead.host.Self.ID().String()); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the copy is spare", func() bool { return s.founder.leads.Tidy() == nil && s.founder.store.Copies()[0].Spare })
}

func TestAFinishedJobIsNotHeldAgainForItsOwnHome(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	must(s.founder.Run(bounded(t), request(randomWalk, 100)))(t)
	conn := s.impostor(mesh.Config{}, protocol.Hold)
	conn.Send(&protocol.Saved{Submission: s.founder.store.Own()[0].Submission})
	if _, err := conn.Next(); err == nil || !strings.Contains(err.Error(), "has the result") {
		t.Errorf("got %v", err)
	}
}

func TestInterruptFreesTheSwarmAndCanBeResumed(t *testing.T) {
	t.Parallel()
	held := newGate(50_000)
	s := newSwarm(t, held.config(1))
	lead := s.start(Config{})
	ctx, interrupt := context.WithCancel(bounded(t))
	r, _, running := halfDone(ctx, t, lead)
	interrupt()
	partial := running()
	if partial.Status != Interrupted || partial.Samples == 0 {
		t.Fatalf("got %s with %d samples", partial.Status, partial.Samples)
	}
	await(t, &s.founder.log, func(r Released) bool { return r.Reason == "cancelled" })
	close(held.opened)
	wantTruth(t, r, must(lead.Resume(bounded(t), partial.Receipt, Request{}))(t))
}

func TestOnlySubmitterOrAdminCancels(t *testing.T) {
	t.Parallel()
	held := newGate(50_000)
	s := newSwarm(t, held.config(1))
	lead := s.start(Config{})
	r, checkpoint, running := halfDone(bounded(t), t, lead)
	if err := s.start(Config{}).Cancel(bounded(t), checkpoint.Job); err == nil || !strings.Contains(err.Error(), "only its submitter") {
		t.Errorf("another member's cancel gives %v", err)
	}
	if err := s.founder.Cancel(bounded(t), checkpoint.Job); err != nil {
		t.Fatal(err)
	}
	if result := running(); result.Status != Cancelled {
		t.Errorf("the run is %s", result.Status)
	}
	close(held.opened)
	r.Fresh = true
	wantTruth(t, r, must(lead.Run(bounded(t), r))(t))
}

func TestCancelReachesALeadThatWasAway(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, newGate(50_000).config(1))
	lead := s.start(Config{})
	_, checkpoint, running := halfDone(bounded(t), t, lead)
	lead.cut()
	if err := s.start(Config{Home: lead.home}).Cancel(bounded(t), checkpoint.Job); err != nil {
		t.Fatal(err)
	}
	lead.dead.Store(false)
	if result := running(); result.Status != Cancelled {
		t.Errorf("the run is %s", result.Status)
	}
}

func TestLocalRunIsNeverServed(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	private := must(s.start(Config{Home: s.founder.home, Threads: 1, Local: true}).Run(bounded(t), request(randomWalk, 1000)))(t)
	for _, id := range []string{private.Job, private.Receipt} {
		if _, err := s.start(Config{Threads: 1}).Resume(bounded(t), id, Request{}); err == nil || !strings.Contains(err.Error(), "no job or checkpoint") {
			t.Errorf("another member's resume gives %v", err)
		}
	}
	online := s.start(Config{Home: s.founder.home, Threads: 1, WrapRunner: paced})
	longer := must(online.Resume(bounded(t), private.Job, Request{Samples: 100_000}))(t)
	if _, helped := contributed(longer, s.founder); helped || online.store.Own()[0].Submission != nil || online.store.Own()[1].Submission != nil {
		t.Error("resuming a local job gave it to the swarm")
	}
}

func TestGuestComputesButCannotSubmit(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{})
	guest := s.volunteer(Config{Home: s.admit(member.Terms{Role: member.Guest}), Threads: 1})
	r := request(randomWalk, 1000)
	if _, err := guest.Run(bounded(t), r); err == nil || !strings.Contains(err.Error(), "guest") {
		t.Errorf("a guest's run gives %v", err)
	}
	wantTruth(t, r, must(s.founder.Run(bounded(t), r))(t))
}

func TestGuestWithWorkOfItsOwnFollowsAJob(t *testing.T) {
	t.Parallel()
	held := newGate(50_000)
	s := newSwarm(t, held.config(1))
	home := s.admit(member.Terms{Role: member.Guest})
	must(open(t, Config{Home: home, Threads: 1, Local: true}).Run(bounded(t), request(randomWalk, 100)))(t)
	r, checkpoint, led := halfDone(bounded(t), t, s.founder)

	var checkpoints atomic.Int64
	guest, began := s.start(Config{Home: home}), time.Now()
	following := inBackground(t, func() (*Result, error) {
		return guest.Resume(bounded(t), checkpoint.Job, Request{Options: Options{Events: func(e Event) {
			if _, ok := e.(Checkpoint); ok {
				checkpoints.Add(1)
			}
		}}})
	})
	eventually(t, "the guest has three checkpoints", func() bool { return checkpoints.Load() >= 3 })
	if took := time.Since(began); took < time.Second {
		t.Errorf("they came in %v, so the lead keeps dropping it", took)
	}
	close(held.opened)
	wantTruth(t, r, led())
	wantTruth(t, r, following())
}

func TestGuestFinishesAnOrphanedJobAlone(t *testing.T) {
	t.Parallel()
	held := newGate(50_000)
	s := newSwarm(t, held.config(1))
	r, checkpoint, _ := halfDone(bounded(t), t, s.founder)
	config := held.config(1)
	config.Home = s.admit(member.Terms{Role: member.Guest})
	guest := s.start(config)
	var events log
	resumed := inBackground(t, func() (*Result, error) {
		return guest.Resume(bounded(t), checkpoint.Job, Request{Options: Options{Events: events.add}})
	})
	await[Checkpoint](t, &events, nil)
	s.founder.kill()
	await[Notice](t, &events, nil)
	events.clear()
	await[Checkpoint](t, &events, nil)
	if slices.ContainsFunc(guest.leads.Board.Offers(), func(o board.Offer) bool { return o.From.ID.String() == guest.ID() }) {
		t.Error("the guest offers the job")
	}
	close(held.opened)
	wantTruth(t, r, resumed())
}

func TestGuestsOffersAreIgnored(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	must(s.founder.Run(bounded(t), request(randomWalk, 100)))(t)
	s.founder.SetThreads(0)
	guest := s.start(Config{Home: s.admit(member.Terms{Role: member.Guest})})
	eventually(t, "the guest is connected", func() bool { return guest.Connected() > 0 })
	submission := must(guest.leads.Board.Check(s.founder.store.Own()[0].Submission))(t)
	defer guest.leads.Board.Post(submission, "", 99, func() board.Progress { return board.Progress{} })()
	guest.leads.Board.Refresh(bounded(t))
	if leads := s.founder.leads.Board.Leads(submission); len(leads) > 0 {
		t.Errorf("the founder takes %s for a lead", leads[0].From.ID)
	}
}

func TestLeadThatWakesAfterTheEndCollectsTheResult(t *testing.T) {
	t.Parallel()
	held := newGate(50_000)
	s := newSwarm(t, held.config(1))
	lead := s.start(Config{})
	r, _, result := halfDone(bounded(t), t, lead)
	lead.cut()
	close(held.opened)
	eventually(t, "the job is finished", func() bool { return s.founder.store.Copies()[0].Receipt.Defined() })
	s.founder.SetThreads(0)
	lead.dead.Store(false)
	wantTruth(t, r, result())
}

func TestRunningAgainCollectsADetachedJob(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	lead, r := s.start(Config{}), request(randomWalk, 10_000)
	r.Detach = true
	must(lead.Run(bounded(t), r))(t)
	eventually(t, "the job is finished", func() bool { return s.founder.store.Copies()[0].Receipt.Defined() })
	r.Detach = false
	result := must(lead.Run(bounded(t), r))(t)
	if wantTruth(t, r, result); result.Resumed != 10_000 {
		t.Errorf("resumed %d samples", result.Resumed)
	}
}

func TestRestartedNodeGoesBackToTheJobItHeld(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Accept: "false"})
	holder, r := s.volunteer(newGate(5000).config(1)), request(randomWalk, 10_000)
	eventually(t, "the holder is connected", func() bool { return holder.Connected() > 0 })
	r.Detach = true
	detached := must(s.start(Config{}).Run(bounded(t), r))(t)
	eventually(t, "it has saved some work", func() bool { return holder.store.Copies()[0].Done > 0 })
	holder.kill()
	restarted := s.volunteer(Config{Home: holder.home, Threads: 1})
	eventually(t, "the job is finished", func() bool { return restarted.store.Copies()[0].Receipt.Defined() })
	wantTruth(t, r, must(s.start(Config{}).Resume(bounded(t), detached.Job, Request{}))(t))
}

func TestMemberWithNoRoomRefusesADetachedJob(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Accept: "false"})
	home := s.admit(member.Terms{})
	if err := os.WriteFile(filepath.Join(home, "settings.toml"), []byte("[store]\nquota = '100 B'"), 0o600); err != nil {
		t.Fatal(err)
	}
	full, r := s.volunteer(Config{Home: home, Threads: 1}), request(randomWalk, 10_000)
	eventually(t, "the member is connected", func() bool { return full.Connected() > 0 })
	r.Detach = true
	if _, err := s.founder.Run(bounded(t), r); err == nil || !strings.Contains(err.Error(), "quota") {
		t.Errorf("got %v", err)
	}
}
