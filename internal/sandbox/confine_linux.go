package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// system is what any program may read.
var system = []string{
	"/bin", "/etc", "/gnu/store", "/lib", "/lib32", "/lib64", "/nix/store", "/opt", "/proc", "/sbin", "/sys", "/usr",
	"/dev/random", "/dev/urandom", "/dev/zero",
}

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// fileRights are the only ones that a rule for a file may have.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE
	ownRights = ^uint64(unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK)
)

// executable still leads to this program after an upgrade has replaced its file.
func executable() string { return "/proc/self/exe" }

// landlockVersion is 0 or less where there is none.
func landlockVersion() int {
	version, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	return int(version)
}

func canConfine() error {
	if landlockVersion() < 1 {
		return errors.New("this kernel lacks Landlock, which keeps a program from the owner's files")
	}
	return nil
}

// handled returns all that a version of Landlock can deny. Each adds rights in the next bits.
func handled(version int) unix.LandlockRulesetAttr {
	rights := func(countSince map[int]int) (mask uint64) {
		for since, count := range countSince {
			if version >= since {
				mask |= 1<<count - 1
			}
		}
		return mask
	}
	return unix.LandlockRulesetAttr{
		Handled_access_fs:  rights(map[int]int{1: 13, 2: 14, 3: 15, 5: 16, 9: 17}),
		Handled_access_net: rights(map[int]int{4: 2, 10: 4}),
		Scoped:             rights(map[int]int{6: 2}),
	}
}

// confine gives up, for this thread and all that it starts, every privilege and all but the box's files.
// Check has refused the job if that is needed and there is no Landlock.
func confine(s spec) error {
	if canConfine() != nil {
		return nil
	}
	denied := handled(landlockVersion())
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&denied)), unsafe.Sizeof(denied), 0)
	if errno != 0 {
		return fmt.Errorf("creating Landlock's rules: %w", errno)
	}
	allow := func(path string, rights uint64) error { return addRule(ruleset, path, rights&denied.Handled_access_fs) }
	home, err := filepath.EvalSymlinks(s.Home)
	if err != nil {
		return err
	}
	for _, path := range slices.Concat(system, s.Read) {
		for _, part := range without(path, home) {
			_ = allow(part, readRights) // what is missing cannot be read anyway
		}
	}
	err = errors.Join(
		allow(executable(), readRights), allow(os.DevNull, fileRights),
		allow(filepath.Join(s.Dir, shelfFolder), readRights),
		allow(filepath.Join(s.Dir, workFolder), ownRights), allow(filepath.Join(s.Dir, tempFolder), ownRights),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0]),
	)
	if err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return fmt.Errorf("applying Landlock's rules: %w", errno)
	}
	return nil
}

func addRule(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if unix.Fstat(fd, &info) == nil && info.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return fmt.Errorf("%s: %w", path, errno)
	}
	return nil
}

// without returns paths that cover all of one but the home, which may lie anywhere, even under /opt.
func without(path, home string) (parts []string) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || within(path, home) {
		return nil
	}
	if !within(home, path) {
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // what cannot be listed stays out
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			parts = append(parts, without(filepath.Join(path, entry.Name()), home)...)
		}
	}
	return parts
}

func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err != nil || filepath.IsLocal(relative)
}

// adoptOrphans makes this process the parent of any descendant that loses its own.
func adoptOrphans() {
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) // every kernel that Go supports has it
}

// killOrphans kills this process's children, and so inherits and kills theirs, until it has none.
func killOrphans() {
	for {
		pid, err := unix.Wait4(-1, nil, unix.WNOHANG, nil)
		if errors.Is(err, unix.ECHILD) {
			return
		}
		if pid == 0 {
			for _, child := range children() {
				_ = unix.Kill(child, unix.SIGKILL) // it may have ended
			}
			time.Sleep(time.Millisecond)
		}
	}
}

func children() (pids []int) {
	parent := "\nPPid:\t" + strconv.Itoa(os.Getpid()) + "\n"
	files, _ := filepath.Glob("/proc/[0-9]*/status") // the pattern is well formed
	for _, file := range files {
		if status, _ := os.ReadFile(file); strings.Contains(string(status), parent) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}
