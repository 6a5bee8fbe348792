package jit

import "golang.org/x/sys/windows"

// arm64 may otherwise run stale instructions.
var flushInstructionCache = windows.NewLazySystemDLL("kernel32.dll").NewProc("FlushInstructionCache")

func mapExecutable(code []byte) (start uintptr, release func(), err error) {
	size := uintptr(len(code))
	start, err = windows.VirtualAlloc(0, size, windows.MEM_COMMIT|windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return 0, nil, err
	}
	address := start
	release = func() { _ = windows.VirtualFree(address, 0, windows.MEM_RELEASE) }
	err = windows.WriteProcessMemory(windows.CurrentProcess(), start, &code[0], size, nil)
	if err == nil {
		err = windows.VirtualProtect(start, size, windows.PAGE_EXECUTE_READ, new(uint32))
	}
	if err != nil {
		release()
		return 0, nil, err
	}
	if ok, _, err := flushInstructionCache.Call(uintptr(windows.CurrentProcess()), start, size); ok == 0 {
		release()
		return 0, nil, err
	}
	return start, release, nil
}
