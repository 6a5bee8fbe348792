//go:build !amd64 && !arm64

package jit

import "unsafe"

func call(uintptr, unsafe.Pointer, unsafe.Pointer, int) uint64 {
	panic("jit: this CPU cannot run generated code")
}
