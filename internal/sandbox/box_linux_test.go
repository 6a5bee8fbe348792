package sandbox

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/montemesh/montemesh/internal/sim"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open returns a box that may read a folder with a file, "public", and a home with a "key".
func open(t *testing.T, site sim.Site) (_ *Box, folder string) {
	t.Helper()
	folder = t.TempDir()
	check(t, Put(folder, "public", []byte("public"), 0o600))
	check(t, Put(folder, "home/key", []byte("secret"), 0o600))
	site.Home, site.Read, site.Scratch, site.Own = folder+"/home", []string{folder}, t.TempDir(), true
	b, err := Open(site)
	check(t, err)
	t.Cleanup(b.Close)
	b.Attend(t.Context(), nil)
	return b, folder
}

func shell(t *testing.T, b *Box, script string) Exit {
	t.Helper()
	exit, err := b.Run(Command{Args: []string{"/bin/bash", "-c", script}})
	check(t, err)
	return exit
}

func TestAProgramReachesOnlyItsOwnFiles(t *testing.T) {
	if err := canConfine(); err != nil {
		t.Skip(err)
	}
	t.Setenv("TOKEN", "secret")
	b, folder := open(t, sim.Site{})
	if exit := shell(t, b, "cat "+folder+"/public > copy && mv copy $TMPDIR && cat $TMPDIR/copy; echo $TOKEN"); exit != (Exit{Log: "public"}) {
		t.Fatalf("what is allowed gave %+v", exit)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	defer listener.Close()
	for script, since := range map[string]int{
		"cat " + folder + "/home/key":                    1,
		"ln " + folder + "/home/key linked":              1,
		"echo > " + folder + "/public":                   1,
		"touch " + b.Shelf + "/new":                      1,
		"rmdir " + b.Work:                                1,
		fmt.Sprintf("cat /proc/%d/environ", os.Getpid()): 1,
		fmt.Sprintf("echo > /dev/tcp/127.0.0.1/%d", listener.Addr().(*net.TCPAddr).Port): 4,
		fmt.Sprint("kill -0 ", os.Getpid()):                                              6,
	} {
		if exit := shell(t, b, script); exit.Failure == "" && landlockVersion() >= since {
			t.Errorf("%s was allowed: %+v", script, exit)
		}
	}
}

func TestTheNodeReadsNothingThroughAProgramsLinks(t *testing.T) {
	b, folder := open(t, sim.Site{})
	shell(t, b, "ln -s "+folder+"/home/key link; ln -s "+folder+"/home dir; mkfifo pipe")
	for _, name := range []string{"link", "dir/key", "pipe"} {
		if _, err := os.Lstat(filepath.Join(b.Work, name)); err != nil {
			t.Fatal(err)
		}
		if _, _, err := b.OpenFile(name); err == nil {
			t.Errorf("%s was opened", name)
		}
	}
}

func TestClosingLeavesNoProcessAndNoFolder(t *testing.T) {
	b, _ := open(t, sim.Site{})
	script := "mkdir -p a/b; chmod 0 a; setsid sh -c 'sleep 600 & echo $! $PPID >&4; wait' & wait"
	check(t, b.Start(Command{Args: []string{"/bin/sh", "-c", script}, Talks: true}))
	_, out := b.Channel()
	var daemon, parent int
	_, err := fmt.Fscan(out, &daemon, &parent)
	check(t, err)
	b.Close()
	for _, pid := range []int{daemon, parent} {
		if !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
			t.Errorf("process %d is left", pid)
		}
	}
	if _, err := os.Stat(b.spec.Dir); err == nil {
		t.Error("the folder is left")
	}
}

func TestLimits(t *testing.T) {
	b, _ := open(t, sim.Site{Memory: 1 << 30, Disk: 1 << 20})
	if exit := shell(t, b, "ulimit -d"); exit.Log != strconv.Itoa(1<<20) {
		t.Errorf("the limit on memory is %+v", exit)
	}
	if exit := shell(t, b, "head -c 2000000 /dev/zero > big"); exit.Failure == "" {
		t.Error("a file grew past the limit")
	}
	if exit := shell(t, b, "yes | head -c 100000 >&2; echo last >&2; exit 3"); len(exit.Log) > logBytes || !strings.HasSuffix(exit.Log, "last") {
		t.Errorf("the log has %d bytes", len(exit.Log))
	}
	_, err := b.Run(Command{Args: []string{"/bin/sh", "-c", "cp big second; sleep 600"}})
	if _, ok := errors.AsType[*sim.ProgramError](err); !ok {
		t.Errorf("two files past the limit gave %v", err)
	}
}

func TestACommandCanBeWaitedForAgain(t *testing.T) {
	b, _ := open(t, sim.Site{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	b.Attend(ctx, nil)
	if _, err := b.Run(Command{Args: []string{"/bin/sleep", "600"}}); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	b.Attend(t.Context(), nil)
	b.Signal("TERM")
	if exit, err := b.Wait(); err != nil || !exit.Killed() {
		t.Errorf("got %+v, %v", exit, err)
	}
}
