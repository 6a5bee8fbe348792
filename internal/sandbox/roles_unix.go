//go:build unix

package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// A copy of this executable finds its role and its spec in these variables.
const (
	roleVariable = "MONTEMESH_SANDBOX"
	specVariable = "MONTEMESH_SANDBOX_SPEC"
)

const (
	confinerRole = "confiner"
	launcherRole = "launcher"
)

// logBytes is how much of a program's standard error is kept.
const logBytes = 2 << 10

func init() {
	role := os.Getenv(roleVariable)
	if role == "" {
		return
	}
	var s spec
	err := json.Unmarshal([]byte(os.Getenv(specVariable)), &s)
	if err == nil {
		err = map[string]func(spec) error{keeperRole: keep, confinerRole: becomeLauncher, launcherRole: launch}[role](s)
	}
	if err != nil {
		_ = json.NewEncoder(os.Stdout).Encode(Exit{Failure: "cannot set up its sandbox: " + err.Error()}) // the node may have gone
		os.Exit(1)
	}
	os.Exit(0)
}

func supported() error { return nil }

// IsSignal reports whether there is a signal of that name, like TERM or USR1.
func IsSignal(name string) bool { return unix.SignalNum("SIG"+name) != 0 }

// self returns the command that starts this executable in a role. It has a process group of its own,
// so that a Ctrl-C reaches the node alone.
func self(role string, s spec) *exec.Cmd {
	encoded, _ := json.Marshal(s) // strings and numbers always encode
	cmd := exec.Command(executable())
	cmd.Args = []string{"montemesh-" + role}
	cmd.Env = []string{roleVariable + "=" + role, specVariable + "=" + string(encoded), "GOMAXPROCS=1"}
	cmd.Env = append(cmd.Env, inherited()...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return cmd
}

// inherited is all that programs see of the node's environment.
func inherited() (env []string) {
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH"} {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// channel returns descriptors 3 and 4, which no child then gets unasked.
func channel() []*os.File {
	syscall.CloseOnExec(3)
	syscall.CloseOnExec(4)
	return []*os.File{os.NewFile(3, "in"), os.NewFile(4, "out")}
}

func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// keep outlives the launcher, and clears up after it.
func keep(s spec) error {
	defer removeAll(s.Dir)
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	adoptOrphans()
	launcher := self(confinerRole, s)
	launcher.Stdin, launcher.Stdout, launcher.ExtraFiles = os.Stdin, os.Stdout, channel()
	if err := launcher.Start(); err != nil {
		return err
	}
	closeAll(launcher.ExtraFiles)
	go func() {
		<-stop
		_ = launcher.Process.Kill()
	}()
	for {
		pid, err := unix.Wait4(-1, nil, 0, nil)
		if pid == launcher.Process.Pid || err != nil && !errors.Is(err, unix.EINTR) {
			killOrphans()
			return nil
		}
	}
}

// removeAll deletes a folder, even if a program has left parts of it read-only.
func removeAll(dir string) {
	if os.RemoveAll(dir) == nil {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(dir) // nobody is left to tell
}

// becomeLauncher confines its thread and starts afresh on it, which confines the whole process.
// Init runs on a locked thread.
func becomeLauncher(s spec) error {
	if err := confine(s); err != nil {
		return err
	}
	next := self(launcherRole, spec{Dir: s.Dir, Memory: s.Memory, Disk: s.Disk})
	return syscall.Exec(next.Path, next.Args, next.Env)
}

// launch carries out orders until there are no more.
func launch(s spec) error {
	// The launcher lives under the same limits, and needs this much itself.
	const leastMemory = 256 << 20
	lower(unix.RLIMIT_CORE, 0)
	if s.Disk > 0 {
		lower(unix.RLIMIT_FSIZE, uint64(s.Disk))
	}
	if s.Memory > 0 {
		lower(unix.RLIMIT_DATA, uint64(max(s.Memory, leastMemory)))
	}
	pipes, orders, replies := channel(), json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	var group atomic.Int64
	var asked atomic.Bool // to end, by a signal that the whole group may take time over
	send := func(signal syscall.Signal) {
		if id := group.Load(); id > 0 {
			_ = unix.Kill(-int(id), signal) // they may all have ended
		}
	}
	defer send(unix.SIGKILL)
	for {
		var next order
		if orders.Decode(&next) != nil {
			return nil
		}
		if next.Start == nil {
			asked.CompareAndSwap(false, next.Signal != "STOP" && next.Signal != "CONT")
			send(unix.SignalNum("SIG" + next.Signal))
			continue
		}
		log := new(tail)
		cmd, err := start(s, *next.Start, pipes, log)
		if closeAll(pipes); err == nil {
			group.Store(int64(cmd.Process.Pid))
		}
		go func() {
			if err == nil {
				err = cmd.Wait()
			}
			for asked.Load() && cmd != nil && cmd.Process != nil && unix.Kill(-int(group.Load()), 0) == nil {
				time.Sleep(glance)
			}
			asked.Store(false)
			send(unix.SIGKILL)
			group.Store(0)
			exit := Exit{Log: strings.TrimSpace(strings.ToValidUTF8(string(*log), ""))}
			if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
				exit.Failure = err.Error()
			}
			_ = replies.Encode(exit) // the node may have gone
		}()
	}
}

// lower tightens a limit, unless it is tighter already.
func lower(resource int, most uint64) {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) == nil {
		_ = unix.Setrlimit(resource, &unix.Rlimit{Cur: min(limit.Cur, most), Max: min(limit.Max, most)}) // lowering is always allowed
	}
}

func start(s spec, c Command, pipes []*os.File, log *tail) (*exec.Cmd, error) {
	temp := filepath.Join(s.Dir, tempFolder)
	cmd := &exec.Cmd{
		Path: c.Args[0], Args: c.Args, Dir: filepath.Join(s.Dir, workFolder), Stdout: log, Stderr: log,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
		WaitDelay:   100 * time.Millisecond, // for a child that it has left holding its standard error
	}
	// A program has one of the node's threads, and libraries would otherwise take all the cores.
	cmd.Env = append(inherited(), "HOME="+temp, "TMPDIR="+temp, "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1")
	if cmd.Env = append(cmd.Env, c.Env...); c.Talks {
		cmd.ExtraFiles = pipes
	}
	if c.Stdin != "" {
		file, err := os.Open(filepath.Join(cmd.Dir, c.Stdin))
		if err != nil {
			return nil, fmt.Errorf("its input %s is missing", c.Stdin)
		}
		defer file.Close()
		cmd.Stdin = file
	}
	if c.Stdout != "" {
		file, err := os.OpenFile(filepath.Join(cmd.Dir, c.Stdout), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		cmd.Stdout = file
	}
	err := cmd.Start()
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = fmt.Errorf("cannot start %s: %w", filepath.Base(failure.Path), failure.Err)
	}
	return cmd, err
}

// A tail is the last logBytes that were written.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-logBytes, 0):]
	return len(p), nil
}
