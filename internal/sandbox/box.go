// Package sandbox runs native programs in a scratch folder, within limits, and leaves nothing behind.
//
// A Box is two copies of this executable. The launcher is confined, and starts the programs. Its
// parent, the keeper, is not: when the launcher ends, as it does when the node closes the box or dies,
// the keeper kills whatever is left and deletes the folder. Importing the package is all that a
// program needs in order to serve as both.
package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/montemesh/montemesh/internal/sim"
)

const (
	// glance is how long a box waits for its program before it looks at its context again.
	glance = 5 * time.Millisecond
	// weighEvery is how often a running program's folder is measured.
	weighEvery = 2 * time.Second
)

// keeperRole is the one that a box starts, and the others follow from it.
const keeperRole = "keeper"

// A Box runs one program at a time. One goroutine uses it.
type Box struct {
	// Shelf is a folder that programs can only read, and Work the one in which they start.
	Shelf, Work string

	spec    spec
	keeper  *exec.Cmd
	orders  *json.Encoder
	replies *json.Decoder
	pipes   []*os.File // this process's ends
	// in and out are the other ends of a program's descriptors 3 and 4.
	in, out *os.File

	attend  func() error // what to do while waiting
	weighed time.Time
	// paused is how long programs have been suspended, in all.
	paused time.Duration
}

// spec is what the keeper and the launcher are told.
type spec struct {
	Dir, Home    string
	Read         []string
	Memory, Disk int64
}

// A Command is a program to start, by its full path or one that leads from Work.
type Command struct {
	Args []string
	// Env adds to a small environment of the box's own.
	Env []string
	// Stdin and Stdout name files. Without Stdout, what the program prints goes to its Exit's Log.
	Stdin, Stdout string
	// Talks gives it descriptors 3 and 4, for Channel. Only a box's first command can have them.
	Talks bool
}

// An order starts a command, or else signals all the processes of the one that is running.
type order struct {
	Start  *Command
	Signal string
}

// An Exit is how a command ended.
type Exit struct {
	// Failure is "" for status 0, and otherwise like "exit status 3" or "signal: killed".
	Failure string
	// Log is the end of its standard error.
	Log string
}

// Killed reports whether the command was ended from outside, as by a machine that is short of memory or disk.
func (e Exit) Killed() bool {
	return slices.Contains([]string{"signal: killed", "signal: terminated", "signal: file size limit exceeded"}, e.Failure)
}

// Check says why the site's programs cannot run on this system.
func Check(site sim.Site) error {
	if err := supported(); err != nil || site.Own || site.Unconfined {
		return err
	}
	if err := canConfine(); err != nil {
		return fmt.Errorf("%w, so this machine runs only its own native programs; "+
			"`unconfined = true` under [programs] in its settings.toml lets in those of trusted members", err)
	}
	return nil
}

// Open returns an empty box, whose programs may also read the given files and folders.
func Open(site sim.Site, read ...string) (*Box, error) {
	if err := Check(site); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(site.Scratch, "montemesh-")
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a scratch folder: %w", err)
	}
	b := &Box{
		Shelf: filepath.Join(dir, shelfFolder), Work: filepath.Join(dir, workFolder), weighed: time.Now(),
		spec: spec{Dir: dir, Home: site.Home, Read: append(read, site.Read...), Memory: site.Memory, Disk: site.Disk},
	}
	if err = errors.Join(os.Mkdir(b.Shelf, 0o700), os.Mkdir(b.Work, 0o700), os.Mkdir(filepath.Join(dir, tempFolder), 0o700)); err == nil {
		err = b.startKeeper()
	}
	if err != nil {
		b.closePipes()
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return b, nil
}

// A box has these folders. Programs can fill two, but cannot replace any with a link.
const (
	shelfFolder = "shelf"
	workFolder  = "work"
	tempFolder  = "tmp"
)

func (b *Box) startKeeper() error {
	var theirs []*os.File
	for _, weWrite := range []bool{true, false, true, false} {
		ours, other, err := os.Pipe()
		if err != nil {
			return err
		}
		if weWrite {
			ours, other = other, ours
		}
		defer other.Close()
		b.pipes, theirs = append(b.pipes, ours), append(theirs, other)
	}
	b.orders, b.replies = json.NewEncoder(b.pipes[0]), json.NewDecoder(attended{b, b.pipes[1]})
	b.in, b.out = b.pipes[2], b.pipes[3]
	b.keeper = self(keeperRole, b.spec)
	b.keeper.Stdin, b.keeper.Stdout, b.keeper.ExtraFiles = theirs[0], theirs[1], theirs[2:]
	return b.keeper.Start()
}

// Put writes a file under Shelf or Work, by a path with slashes that cannot lead out of there.
func Put(folder, name string, data []byte, mode fs.FileMode) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	// A process that is forked while an executable is open for writing keeps it from being run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return root.WriteFile(name, data, mode)
}

// OpenFile opens a plain file under Work. It follows no link out of there, since the node can read what
// the program cannot.
func (b *Box) OpenFile(name string) (_ *os.File, size int64, err error) {
	root, err := os.OpenRoot(b.Work)
	if err != nil {
		return nil, 0, err
	}
	defer root.Close()
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // a named pipe would block
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, 0, errors.Join(fmt.Errorf("%s is not a plain file", name), file.Close())
	}
	return file, info.Size(), nil
}

// Clear empties the folders that programs write in.
func (b *Box) Clear() error {
	for _, folder := range []string{b.Work, filepath.Join(b.spec.Dir, tempFolder)} {
		entries, err := os.ReadDir(folder)
		for _, entry := range entries {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Run is Start and Wait.
func (b *Box) Run(command Command) (Exit, error) {
	if err := b.Start(command); err != nil {
		return Exit{}, err
	}
	return b.Wait()
}

// Start starts a command, which Wait or Close must follow.
func (b *Box) Start(command Command) error { return b.orders.Encode(order{Start: &command}) }

// Signal sends a signal that IsSignal knows to the command and its children.
func (b *Box) Signal(name string) {
	_ = b.orders.Encode(order{Signal: name}) // Wait notices if the box has gone
}

// Attend sets what goes on while Wait or the Channel waits. They fail once ctx ends or check does,
// and the command is suspended whenever ctx gives its thread to others. Check may be nil, and gets
// the time for which the command has been left to run.
func (b *Box) Attend(ctx context.Context, check func(ran time.Duration) error) {
	began, paused := time.Now(), b.paused
	yielder, _ := ctx.(sim.Yielder)
	b.attend = func() error {
		if yielder != nil && yielder.Due() {
			stopped := time.Now()
			b.Signal("STOP")
			_ = ctx.Err() // it waits; what it says comes next
			b.Signal("CONT")
			b.paused += time.Since(stopped)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		default:
		}
		if err := b.weigh(); err != nil || check == nil {
			return err
		}
		return check(time.Since(began) - (b.paused - paused))
	}
}

func (b *Box) weigh() error {
	if b.spec.Disk == 0 || time.Since(b.weighed) < weighEvery {
		return nil
	}
	var size int64
	_ = filepath.Walk(b.spec.Dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil { // files come and go
			size += info.Size()
		}
		return nil
	})
	if b.weighed = time.Now(); size > b.spec.Disk {
		limit := humanize.IBytes(uint64(b.spec.Disk))
		return &sim.ProgramError{Err: fmt.Errorf("the program has filled its folder past this machine's limit of %s", limit)}
	}
	return nil
}

// Wait returns when the command ends. After an error from Attend it may be called again.
func (b *Box) Wait() (exit Exit, err error) {
	if err = b.replies.Decode(&exit); err != nil {
		// A decoder keeps its first error.
		b.replies = json.NewDecoder(io.MultiReader(b.replies.Buffered(), attended{b, b.pipes[1]}))
	}
	if errors.Is(err, io.EOF) {
		err = errors.New("the program's sandbox has ended")
	}
	return exit, err
}

// Channel writes to the command's descriptor 3, and reads from its descriptor 4.
func (b *Box) Channel() (io.Writer, io.Reader) { return attended{b, b.in}, attended{b, b.out} }

// attended is a pipe that attends to its box while it waits.
type attended struct {
	box  *Box
	pipe *os.File
}

func (a attended) Read(p []byte) (int, error) {
	for {
		if err := a.prepare(); err != nil {
			return 0, err
		}
		if n, err := a.pipe.Read(p); !errors.Is(err, os.ErrDeadlineExceeded) {
			return n, err
		}
	}
}

func (a attended) Write(p []byte) (written int, err error) {
	for err = a.prepare(); err == nil; err = a.prepare() {
		n, err := a.pipe.Write(p[written:])
		if written += n; !errors.Is(err, os.ErrDeadlineExceeded) {
			return written, err
		}
	}
	return written, err
}

func (a attended) prepare() error {
	if err := a.box.attend(); err != nil {
		return err
	}
	return a.pipe.SetDeadline(time.Now().Add(glance))
}

// Close kills all that runs in the box, and deletes its folder.
func (b *Box) Close() {
	b.closePipes()
	insist := time.AfterFunc(time.Second, func() { _ = b.keeper.Process.Signal(syscall.SIGTERM) })
	defer insist.Stop()
	if b.keeper.Wait() != nil {
		_ = os.RemoveAll(b.spec.Dir) // the system clears its temporary folder in the end
	}
}

func (b *Box) closePipes() {
	for _, pipe := range b.pipes {
		_ = pipe.Close()
	}
}

// Installation returns what a tool outside the system's folders needs to read, given its path: its
// own folder, and the libraries beside that, as in a conda or virtual environment.
func Installation(tool string) (read []string) {
	resolved, _ := filepath.EvalSymlinks(tool) // one that is missing fails when it is started
	for _, path := range []string{tool, resolved} {
		if !filepath.IsAbs(path) {
			continue
		}
		bin := filepath.Dir(path)
		if read = append(read, path); filepath.Base(bin) == "bin" {
			for _, name := range []string{"bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"} {
				read = append(read, filepath.Join(filepath.Dir(bin), name))
			}
		}
	}
	return read
}
