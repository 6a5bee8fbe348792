package dashboard

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"runtime"
	"time"
)

// The time between two views of a job grows with its age, since ever less of the picture changes, and
// with their cost.
const (
	shortestGap, longestGap = time.Second, 10 * time.Second
	gapsInAge               = 6
	// coreGap is how often one core could have a browser draw a view, and not feel it.
	coreGap = 16 * time.Second
	// thrift is how many times longer than it took to make a view the next one waits.
	thrift = 200
	// swarmGap is for a view that takes messages to other members.
	swarmGap = 2 * time.Second
)

// A message has a job, the swarm or why there is neither.
type message struct {
	Job   *view  `json:"job,omitempty"`
	Swarm *Swarm `json:"swarm,omitempty"`
	Error string `json:"error,omitempty"`
	// Last says that the server is closing.
	Last bool `json:"last,omitempty"`
}

// serveViews sends views as server-sent events, until the page or the server closes.
func (s *Server) serveViews(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	query := r.URL.Query()
	var cost time.Duration
	for r.Context().Err() == nil {
		s.mu.Lock()
		job, closing, changed := cmp.Or(query.Get("job"), s.featured), s.closing, s.changed
		s.mu.Unlock()
		if query.Has("swarm") {
			job = ""
		}
		began := time.Now()
		m, gap := s.look(r.Context(), job)
		m.Last = closing
		data, _ := json.Marshal(m) // its floats are finite
		// On a busy machine most of a slow view's time is a wait for the processor, and that of a remote
		// job's is a wait for other members.
		if m.Job != nil && !m.Job.Remote {
			cost = min(time.Since(began), 2*cost+time.Millisecond)
		}
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
		if http.NewResponseController(w).Flush() != nil || closing {
			return
		}
		select {
		case <-time.After(min(max(gap, thrift*cost), longestGap)):
		case <-changed:
		case <-r.Context().Done():
		}
	}
}

// look returns a view of a job, or of the swarm if none is named, and how long it will do.
func (s *Server) look(ctx context.Context, id string) (message, time.Duration) {
	if id == "" {
		return message{Swarm: s.source.Swarm(ctx)}, swarmGap
	}
	j, err := s.source.Job(ctx, id)
	if err != nil {
		return message{Error: err.Error()}, swarmGap
	}
	gap := max(shortestGap, min(j.Log.Now/gapsInAge, coreGap/time.Duration(runtime.NumCPU())))
	if j.State != "running" {
		gap = longestGap
	} else if j.Remote {
		gap = max(gap, swarmGap)
	}
	return message{Job: newView(j)}, gap
}
