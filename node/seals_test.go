package node

import (
	"strings"
	"testing"

	"github.com/montemesh/montemesh/internal/crew"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/protocol"
)

func wantAllSigned(t *testing.T, n *Node, result *Result) {
	t.Helper()
	for _, peer := range must(n.Verify(bounded(t), result.Receipt, Options{Audit: 0.01}))(t).Peers {
		if peer.Signed != peer.Samples || peer.Member == "" {
			t.Errorf("%+v has not signed for all its samples", peer)
		}
	}
}

func TestVerifyHoldsAReceiptToItsSignatures(t *testing.T) {
	t.Parallel()
	config := Config{Home: t.TempDir(), Threads: 1}
	n := open(t, config)
	must(n.Run(bounded(t), request(randomWalk, 100)))(t)
	extended := must(n.Run(bounded(t), request(randomWalk, 300)))(t)
	wantAllSigned(t, n, extended)
	other := must(n.Run(bounded(t), request(randomWalk+"\n", 300)))(t)

	load := func(r *Result) job.Checkpoint {
		return must(job.LoadCheckpoint(n.store.Get, must(parseCID(r.Receipt))(t)))(t)
	}
	for want, forge := range map[string]func(*job.Checkpoint){
		"results of " + n.ID(): func(c *job.Checkpoint) { c.Seals[0].Samples++ },
		"is false":             func(c *job.Checkpoint) { c.Seals = load(other).Seals },
		"does not hold":        func(c *job.Checkpoint) { c.Seals[1] = c.Seals[0] },
		"300 of the 300":       func(c *job.Checkpoint) { c.Seals = nil },
	} {
		receipt := load(extended)
		forge(&receipt)
		block := receipt.Encode()
		if err := must(openHome(config))(t).Put(block); err != nil {
			t.Fatal(err)
		}
		var said string
		_, err := n.Verify(bounded(t), block.CID.String(), Options{Events: func(e Event) {
			if warning, ok := e.(Warning); ok {
				said = warning.Text
			}
		}})
		if err != nil {
			said = err.Error()
		}
		if !strings.Contains(said, want) {
			t.Errorf("verify says %q, want %q", said, want)
		}
	}
}

func TestAFalseSignatureEndsThatVolunteer(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{})
	var events log
	r := request(randomWalk, 1000)
	r.Events, r.Audit = events.add, NoAudit
	running := inBackground(t, func() (*Result, error) { return s.founder.Run(bounded(t), r) })
	await[Progress](t, &events, nil)

	conn := s.impostor(mesh.Config{About: must(s.founder.advert(nil))(t)}, protocol.Work)
	conn.Send(&protocol.Hello{Submission: s.submission(), Capacity: protocol.Capacity{Threads: 1}})
	must(protocol.As[*protocol.Welcome](conn.ReceiveBundle(protocol.Bundle{})))(t)
	packet := must(protocol.As[*protocol.Assign](conn.Next()))(t)
	alone := must(open(t, Config{Threads: 1}).Run(bounded(t), request(randomWalk, 1)))(t)
	first := ledger.Part{Range: ledger.Range{End: 1}, Tally: alone.book.Tally(0)}
	conn.SealWith(func(protocol.Transcript) *protocol.Seal { return &protocol.Seal{} })
	conn.Send(crew.ReportMessage(sched.Report{Packet: packet.Packet, Parts: []ledger.Part{first}}))
	await(t, &events, func(w Warning) bool { return strings.Contains(w.Text, "signature on its results is false") })
	s.founder.SetThreads(1)
	wantTruth(t, r, running())
}
