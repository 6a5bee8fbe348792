package main

import (
	"flag"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/montemesh/montemesh/node"
)

const (
	allowUDP = "accept"
	blockUDP = "meta l4proto udp drop"
)

// found makes the machine the founder of a swarm, with a node that computes nothing.
func (m *machine) found(flags ...string) (invite string) {
	m.t.Helper()
	invite = finish[ready](m.run(append([]string{"swarm", "init", "--name", "founder"}, flags...)...), "invite").Invite
	next[ready](m.run("node", "--threads", "0"), "ready")
	return invite
}

func (m *machine) volunteer(invite string, flags ...string) (peer string) {
	m.t.Helper()
	return next[ready](m.run(append([]string{"node", "--join", invite, "--threads", "1", "--name", "volunteer", "--pause-when-busy=false"}, flags...)...), "ready").Peer
}

// lead runs a job that only others compute, and checks its bits against a local run's.
func (m *machine) lead(volunteer string) {
	m.t.Helper()
	job := []string{"run", "european", "--samples", "1e5", "--seed", "1", "--fresh"}
	want := finish[node.Result](start(m.t, m.t.TempDir(), job...), "result")
	got := finish[node.Result](m.run(append(job, "--threads", "0")...), "result")
	if got.Digest != want.Digest || len(got.Peers) != 1 || got.Peers[0].ID != volunteer {
		m.t.Errorf("got %+v, want the digest %s from %s", got, want.Digest, volunteer)
	}
}

// output waits for a program to end, and returns all its lines.
func output(p *program) string {
	var all strings.Builder
	for line := range p.lines {
		all.Write(line)
	}
	p.wait()
	return all.String()
}

// expect repeats a command until its output has all the texts.
func (m *machine) expect(command string, texts ...string) {
	m.t.Helper()
	for deadline := time.Now().Add(patience); ; {
		out := output(m.run(command))
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(out, text) }) {
			return
		}
		if time.Now().After(deadline) {
			m.t.Fatalf("%s printed\n%s\nwant %q", command, out, texts)
		}
	}
}

// twoNATs returns two members behind different NATs, and their invite from a reachable founder.
func twoNATs(t *testing.T, rules string) (invite string, a, b *machine) {
	t.Helper()
	internet := newSwitch(t)
	invite = newMachine(t).plug(internet, "eth0", "11.0.0.1").found()
	a, b = behindNAT(internet, 2, rules), behindNAT(internet, 3, rules)
	finish[struct{}](a.run("swarm", "join", invite), "joined")
	finish[struct{}](b.run("swarm", "join", invite, "--name", "volunteer"), "joined")
	return invite, a, b
}

func TestJobBetweenTwoNATs(t *testing.T) {
	for name, rules := range map[string]string{"with UDP": allowUDP, "without UDP": blockUDP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			invite, laptop, desktop := twoNATs(t, rules)
			laptop.lead(desktop.volunteer(invite))
			laptop.expect("doctor", "others see this machine as 11.0.0.2, behind NAT, and can reach it by circuit")
			if rules == blockUDP {
				laptop.expect("peers", `"connection":"direct","address":"11.0.0.1:`, `"connection":"circuit","address":"192.168.3.2:`)
			}
		})
	}
}

// libp2p's defaults would admit 8.
var crowdSize = flag.String("crowd", "30", "how many peers share one address")

func TestPeersBehindOneAddressAllGetWork(t *testing.T) {
	t.Parallel()
	_, laptop, lab := twoNATs(t, allowUDP)
	next[ready](lab.play("crowd", *crowdSize), "ready")
	finish[node.Result](laptop.run("run", "european", "--samples", "1e8", "--threads", "0"), "result")
}

func TestCircuitCarries100MB(t *testing.T) {
	t.Parallel()
	_, a, b := twoNATs(t, blockUDP)
	b.play("sink")
	if got := finish[transfer](a.play("source", "100000000"), "transfer"); got != (transfer{Bytes: 1e8, Circuit: true}) {
		t.Errorf("%+v", got)
	}
}

// Punching a hole is a race between two NATs, which is sometimes lost. The circuit must serve then.
func TestHolePunchingReplacesACircuit(t *testing.T) {
	t.Parallel()
	for range 6 {
		_, a, b := twoNATs(t, allowUDP)
		b.play("sink")
		got := finish[transfer](a.play("source", "1000", "direct"), "transfer")
		if got.Bytes != 1000 {
			t.Fatalf("%+v", got)
		}
		if !got.Circuit {
			return
		}
		t.Log("the circuit stayed")
	}
	t.Error("no hole was punched on any of six networks")
}

func TestMembersMeetOnALANWithTheInvitesAddressDead(t *testing.T) {
	t.Parallel()
	lan := newSwitch(t)
	off := newMachine(t).plug(lan, "eth0", "192.168.1.1")
	invite := finish[ready](off.run("swarm", "init"), "invite").Invite
	off.sh("ip link set eth0 down")
	laptop, desktop := newMachine(t).plug(lan, "eth0", "192.168.1.2"), newMachine(t).plug(lan, "eth0", "192.168.1.3")
	volunteer := desktop.volunteer(invite)
	finish[struct{}](laptop.run("swarm", "join", invite), "joined")
	laptop.lead(volunteer)
}

func TestNodeWorksThroughSSH(t *testing.T) {
	t.Parallel()
	sshd, err := exec.LookPath("sshd")
	if err != nil {
		t.Skip("needs sshd")
	}
	wire := newSwitch(t)
	cluster, laptop := newMachine(t).plug(wire, "eth0", "10.0.0.1"), newMachine(t).plug(wire, "eth0", "10.0.0.2")
	invite := cluster.found("--listen", "127.0.0.1:4001")
	keys := t.TempDir()
	key := filepath.Join(keys, "key")
	cluster.sh("ssh-keygen -q -t ed25519 -N '' -f %[1]s; echo 10.0.0.1 $(cat %[1]s.pub) > %[1]s.known", key)
	// sshd wants a folder in /run, so it gets a /run of its own.
	cluster.daemon("unshare", "--mount", "sh", "-ec", `mount -t tmpfs none /run; mkdir /run/sshd; exec "$@"`, "sh",
		sshd, "-D", "-f", "/dev/null", "-h", key, "-o", "AuthorizedKeysFile="+key+".pub", "-o", "StrictModes=no", "-o", "UsePAM=no")

	// The node starts before its tunnel does.
	volunteer := laptop.volunteer(invite, "--via", "localhost:5001")
	laptop.daemon("ssh", "-N", "-F", "/dev/null", "-i", key, "-o", "UserKnownHostsFile="+key+".known",
		"-o", "BatchMode=yes", "-o", "ConnectionAttempts=60", "-L", "5001:127.0.0.1:4001", "10.0.0.1")
	cluster.lead(volunteer)
}

func TestNodeReconnectsFromANewAddress(t *testing.T) {
	t.Parallel()
	lan := newSwitch(t)
	server, laptop := newMachine(t).plug(lan, "eth0", "10.0.0.1"), newMachine(t).plug(lan, "eth0", "10.0.0.2")
	invite := server.found()
	volunteer := laptop.volunteer(invite)
	server.expect("peers", `"address":"10.0.0.2:`)
	laptop.sh("ip addr flush dev eth0; ip addr add 10.0.0.3/24 dev eth0")
	server.lead(volunteer)
}

func TestForwardedPortAndDoctor(t *testing.T) {
	t.Parallel()
	wire := newSwitch(t)
	server, laptop := newMachine(t).plug(wire, "eth0", "10.0.0.1"), newMachine(t).plug(wire, "eth0", "10.0.0.2")
	server.sh(`nft -f - <<END
table ip firewall {
	chain forwarded { type nat hook prerouting priority dstnat; tcp dport 443 redirect to 4001; }
	chain in { type filter hook input priority filter; iifname eth0 ct state new ct status ! dnat drop; }
}
END`)
	invite := server.found("--listen", "10.0.0.1:4001", "--announce", "10.0.0.1:443", "--announce", "172.16.0.1:1")
	finish[struct{}](laptop.run("swarm", "join", invite), "joined")
	laptop.expect("doctor", "10.0.0.1:443: a member answers", "10.0.0.1:4001: no answer", "open port 4001", "172.16.0.1:1: this machine has no route there")
}
