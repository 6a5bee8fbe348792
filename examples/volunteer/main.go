// Volunteer lends this machine to a swarm from inside a Go program, until Ctrl-C.
//
//	go run ./examples/volunteer [INVITE]
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"os/signal"
	"runtime"

	"github.com/montemesh/montemesh/node"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	home, err := node.OpenHome("")
	if err != nil {
		return err
	}
	if len(os.Args) > 1 {
		if err := home.Join(os.Args[1], node.Membership{}); err != nil {
			return err
		}
	}
	n, err := node.Open(ctx, node.Config{Home: home.Dir(), Volunteer: true, Threads: runtime.NumCPU(), Events: report})
	if err != nil {
		return err
	}
	return errors.Join(n.GiveWay(ctx), n.Close())
}

func report(event node.Event) {
	switch e := event.(type) {
	case node.Volunteered:
		log.Printf("working on %s", e.Job)
	case node.Released:
		log.Printf("left %s after %d samples", e.Job, e.Samples)
	case node.Warning:
		log.Printf("warning: %q", e.Text)
	}
}
