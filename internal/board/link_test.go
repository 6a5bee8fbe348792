package board

import (
	"context"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/montemesh/montemesh/internal/home"
	"github.com/montemesh/montemesh/internal/member"
	"github.com/montemesh/montemesh/internal/mesh"
	"github.com/montemesh/montemesh/protocol"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newBoard founds a swarm, or joins that of an admin.
func newBoard(t *testing.T, admin *Link) *Board {
	h, err := home.OpenScratch(t.TempDir())
	check(t, err)
	self, err := member.Load(h)
	check(t, err)
	if admin == nil {
		check(t, self.Found(member.Profile{}, false))
	} else {
		invite, err := admin.Mesh.Invite(member.Terms{})
		check(t, err)
		check(t, mesh.Join(h, self, invite, member.Profile{}, mesh.Routes{}))
	}
	m, err := mesh.Start(mesh.Config{Home: h, Self: self, Bare: true})
	check(t, err)
	link := NewLink(m)
	link.Handle(protocol.Recall, protocol.Pulse, func(_ context.Context, _ mesh.Peer, conn *protocol.Conn) { conn.End(&protocol.Have{}) })
	t.Cleanup(func() { check(t, link.Close()) })
	b, err := New(link, self, h)
	check(t, err)
	return b
}

func TestOneHomesStreamsAreRationed(t *testing.T) {
	server := newBoard(t, nil).link
	server.streamRate, server.streamBurst = rate.Every(time.Hour), 5
	loud, quiet := newBoard(t, server).link, newBoard(t, server).link
	for _, link := range []*Link{server, loud, quiet} {
		link.Mesh.Open()
	}
	served := func(client *Link) bool {
		_, conn, err := client.Dial(t.Context(), server.Mesh.AddrInfo(), protocol.Recall, protocol.Pulse)
		if err == nil {
			defer conn.Close()
			_, err = protocol.As[*protocol.Have](conn.Next())
		}
		return err == nil
	}
	for stream := range 8 {
		if got := served(loud); got != (stream < 5) {
			t.Errorf("stream %d served: %v", stream, got)
		}
	}
	if !served(quiet) {
		t.Error("another home is refused too")
	}
}
