package node

import (
	"bytes"
	"math/rand/v2"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/member"
)

// dataBytes is several chunks and a bit, and far more than all other traffic of a small job.
const dataBytes = 5*job.ChunkBytes + 800

func withData(seed uint64) Request {
	r, content := request(randomWalk, 2000), make([]byte, dataBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	r.Series[0].Seed, r.Series[0].Data = seed, map[string]*job.Data{"./unread.csv": job.NewData(content)}
	return r
}

// A meter counts the bytes that a node receives.
type meter struct{ in atomic.Int64 }

type meteredConn struct {
	net.Conn
	*meter
}

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	c.in.Add(int64(n))
	return n, err
}

func (s *swarm) metered(config Config) (*Node, *meter) {
	m := new(meter)
	if config.Home == "" {
		config.Home = s.admit(member.Terms{})
	}
	config.WrapConn = func(conn net.Conn) net.Conn { return meteredConn{conn, m} }
	return open(s.t, config), m
}

func copies(counted *atomic.Int64) int64 { return counted.Load() / dataBytes }

func TestDataComesOnceForEachSubmitter(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{})
	config := Config{Home: s.admit(member.Terms{}), Volunteer: true, Threads: 1}
	volunteer, first := s.metered(config)
	lead := s.start(Config{})
	wantTruth(t, withData(1), must(lead.Run(bounded(t), withData(1)))(t))
	if _ = volunteer.Close(); copies(&first.in) != 1 {
		t.Errorf("a node that works for the job and holds it got %d bytes", first.in.Load())
	}

	_, restarted := s.metered(config)
	must(lead.Run(bounded(t), withData(2)))(t)
	if copies(&restarted.in) != 0 {
		t.Errorf("for the same data again it got %d bytes", restarted.in.Load())
	}
	must(s.start(Config{}).Run(bounded(t), withData(3)))(t)
	if copies(&restarted.in) != 1 {
		t.Errorf("for another submitter it got %d bytes", restarted.in.Load())
	}
}

func TestDataGoesToGuestsOnlyWhenShared(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{})
	_, guest := s.metered(Config{Home: s.admit(member.Terms{Role: member.Guest}), Volunteer: true, Threads: 1})
	var events log
	r := withData(1)
	r.Events = events.add
	lead := s.start(Config{})
	running := inBackground(t, func() (*Result, error) { return lead.Run(bounded(t), r) })
	await(t, &events, func(w Warning) bool { return strings.Contains(w.Text, "only with --share-data") })
	full := s.volunteer(Config{Threads: 1})
	running()
	if _ = full.Close(); guest.in.Load() > job.ChunkBytes/2 {
		t.Errorf("the guest got %d bytes", guest.in.Load())
	}

	r = withData(2)
	r.ShareData = true
	wantTruth(t, r, must(lead.Run(bounded(t), r))(t))
}

func TestChunksAreServedOnlyToThoseThatTheJobAllows(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	r := withData(1)
	chunk := job.Job{Series: r.Series}.Chunks()[0]
	fetch := func(asker *peer) error {
		must(asker.link.Mesh.Connect(bounded(t), s.founder.link.Mesh.AddrInfo()))(t)
		_, err := asker.link.Mesh.Fetch(bounded(t), chunk.CID, job.ChunkBytes, nil, s.founder.link.Mesh.ID())
		return err
	}
	insider, other := s.start(Config{Home: s.admit(member.Terms{Organisation: "physics"})}), s.start(Config{})
	must(open(t, Config{Home: s.founder.home, Local: true, Threads: 1}).Run(bounded(t), r))(t)
	if fetch(insider) == nil {
		t.Error("a local run's data was served")
	}

	r = withData(2)
	r.Orgs = []string{"physics"}
	s.founder.SetThreads(0)
	running := inBackground(t, func() (*Result, error) { return s.founder.Run(bounded(t), r) })
	eventually(t, "an allowed node is served", func() bool { return fetch(insider) == nil })
	if fetch(other) == nil {
		t.Error("a node of another organisation was served")
	}
	s.founder.SetThreads(1)
	running()
}

func TestDataOutlivesItsSubmitter(t *testing.T) {
	t.Parallel()
	s := newSwarm(t, Config{Threads: 1})
	lead, r := s.start(Config{}), withData(1)
	r.Detach = true
	detached := must(lead.Run(bounded(t), r))(t)
	lead.kill()
	if err := os.RemoveAll(lead.home); err != nil {
		t.Fatal(err)
	}
	heir := s.start(Config{Threads: 1})
	wantTruth(t, r, must(heir.Resume(bounded(t), detached.Job, Request{}))(t))

	var file bytes.Buffer
	must(heir.Export(bounded(t), detached.Job, &file))(t)
	stranger := open(t, Config{Threads: 1})
	must(stranger.Verify(bounded(t), must(stranger.Import(&file))(t), Options{}))(t)
}
