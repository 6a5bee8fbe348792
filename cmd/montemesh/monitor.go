package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/urfave/cli/v2"

	"github.com/montemesh/montemesh/internal/dashboard"
	"github.com/montemesh/montemesh/node"
)

func monitorFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "metrics", Usage: "serve Prometheus metrics at `[HOST:]PORT`; without a host, to this machine alone"},
		&cli.StringFlag{Name: "log-format", Usage: "write stderr as records in `FORMAT`: json or logfmt", DefaultText: "plain lines"},
	}
}

// serveMetrics starts the server that --metrics asks for, if it does.
func serveMetrics(c *cli.Context, con *console, n *node.Node) (stop func(), err error) {
	address := c.String("metrics")
	if address == "" {
		return func() {}, nil
	} else if port := strings.TrimPrefix(address, ":"); !strings.Contains(port, ":") {
		address = "127.0.0.1:" + port
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--metrics: %w", err)
	}
	routes := http.NewServeMux()
	routes.Handle("GET /metrics", promhttp.HandlerFor(metricsOf(n), promhttp.HandlerOpts{}))
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 10 * time.Second}
	if at, ok := listener.Addr().(*net.TCPAddr); ok && at.IP.IsLoopback() {
		server.Handler = dashboard.LocalOnly(routes)
	}
	go func() { _ = server.Serve(listener) }() // it ends with Close
	url := "http://" + listener.Addr().String() + "/metrics"
	con.print("metrics", map[string]string{"url": url}, "")
	con.notef("metrics: %s", url)
	return func() { _ = server.Close() }, nil
}

// metricsOf names no job and no peer, since whoever can reach the port may read it.
func metricsOf(n *node.Node) *prometheus.Registry {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, value func(node.Stats) int) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "montemesh_" + name, Help: help},
			func() float64 { return float64(value(n.Stats())) }))
	}
	counter := func(name, help string, value func(node.Stats) float64) {
		registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{Name: "montemesh_" + name, Help: help},
			func() float64 { return value(n.Stats()) }))
	}
	gauge("threads", "Threads on offer.", func(s node.Stats) int { return s.Threads })
	gauge("peers_connected", "Members that the node is connected to.", func(s node.Stats) int { return s.Connected })
	gauge("jobs_working", "Jobs that the node volunteers for.", func(s node.Stats) int { return s.Working })
	gauge("jobs_leading", "Jobs that the node leads.", func(s node.Stats) int { return s.Leading })
	gauge("jobs_following", "Jobs whose checkpoints the node keeps.", func(s node.Stats) int { return s.Following })
	counter("samples_total", "Samples computed, replays and duplicates included.", func(s node.Stats) float64 { return float64(s.Samples) })
	counter("busy_seconds_total", "Thread time spent computing.", func(s node.Stats) float64 { return s.Busy.Seconds() })
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

// logAs makes the console write records to stderr in place of lines, unless the format is "".
// Call it before any goroutine has the console.
func (con *console) logAs(format string) error {
	switch strings.ToLower(format) {
	case "":
	case "json":
		con.logger = slog.New(slog.NewJSONHandler(con.stderr, nil))
	case "logfmt":
		con.logger = slog.New(slog.NewTextHandler(con.stderr, nil))
	default:
		return fmt.Errorf("--log-format takes json or logfmt, not %q", format)
	}
	return nil
}

// logNote writes a line as a record, whose level is the word that the line opens with.
func (con *console) logNote(line string) {
	level := slog.LevelInfo
	if text, ok := strings.CutPrefix(line, "warning: "); ok {
		line, level = text, slog.LevelWarn
	} else if text, ok := strings.CutPrefix(line, "error: "); ok {
		line, level = text, slog.LevelError
	}
	con.logger.Log(context.Background(), level, safe(line))
}

// logFields writes an event that has more to it than a text, and reports whether this one does.
func (con *console) logFields(event node.Event) bool {
	switch e := event.(type) {
	case node.Volunteered:
		con.logger.Info("working on a job", "job", e.Job, "name", safe(e.Name), "lead", e.Lead)
	case node.Released:
		con.logger.Info("left a job", "job", e.Job, "name", safe(e.Name), "samples", e.Samples, "reason", safe(e.Reason))
	default:
		return false
	}
	return true
}
