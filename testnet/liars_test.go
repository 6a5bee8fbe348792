package testnet_test

import (
	"flag"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/montemesh/montemesh/internal/sim"
	"github.com/montemesh/montemesh/node"
	"github.com/montemesh/montemesh/testnet"
)

var liarRuns = flag.Uint64("liar-runs", 1, "how many seeds to try each lie with")

// lied runs a job with liars, checks that the digest is the honest one and that only liars are
// blamed, and returns the result and the warnings.
func lied(t *testing.T, net *testnet.Net, request node.Request, faults testnet.Faults) (*node.Result, string) {
	t.Helper()
	alone, err := node.Open(t.Context(), node.Config{Home: t.TempDir(), Threads: 1, Scratch: true})
	if err != nil {
		t.Fatal(err)
	}
	defer alone.Close()
	want, err := alone.Run(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}

	var mu sync.Mutex
	var told strings.Builder
	request.Events = func(event node.Event) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case node.Warning:
			told.WriteString(e.Text + "\n")
		case node.Notice:
			told.WriteString(e.Text + "\n")
		}
	}
	got, err := net.Run(t.Context(), request, faults)
	if err != nil {
		t.Fatal(err)
	}
	mu.Lock()
	defer mu.Unlock()
	if got.Digest != want.Digest {
		t.Fatalf("seed %d: got %+v, want digest %s\n%s", got.Seed, got, want.Digest, &told)
	}
	for _, id := range got.Excluded {
		if !strings.Contains(told.String(), id+" lies") {
			t.Fatalf("seed %d: %s is honest, and was excluded\n%s", got.Seed, id, &told)
		}
	}
	return got, told.String()
}

func TestEveryLieIsCaught(t *testing.T) {
	for _, lie := range testnet.Lies {
		t.Run(string(lie), func(t *testing.T) {
			named := 0
			for seed := range *liarRuns {
				request := uniforms()
				request.Series[0].Seed = seed
				net := start(t, testnet.Config{Peers: 10, Pace: 20 * time.Microsecond})
				got, told := lied(t, net, request, testnet.Faults{Liars: 3, Lie: lie})
				named += len(got.Excluded)
				if lie == testnet.FalseCheckpoint && !strings.Contains(told, "dropped the checkpoint") {
					t.Errorf("seed %d: no checkpoint was dropped\n%s", seed, told)
				}
				if err := net.Close(); err != nil {
					t.Fatal(err)
				}
			}
			// A liar that got no work, or none of whose results was merged, has told no lie.
			if t.Logf("%d of %d liars were named", named, 3**liarRuns); named == 0 {
				t.Error("nobody was excluded")
			}
		})
	}
}

func TestARelayIsNotBlamedForItsPool(t *testing.T) {
	net := start(t, testnet.Config{Peers: 6, Relays: 2, Pace: 20 * time.Microsecond})
	if got, told := lied(t, net, uniforms(), testnet.Faults{Liars: 2, Lie: testnet.Slight}); len(got.Excluded) == 0 {
		t.Errorf("nobody was excluded\n%s", told)
	}
}

// Li and Mascagni's case, with a real model: one of 1,000 packets is replaced.
func TestOneBadPacketInAThousand(t *testing.T) {
	request := uniforms()
	request.Series[0].Model, _ = sim.Builtin("integral25")
	request.Samples, request.Packets = 1000<<7, 1000
	// Now and then an honest copy of the packet arrives first, and the lie is never merged.
	for range 5 {
		net := start(t, testnet.Config{Peers: 4, Pace: 10 * time.Microsecond})
		if got, _ := lied(t, net, request, testnet.Faults{Liars: 1, Lie: testnet.Once}); len(got.Excluded) == 1 {
			return
		}
	}
	t.Error("the liar was never named")
}

func TestALiarIsRememberedInTheNextJob(t *testing.T) {
	net := start(t, testnet.Config{Peers: 2, Pace: 5 * time.Microsecond})
	first, _ := lied(t, net, uniforms(), testnet.Faults{Liars: 1, Lie: testnet.Gross})
	request := uniforms()
	request.Series[0].Seed++
	second, told := lied(t, net, request, testnet.Faults{})
	worked := slices.ContainsFunc(second.Peers, func(p node.Peer) bool { return slices.Contains(first.Excluded, p.ID) })
	if len(first.Excluded) != 1 || len(second.Excluded) > 0 || worked {
		t.Errorf("excluded %v, then %v, and %v worked\n%s", first.Excluded, second.Excluded, second.Peers, told)
	}
}
