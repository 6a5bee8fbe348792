package crew

import (
	"io"
	"net"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/compute"
	"github.com/montemesh/montemesh/internal/event"
	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/job"
	"github.com/montemesh/montemesh/internal/ledger"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/sched"
	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/internal/store"
	"github.com/montemesh/montemesh/internal/tally"
	"github.com/montemesh/montemesh/protocol"
)

const samples = 64

func setUp(f testing.TB) (newHost func(threads int) *Host, _ Task) {
	model := job.Model{File: "m.py", Source: "def sample(rng): return rng.random()", Function: "sample"}
	series := job.Series{Model: model, Generator: job.DefaultGenerator, MaxSteps: job.DefaultMaxSteps, Numerics: job.Numerics}
	named, err := job.Job{Series: []job.Series{series}, Samples: samples}.Name()
	check(f, err)
	program, err := compute.NewProgram(named, sim.Site{})
	check(f, err)
	h, err := home.OpenScratch(f.TempDir())
	check(f, err)
	newHost = func(threads int) *Host {
		return &Host{ID: "lead", Machine: compute.NewMachine(threads), Bans: member.NewBans(h, member.ID{})}
	}
	return newHost, Task{Program: program, Terms: job.Terms{Audit: 1, Packets: 2}, Events: func(event.Event) {}}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type halfCloser struct{ net.Conn }

func (h halfCloser) CloseWrite() error { return h.Close() }
func (h halfCloser) Reset() error      { return h.Close() }

// saying returns a volunteer that sends the given bytes, and ignores what it is told.
func saying(data []byte) *remote {
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	go func() {
		_, _ = far.Write(data)
		_ = far.Close()
	}()
	return &remote{id: "stranger", conn: protocol.NewConn(halfCloser{near}, time.Hour)}
}

func encode(messages ...protocol.Message) (data []byte) {
	for _, m := range messages {
		data = protocol.Append(data, m)
		if _, ok := m.(*protocol.Report); ok {
			data = protocol.Append(data, &protocol.Seal{})
		}
	}
	return data
}

// Whatever a volunteer sends, a lead that replays everything ends with the true tally.
func FuzzVolunteer(f *testing.F) {
	newHost, task := setUp(f)
	runner := task.Program.NewRunner(nil)
	want, err := runner.Run(f.Context(), 0, samples)
	check(f, err)
	report := func(packet, first, end, from uint64) *protocol.Report {
		result, err := runner.Run(f.Context(), from, from+end-first)
		check(f, err)
		part := ledger.Part{Range: ledger.Range{First: first, End: end}, Tally: result}
		return ReportMessage(sched.Report{Packet: packet, Parts: []ledger.Part{part}, Busy: time.Millisecond, Witness: task.Program.Witness(part.Range)})
	}
	f.Add(encode(report(1, 0, 16, 0), &protocol.Alive{}, report(1, 16, 32, 16), report(2, 32, 48, 0)))
	f.Add(encode(&protocol.Capacity{Threads: 9, Pool: 3}, report(1, 0, 16, 1), &protocol.Account{}))
	f.Add(encode(&protocol.Report{Packet: 1, Last: true, Failure: &protocol.Failure{Sample: 3}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		host := newHost(0)
		book, stranger := store.NewBook(task.Program.Job), saying(data)
		c := host.Lead(task, book, nil)
		defer c.Dismiss(protocol.Finished)
		c.handle(func(now time.Duration) {
			c.admit(now, stranger, &protocol.Hello{Capacity: protocol.Capacity{Threads: 2}})
		})
		_ = c.listen(t.Context(), stranger)
		stranger.conn.Close()
		c.handle(func(now time.Duration) { c.leave(now, stranger, 0) })
		host.Machine.SetThreads(1)
		<-c.Done()
		check(t, c.Err())
		c.Inspect(func(protocol.Figures) {
			if !book.Tally(0).Equal(want) {
				t.Error("the lead ends with another tally")
			}
		})
	})
}

func TestAFinishedBookStandsStill(t *testing.T) {
	newHost, task := setUp(t)
	book, late := store.NewBook(task.Program.Job), saying(encode(&protocol.Account{Retracted: [][2]uint64{{0, samples}}}))
	whole, err := task.Program.NewRunner(nil).Run(t.Context(), 0, samples)
	check(t, err)
	_, err = book.Ledger.Add(ledger.Part{Range: book.Range(0), Tally: whole}.By(late.id))
	check(t, err)
	c := newHost(0).Lead(task, book, nil)
	defer c.Dismiss(protocol.Finished)
	<-c.Done()
	c.handle(func(now time.Duration) { c.admit(now, late, &protocol.Hello{}) })
	_ = c.listen(t.Context(), late)
	late.conn.Close()
	c.Inspect(func(protocol.Figures) {
		if !book.Tally(0).Equal(whole) {
			t.Errorf("the receipt would have %d of %d samples", book.Ledger.Samples(), samples)
		}
	})
}

func TestAFalseCheckpointDoesNotMoveTheStop(t *testing.T) {
	newHost, task := setUp(t)
	task = stoppingAt(t, task, "rng.random()", 0.0055)
	named := task.Program.Job
	finish := func(foreign *Foreign) uint64 {
		book := store.NewBook(named)
		return stopOf(newHost(1).Lead(task, book, foreign), book)
	}

	forged, values := store.NewBook(named), tally.NewAccumulator(1)
	values.Add(0, make([]float64, named.Samples))
	_, err := forged.Ledger.Add(ledger.Part{Range: forged.Range(0), Tally: values.Take()}.By("liar"))
	check(t, err)
	if got, want := finish(&Foreign{Snapshot: forged.Snapshot(true), From: "liar"}), finish(nil); got != want {
		t.Errorf("the job stops at %d samples, and without the liar at %d", got, want)
	}
}

// Whatever a lead asks of a relay, the relay reports only true tallies of samples in the job.
func FuzzLead(f *testing.F) {
	newHost, task := setUp(f)
	f.Add(encode(&protocol.Assign{Packet: 1, End: 40, Grain: 8, Step: 2}, &protocol.Trim{Packet: 1, End: 9}, &protocol.Trace{End: 8}))
	f.Add(encode(&protocol.Assign{Packet: 1, First: 60, End: 1 << 63, Grain: 3}, &protocol.Assign{Packet: 1, End: samples, Grain: samples}))
	f.Fuzz(func(t *testing.T, data []byte) {
		runner := task.Program.NewRunner(nil)
		c := newHost(1).Relay(task, Above{Send: func(...protocol.Message) {}, Broken: func(error) {}, Report: func(r sched.Report, _ int) {
			for _, part := range r.Parts {
				if want, err := runner.Run(t.Context(), part.First, part.End); err != nil || !want.Equal(part.Tally) {
					t.Errorf("the relay reports a wrong tally of %v: %v", part.Range, err)
				}
			}
		}})
		defer c.Dismiss(protocol.Leaving)
		for m, n, _ := protocol.Decode(data); n > 0; m, n, _ = protocol.Decode(data) {
			switch data = data[n:]; m := m.(type) {
			case *protocol.Assign:
				c.Take(ParsePacket(m))
			case *protocol.Trim:
				c.Trim(m.Packet, m.End)
			case *protocol.Trace:
				c.Trace(ledger.Range{First: m.First, End: m.End})
			}
			time.Sleep(50 * time.Microsecond) // so that its thread gets on with some
		}
	})
}

// The liar's samples are so spread that they meet no target.
func TestALieThatIsCaughtLateDoesNotMoveTheStop(t *testing.T) {
	for name, test := range map[string]struct {
		draw      string
		halfWidth float64
		lie       uint64
		honest    []ledger.Range
	}{
		"the stop is inside a merged leaf": {"rng.random()", 0.0155, 1024, []ledger.Range{{First: 1024, End: 2048}}},
		"the work done again is merged":    {"rng.random(1024)", 0.0155, 16384, nil},
		"a sample past the stop fails":     {"rng.random() + 0 / int(rng.random() * 10_000)", 0.0155, 1 << 17, nil},
	} {
		t.Run(name, func(t *testing.T) {
			newHost, task := setUp(t)
			task = stoppingAt(t, task, test.draw, test.halfWidth)
			book := store.NewBook(task.Program.Job)
			add := func(r ledger.Range, author string, result *tally.Tally) {
				_, err := book.Ledger.Add(ledger.Part{Range: r, Tally: result}.By(author))
				check(t, err)
			}
			outputs := task.Config().Outputs
			lie, values := tally.NewAccumulator(outputs), make([]float64, test.lie)
			values[0] = 1e6
			for output := range outputs {
				lie.Add(output, values)
			}
			add(ledger.Range{End: test.lie}, "liar", lie.Take())
			for _, r := range test.honest {
				result, err := task.Program.NewRunner(nil).Run(t.Context(), r.First, r.End)
				check(t, err)
				add(r, "honest", result)
			}
			host := newHost(0)
			c := host.Lead(task, book, nil)
			c.handle(func(now time.Duration) { c.scheduler.Exclude(now, "liar") })
			host.Machine.SetThreads(1)
			if got := stopOf(c, book); got != 1536 || c.Err() != nil { // the first rung above (1.96 / 0.0155)² / 12
				t.Errorf("the job stops at %d samples, with %v", got, c.Err())
			}
		})
	}
}

// stoppingAt gives the task a model that returns draw, and a precision for its first output.
func stoppingAt(t *testing.T, task Task, draw string, halfWidth float64) Task {
	j := task.Program.Job.Job
	j.Series[0].Model.Source = "def sample(rng): return " + draw
	j.Samples, j.Stop = 1<<20, job.Stop{Stepwise: true, Targets: []job.Target{{End: 1, HalfWidth: halfWidth}}}
	named, err := j.Name()
	check(t, err)
	task.Terms.Packets = 0
	task.Program, err = compute.NewProgram(named, sim.Site{})
	check(t, err)
	return task
}

func stopOf(c *Crew, book *store.Book) uint64 {
	<-c.Done()
	c.Dismiss(protocol.Finished)
	book.Trim()
	return book.Ledger.Samples()
}
