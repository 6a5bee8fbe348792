package dashboard

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
)

// A node has one job, and counts how often it is read and how often cancelled.
type node struct {
	Source
	reads, cancels atomic.Int32
}

func (n *node) Job(context.Context, string) (*Job, error) {
	n.reads.Add(1)
	return &Job{State: "running", Done: uint64(n.cancels.Load()), Log: newRecorder().Log(start)}, nil
}

func (n *node) Cancel(context.Context, string) error {
	n.cancels.Add(1)
	return nil
}

func startServer(t *testing.T) (*Server, *node) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	n := &node{}
	s := serve(n, listener)
	t.Cleanup(func() { _ = s.Close() })
	return s, n
}

func TestOnlyTheDashboardsOwnPageGetsIn(t *testing.T) {
	s, n := startServer(t)
	at, _ := url.Parse(s.URL())
	ask := func(method, host, path string, header ...string) *httptest.ResponseRecorder {
		request, response := httptest.NewRequest(method, "http://"+host+path, nil), httptest.NewRecorder()
		for i := 0; i < len(header); i += 2 {
			request.Header.Set(header[i], header[i+1])
		}
		s.http.Handler.ServeHTTP(response, request)
		return response
	}
	views, cancel, rebound := "api/views?job=j", "api/cancel?job=j", "rebound.example:"+at.Port()
	for name, response := range map[string]*httptest.ResponseRecorder{
		"no secret":               ask("GET", at.Host, "/"+views),
		"the bare address":        ask("GET", at.Host, "/"),
		"half of the secret":      ask("GET", at.Host, at.Path[:14]+"/"+views),
		"a post with no secret":   ask("POST", at.Host, "/"+cancel),
		"a rebound name":          ask("GET", rebound, at.Path+views, "Sec-Fetch-Site", "same-origin"),
		"a rebound name's post":   ask("POST", rebound, at.Path+cancel, "Sec-Fetch-Site", "same-origin"),
		"a name that seems local": ask("GET", "127.0.0.1.example", at.Path+views),
		"another site's post":     ask("POST", at.Host, at.Path+cancel, "Sec-Fetch-Site", "cross-site"),
		"another port's post":     ask("POST", at.Host, at.Path+cancel, "Sec-Fetch-Site", "same-site"),
		"an older browser's post": ask("POST", at.Host, at.Path+cancel, "Origin", "https://other.example"),
	} {
		if response.Code == http.StatusOK || response.Code == http.StatusNoContent || strings.Contains(response.Body.String(), at.Path) {
			t.Errorf("%s gets %d: %s", name, response.Code, response.Body)
		}
	}
	if ask("GET", at.Host, at.Path+cancel); n.reads.Load()+n.cancels.Load() > 0 {
		t.Fatal("a refused request, or a link, reached the node")
	}

	// A tunnel may bring the page from another port.
	page := ask("GET", "localhost:9000", at.Path+"j/node[5]/EXECUTE.ACTIVE")
	if h := page.Header(); page.Code != http.StatusOK || h.Get("Content-Security-Policy") != "frame-ancestors 'none'" || h.Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("the page gets %d and %v", page.Code, h)
	}
	if ask("POST", at.Host, at.Path+cancel, "Sec-Fetch-Site", "same-origin"); n.cancels.Load() != 1 {
		t.Error("the page cannot cancel")
	}
}

func TestAnOpenPageGetsALastView(t *testing.T) {
	s, n := startServer(t)
	s.Show("j")
	response, err := http.Get(s.URL() + "api/views")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	n.cancels.Store(7)
	go s.Close()
	body, _ := io.ReadAll(response.Body)
	views := strings.Split(strings.TrimSpace(string(body)), "\n\n")
	if last := views[len(views)-1]; !strings.Contains(last, `"done":7`) || !strings.HasSuffix(last, `"last":true}`) {
		t.Errorf("the last view is %s", last)
	}
}

func TestAPortThatIsTaken(t *testing.T) {
	first, err := Serve(&node{}, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer first.Close()
	second, err := Serve(&node{}, 0)
	if err != nil {
		t.Fatalf("a second dashboard finds no port: %v", err)
	}
	defer second.Close()
	at, _ := url.Parse(first.URL())
	port, _ := strconv.Atoi(at.Port())
	if _, err := Serve(&node{}, port); err == nil || !strings.Contains(err.Error(), at.Port()) || at.Hostname() != "127.0.0.1" {
		t.Errorf("asking for the port of %s gives %v", at, err)
	}
}
