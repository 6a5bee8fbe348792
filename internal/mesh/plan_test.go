package mesh

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
)

func TestAMemberThatHasGoneIsDialledLessAndLess(t *testing.T) {
	for more, want := range map[int][2]int{0: {60, 90}, 1: {1400, 1500}} {
		synctest.Test(t, func(t *testing.T) {
			b, dials := newBook(), 0
			b.met(peer.AddrInfo{ID: "gone"})
			b.parted("gone", false)
			for end := time.Now().Add(24 * time.Hour); time.Now().Before(end); time.Sleep(time.Second) {
				attempts, _ := b.plan(t.Context(), need{more: more}, end)
				for _, a := range attempts {
					dials++
					a.done(nil)
					b.finished(a.entry, a.info.ID, errSilent)
				}
			}
			if dials < want[0] || dials > want[1] {
				t.Errorf("a node that lacks %d neighbours dialled %d times in a day, want %v", more, dials, want)
			}
		})
	}
}
