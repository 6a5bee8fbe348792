package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// A machine is a network namespace of its own, which ends with its test. Nothing in it has a route to
// this computer or beyond, whatever its addresses look like.
type machine struct {
	t     *testing.T
	pid   string // of a process that holds the namespace open
	home  string
	ports int
}

func newMachine(t *testing.T) *machine {
	t.Helper()
	for _, tool := range []string{"ip", "nft"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skip("needs " + tool)
		}
	}
	holder := exec.Command("cat")
	holder.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	stdin, err := holder.StdinPipe()
	if err == nil {
		err = holder.Start()
	}
	if err != nil {
		t.Skip("needs the right to make network namespaces: ", err)
	}
	t.Cleanup(func() { _, _ = stdin.Close(), holder.Wait() })
	m := &machine{t: t, pid: strconv.Itoa(holder.Process.Pid), home: t.TempDir()}
	m.sh("ip link set lo up")
	return m
}

// within runs f so that the processes that it starts are on the machine.
func (m *machine) within(f func()) {
	m.t.Helper()
	runtime.LockOSThread() // and stays locked if f ends the test, so that the thread ends too
	var namespaces []*os.File
	for _, process := range []string{m.pid, "thread-self"} {
		namespace, err := os.Open("/proc/" + process + "/ns/net")
		if err != nil {
			m.t.Fatal(err)
		}
		defer namespace.Close()
		namespaces = append(namespaces, namespace)
	}
	enter := func(namespace *os.File) {
		if err := unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err != nil {
			m.t.Fatal(err)
		}
	}
	enter(namespaces[0])
	f()
	enter(namespaces[1])
	runtime.UnlockOSThread()
}

func (m *machine) sh(format string, args ...any) string {
	m.t.Helper()
	script := fmt.Sprintf(format, args...)
	var out []byte
	var err error
	m.within(func() { out, err = exec.Command("sh", "-ec", script).CombinedOutput() })
	if err != nil {
		m.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// daemon runs a command until the test ends.
func (m *machine) daemon(name string, args ...string) {
	m.t.Helper()
	cmd := exec.Command(name, args...)
	m.within(func() {
		if err := cmd.Start(); err != nil {
			m.t.Fatal(err)
		}
	})
	m.t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
}

// run starts montemesh on the machine.
func (m *machine) run(args ...string) (p *program) {
	m.t.Helper()
	m.within(func() { p = startWith(m.t, []string{"MONTEMESH_HOME=" + m.home, "MONTEMESH_MDNS=on"}, args...) })
	return p
}

// newSwitch returns a machine that joins those plugged into it.
func newSwitch(t *testing.T) *machine {
	t.Helper()
	s := newMachine(t)
	s.sh("ip link add wires type bridge mcast_snooping 0; ip link set wires up")
	return s
}

// plug gives the machine an interface on a switch, with an address in a /24.
func (m *machine) plug(into *machine, nic, ip string) *machine {
	m.t.Helper()
	into.ports++
	into.sh("ip link add p%[1]d type veth peer name %[2]s netns %[3]s; ip link set p%[1]d master wires up", into.ports, nic, m.pid)
	m.sh("ip addr add %s/24 dev %[2]s; ip link set %[2]s up", ip, nic)
	return m
}

// behindNAT returns a machine that shares the address 11.0.0.n with its router, and that nobody can call.
// To libp2p, that network looks public. The rules are the router's last word on what it forwards.
func behindNAT(internet *machine, n int, rules string) *machine {
	t := internet.t
	t.Helper()
	lan := newSwitch(t)
	router := newMachine(t).plug(internet, "wan", fmt.Sprint("11.0.0.", n)).plug(lan, "lan", fmt.Sprintf("192.168.%d.1", n))
	router.sh(`echo 1 > /proc/sys/net/ipv4/ip_forward
nft -f - <<END
table ip router {
	chain out { type nat hook postrouting priority srcnat; oifname wan masquerade; }
	chain in { type filter hook input priority filter; iifname wan drop; }
	chain through { type filter hook forward priority filter; iifname wan ct state new drop; %s; }
}
END`, rules)
	m := newMachine(t).plug(lan, "eth0", fmt.Sprintf("192.168.%d.2", n))
	m.sh("ip route add default via 192.168.%d.1", n)
	return m
}
