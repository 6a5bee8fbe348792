package testnet_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/montemesh/montemesh/node"
	"github.com/montemesh/montemesh/testnet"
)

func TestMain(m *testing.M) {
	testnet.Main()
	os.Exit(m.Run())
}

const samples = 100_000

func uniforms() node.Request {
	model := node.Model{File: "uniform.py", Function: "sample", Source: "def sample(rng):\n    return rng.random()\n"}
	return node.Request{Series: []node.Series{{Model: model, Seed: 7}}, Samples: samples}
}

func start(t *testing.T, config testnet.Config) *testnet.Net {
	t.Helper()
	net, err := testnet.Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := net.Close(); err != nil {
			t.Error(err)
		}
	})
	return net
}

// run checks that the testnet gives the result of one machine alone, and blames nobody.
func run(t *testing.T, net *testnet.Net, request node.Request, faults testnet.Faults) *node.Result {
	t.Helper()
	got, err := net.Run(t.Context(), request, faults)
	if err != nil {
		t.Fatal(err)
	}
	alone, err := node.Open(t.Context(), node.Config{Home: t.TempDir(), Threads: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer alone.Close()
	want, err := alone.Run(t.Context(), uniforms())
	if err != nil {
		t.Fatal(err)
	}
	var credited uint64
	for _, peer := range got.Peers {
		credited += peer.Samples
	}
	if got.Digest != want.Digest || got.Samples != samples || credited+got.Resumed < samples || len(got.Excluded) > 0 {
		t.Errorf("got %+v, want digest %s", got, want.Digest)
	}
	return got
}

func TestFaultsStrikeInMidRunAndChangeNoBit(t *testing.T) {
	for _, c := range []struct {
		config testnet.Config
		faults testnet.Faults
	}{
		{testnet.Config{Peers: 6}, testnet.Faults{Kill: 2, Freeze: 2, Slow: 1}},
		{testnet.Config{Peers: 3, Processes: true}, testnet.Faults{Kill: 1, Freeze: 1}},
		{testnet.Config{Peers: 3}, testnet.Faults{KillLead: true}},
		{testnet.Config{Peers: 4, Relays: 2, RoundTrip: 10 * time.Millisecond}, testnet.Faults{Kill: 1, Freeze: 1}},
		{testnet.Config{Peers: 12, FanIn: 3, Pace: 100 * time.Microsecond}, testnet.Faults{Kill: 3}},
	} {
		t.Run(fmt.Sprintf("%+v %+v", c.config, c.faults), func(t *testing.T) {
			t.Parallel()
			struck, want := 0, c.faults.Kill+c.faults.Freeze
			if c.faults.KillLead {
				want++
			}
			request := uniforms()
			request.Events = func(event node.Event) {
				if notice, ok := event.(node.Notice); ok && (strings.HasPrefix(notice.Text, "killed ") || strings.HasPrefix(notice.Text, "froze ")) {
					struck++
				}
			}
			run(t, start(t, c.config), request, c.faults)
			if struck != want {
				t.Errorf("%d faults struck, want %d", struck, want)
			}
		})
	}
}

func TestKilledAndFrozenPeersDoNoWorkAndAThawedOneDoes(t *testing.T) {
	for _, processes := range []bool{false, true} {
		t.Run(fmt.Sprint("processes=", processes), func(t *testing.T) {
			t.Parallel()
			net := start(t, testnet.Config{Peers: 3, Processes: processes, Pace: 2 * time.Microsecond})
			peers, request := net.Peers(), uniforms()
			request.Fresh = true
			workedAlone := func(peer *testnet.Peer) {
				if got := run(t, net, request, testnet.Faults{}).Peers; len(got) != 1 || got[0].ID != peer.ID {
					t.Errorf("%v computed, want %s alone", got, peer.ID)
				}
			}
			peers[0].Kill()
			peers[1].Freeze()
			workedAlone(peers[2])
			peers[1].Thaw()
			peers[2].Freeze()
			workedAlone(peers[1])
		})
	}
}

func TestAPeerThatSleepsFiveTimesRejoinsAndCountsOnce(t *testing.T) {
	t.Parallel()
	net := start(t, testnet.Config{Peers: 2, Pace: 40 * time.Microsecond})
	sleeper, other := net.Peers()[0], net.Peers()[1]
	var naps sync.WaitGroup
	defer naps.Wait()
	naps.Go(func() {
		for range 5 {
			time.Sleep(50 * time.Millisecond)
			sleeper.Freeze()
			time.Sleep(200 * time.Millisecond)
			sleeper.Thaw()
		}
		other.Kill() // so the job ends only if the sleeper is back at work
	})
	run(t, net, uniforms(), testnet.Faults{})
}

// Each of these sets a time that no machine, however fast, can beat.
func TestPaceSlownessAndDelayTakeTheirTime(t *testing.T) {
	for name, c := range map[string]struct {
		config testnet.Config
		faults testnet.Faults
	}{
		"pace":  {testnet.Config{Peers: 2, Pace: 6 * time.Microsecond}, testnet.Faults{}},
		"slow":  {testnet.Config{Peers: 1, Pace: time.Microsecond}, testnet.Faults{Slow: 1, SlowBy: 3}},
		"delay": {testnet.Config{Peers: 1, RoundTrip: 300 * time.Millisecond}, testnet.Faults{}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if seconds := run(t, start(t, c.config), uniforms(), c.faults).Seconds; seconds < 0.3 {
				t.Errorf("the job took only %g s", seconds)
			}
		})
	}
}
