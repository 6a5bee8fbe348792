//go:build unix

package main

import (
	"strings"
	"testing"

	"github.com/montemesh/montemesh/node"
)

func TestRevokingAMemberEndsItsJobsAndItsNodes(t *testing.T) {
	t.Parallel()
	admin, rogue := t.TempDir(), t.TempDir()
	swarm := finish[ready](start(t, admin, "swarm", "init", "--listen", "127.0.0.1:0"), "invite")
	next[ready](start(t, admin, "node", "--threads", "0"), "ready")
	roguesNode := start(t, rogue, "node", "--threads", "0", "--join", swarm.Invite)
	peer := next[ready](roguesNode, "ready").Peer

	// Nobody has a thread, so these jobs run until they are ended.
	finish[any](start(t, rogue, "run", "european", "--threads", "0", "--detach"), "detached")
	waiting := start(t, rogue, "run", "asian", "--threads", "0")
	running := func() (count int) {
		for _, job := range finish[struct{ Jobs []node.JobInfo }](start(t, admin, "jobs"), "jobs").Jobs {
			if job.State == "running" {
				count++
			}
		}
		return count
	}
	eventually(t, "both jobs run", func() bool { return running() == 2 })

	finish[any](start(t, admin, "swarm", "revoke", peer), "revoked")
	eventually(t, "neither runs", func() bool { return running() == 0 })
	for want, p := range map[string]*program{
		"an admin revoked this member: to come back": waiting,
		"an admin revoked this member":               roguesNode,
		"the invite was withdrawn":                   start(t, t.TempDir(), "node", "--join", swarm.Invite),
	} {
		if got := next[failure](p, "error").Message; !strings.Contains(got, want) || p.wait() != 1 {
			t.Errorf("%v ended with status %d: %s", p.cmd.Args, p.wait(), got)
		}
	}
}
