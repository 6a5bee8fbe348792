package main

import (
	"slices"
	"testing"

	"github.com/montemesh/montemesh/node"
)

func TestAPoolThatReachesOnlyItsRelayDoesTheWork(t *testing.T) {
	t.Parallel()
	campus, cluster := newSwitch(t), newSwitch(t)
	laptop := newMachine(t).plug(campus, "eth0", "10.1.0.1")
	gateway := newMachine(t).plug(campus, "eth0", "10.1.0.2").plug(cluster, "eth1", "10.2.0.1")
	worker := newMachine(t).plug(cluster, "eth0", "10.2.0.2")
	invite := laptop.found()
	relay := gateway.volunteer(invite, "--threads", "0", "--relay", "cluster", "--listen", ":4001")
	worker.volunteer(invite, "--pool", "cluster", "--via", "10.2.0.1:4001")

	job := []string{"european", "--samples", "1e6", "--seed", "1"}
	got := finish[node.Result](laptop.run(slices.Concat([]string{"run", "--threads", "0"}, job)...), "result")
	want := []node.Peer{{ID: relay, Samples: 1e6, Pool: 1}}
	if got.Digest != digestAlone(t, job) || !slices.Equal(got.Peers, want) {
		t.Errorf("got %+v, want this machine's digest from %+v", got, want)
	}
}
