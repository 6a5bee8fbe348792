//go:build unix

package jit

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapExecutable always takes fresh pages. Linux and macOS bring arm64's instruction cache up to date
// when such a page first becomes executable, and macOS needs no MAP_JIT for one that is never both.
func mapExecutable(code []byte) (start uintptr, release func(), err error) {
	memory, err := unix.Mmap(-1, 0, len(code), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return 0, nil, err
	}
	release = func() { _ = unix.Munmap(memory) }
	copy(memory, code)
	if err := unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC); err != nil {
		release()
		return 0, nil, err
	}
	return uintptr(unsafe.Pointer(&memory[0])), release, nil
}
