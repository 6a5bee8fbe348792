package x86

import (
	"fmt"
	"runtime"
	"unsafe"
)

// An Executable is machine code in memory that can be run and no longer written.
type Executable struct {
	start uintptr
}

// Load makes code executable. The memory goes when the result is no longer reachable.
func Load(code []byte) (*Executable, error) {
	start, release, err := mapExecutable(code)
	if err != nil {
		return nil, fmt.Errorf("mapping generated code: %w", err)
	}
	e := &Executable{start}
	runtime.AddCleanup(e, func(release func()) { release() }, release)
	return e, nil
}

// Call runs the code at offset with DI, SI and CX set to the arguments, and returns its AX.
// The code may change any register but SP and BP, and must not use the stack. Go cannot interrupt
// it, so it must return within a millisecond or so.
func (e *Executable) Call(offset int, di, si unsafe.Pointer, cx int) uint64 {
	result := call(e.start+uintptr(offset), di, si, cx)
	runtime.KeepAlive(e)
	return result
}
