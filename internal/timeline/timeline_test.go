package timeline

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func second(s float64) time.Time { return start.Add(time.Duration(s * float64(time.Second))) }

func newJob() *Recorder {
	r := NewRecorder(start)
	r.Enter(start, State{Create, Active})
	r.Enter(start, State{Execute, Active})
	return r
}

// join has a peer ask for work and be ready for it at the given time.
func join(r *Recorder, at float64, id string, threads int) {
	r.Join(second(at), Arrival{ID: id, Name: id, Threads: threads, Heard: second(at), Asked: second(at)})
	r.Prepared(id, second(at), second(at))
}

func finish(r *Recorder, at float64) *Index {
	r.End(second(at), Finished)
	return r.Log(second(at)).Index()
}

func locate(t *testing.T, x *Index, path string) Place {
	t.Helper()
	place, _, err := x.Locate(path)
	if err != nil {
		t.Fatal(err)
	}
	return place
}

func wantMeasures(t *testing.T, got, want Measures) {
	t.Helper()
	figures := func(m Measures) []float64 {
		return []float64{m.Throughput, m.Efficiency, m.WeightedEfficiency, m.Occupancy, m.Reference,
			m.Lost.Startup, m.Lost.Idle, m.Lost.Duplicates, m.Lost.Audits}
	}
	if !slices.EqualFunc(figures(got), figures(want), func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// The example of docs/dashboard.md. Three threads are on offer for 10 s, and a sample takes them
// 0.5 s, 1 s and 2 s, so the reference takes 1 s.
func TestMeasuresOfAnExample(t *testing.T) {
	r := newJob()
	join(r, 0, "fast", 1)
	join(r, 0, "usual", 1)
	join(r, 2, "slow", 1)
	r.Work(second(8), "fast", 0, Effort{Useful: 8, Samples: 16})
	r.Work(second(9), "fast", 0, Effort{Duplicate: 1})
	r.Work(second(6), "usual", 0, Effort{Useful: 6, Samples: 6})
	r.Work(second(9), "usual", 0, Effort{Audit: 3})
	r.Work(second(10), "slow", 0, Effort{Useful: 8, Samples: 4})
	x := finish(r, 10)

	// 26 samples, in 10 + 10 + 8 s of EXECUTE, which weigh 20 + 10 + 4 s.
	wantMeasures(t, x.Measures(), Measures{
		Throughput: 26.0 / 10, Efficiency: 26.0 / 28, WeightedEfficiency: 26.0 / 34, Occupancy: 22.0 / 30, Reference: 1,
		Lost: Losses{Startup: 2.0 / 30, Idle: 2.0 / 30, Duplicates: 1.0 / 30, Audits: 3.0 / 30},
	})
	slow, _ := x.Measure(locate(t, x, "node[3]"), 0, x.Now)
	wantMeasures(t, slow, Measures{
		Throughput: 0.4, Efficiency: 0.5, WeightedEfficiency: 1, Occupancy: 0.8, Reference: 1, Lost: Losses{Startup: 0.2},
	})
	// From 2 s to 6 s all three are fully used, and merge 8 + 4 + 2 samples.
	window, _ := x.Measure(Whole(x.Job()), 2*time.Second, 6*time.Second)
	wantMeasures(t, window, Measures{Throughput: 3.5, Efficiency: 14.0 / 12, WeightedEfficiency: 1, Occupancy: 1, Reference: 1})
}

func TestWhatCountsAsOffered(t *testing.T) {
	r := newJob()
	join(r, 0, "checker", 0)
	join(r, 0, "paused", 2)
	join(r, 0, "liar", 1)
	r.Work(second(5), "checker", 0, Effort{Audit: 5})
	r.Work(second(10), "paused", 1, Effort{Useful: 10, Samples: 10})
	r.Resize(second(10), "paused", 0, 0)
	r.Work(second(10), "liar", 0, Effort{Useful: 10, Samples: 10})
	r.Discredit(second(10), "liar", true)
	join(r, 10, "latecomer", 1)
	r.Work(second(20), "latecomer", 0, Effort{Useful: 10, Samples: 10})
	x := finish(r, 20)

	wantMeasures(t, x.Measures(), Measures{
		Throughput: 1, Efficiency: 0.5, WeightedEfficiency: 0.5, Occupancy: 0.5, Reference: 1, Lost: Losses{Idle: 0.25, Duplicates: 0.25},
	})
	thread, _ := x.Measure(locate(t, x, "node[2]/thread[1]"), 0, x.Now)
	wantMeasures(t, thread, Measures{Throughput: 0.5, Efficiency: 1, WeightedEfficiency: 1, Occupancy: 1, Reference: 1})
}

func TestAnUnreportedPacketIsNotIdleTime(t *testing.T) {
	r := newJob()
	join(r, 0, "a", 1)
	r.Running(start, "a", 1)
	r.Work(second(4), "a", 0, Effort{Useful: 4, Samples: 1})
	if m := r.Log(second(7)).Index().Measures(); m.Occupancy != 1 {
		t.Errorf("got %+v", m)
	}
	if m := finish(r, 8).Measures(); m.Lost != (Losses{Duplicates: 0.5}) {
		t.Errorf("once the job has finished without it, got %+v", m)
	}
}

func history(x *Index, p Place) string {
	var words []string
	for _, stay := range x.History(p) {
		words = append(words, strings.TrimSpace(fmt.Sprint(stay.Start.Seconds(), " ", stay.State, " ", stay.Ending)))
	}
	return strings.Join(words, ", ")
}

// A relay's clock has its own origin, and its news reaches the lead in pieces.
func TestAPoolIsGraftedInItsPlace(t *testing.T) {
	const hour = 3600
	lead, relay := newJob(), NewRecorder(second(hour+1))
	join(lead, 1, "relay", 0)
	pass := func(at float64) {
		news, err := Decode(relay.Drain(second(hour + at)).Encode())
		if err != nil {
			t.Fatal(err)
		}
		lead.Graft(second(at), "relay", news)
	}
	relay.Join(second(hour+3), Arrival{ID: "member", Threads: 1, Heard: second(hour + 1.5), Asked: second(hour + 2)})
	relay.Prepared("member", second(hour+3.5), second(hour+4))
	lead.Resize(second(3), "relay", 1, 1)
	pass(4.5)
	relay.Work(second(hour+7), "member", 0, Effort{Useful: 2, Samples: 2})
	relay.Work(second(hour+8), "member", 0, Effort{Audit: 1})
	relay.Leave(second(hour+9), "member", Lost)
	lead.Work(second(7), "relay", 0, Effort{Useful: 2, Samples: 2})
	pass(9.5)
	if relay.Drain(second(hour+10)) != nil {
		t.Error("old news is drained again")
	}
	x := finish(lead, 10)

	member, state, err := x.Locate("/relay[1]/node[2]/execute.active")
	if err != nil || state != "EXECUTE.ACTIVE" {
		t.Fatal(state, err)
	}
	want := "1 CREATE.READY, 1.5 CREATE.ACTIVE, 2 CREATE.DONE, 2 BIND.READY, 3 BIND.ACTIVE, 3.5 BIND.DONE, " +
		"3.5 PREPARE.READY, 3.5 PREPARE.ACTIVE, 4 PREPARE.DONE, 4 EXECUTE.READY, 5 EXECUTE.ACTIVE, 8 EXECUTE.READY, " +
		"9 EXECUTE.DONE, 9 CLEAR.READY, 9 CLEAR.ACTIVE, 9 CLEAR.DONE lost"
	if got := history(x, member); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	wantMeasures(t, x.Measures(), Measures{
		Throughput: 0.2, Efficiency: 2.0 / 7, WeightedEfficiency: 2.0 / 7, Occupancy: 0.2, Reference: 1,
		Lost: Losses{Startup: 0.3, Idle: 0.4, Audits: 0.1},
	})

	var trace struct{ TraceEvents []traceEvent }
	data, _ := x.Trace(member)
	if err := json.Unmarshal(data, &trace); err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(trace.TraceEvents, func(e traceEvent) bool {
		return e.Name == "EXECUTE.ACTIVE" && e.Type == "X" && e.Start == 5e6 && e.Duration == 3e6
	}) {
		t.Errorf("the trace lacks the member's work: %s", data)
	}
}

func TestASuccessorGoesOnWithTheLog(t *testing.T) {
	first := newJob()
	join(first, 0, "a", 1)
	first.Work(second(4), "a", 0, Effort{Useful: 4, Samples: 4})
	next := NewRecorder(second(1000))
	next.Continue(second(1000), first.Log(second(4)))
	next.Enter(second(1001), State{Create, Active})
	join(next, 1002, "a", 1)
	next.Work(second(1006), "a", 0, Effort{Useful: 4, Samples: 4})
	x := finish(next, 1006)
	wantMeasures(t, x.Measures(), Measures{
		Throughput: 0.8, Efficiency: 1, WeightedEfficiency: 1, Occupancy: 8.0 / 9, Reference: 1, Lost: Losses{Startup: 1.0 / 9},
	})
}

// For a month, 500 peers report every ten minutes, and one is replaced every five. One of them
// takes a day off.
func TestALongJobKeepsASmallLogAndItsTotals(t *testing.T) {
	const peers, gap, month, day = 500, 600, 30 * 86400, 86400
	r, random := newJob(), rand.New(rand.NewPCG(1, 2))
	ids := make([]string, peers)
	for i := range ids {
		ids[i] = fmt.Sprint("first-", i)
		join(r, 0, ids[i], 1)
	}
	var useful, samples float64
	for now := float64(gap); now <= month; now += gap {
		for i, id := range ids {
			if i > 0 || now <= 10*day || now > 11*day {
				effort := Effort{Useful: gap * (0.98 + 0.02*random.Float64()), Samples: 1000}
				useful, samples = useful+effort.Useful, samples+effort.Samples
				r.Work(second(now), id, 0, effort)
			}
		}
		for turn := range 2 {
			i := 1 + random.IntN(peers-1)
			r.Leave(second(now), ids[i], Lost)
			ids[i] = fmt.Sprint(now, turn)
			join(r, now, ids[i], 1)
		}
		r.Note(second(now), "a warning")
		r.Estimate(second(now), "job", []string{"value"}, []*[3]float64{{1, 0, 2}})
	}
	r.End(second(month), Finished)
	data := r.Log(second(month)).Encode()
	log, err := Decode(data)
	if t.Logf("%d bytes", len(data)); err != nil || len(data) > 2<<20 {
		t.Fatalf("the log has %d bytes: %v", len(data), err)
	}
	x := log.Index()
	if m := x.Measures(); math.Abs(m.Occupancy-useful/peers/month) > 1e-9 || math.Abs(m.Throughput*month/samples-1) > 1e-9 {
		t.Errorf("got %+v, want an occupancy of %v and %v samples", m, useful/peers/month, samples)
	}
	if m, _ := x.Measure(locate(t, x, "node[1]"), 10*24*time.Hour, 11*24*time.Hour); m.Occupancy > 0.05 {
		t.Errorf("the day off has an occupancy of %v", m.Occupancy)
	}
	if first, last := log.Estimates[0], log.Estimates[len(log.Estimates)-1]; first.At != gap*time.Second || last.At != log.Now {
		t.Errorf("the estimates run from %v to %v", first.At, last.At)
	}
}

func TestSkewFollowsAClockThatIsOffDriftsAndJumps(t *testing.T) {
	const leastTrip = 20 * time.Millisecond
	random := rand.New(rand.NewPCG(3, 4))
	for _, rate := range []float64{1 - 1e-4, 1, 1 + 1e-4} {
		var skew Skew
		offset := time.Hour
		for i := range 40_000 {
			if i%10_000 == 0 {
				offset *= -3
			}
			sent := time.Duration(i) * 250 * time.Millisecond
			came := start.Add(sent + leastTrip + time.Duration(random.ExpFloat64()*float64(50*time.Millisecond)))
			got := skew.Correct(int64(float64(sent)*rate)+int64(offset), came)
			if late := got.Sub(start.Add(sent)); got.After(came) || late < 0 || i%10_000 > 100 && late > 2*leastTrip {
				t.Fatalf("at rate %v, message %d is placed %v late", rate, i, late)
			}
		}
	}
}

// Whatever Decode accepts can be read, grafted and continued, and the result is a log again.
func FuzzDecode(f *testing.F) {
	r := newJob()
	join(r, 1, "a", 2)
	r.Work(second(2), "a", 1, Effort{Useful: 1, Samples: 1})
	f.Add(r.Log(second(3)).Encode())
	f.Add(r.Drain(second(3)).Encode())
	f.Fuzz(func(t *testing.T, data []byte) {
		log, err := Decode(data)
		if err != nil {
			return
		}
		grafted, continued := newJob(), newJob()
		join(grafted, 0, "relay", 1)
		grafted.Graft(second(5), "relay", log)
		continued.Continue(second(5), log)
		for _, x := range []*Index{log.Index(), finish(grafted, 6), finish(continued, 6)} {
			if _, err := x.Trace(Whole(x.Job())); err != nil {
				t.Fatal(err)
			}
			if _, err := json.Marshal(x.Measures()); err != nil {
				t.Fatal(err)
			}
			for place := range x.Places(Whole(x.Job())) {
				x.Columns(make([]Effort, 10), place)
			}
		}
		if _, err := Decode(grafted.Log(second(6)).Encode()); err != nil {
			t.Fatal(err)
		}
	})
}

func BenchmarkWork(b *testing.B) {
	r := newJob()
	join(r, 0, "a", 1)
	for i := 0; b.Loop(); i++ {
		r.Work(start.Add(time.Duration(i)*7*time.Microsecond), "a", 0, Effort{Useful: 1e-6, Samples: 1})
	}
}
