package dashboard

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/timeline"
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

func second(s float64) time.Time { return start.Add(time.Duration(s * float64(time.Second))) }

func newRecorder() *timeline.Recorder {
	r := timeline.NewRecorder(start)
	r.Enter(start, timeline.State{Stage: timeline.Execute, Phase: timeline.Active})
	return r
}

// Each second of a peer's ten is spent in another way.
func TestALifeLineShowsEachStageInItsPlace(t *testing.T) {
	r := newRecorder()
	r.Join(second(2), timeline.Arrival{ID: "a", Threads: 1, Heard: start, Asked: second(1)})
	r.Prepared("a", second(2), second(3))
	r.Work(second(5), "a", 0, timeline.Effort{Useful: 1, Samples: 1})
	r.Work(second(6), "a", 0, timeline.Effort{Audit: 1})
	r.Work(second(7), "a", 0, timeline.Effort{Duplicate: 1})
	r.Work(second(8), "a", 0, timeline.Effort{Useful: 1, Samples: 1})
	r.Leave(second(9), "a", timeline.Lost)
	got := newView(&Job{Log: r.Log(second(10))}).Lanes[1]

	var want string
	for _, p := range []paint{creating, binding, preparing, idle, useful, audit, duplicate, useful, idle, absent} {
		want += strings.Repeat(string(p.cell(1)), len(got.Cells)/10)
	}
	if got.Cells != want || got.State != "lost" || len(got.Failures) != 1 || got.Failures[0].At != 9 {
		t.Errorf("got %+v\nwant the cells %s", got, want)
	}
}

// BenchmarkView makes the view of 500 peers whose tracks are full.
func BenchmarkView(b *testing.B) {
	r, random := newRecorder(), rand.New(rand.NewPCG(1, 2))
	for peer := range 500 {
		id := fmt.Sprint("peer-", peer)
		r.Join(start, timeline.Arrival{ID: id, Name: id, Threads: 1})
		r.Prepared(id, start, start)
		for s := range 100 {
			r.Work(second(float64(s+1)), id, 0, timeline.Effort{Useful: 0.9 + 0.1*random.Float64(), Samples: 100})
		}
	}
	for b.Loop() {
		data, err := json.Marshal(newView(&Job{Log: r.Log(second(100))}))
		if err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(float64(len(data)), "bytes")
	}
}
