package jit

import (
	"fmt"
	"runtime"
	"unsafe"
)

// An Executable is machine code in memory that can be run and no longer written.
type Executable struct {
	start uintptr
}

// Load makes the code executable. The memory goes when the result is no longer reachable.
func (b *Buffer) Load() (*Executable, error) {
	start, release, err := mapExecutable(b.Code)
	if err != nil {
		return nil, fmt.Errorf("mapping generated code: %w", err)
	}
	e := &Executable{start}
	runtime.AddCleanup(e, func(release func()) { release() }, release)
	return e, nil
}

// Call runs the code at offset with the arguments in [First], [Second] and [Count], and returns
// what it leaves in [Result]. The code must not use the stack, and may change any register but SP
// on x86-64, and X18 and X28 to X30 on arm64. Go cannot interrupt it, so it must return
// within a millisecond or so.
func (e *Executable) Call(offset int, first, second unsafe.Pointer, count int) uint64 {
	result := call(e.start+uintptr(offset), first, second, count)
	runtime.KeepAlive(e)
	return result
}
