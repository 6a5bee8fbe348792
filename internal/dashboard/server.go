package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"time"
)

const (
	usualPort = 7878
	// parting is how long open pages have to take their last view.
	parting = 3 * time.Second
)

// A Server serves a dashboard on loopback. Goroutines may share it.
type Server struct {
	source Source
	url    string
	// root is the secret folder that holds every page, which keeps out the machine's other users too.
	root   string
	http   *http.Server
	served chan struct{}

	mu       sync.Mutex
	featured string
	closing  bool
	changed  chan struct{} // closed when pages should be drawn again at once
}

// Serve starts a server. A port of 0 takes the usual one if it is free, and otherwise any.
func Serve(source Source, port int) (*Server, error) {
	listen := func(port int) (net.Listener, error) { return net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)) }
	if port == 0 {
		if usual, err := listen(usualPort); err == nil {
			return serve(source, usual), nil
		}
	}
	listener, err := listen(port)
	if err != nil {
		return nil, fmt.Errorf("the dashboard cannot have port %d: %w", port, errors.Unwrap(err))
	}
	return serve(source, listener), nil
}

func serve(source Source, listener net.Listener) *Server {
	s := &Server{source: source, root: "/" + strings.ToLower(rand.Text()), served: make(chan struct{}), changed: make(chan struct{})}
	s.url = "http://" + listener.Addr().String() + s.root + "/"

	routes := http.NewServeMux()
	routes.HandleFunc("GET /", s.servePage)
	routes.HandleFunc("GET /api/views", s.serveViews)
	routes.HandleFunc("POST /api/{action}", s.serveAction)
	s.http = &http.Server{Handler: LocalOnly(s.guard(routes)), ReadHeaderTimeout: 10 * time.Second}
	go func() {
		defer close(s.served)
		_ = s.http.Serve(listener) // it ends with Close
	}()
	return s
}

// URL is the dashboard's address. Whoever has it, on this machine, can see and cancel jobs.
func (s *Server) URL() string { return s.url }

// Show makes the dashboard open on a job, in place of the list of jobs and peers.
func (s *Server) Show(job string) { s.change(func() { s.featured = job }) }

// Close gives each open page a last view, which it keeps, and stops the server.
func (s *Server) Close() error {
	s.change(func() { s.closing = true })
	ctx, cancel := context.WithTimeout(context.Background(), parting)
	defer cancel()
	_ = s.http.Shutdown(ctx) // a page that is too slow keeps the view that it has
	err := s.http.Close()
	<-s.served
	return err
}

func (s *Server) change(apply func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	apply()
	close(s.changed)
	s.changed = make(chan struct{})
}

// LocalOnly refuses a request that names any host but this one. A site whose name has been pointed
// at a loopback address would otherwise count as the page's own.
func LocalOnly(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		if ip, _ := netip.ParseAddr(host); !ip.IsLoopback() && !strings.EqualFold(host, "localhost") {
			http.Error(w, "This server answers only to localhost.", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// guard admits the requests that know the secret, and keeps other sites from framing, embedding or
// posting to what it serves even if they do.
func (s *Server) guard(next http.Handler) http.Handler {
	next = http.NewCrossOriginProtection().Handler(http.StripPrefix(s.root, next))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": "frame-ancestors 'none'", "Cross-Origin-Resource-Policy": "same-origin",
			"Cross-Origin-Opener-Policy": "same-origin", "Referrer-Policy": "no-referrer",
			"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store",
		} {
			w.Header().Set(name, value)
		}
		asked := r.URL.Path + "/"
		switch {
		case subtle.ConstantTimeCompare([]byte(asked[:min(len(asked), len(s.root)+1)]), []byte(s.root+"/")) == 0:
			http.Error(w, "Open the whole address that montemesh printed. It is new each time that montemesh starts.", http.StatusNotFound)
		case r.URL.Path == s.root:
			http.Redirect(w, r, asked, http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func (s *Server) servePage(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = writePage(w, opening{Root: s.root}) // the browser has gone
}

func (s *Server) serveAction(w http.ResponseWriter, r *http.Request) {
	var err error
	switch action, job := r.PathValue("action"), r.URL.Query().Get("job"); {
	case action == "cancel":
		err = s.source.Cancel(r.Context(), job)
	case action != "pause" && action != "unpause":
		err = fmt.Errorf("there is no action %q", action)
	case job == "":
		err = s.source.PauseMachine(action == "pause")
	default:
		err = s.source.Pause(job, action == "pause")
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	s.change(func() {})
	w.WriteHeader(http.StatusNoContent)
}
